import { AsyncLocalStorage } from 'node:async_hooks';
import { setImmediate as nextTurn } from 'node:timers/promises';

const culprit = new AsyncLocalStorage<{ reject?: (error: unknown) => void }>();

/** Rejects too when a timer or a promise that the work started throws on its own, once `blame` is told. */
export function whileBlaming(work: () => unknown): Promise<unknown> {
  const store: { reject?: (error: unknown) => void } = {};
  return new Promise((resolve, reject) => {
    store.reject = reject;
    // A rejection that nobody handled shows only a turn later.
    void Promise.resolve(culprit.run(store, work)).then(nextTurn).then(resolve, reject);
  }).finally(() => delete store.reject);
}

/** For the process's handler of uncaught errors. False when no running check can be blamed. */
export function blame(error: unknown): boolean {
  const reject = culprit.getStore()?.reject;
  reject?.(error);
  return reject !== undefined;
}
