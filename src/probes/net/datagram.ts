// One request and its reply over UDP, with resends, the timeout and a limit on how many run at once.
import type { Socket } from 'node:dgram';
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

/** Closes the socket when the signal aborts. */
function keepSending(socket: Socket, request: Buffer, signal: AbortSignal): void {
  const send = (): void => socket.send(request, () => {});
  const timer = setInterval(send, RESEND_MS);
  signal.addEventListener('abort', () => {
    clearInterval(timer);
    socket.close();
  });
  send();
}

export function createDatagramExchange(dialer: Dialer, scope: Scope): DatagramExchange {
  const throttle = new Throttle(CONCURRENT_EXCHANGES);

  const exchange: DatagramExchange = async (endpoint, request, isReply) => {
    let unanswered: DatagramResult = { outcome: 'silent' };
    const ask = async (signal: AbortSignal): Promise<DatagramResult> => {
      const socket = await dialer.udp?.(endpoint);
      if (!socket) return { outcome: 'no-udp' };
      return new Promise((resolve) => {
        socket.on('error', () => resolve({ outcome: 'closed' }));
        socket.on('message', (packet) => {
          if (isReply(packet)) resolve({ outcome: 'answered', reply: packet });
          else unanswered = { outcome: 'malformed' };
        });
        keepSending(socket, request, signal);
      });
    };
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
