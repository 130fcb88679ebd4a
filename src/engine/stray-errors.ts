import { AsyncLocalStorage } from 'node:async_hooks';

const culprit = new AsyncLocalStorage<(error: unknown) => void>();

/** Rejects too when a timer or a promise that the work started throws on its own, once `blame` is told. */
export function whileBlaming(work: () => unknown): Promise<unknown> {
  return new Promise(
    (resolve, reject) => void Promise.resolve(culprit.run(reject, work)).then(resolve, reject),
  );
}

/** For the process's handler of uncaught errors. False when no plugin is behind this one. */
export function blame(error: unknown): boolean {
  const reject = culprit.getStore();
  reject?.(error);
  return reject !== undefined;
}
