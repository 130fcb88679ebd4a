// The path from this host, or the --via host, to the gateway, the balancer and the mirror.
import type { Connection, Context, Finding, SegmentProbes } from '../../../src/built-in.js';
import { STEPS } from '../../../src/results/steps.js';
import { familyOf, pingPayload } from '../../../src/util/addresses.js';
import { groupBy } from '../../../src/util/lists.js';
import { unverified } from '../../shared/findings.js';
import { balancerAddresses } from '../../shared/lb/addresses.js';
import { staticGateways, vantageName } from '../../shared/neighbours.js';
import { list } from '../../shared/words.js';

const SMALL = 84;
/** Firewalls often drop pings of over 1024 bytes, and hardly a link carries less than this. */
const LEAST_MTU = 1200;
const USUAL_MTU = 1500;
const REPEATS = 2;
/** A lossy path does not drop so many by chance. They leave together, so that a filter costs one wait. */
const SMALL_PINGS = 4;
const MOST_PLACES = 8;
const BALANCED: Connection['kind'][] = ['api', 'api-int', 'ingress'];

const DOUBTS = {
  unusable: 'No ping could be sent; it takes iproute and iputils, on a host with a route there.',
  filtered: 'Pings do not come back, so packet sizes are untested; it takes ICMP echo.',
};

interface Place {
  address: string;
  what: string;
}

/** `largest` is below `full` only where packets are lost in silence. */
type Measured = { verdict: keyof typeof DOUBTS | 'fine' | 'lost'; full?: number; largest?: number };

async function placesOf(context: Context, segment: SegmentProbes): Promise<Place[]> {
  const { cluster, flows, probes, site } = context;
  const oneOfEachFamily = (addresses: string[], what: string): Place[] =>
    [...groupBy(addresses, (each) => `${familyOf(each)}`).values()].map(([address]) => ({ address, what }));
  const servers = flows.connections.map(async (connection) => {
    const { kind, from, route, host } = connection;
    if (from !== 'node' || route.via !== 'direct') return [];
    if (kind === 'mirror') return oneOfEachFamily((await probes.node.resolve(host)).addresses, 'the mirror');
    if (!BALANCED.includes(kind) || cluster.balancer !== 'user') return [];
    return oneOfEachFamily((await balancerAddresses(context, connection)).addresses, 'the balancer');
  });
  const gateways = async (): Promise<Place[]> => {
    const routers = (await segment.routers()).filter((address) =>
      cluster.networks.machine.some((network) => network.contains(address)),
    );
    return oneOfEachFamily(
      [...staticGateways(context).map(({ address }) => address), ...routers],
      'the gateway',
    );
  };
  const places = (await Promise.all([gateways(), ...servers]))
    .flat()
    .filter(({ address }) => !site.isOwnAddress(address) && !address.startsWith('fe80:'));
  return [...groupBy(places, ({ address }) => address).values()]
    .map(([first]) => first)
    .slice(0, MOST_PLACES);
}

async function measure(segment: SegmentProbes, address: string): Promise<Measured> {
  const full = await segment.mtuTo(address);
  if (full === undefined) return { verdict: 'unusable' };
  const arrives = async (bytes: number): Promise<boolean> =>
    (await segment.ping(address, bytes, 'quick')) === 'answered';
  const arrivesAtAll = async (bytes: number): Promise<boolean> =>
    (await arrives(bytes)) || (await arrives(bytes));

  const answersPings = async (): Promise<boolean> =>
    (await Promise.all(Array.from({ length: SMALL_PINGS }, () => arrives(SMALL)))).includes(true);

  let outcome = await segment.ping(address, full, 'quick');
  if (outcome === 'lost' && !(await answersPings())) return { verdict: 'filtered' };
  // One after another, so that a limit on the rate of pings lets the last through.
  for (let repeat = 0; repeat < REPEATS && outcome === 'lost'; repeat++)
    outcome = await segment.ping(address, full, 'brief');
  if (outcome !== 'lost') return { verdict: outcome === 'unusable' ? outcome : 'fine', full };
  if (!(await arrivesAtAll(LEAST_MTU))) return { verdict: 'filtered' };

  let [largest, lost] = [LEAST_MTU, full];
  while (lost - largest > 1) {
    const middle = Math.floor((largest + lost) / 2);
    if (await arrivesAtAll(middle)) largest = middle;
    else lost = middle;
  }
  // On a path that merely drops packets now and then, the search climbs to the top.
  const isLost = (await segment.ping(address, full, 'brief')) === 'lost' && largest < full - 1;
  return isLost ? { verdict: 'lost', full, largest } : { verdict: 'fine', full };
}

function blackHole(context: Context, { what, address, full = 0, largest = 0 }: Place & Measured): Finding {
  return {
    status: 'problem',
    target: address,
    vantage: 'node',
    code: 'black-hole',
    message: `Packets of ${full} bytes from ${vantageName(context)} to ${what} ${address} are lost in silence. The largest that arrives has ${largest}.`,
    consequence: 'Connections open, and then hang in a TLS handshake or an image pull.',
    survivable:
      largest >= USUAL_MTU
        ? `TCP keeps to the smaller MTU of its two ends, so only traffic between hosts that both exceed ${largest} suffers.`
        : undefined,
    step: "If the nodes' MTU will be smaller than this host's, test from a host like them with --via.",
    fix: `Raise the MTU of every switch port and tunnel on the way to ${full}, or lower the hosts' to fit. A router on the way must be allowed to send ICMP "too big".`,
    reproduce: `ping -c 3 -W 1 -M do -s ${pingPayload(address, full)} ${address}`,
  };
}

function findingsOn(context: Context, verdict: Measured['verdict'], paths: (Place & Measured)[]): Finding[] {
  if (verdict === 'lost') return paths.map((path) => blackHole(context, path));
  const named = paths.map(({ what, address }) => `${what} ${address}`);
  if (verdict !== 'fine')
    return [{ ...unverified('paths', DOUBTS[verdict], STEPS.via), vantage: 'node', evidence: named }];
  const message = `Large packets from ${vantageName(context)} to ${list(named)} arrive, or their sender is told to make them smaller.`;
  return [{ status: 'pass', target: 'paths', vantage: 'node', message }];
}

/** Empty where there is nothing to ping. */
export async function mtuByPing(context: Context): Promise<Finding[]> {
  const segment = await context.probes.segment();
  const places = await placesOf(context, segment);
  const paths = await Promise.all(
    places.map(async (place) => ({ ...place, ...(await measure(segment, place.address)) })),
  );
  return [...groupBy(paths, ({ verdict }) => verdict).values()].flatMap((alike) =>
    findingsOn(context, alike[0].verdict, alike),
  );
}
