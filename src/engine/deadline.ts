// Limits how long a check or a plugin's import may take.
import { types } from 'node:util';

export function describeError(error: unknown): string {
  if (error instanceof Error || types.isNativeError(error)) return error.message;
  return typeof error === 'string' ? error : 'something that is not an Error was thrown';
}

/** Rejects when the time is up or the signal aborts. The work itself is left behind. */
export async function withDeadline<T>(
  ms: number,
  signal: AbortSignal | undefined,
  work: () => Promise<T>,
): Promise<T> {
  let stop: (reason: unknown) => void = () => {};
  const stopped = new Promise<never>((_, reject) => (stop = reject));
  const timer = setTimeout(() => stop(new Error(`it did not finish within ${ms / 1000} s`)), ms);
  const abort = (): void => stop(signal?.reason);
  signal?.addEventListener('abort', abort);
  try {
    signal?.throwIfAborted();
    return await Promise.race([work(), stopped]);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', abort);
  }
}
