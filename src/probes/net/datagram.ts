// The two UDP services besides DNS: time, and the BMCs that speak IPMI.
import { randomBytes } from 'node:crypto';
import type { Endpoint } from '../../util/addresses.js';
import type { Host } from '../host.js';
import type { ClockObservation, DatagramOutcome } from '../observations.js';
import type { Scope } from '../scope.js';
import { Throttle } from '../throttle.js';
import { outcomeOfError } from './tcp.js';

const RESEND_MS = 700;
const CONCURRENT_EXCHANGES = 48;
const SECONDS_FROM_1900_TO_1970 = 2_208_988_800;
/** Get Channel Authentication Capabilities: what every IPMI client sends first, with no login. */
const IPMI_HELLO = Buffer.from('0600ff07000000000000000000092018c88100388e04b5', 'hex');

/** `distanceMs`: how wrong the server says that its own time may be. `kiss`: its code for turning a client away. */
export type NtpObservation = ClockObservation & { distanceMs?: number; kiss?: string };

type Exchanged = { outcome: 'answered'; reply: Buffer } | { outcome: Exclude<DatagramOutcome, 'answered'> };

export class Datagrams {
  readonly #throttle = new Throttle(CONCURRENT_EXCHANGES);

  constructor(
    private readonly host: Host,
    private readonly scope: Scope,
  ) {}

  async ipmi(endpoint: Endpoint): Promise<DatagramOutcome> {
    return (await this.#exchange(endpoint, IPMI_HELLO, (reply) => reply[0] === IPMI_HELLO[0])).outcome;
  }

  /** The offset ignores the round trip, which is far below the seconds that matter here. */
  async ntp(address: string): Promise<NtpObservation> {
    const request = Buffer.alloc(48);
    request[0] = 0x23; // Version 4, client.
    const nonce = randomBytes(8);
    nonce.copy(request, 40);
    const isReply = (reply: Buffer): boolean => reply.length >= 48 && reply.subarray(24, 32).equals(nonce);
    const result = await this.#exchange({ address, port: 123 }, request, isReply);
    if (result.outcome !== 'answered') return result;
    const [leap, stratum] = [result.reply.readUInt8(0) >> 6, result.reply.readUInt8(1)];
    if (stratum === 0) return { outcome: 'unsynchronised', kiss: result.reply.toString('latin1', 12, 16) };
    if (leap === 3 || stratum > 15) return { outcome: 'unsynchronised' };
    const seconds = result.reply.readUInt32BE(40) + result.reply.readUInt32BE(44) / 2 ** 32;
    // The counter wraps in 2036.
    const sinceEpoch = seconds + (seconds < 2 ** 31 ? 2 ** 32 : 0) - SECONDS_FROM_1900_TO_1970;
    const [rootDelay, rootDispersion] = [result.reply.readUInt32BE(4), result.reply.readUInt32BE(8)];
    const distanceMs = ((rootDelay / 2 + rootDispersion) / 2 ** 16) * 1000;
    return { outcome: 'answered', aheadMs: sinceEpoch * 1000 - this.host.now(), distanceMs };
  }

  async #exchange(
    endpoint: Endpoint,
    request: Buffer,
    isReply: (reply: Buffer) => boolean,
  ): Promise<Exchanged> {
    const { dialer } = this.host;
    let garbled = false;
    const exchange = async (signal: AbortSignal): Promise<Exchanged> => {
      const socket = await dialer.udp?.(endpoint);
      if (!socket) return { outcome: 'no-udp' };
      const send = (): void => socket.send(request, () => {});
      const timer = setInterval(send, RESEND_MS);
      signal.addEventListener('abort', () => {
        clearInterval(timer);
        socket.close();
      });
      return new Promise((resolve) => {
        socket.on('error', () => resolve({ outcome: 'closed' }));
        socket.on('message', (reply) =>
          isReply(reply) ? resolve({ outcome: 'answered', reply }) : (garbled = true),
        );
        send();
      });
    };
    const timed = (): Promise<Exchanged> =>
      this.scope
        .within<Exchanged>(this.scope.timeoutMs, exchange, () => ({
          outcome: garbled ? 'malformed' : 'silent',
        }))
        .catch((error: unknown) => {
          if (outcomeOfError(error) === undefined) throw error;
          return { outcome: 'closed' };
        });
    return (await this.#throttle.run(timed, ({ outcome }) => outcome === 'silent')) ?? { outcome: 'untried' };
  }
}
