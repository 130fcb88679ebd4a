import {
  defineBuiltIn,
  type Context,
  type Finding,
  type KnownNode,
  type LocatedAddress,
  type Neighbour,
} from '../../src/built-in.js';
import { configuredHosts } from '../../src/cluster/nodes/host-networks.js';
import { child, textOf } from '../../src/config/yaml-node.js';
import { STEPS } from '../../src/results/steps.js';
import { distinct, groupBy } from '../../src/util/lists.js';
import { canonicalMac } from '../../src/util/macs.js';
import { unverified } from '../shared/findings.js';
import { nodesWithAddresses } from '../shared/known-addresses.js';
import { isListenServer } from '../shared/listen/servers.js';
import { isProxyArp, REMEMBERED, showNeighbour, staticGateways, vantageName } from '../shared/neighbours.js';
import { list } from '../shared/words.js';

const SMALL_PING = 84;
/** So many holders are asked what they are. The rest are taken to be like them. */
const HOLDERS_ASKED = 32;

/** Why an address stays unverified. None names it, so that the report gathers like reasons on one line. */
const DOUBTS = {
  'off-segment': 'Addresses show only on their own segment, and this host is not on it.',
  'link-local': 'A link-local gateway is not asked; ping it from the segment.',
  unknown: 'The neighbour table gave no answer; it takes Linux with iproute, and bash on a --via host.',
  untried: 'More addresses than the neighbour table has room for; list fewer nodes to test the rest.',
  stale: 'The neighbour table has only an old entry; run again in ten seconds.',
  proxied: 'A router answers for every address (proxy ARP); look in its own table for the holders.',
  'no-mac': "Something answers, perhaps the node itself; give the node's MAC as nodes[].mac to tell.",
};
type Uncertainty = keyof typeof DOUBTS;

const FROM_ANOTHER_HOST: Uncertainty[] = ['off-segment', 'unknown'];

interface Claim extends Neighbour {
  node: KnownNode;
  /** Its node's MACs, and whether the interface with this address must be among them. */
  macs: string[];
  canTell: boolean;
}

function notAsked(target: string, uncertainty: Uncertainty, evidence?: string[]): Finding {
  const step = FROM_ANOTHER_HOST.includes(uncertainty) ? STEPS.via : undefined;
  return { ...unverified(target, DOUBTS[uncertainty], step), vantage: 'node', evidence };
}

async function checkGateway(context: Context, { address, location }: LocatedAddress): Promise<Finding> {
  if (address.startsWith('fe80:')) return notAsked(address, 'link-local');
  const segment = await context.probes.segment();
  const base = { target: address, location, vantage: 'node' } as const;
  let seen = await segment.neighbour(address, 'now');
  // A ping settles at once what the kernel would take five seconds over.
  const pings = seen.outcome === 'stale' && (await segment.ping(address, SMALL_PING, 'quick')) === 'answered';
  // The kernel asks three times in each round.
  for (let round = 0; round < 2 && seen.outcome === 'silent'; round++)
    seen = await segment.neighbour(address, 'full');
  const { outcome, mac, isAlone } = seen;
  if (pings || outcome === 'answered' || outcome === 'own')
    return { ...base, status: 'pass', message: `The gateway ${address} is ${mac ?? vantageName(context)}.` };
  if (outcome !== 'silent') return notAsked(address, outcome);
  return {
    ...base,
    status: 'problem',
    code: 'dead-gateway',
    message: `Nothing answers for the static hosts' gateway ${address}, asked from ${vantageName(context)} on the same segment.`,
    // A bridge for containers or VMs may have the nodes' subnet.
    ...(isAlone && {
      uncertainty: "Nothing at all answers on that interface, so it may not be the nodes' segment.",
      step: STEPS.via,
    }),
    consequence: 'The hosts reach nothing beyond their own subnet.',
    fix: "Name the segment's router as the gateway, or bring up the router's interface there.",
    reproduce: showNeighbour(address),
  };
}

async function claimsOf(context: Context): Promise<Claim[]> {
  const { cluster, install, nodes, probes } = context;
  const hosts = new Map(configuredHosts(context).map((host) => [host.location.path, host]));
  const bootMacs = new Map(
    install.value.platform?.baremetal?.hosts?.map((host, index) => [
      `platform.baremetal.hosts[${index}]`,
      host?.bootMACAddress,
    ]),
  );
  const nodeAt = new Map(nodes.map((node) => [node.location, node]));
  const wanted = (await nodesWithAddresses(context)).flatMap(({ addresses, location }) => {
    const node = nodeAt.get(location);
    if (!node) return [];
    const host = hosts.get(location.path);
    const stated = [
      node.mac,
      ...node.sources.map(({ mac }) => mac),
      ...(host?.nics ?? []).map(({ macAddress }) => macAddress),
      ...(host?.links ?? []).map(({ yaml }) => textOf(child(yaml, 'mac-address'))),
    ].filter(Boolean);
    const macs = [...stated, bootMacs.get(location.path)].flatMap((mac) => canonicalMac(mac ?? '') ?? []);
    // With a provisioning network, the boot MAC is another interface's.
    const canTell = macs.length > 0 && (stated.length > 0 || !cluster.networks.provisioning);
    return addresses.map((address) => ({ address, node, macs: distinct(macs), canTell }));
  });
  const addresses = wanted.map(({ address }) => address);
  const seen = await (await probes.segment()).neighbours(addresses, 'quick');
  return wanted.map((each, index) => ({ outcome: 'unknown', ...seen[index], ...each }));
}

type Verdict = Uncertainty | 'fine' | 'taken';

/** What a MAC that is not the node's own turns out to be. */
async function checkHolder(context: Context, claim: Claim): Promise<Verdict | undefined> {
  if (isListenServer(await context.probes.node.tls(claim.address, 6443, { brief: true }))) return 'fine';
  return (await isProxyArp(context, claim)) ? 'proxied' : undefined;
}

async function verdictsOn(context: Context, claims: Claim[]): Promise<(Claim & { verdict: Verdict })[]> {
  const isOwn = ({ mac = '', macs }: Claim): boolean => macs.includes(mac);
  const foreign = claims.filter((claim) => claim.outcome === 'answered' && !isOwn(claim) && claim.canTell);
  const holders = new Map(
    await Promise.all(
      [...groupBy(foreign, ({ mac = '' }) => mac)]
        .slice(0, HOLDERS_ASKED)
        .map(async ([mac, [first]]) => [mac, await checkHolder(context, first)] as const),
    ),
  );
  const areStandIns = [...holders.values()].every((verdict) => verdict === 'fine');
  const verdictOn = (claim: Claim): Verdict => {
    const { outcome, mac = '', canTell } = claim;
    if (outcome === 'silent' || outcome === 'own' || isOwn(claim)) return 'fine';
    if (outcome !== 'answered') return outcome;
    if (!canTell) return 'no-mac';
    return holders.get(mac) ?? (!holders.has(mac) && areStandIns ? 'fine' : 'taken');
  };
  return claims.map((claim) => ({ ...claim, verdict: verdictOn(claim) }));
}

function taken({ address, mac, node, macs }: Claim): Finding {
  return {
    status: 'problem',
    target: address,
    vantage: 'node',
    code: 'address-taken',
    location: node.location,
    message: `A node's address must be free, but ${mac} answers for ${address} (${node.label} has ${list(macs, 3)}).`,
    fix: `Give the node a free address, or shut down what holds this one. If that is the node itself, correct its MAC. ${REMEMBERED}`,
    reproduce: showNeighbour(address),
  };
}

function nodeFindings(verdict: Verdict, claims: Claim[]): Finding[] {
  if (verdict === 'taken') return claims.map(taken);
  const evidence = claims.map(({ address, outcome, mac }) => `${address}: ${mac ?? outcome}`);
  if (verdict !== 'fine') return [notAsked('nodes', verdict, evidence)];
  const message = `No other machine answers for ${list(claims.map(({ address }) => address))}.`;
  return [{ status: 'pass', target: 'nodes', vantage: 'node', evidence, message }];
}

async function checkNodes(context: Context): Promise<Finding[]> {
  const judged = await verdictsOn(context, await claimsOf(context));
  return [...groupBy(judged, ({ verdict }) => verdict).values()].flatMap((alike) =>
    nodeFindings(alike[0].verdict, alike),
  );
}

export default defineBuiltIn({
  id: 'net.addresses',
  title: "The static hosts' gateway answers, and no other machine holds a node's address",
  consequence: 'Two machines claim one address, and the node comes and goes.',
  drawing: { place: 'Node network' },
  codes: { 'dead-gateway': 'fail', 'address-taken': 'inconclusive' },
  explain: {
    does: "Reads the neighbour table of this host, or of the --via host, for addresses on its own segment. Fails when a static host's gateway answers neither of two rounds of ARP or neighbour discovery, which is inconclusive if nothing else on that interface answers. A MAC that answers for a node's address and is not the node's is inconclusive, since it may be another of its interfaces. It is no fault if that is \"ocp-preflight listen\" or a router that answers for every address. An old entry is no answer.",
    fix: 'Correct the gateway, or free the address.',
    waive: 'When the router comes up later, or the holder is shut down before the install.',
  },
  skip({ cluster }) {
    if (cluster.isCloud) return 'The cloud gives out the addresses.';
    return cluster.nodes.length === 0 ? 'The inputs name no node.' : undefined;
  },
  async run(context) {
    const gateways = staticGateways(context).map((gateway) => checkGateway(context, gateway));
    const findings = (await Promise.all([...gateways, checkNodes(context)])).flat();
    const message =
      "No node's address is known beforehand; list the nodes in the settings to have them tested.";
    return findings.length > 0 ? findings : [{ status: 'skip', target: 'nodes', message }];
  },
});
