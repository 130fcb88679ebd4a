// Turns an uncaught error in a plugin's own timer or promise into an error of that plugin's check.
import { AsyncLocalStorage } from 'node:async_hooks';
import { setImmediate as nextTurn } from 'node:timers/promises';

const runningCheck = new AsyncLocalStorage<{ reject?: (error: unknown) => void }>();

/** Also rejects when a timer or a promise that the work started throws, if `passToRunningCheck` gets that error. */
export function catchingUncaught(work: () => unknown): Promise<unknown> {
  const store: { reject?: (error: unknown) => void } = {};
  return new Promise((resolve, reject) => {
    store.reject = reject;
    // Node.js reports an unhandled rejection only in the next turn of the event loop.
    void Promise.resolve(runningCheck.run(store, work)).then(nextTurn).then(resolve, reject);
  }).finally(() => delete store.reject);
}

/** For the process's handler of uncaught errors. False when the error came from no running check. */
export function passToRunningCheck(error: unknown): boolean {
  const reject = runningCheck.getStore()?.reject;
  reject?.(error);
  return reject !== undefined;
}
