import { defineBuiltIn, type Cluster, type ClusterNode, type Context } from '../../src/built-in.js';
import { STEPS } from '../../src/results/steps.js';
import { isNetworkOrBroadcast } from '../../src/util/addresses.js';
import { groupBy } from '../../src/util/lists.js';
import { leaseCauses } from '../shared/dhcp/causes.js';
import { orPass, unverified } from '../shared/findings.js';
import { nodesWithAddresses, vipsWithDefaults } from '../shared/known-addresses.js';
import { list } from '../shared/words.js';
import { AGENT_NETWORK_RULES, rendezvousAddresses } from './lib/networks/agent.js';
import { VIP_LIST_RULES } from './lib/networks/vip-lists.js';
import {
  applyRules,
  codesOf,
  orUnverified,
  type Maybe,
  type Row,
  type Rule,
  type Violation,
} from './lib/rules.js';

const MACHINE_NETWORK = 'networking.machineNetwork';
const WIDEN = "List the nodes' real subnets under networking.machineNetwork.";

/** With the addresses that DNS adds to the config's. */
interface Resolved extends Context {
  resolvedNodes: ClusterNode[];
  vips: Cluster['vips'];
  /** Only where nothing else shows where the nodes are. */
  apiAddresses: string[];
}

function isAnyInside({ networks }: Cluster, addresses: string[]): boolean {
  return addresses.some((address) => networks.machine.some((network) => network.contains(address)));
}

function named({ networks }: Cluster): string {
  return `the ${networks.machineIsDefault ? 'default ' : ''}machine network ${list(networks.machine.map(({ cidr }) => cidr))}`;
}

function hasMachineNetwork({ cluster }: Context): boolean {
  return cluster.networks.machine.length > 0;
}

/** The installer refuses a VIP outside the machine network only on these. */
function mustHoldVips({ method, platform }: Cluster): boolean {
  return method === 'agent' || ['baremetal', 'openstack'].includes(platform);
}

/** Left out, or as "create install-config" writes it without asking. */
function isUntouched({ networks }: Cluster): boolean {
  return networks.machine.every(({ cidr }) => cidr === '10.0.0.0/16');
}

/** Where every known node is outside, the machine network is the one line to mend. */
function nodesOutside(context: Resolved): Violation[] {
  const { cluster } = context;
  const known = context.resolvedNodes.filter(({ addresses }) => addresses.length > 0);
  // A node may have more interfaces, for storage or provisioning.
  const strays = known.filter(({ addresses }) => !isAnyInside(cluster, addresses));
  const rendezvous = rendezvousAddresses(context);
  const about = (nodes: ClusterNode[]): Omit<Violation, 'at'> => {
    const shown = nodes.map(({ name, addresses: [address] }) =>
      name ? `${name} (${address})` : `${address}`,
    );
    // assisted-service holds the rendezvous host to the machine network on every platform.
    const hasRendezvous = nodes.some(({ addresses }) => addresses.some((each) => rendezvous.includes(each)));
    // vSphere's cloud provider takes a machine's first address when none is in the network.
    const isPlainUpi =
      cluster.platform === 'vsphere' &&
      cluster.method === 'upi' &&
      cluster.balancer === 'user' &&
      isUntouched(cluster);
    const isHarmless = (cluster.platform === 'none' || isPlainUpi) && !cluster.proxy && !hasRendezvous;
    return {
      message: `Every node must lie in ${named(cluster)}, but not so ${list(shown)}.`,
      survivable: isHarmless ? 'Without a proxy or VIPs, little depends on the machine network.' : undefined,
      dependsOn: nodes.length === 1 ? leaseCauses(context, nodes[0]?.location) : [],
    };
  };
  if (strays.length > 0 && strays.length === known.length) return [{ at: MACHINE_NETWORK, ...about(strays) }];
  return strays.map((node) => ({
    at: node.location,
    target: node.name ?? node.addresses[0],
    ...about([node]),
  }));
}

/** Judges the VIPs that the cluster itself will hold. */
function eachVip(
  sides: ('api' | 'ingress')[],
  judge: (address: string, context: Resolved) => Maybe<Omit<Violation, 'at'>>,
): Rule<Resolved>['find'] {
  return (context) => {
    if (!hasMachineNetwork(context) || context.cluster.balancer !== 'cluster') return [];
    return sides
      .flatMap((side) => context.vips[side])
      .map(({ address, location }) => {
        const complaint = judge(address, context);
        return complaint && { at: location, ...complaint };
      });
  };
}

const VIP_RULES: Rule<Resolved>[] = [
  {
    code: 'same-vips',
    source: 'installer: validateAPIAndIngressVIPs',
    fix: 'Pick a second address, or set loadBalancer.type to UserManaged if your balancer holds it.',
    find: eachVip(
      ['ingress'],
      (vip, { vips }) =>
        vips.api.some(({ address }) => address === vip) && {
          message: `The API and ingress VIPs must differ, but both are ${vip}.`,
        },
    ),
  },
  {
    code: 'unusable-vip',
    source: 'RFC 1122: 3.2.1.3',
    fix: 'Pick a host address.',
    find: eachVip(
      ['api', 'ingress'],
      (vip, { cluster }) =>
        cluster.networks.machine.some((network) => isNetworkOrBroadcast(network, vip)) && {
          message: `The VIP ${vip} is the network or broadcast address.`,
        },
    ),
  },
  {
    code: 'unusable-vip',
    source: 'RFC 5227: address conflicts',
    fix: 'Pick an unused address.',
    find: eachVip(
      ['api', 'ingress'],
      (vip, { cluster }) =>
        cluster.nodes.some(({ addresses }) => addresses.includes(vip)) && {
          message: `The VIP ${vip} is also the address of a node.`,
        },
    ),
  },
  {
    code: 'vip-outside',
    source: 'installer: validateVIPsForPlatform',
    restsOn: ['networking.machineNetwork[].cidr'],
    survivable: ({ cluster }) =>
      !mustHoldVips(cluster) &&
      isUntouched(cluster) &&
      'The installer accepts it on this platform, and the nodes take the VIP on the interface that has its subnet.',
    uncertainty: ({ cluster }) =>
      !mustHoldVips(cluster) &&
      !isUntouched(cluster) &&
      'The installer accepts it on this platform, and the nodes may have that subnet too.',
    fix: WIDEN,
    find: eachVip(
      ['api', 'ingress'],
      (vip, { cluster }) =>
        !isAnyInside(cluster, [vip]) && {
          message: `The VIP ${vip} must lie in ${named(cluster)}.`,
          dependsOn: [{ check: 'config.machine-network', target: MACHINE_NETWORK }],
        },
    ),
  },
];

const RULES: Row<Resolved>[] = [
  ...VIP_LIST_RULES,
  ...AGENT_NETWORK_RULES,
  {
    code: 'duplicate-address',
    source: 'RFC 5227: address conflicts',
    fix: 'Give each its own.',
    when: hasMachineNetwork,
    find({ cluster }) {
      const addressed = cluster.nodes.filter(({ addresses }) => addresses.length > 0);
      return [...groupBy(addressed, ({ addresses }) => addresses[0] ?? '')].flatMap(([address, nodes]) =>
        nodes
          .slice(1)
          .map(({ location }) => ({ at: location, message: `Two nodes have the address ${address}.` })),
      );
    },
  },
  {
    code: 'node-outside',
    source: 'docs: Network configuration parameters',
    restsOn: [`${MACHINE_NETWORK}[].cidr`],
    fix: WIDEN,
    when: hasMachineNetwork,
    find: nodesOutside,
  },
  { firstOf: VIP_RULES },
  {
    code: 'default-unlikely',
    source: 'installer: SetInstallConfigDefaults',
    severity: 'warn',
    consequence:
      'The cluster records a machine network that is not its own, and a proxy is not bypassed for its nodes.',
    fix: WIDEN,
    when: ({ apiAddresses }) => apiAddresses.length > 0,
    find: ({ cluster, apiAddresses }) =>
      !isAnyInside(cluster, apiAddresses) && {
        at: MACHINE_NETWORK,
        message: `The API address ${list(apiAddresses)} is not in ${named(cluster)}, so the nodes probably are not either.`,
      },
  },
];

function isApiTheOnlyClue({ networks, isCloud, domain, balancer }: Cluster, nodes: ClusterNode[]): boolean {
  if (!networks.machineIsDefault || isCloud || domain === '' || balancer === 'cluster') return false;
  return nodes.every(({ addresses }) => addresses.length === 0);
}

async function findApiAddresses({ cluster, probes }: Context, vips: Cluster['vips']): Promise<string[]> {
  if (vips.api.length > 0) return vips.api.map(({ address }) => address);
  return (await probes.node.resolve(`api.${cluster.domain}`)).addresses;
}

export default defineBuiltIn({
  id: 'config.machine-network',
  title: 'The nodes and the VIPs lie in the machine network',
  consequence:
    'Nodes pick the wrong interface, cannot bring up the VIPs, or send their own traffic to the proxy.',
  offline: true,
  codes: codesOf(RULES),
  explain: {
    does: 'Holds each known node and each VIP against machineNetwork, with one finding for the network where every node is outside, and applies the rules for VIP lists. An agent install may have one machine network of each family, and is dual stack in all three networks or in none. When machineNetwork is left to default and no node is known, warns if the API address lies outside it.',
    fix: WIDEN,
    waive: 'On platform none without a proxy and without the agent method, where little depends on it.',
  },
  async run(context) {
    const { cluster, offline } = context;
    const [nodes, vips] = await Promise.all([nodesWithAddresses(context), vipsWithDefaults(context)]);
    const needsApi = isApiTheOnlyClue(cluster, nodes);
    const apiAddresses = needsApi && !offline ? await findApiAddresses(context, vips) : [];
    const findings = applyRules(RULES, { ...context, resolvedNodes: nodes, vips, apiAddresses });
    if (!hasMachineNetwork(context))
      return orUnverified(
        findings,
        unverified(MACHINE_NETWORK, 'The machine network could not be read.', STEPS.fixFirst),
      );
    const lacksVips = cluster.balancer === 'cluster' && vips.api.length === 0;
    if (offline && (needsApi || lacksVips))
      return orUnverified(
        findings,
        unverified(MACHINE_NETWORK, 'Needs the network (--offline).', STEPS.online),
      );
    return orPass(findings, MACHINE_NETWORK, 'Every known node and VIP lies in it.');
  },
});
