// Asks a time server for its clock, by SNTP (RFC 4330).
import { randomBytes } from 'node:crypto';
import { memoize } from '../memo.js';
import type { ClockObservation } from '../observations.js';
import type { ProbeSetup } from '../setup.js';

const NTP_PORT = 123;
const PACKET_BYTES = 48;
/** Where each field starts in a packet. */
const OFFSET = { flags: 0, stratum: 1, rootDelay: 4, rootDispersion: 8, kiss: 12, origin: 24, transmit: 40 };
const VERSION_4_CLIENT = 0x23;
const LEAP_UNSYNCHRONISED = 3;
const HIGHEST_STRATUM = 15;
const SECONDS_FROM_1900_TO_1970 = 2_208_988_800;

/** In milliseconds since 1970. */
function transmitTime(reply: Buffer): number {
  const seconds = reply.readUInt32BE(OFFSET.transmit) + reply.readUInt32BE(OFFSET.transmit + 4) / 2 ** 32;
  // The counter wraps in 2036.
  const since1900 = seconds < 2 ** 31 ? seconds + 2 ** 32 : seconds;
  return (since1900 - SECONDS_FROM_1900_TO_1970) * 1000;
}

/** `aheadMs` ignores the round trip, which is far below the seconds that matter here. */
function readReply(reply: Buffer, now: number): ClockObservation {
  const leap = reply.readUInt8(OFFSET.flags) >> 6;
  const stratum = reply.readUInt8(OFFSET.stratum);
  if (stratum === 0)
    return { outcome: 'unsynchronised', kiss: reply.toString('latin1', OFFSET.kiss, OFFSET.kiss + 4) };
  if (leap === LEAP_UNSYNCHRONISED || stratum > HIGHEST_STRATUM) return { outcome: 'unsynchronised' };
  const msAt = (offset: number): number => (reply.readUInt32BE(offset) / 2 ** 16) * 1000;
  const distanceMs = msAt(OFFSET.rootDelay) / 2 + msAt(OFFSET.rootDispersion);
  return { outcome: 'answered', aheadMs: transmitTime(reply) - now, distanceMs };
}

export function createNtpProbe({
  host,
  nodeNetwork,
}: ProbeSetup): (address: string) => Promise<ClockObservation> {
  return memoize(async (address) => {
    // A server copies the request's transmit time into its reply's origin time, so a random value identifies the reply.
    const nonce = randomBytes(8);
    const request = Buffer.alloc(PACKET_BYTES);
    request[OFFSET.flags] = VERSION_4_CLIENT;
    nonce.copy(request, OFFSET.transmit);
    const isReply = (packet: Buffer): boolean =>
      packet.length >= PACKET_BYTES &&
      packet.subarray(OFFSET.origin, OFFSET.origin + nonce.length).equals(nonce);
    const result = await nodeNetwork.exchangeDatagram({ address, port: NTP_PORT }, request, isReply);
    return result.outcome === 'answered' ? readReply(result.reply, host.now()) : result;
  });
}
