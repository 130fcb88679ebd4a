// Tests the MTU with pings from this host, or the --via host, to the gateway, the load balancer and the mirror.
import type { Connection, Context, Finding, SegmentProbes } from '../../../src/built-in.js';
import { STEPS } from '../../../src/results/steps.js';
import { familyOf, pingPayload } from '../../../src/util/addresses.js';
import { groupBy } from '../../../src/util/lists.js';
import { unverified } from '../../shared/findings.js';
import { balancerAddresses } from '../../shared/lb/addresses.js';
import { staticGateways, vantageName } from '../../shared/neighbours.js';
import { list } from '../../shared/words.js';

const SMALL_PING_BYTES = 84;
/** Firewalls often drop pings of over 1024 bytes, and almost no link has a smaller MTU than this. */
const LEAST_MTU = 1200;
const USUAL_MTU = 1500;
const REPEATS = 2;
/** A lossy path does not drop this many by chance. They are sent together, so that a filter costs only one wait. */
const SMALL_PINGS = 4;
const MOST_DESTINATIONS = 8;
const THROUGH_BALANCER: Connection['kind'][] = ['api', 'api-int', 'ingress'];

const WHY_UNVERIFIED = {
  unusable: 'No ping could be sent. That needs iproute and iputils, on a host with a route to the address.',
  filtered: 'Pings do not come back, so packet sizes were not tested. That needs ICMP echo.',
};

interface Destination {
  address: string;
  what: string;
}

/** `largest` is below `full` only where packets are lost in silence. */
type Measurement = {
  verdict: keyof typeof WHY_UNVERIFIED | 'fine' | 'lost';
  full?: number;
  largest?: number;
};

async function destinationsOf(context: Context, segment: SegmentProbes): Promise<Destination[]> {
  const { cluster, flows, probes, site } = context;
  const oneOfEachFamily = (addresses: string[], what: string): Destination[] =>
    [...groupBy(addresses, (each) => `${familyOf(each)}`).values()].map(([address]) => ({ address, what }));
  const servers = flows.connections.map(async (connection) => {
    const { kind, from, route, host } = connection;
    if (from !== 'node' || route.via !== 'direct') return [];
    if (kind === 'mirror') return oneOfEachFamily((await probes.node.resolve(host)).addresses, 'the mirror');
    if (!THROUGH_BALANCER.includes(kind) || cluster.balancer !== 'user') return [];
    return oneOfEachFamily((await balancerAddresses(context, connection)).addresses, 'the load balancer');
  });
  const gateways = async (): Promise<Destination[]> => {
    const routers = (await segment.routers()).filter((address) =>
      cluster.networks.machine.some((network) => network.contains(address)),
    );
    return oneOfEachFamily(
      [...staticGateways(context).map(({ address }) => address), ...routers],
      'the gateway',
    );
  };
  const destinations = (await Promise.all([gateways(), ...servers]))
    .flat()
    .filter(({ address }) => !site.isOwnAddress(address) && !address.startsWith('fe80:'));
  return [...groupBy(destinations, ({ address }) => address).values()]
    .map(([first]) => first)
    .slice(0, MOST_DESTINATIONS);
}

async function answersSmallPings(segment: SegmentProbes, address: string): Promise<boolean> {
  const pings = Array.from({ length: SMALL_PINGS }, () => segment.ping(address, SMALL_PING_BYTES, 'quick'));
  return (await Promise.all(pings)).includes('answered');
}

async function arrivesInTwoTries(segment: SegmentProbes, address: string, bytes: number): Promise<boolean> {
  const arrives = async (): Promise<boolean> => (await segment.ping(address, bytes, 'quick')) === 'answered';
  return (await arrives()) || arrives();
}

/** A binary search between LEAST_MTU, which arrives, and `full`, which does not. */
async function largestThatArrives(segment: SegmentProbes, address: string, full: number): Promise<number> {
  let largest = LEAST_MTU;
  let lost = full;
  while (lost - largest > 1) {
    const middle = Math.floor((largest + lost) / 2);
    if (await arrivesInTwoTries(segment, address, middle)) largest = middle;
    else lost = middle;
  }
  return largest;
}

async function measure(segment: SegmentProbes, address: string): Promise<Measurement> {
  const full = await segment.mtuTo(address);
  if (full === undefined) return { verdict: 'unusable' };
  let outcome = await segment.ping(address, full, 'quick');
  if (outcome === 'lost' && !(await answersSmallPings(segment, address))) return { verdict: 'filtered' };
  // These go one after another, so that a rate limit on pings lets the last one through.
  for (let repeat = 0; repeat < REPEATS && outcome === 'lost'; repeat++)
    outcome = await segment.ping(address, full, 'brief');
  if (outcome !== 'lost') return { verdict: outcome === 'unusable' ? outcome : 'fine', full };
  if (!(await arrivesInTwoTries(segment, address, LEAST_MTU))) return { verdict: 'filtered' };

  const largest = await largestThatArrives(segment, address, full);
  // On a path that only drops packets now and then, the search ends just below the full size.
  const isLost = (await segment.ping(address, full, 'brief')) === 'lost' && largest < full - 1;
  return isLost ? { verdict: 'lost', full, largest } : { verdict: 'fine', full };
}

function blackHole(
  context: Context,
  { what, address, full = 0, largest = 0 }: Destination & Measurement,
): Finding {
  return {
    status: 'problem',
    target: address,
    vantage: 'node',
    code: 'black-hole',
    message: `Packets of ${full} bytes from ${vantageName(context)} to ${what} ${address} are lost in silence. The largest that arrives has ${largest}.`,
    consequence: 'Connections open, and then hang in a TLS handshake or an image pull.',
    survivable:
      largest >= USUAL_MTU
        ? `TCP uses the smaller MTU of its two ends, so this affects only traffic between two hosts that both have an MTU above ${largest}.`
        : undefined,
    step: context.onNode
      ? 'If the installed node will have a smaller MTU, boot it live with that MTU.'
      : "If the nodes' MTU will be smaller than this host's, test from a host like them with --via.",
    fix: `Raise the MTU of every switch port and tunnel on the path to ${full}, or lower the hosts' MTU to fit. A router on the path must be allowed to send ICMP "too big".`,
    reproduce: `ping -c 3 -W 1 -M do -s ${pingPayload(address, full)} ${address}`,
  };
}

function findingsFor(
  context: Context,
  verdict: Measurement['verdict'],
  paths: (Destination & Measurement)[],
): Finding[] {
  if (verdict === 'lost') return paths.map((path) => blackHole(context, path));
  const named = paths.map(({ what, address }) => `${what} ${address}`);
  if (verdict !== 'fine')
    return [{ ...unverified('paths', WHY_UNVERIFIED[verdict], STEPS.via), vantage: 'node', evidence: named }];
  const message = `Large packets from ${vantageName(context)} to ${list(named)} arrive, or a router reports a smaller MTU as it should.`;
  return [{ status: 'pass', target: 'paths', vantage: 'node', message }];
}

/** Empty where there is nothing to ping. */
export async function mtuByPing(context: Context): Promise<Finding[]> {
  const { segment } = context.probes;
  const destinations = await destinationsOf(context, segment);
  const paths = await Promise.all(
    destinations.map(async (destination) => ({
      ...destination,
      ...(await measure(segment, destination.address)),
    })),
  );
  return [...groupBy(paths, ({ verdict }) => verdict).values()].flatMap((alike) =>
    findingsFor(context, alike[0].verdict, alike),
  );
}
