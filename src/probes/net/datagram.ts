// One request and its reply over UDP, with resends, the timeout and a limit on how many run at once.
import type { Endpoint } from '../../util/addresses.js';
import type { Dialer } from '../host.js';
import type { DatagramOutcome } from '../observations.js';
import type { Scope } from '../scope.js';
import { Throttle } from '../throttle.js';
import { outcomeOfError } from './tcp.js';

const RESEND_MS = 700;
const CONCURRENT_EXCHANGES = 48;

export type DatagramResult =
  { outcome: 'answered'; reply: Buffer } | { outcome: Exclude<DatagramOutcome, 'answered'> };

/** Packets that `isReply` rejects are ignored. If only those arrive, the outcome is `malformed`. */
export type DatagramExchange = (
  endpoint: Endpoint,
  request: Buffer,
  isReply: (packet: Buffer) => boolean,
) => Promise<DatagramResult>;

/** Sends the request until the signal aborts, from a socket or through the far host's relay. False if there is neither. */
async function keepSending(
  dialer: Dialer,
  { endpoint, request, ms }: { endpoint: Endpoint; request: Buffer; ms: number },
  receive: (reply: Buffer | 'closed') => void,
  signal: AbortSignal,
): Promise<boolean> {
  const socket = await dialer.udp?.(endpoint);
  if (!socket && !dialer.relay) return false;
  socket?.on('message', receive).on('error', () => receive('closed'));
  const send = (): void =>
    socket ? socket.send(request, () => {}) : dialer.relay?.(endpoint, request, ms, receive);
  const timer = setInterval(send, RESEND_MS);
  signal.addEventListener('abort', () => {
    clearInterval(timer);
    socket?.close();
  });
  send();
  return true;
}

export function createDatagramExchange(dialer: Dialer, scope: Scope): DatagramExchange {
  const throttle = new Throttle(CONCURRENT_EXCHANGES);

  const exchange: DatagramExchange = async (endpoint, request, isReply) => {
    let unanswered: DatagramResult = { outcome: 'silent' };
    const ask = (signal: AbortSignal): Promise<DatagramResult> =>
      new Promise((resolve, reject) => {
        const receive = (reply: Buffer | 'closed'): void => {
          if (reply === 'closed') resolve({ outcome: reply });
          else if (isReply(reply)) resolve({ outcome: 'answered', reply });
          else unanswered = { outcome: 'malformed' };
        };
        keepSending(dialer, { endpoint, request, ms: scope.timeoutMs }, receive, signal).then(
          (canSend) => canSend || resolve({ outcome: 'no-udp' }),
          reject,
        );
      });
    try {
      return await scope.within(scope.timeoutMs, ask, () => unanswered);
    } catch (error) {
      if (outcomeOfError(error) === undefined) throw error;
      return { outcome: 'closed' };
    }
  };

  return async (endpoint, request, isReply) => {
    const result = await throttle.run(
      () => exchange(endpoint, request, isReply),
      ({ outcome }) => outcome === 'silent',
    );
    return result ?? { outcome: 'untried' };
  };
}
