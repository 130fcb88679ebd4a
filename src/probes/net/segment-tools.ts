// Runs the system's `ip` and `ping`, through a shell on this host or on the one that --via names.
import { canonicalAddress, pingPayload } from '../../util/addresses.js';
import { canonicalMac } from '../../util/macs.js';

/** `stale` and `fixed` entries have a MAC that no recent answer confirms. */
export interface NeighbourEntry {
  address: string;
  device: string;
  mac?: string;
  state: 'answered' | 'asking' | 'failed' | 'stale' | 'fixed';
}

/** `too-big`: a router reported a smaller MTU, as it should. `unusable`: there is no ping, or it may not run. */
export type PingOutcome = 'answered' | 'lost' | 'too-big' | 'unusable';

export interface SegmentTools {
  /** Makes the kernel look for each address, by sending it one datagram. */
  nudge(addresses: string[], signal: AbortSignal): Promise<void>;
  /** Undefined without `ip`. */
  neighbours(signal: AbortSignal): Promise<NeighbourEntry[] | undefined>;
  /** The next hops of the default routes. */
  routers(signal: AbortSignal): Promise<string[]>;
  /** The largest packet that the host would send there. */
  mtuTo(address: string, signal: AbortSignal): Promise<number | undefined>;
  /** One echo request that may not be fragmented. `bytes` counts the headers. */
  ping(address: string, bytes: number, signal: AbortSignal): Promise<PingOutcome>;
}

/** Returns everything that the script printed, errors included. */
export type Shell = (script: string, signal: AbortSignal) => Promise<string>;

export const DISCARD_PORT = 9;
const PREAMBLE = 'export LC_ALL=C PATH="$PATH:/sbin:/usr/sbin"';
const PING_SECONDS = 5;
const STATES: Record<string, NeighbourEntry['state']> = {
  REACHABLE: 'answered',
  INCOMPLETE: 'asking',
  FAILED: 'failed',
  STALE: 'stale',
  DELAY: 'stale',
  PROBE: 'stale',
};

function safeAddress(address: string): string {
  if (canonicalAddress(address) !== address) throw new Error('only an address may go into a command');
  return address;
}

function readNeighbour(line: string): NeighbourEntry[] {
  const [, written = '', device = '', rest = ''] = /^(\S+) dev (\S+)(.*)/.exec(line) ?? [];
  const address = canonicalAddress(written);
  const mac = canonicalMac(/ lladdr (\S+)/.exec(rest)?.[1] ?? '');
  const state = STATES[/ ([A-Z]{5,})\b/.exec(rest)?.[1] ?? ''] ?? 'fixed';
  return address ? [{ address, device, mac, state }] : [];
}

function readPing(output: string): PingOutcome {
  if (/bytes from .*ttl=/.test(output)) return 'answered';
  if (/frag needed|too big|too long/i.test(output)) return 'too-big';
  return /packets transmitted|unreachable/i.test(output) ? 'lost' : 'unusable';
}

export function segmentTools(shell: Shell, nudge?: SegmentTools['nudge']): SegmentTools {
  const run: Shell = (script, signal) => shell(`${PREAMBLE}; ${script}`, signal);
  const nudgeByBash: SegmentTools['nudge'] = async (addresses, signal) => {
    const loop = `for each; do echo >/dev/udp/$each/${DISCARD_PORT}; done`;
    await run(`bash -c '${loop}' bash ${addresses.map(safeAddress).join(' ')}`, signal);
  };
  return {
    nudge: nudge ?? nudgeByBash,
    async neighbours(signal) {
      const lines = (await run('ip neigh show && echo done', signal)).split('\n');
      return lines.includes('done') ? lines.flatMap(readNeighbour) : undefined;
    },
    async routers(signal) {
      const routes = await run('ip -o -4 route show; ip -o -6 route show', signal);
      const defaults = routes.match(/^default .*/gm)?.join(' ') ?? '';
      return [...defaults.matchAll(/ via (\S+)/g)].flatMap(([, hop = '']) => canonicalAddress(hop) ?? []);
    },
    async mtuTo(address, signal) {
      // The route has an MTU only where it differs from its interface's.
      const script = `route=$(ip -o route get ${safeAddress(address)}) && echo "$route" && device=\${route#* dev } && ip -o link show dev "\${device%% *}"`;
      const mtu = / mtu (?:lock )?(\d+)/.exec(await run(script, signal))?.[1];
      return mtu === undefined ? undefined : Number(mtu);
    },
    async ping(address, bytes, signal) {
      const options = `-n -c 1 -W ${PING_SECONDS} -s ${pingPayload(address, bytes)} ${safeAddress(address)}`;
      const output = await run(`exec ping -M do ${options}`, signal);
      // BusyBox has no -M, but Linux forbids fragments by default, until the path reports a smaller MTU.
      return readPing(output.includes('BusyBox') ? await run(`exec ping ${options}`, signal) : output);
    },
  };
}
