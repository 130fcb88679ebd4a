// Asks whether a BMC speaks IPMI, with no login.
import { memoize } from '../memo.js';
import type { DatagramOutcome } from '../observations.js';
import type { ProbeSetup } from '../setup.js';

/** Get Channel Authentication Capabilities, which every IPMI client sends first. */
const REQUEST = Buffer.from('0600ff07000000000000000000092018c88100388e04b5', 'hex');
/** The first byte of every IPMI packet. */
const RMCP_VERSION = 0x06;

export function createIpmiProbe({
  nodeNetwork,
}: ProbeSetup): (address: string, port: number) => Promise<DatagramOutcome> {
  return memoize(async (address, port) => {
    const isReply = (packet: Buffer): boolean => packet[0] === RMCP_VERSION;
    const { outcome } = await nodeNetwork.exchangeDatagram({ address, port }, REQUEST, isReply);
    return outcome;
  });
}
