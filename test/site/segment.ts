import type { NeighbourEntry, SegmentTools } from '../../src/probes/net/segment-tools.js';
import { addressIn, parseRange } from '../../src/util/addresses.js';

export interface SegmentDescription {
  /** What the table says of an address once it was asked for. Each subnet's first has a router, unless it is listed. */
  neighbours?: Record<string, Partial<NeighbourEntry>>;
  /** The MAC that answers for every address that is not listed. */
  proxy?: string;
  /** By address. A path carries 1500 bytes unless it says otherwise, and loses its first `drops` pings. */
  paths?: Record<string, { mtu?: number; reports?: boolean; drops?: number }>;
  /** Of this host's interface. */
  ownMtu?: number;
  lacksPrograms?: boolean;
}

export const ROUTER_MAC = '00:00:5e:00:53:01';
const MTU = 1500;

/** Plays the kernel's table and ping, and sends nothing. `asked` gets each address that was looked for. */
export function playSegment(
  { neighbours = {}, proxy, paths = {}, ownMtu = MTU, lacksPrograms }: SegmentDescription,
  ownAddresses: string[],
  asked: string[],
): SegmentTools {
  const routers = ownAddresses.flatMap((cidr) => parseRange(cidr) ?? []).map((each) => addressIn(each, 1n));
  const pings = new Map<string, number>();
  const entryOf = (address: string): NeighbourEntry => {
    const usual = routers.includes(address) ? ROUTER_MAC : proxy;
    const { mac, state = mac ? 'answered' : 'failed' } = neighbours[address] ?? { mac: usual };
    return { address, device: 'eth0', mac, state };
  };
  return {
    nudge: (addresses) => Promise.resolve(void asked.push(...addresses)),
    neighbours: () =>
      Promise.resolve(lacksPrograms ? undefined : [...new Set([...routers, ...asked])].map(entryOf)),
    routers: () => Promise.resolve(lacksPrograms ? [] : routers),
    mtuTo: () => Promise.resolve(lacksPrograms ? undefined : ownMtu),
    ping(address, bytes) {
      const { mtu = MTU, reports, drops = 0 } = paths[address] ?? {};
      const earlier = pings.get(address) ?? 0;
      pings.set(address, earlier + 1);
      if (earlier < drops) return Promise.resolve('lost');
      return Promise.resolve(bytes <= mtu ? 'answered' : reports ? 'too-big' : 'lost');
    },
  };
}
