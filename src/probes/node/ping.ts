// Pings other nodes from a live node, all at once.
import { canonicalAddress } from '../../util/addresses.js';
import type { ReadNode } from '../host.js';

/** Older iputils lets only root send faster. */
export const PING_COMMANDS = { ping: 'ping -n -q -c 10 -i 0.2 -W 1 ADDRESS' };

export interface PingSeries {
  sent: number;
  received: number;
  /** The mean round trip. Zero if nothing came back. */
  meanMs: number;
}

function readSeries(line = ''): PingSeries | undefined {
  const [, sent, received] = / (\d{1,3}) packets transmitted, (\d{1,3}) received/.exec(line) ?? [];
  const [, mean = 0] = / = [\d.]{1,12}\/(\d{1,6}\.\d+)\//.exec(line) ?? [];
  return sent ? { sent: Number(sent), received: Number(received), meanMs: Number(mean) } : undefined;
}

/** One result for each address, undefined where ping did not run. Each call sends a new series. */
export async function pingFromNode(read: ReadNode, addresses: string[]): Promise<(PingSeries | undefined)[]> {
  // Each ping's output becomes one line, so that they do not mix.
  const jobs = addresses.flatMap((text, index) => {
    const address = canonicalAddress(text);
    return address ? `echo ${index} $(${PING_COMMANDS.ping.replace('ADDRESS', address)}) &` : [];
  });
  const lines = (await read({ ping: [...jobs, 'wait'].join(' ') }))?.ping.split('\n') ?? [];
  return addresses.map((_, index) => readSeries(lines.find((line) => line.startsWith(`${index} `))));
}
