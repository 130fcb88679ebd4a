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

export interface Sender {
  send(this: void): void;
  close(this: void): void;
}

/** A way to send the request: a socket, or the far host's relay, which listens for `ms`. Undefined if there is neither. */
export async function openSender(
  dialer: Dialer,
  { endpoint, request, ms }: { endpoint: Endpoint; request: Buffer; ms: number },
  receive: (reply: Buffer | 'closed') => void,
): Promise<Sender | undefined> {
  const socket = await dialer.udp?.(endpoint);
  if (!socket)
    return dialer.relay && { send: () => dialer.relay?.(endpoint, request, ms, receive), close() {} };
  socket.on('message', receive).on('error', () => receive('closed'));
  return { send: () => socket.send(request, () => {}), close: () => socket.close() };
}

/** Closes the sender when the signal aborts. */
function keepSending({ send, close }: Sender, signal: AbortSignal): void {
  const timer = setInterval(send, RESEND_MS);
  signal.addEventListener('abort', () => {
    clearInterval(timer);
    close();
  });
  send();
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
        openSender(dialer, { endpoint, request, ms: scope.timeoutMs }, receive)
          .then((sender) => (sender ? keepSending(sender, signal) : resolve({ outcome: 'no-udp' })))
          .catch(reject);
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
