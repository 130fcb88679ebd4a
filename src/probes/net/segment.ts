// Finds out who answers for an address on the host's own segment, and which packets reach it.
import { setTimeout as sleep } from 'node:timers/promises';
import {
  familyOf,
  isNetworkOrBroadcast,
  parseRange,
  withoutPrefix,
  type Range,
} from '../../util/addresses.js';
import { distinct, groupBy } from '../../util/lists.js';
import type { Host } from '../host.js';
import { memoize } from '../memo.js';
import type { Scope } from '../scope.js';
import type { NeighbourEntry, PingOutcome, SegmentTools } from './segment-tools.js';

/**
 * `own`: the host itself has the address. `stale`: an old entry keeps the kernel from asking yet.
 * `untried`: the table has no room for it. `unknown`: the table cannot be read, or says nothing.
 */
export interface Neighbour {
  address: string;
  outcome: 'answered' | 'silent' | 'stale' | 'own' | 'off-segment' | 'untried' | 'unknown';
  /** From an answer, or from a stale entry. */
  mac?: string;
  /** For silence: no other machine is known on that interface either. */
  isAlone?: boolean;
}

/** `now` looks once, `quick` suits a machine on the same switch, `brief` is the wait for a VIP, and `full` lasts until the kernel gives up. */
export type Patience = 'now' | 'quick' | 'brief' | 'full';

export interface SegmentProbes {
  /** The host's own subnet that holds this address. */
  subnetOf(this: void, address: string): Range | undefined;
  /** In the order of the addresses. */
  neighbours(addresses: string[], patience: Patience): Promise<Neighbour[]>;
  /** Asks again on every call. */
  neighbour(address: string, patience: Patience): Promise<Neighbour>;
  /** The host's own default gateways. */
  routers(): Promise<string[]>;
  mtuTo(address: string): Promise<number | undefined>;
  /** Sends a new ping on every call. */
  ping(address: string, bytes: number, patience: Patience): Promise<PingOutcome>;
}

const POLL_MS = 200;
const QUICK_SHARE_OF_TIMEOUT = 1 / 25;
/** Linux uses a stale entry for five seconds, and then asks three times, a second apart. */
const FULL_MS = 9000;
/** Of the 1024 entries that Linux allows each family by default. */
const TABLE_ROOM = 640;
/** This many addresses are always looked up, however full the table is. */
const ALWAYS_ALLOWED = 16;
const BEST_FIRST = ['answered', 'stale', 'asking', 'failed', 'fixed'] as const;
const OUTCOMES = {
  answered: 'answered',
  stale: 'stale',
  asking: 'silent',
  failed: 'silent',
  fixed: 'unknown',
} as const;

/** The addresses that are in the table already, and as many others as fit. */
function withRoom(addresses: string[], table: NeighbourEntry[]): string[] {
  const listed = new Set(table.map(({ address }) => address));
  return [...groupBy(addresses, (each) => `${familyOf(each)}`).values()].flatMap((all) => {
    const family = familyOf(all[0]);
    let room = Math.max(
      ALWAYS_ALLOWED,
      TABLE_ROOM - table.filter((each) => familyOf(each.address) === family).length,
    );
    return all.filter((address) => listed.has(address) || room-- > 0);
  });
}

/** Two interfaces may each have an entry for one address. */
function bestEntries(table: NeighbourEntry[]): Map<string, NeighbourEntry> {
  const rank = ({ state }: NeighbourEntry): number => BEST_FIRST.indexOf(state);
  return new Map(table.toSorted((a, b) => rank(b) - rank(a)).map((entry) => [entry.address, entry]));
}

export function createSegmentProbes(host: Host, scope: Scope): SegmentProbes {
  const own = host.addresses.map(withoutPrefix);
  const subnets = host.addresses.flatMap((cidr) => parseRange(cidr) ?? []);
  const subnetOf = (address: string): Range | undefined =>
    subnets.find((subnet) => subnet.contains(address) && !isNetworkOrBroadcast(subnet, address));
  const waitMs = (patience: Patience): number =>
    ({
      now: 0,
      quick: Math.max(POLL_MS, scope.timeoutMs * QUICK_SHARE_OF_TIMEOUT) + 3 * scope.roundTripMs,
      brief: scope.briefMs,
      full: FULL_MS,
    })[patience];
  const loadTools = memoize(async () => host.segmentTools?.());
  const withTools = async <T>(
    work: (tools: SegmentTools, signal: AbortSignal) => Promise<T>,
  ): Promise<T | undefined> => {
    const tools = await loadTools();
    const late = (): undefined => undefined;
    return tools && scope.within<T | undefined>(scope.timeoutMs, (signal) => work(tools, signal), late);
  };
  const readTable = (): Promise<NeighbourEntry[] | undefined> =>
    withTools((tools, signal) => tools.neighbours(signal));

  /** Polls the table until no address is pending, or the wait is over. */
  async function watch(addresses: string[], patience: Patience): Promise<NeighbourEntry[]> {
    if (addresses.length === 0) return [];
    await withTools((tools, signal) => tools.nudge(addresses, signal));
    const start = performance.now();
    for (;;) {
      const leftMs = start + waitMs(patience) - performance.now();
      const table = (await readTable()) ?? [];
      const entries = bestEntries(table);
      const isPending = addresses.some((each) =>
        ['asking', 'stale'].includes(entries.get(each)?.state ?? ''),
      );
      if (!isPending || leftMs <= 0) return table;
      await sleep(Math.min(POLL_MS, leftMs));
    }
  }

  async function ask(addresses: string[], patience: Patience): Promise<Neighbour[]> {
    const near = distinct(addresses).filter((address) => subnetOf(address) && !own.includes(address));
    const asked = near.length > ALWAYS_ALLOWED ? withRoom(near, (await readTable()) ?? []) : near;
    const table = await watch(asked, patience);
    const entries = bestEntries(table);
    const devicesWithNeighbours = new Set(table.filter(({ mac }) => mac).map(({ device }) => device));
    return addresses.map((address): Neighbour => {
      if (own.includes(address)) return { address, outcome: 'own' };
      if (!near.includes(address)) return { address, outcome: 'off-segment' };
      if (!asked.includes(address)) return { address, outcome: 'untried' };
      const entry = entries.get(address);
      if (!entry) return { address, outcome: 'unknown' };
      const outcome = OUTCOMES[entry.state];
      return { address, outcome, mac: entry.mac, isAlone: !devicesWithNeighbours.has(entry.device) };
    });
  }

  return {
    subnetOf,
    neighbours: memoize(ask),
    async neighbour(address, patience) {
      const [seen = { address, outcome: 'unknown' }] = await ask([address], patience);
      return seen;
    },
    routers: memoize(async () => (await withTools((tools, signal) => tools.routers(signal))) ?? []),
    mtuTo: (address) => withTools((tools, signal) => tools.mtuTo(address, signal)),
    async ping(address, bytes, patience) {
      const tools = await loadTools();
      if (!tools) return 'unusable';
      return scope.within(
        waitMs(patience),
        (signal) => tools.ping(address, bytes, signal),
        () => 'lost',
      );
    },
  };
}
