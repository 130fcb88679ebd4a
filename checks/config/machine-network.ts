import { defineBuiltIn, type Cluster, type ClusterNode, type Context } from '../../src/built-in.js';
import { STEPS } from '../../src/results/steps.js';
import { groupBy } from '../../src/util/lists.js';
import { leaseCauses } from '../shared/dhcp/causes.js';
import { needsNetwork, orPass, orUnverified, unverified } from '../shared/findings.js';
import { nodesWithAddresses, vipsWithDefaults } from '../shared/known-addresses.js';
import { list } from '../shared/words.js';
import { AGENT_NETWORK_RULES, rendezvousAddresses } from './lib/networks/agent.js';
import {
  hasDefaultRange,
  hasMachineNetwork,
  isAnyInside,
  LIST_REAL_SUBNETS,
  MACHINE_NETWORK,
  machineNetworkFix,
  machineNetworkLabel,
  type ResolvedContext,
} from './lib/networks/machine.js';
import { VIP_LIST_RULES } from './lib/networks/vip-lists.js';
import { VIP_SUBNET_RULES } from './lib/networks/vip-subnet.js';
import { FLOATING_IP_RULE, VIP_RULES } from './lib/networks/vips.js';
import { applyRules, codesOf, type Row, type Violation } from './lib/rules.js';

/** Whether the cluster works although these nodes are outside the machine network. */
function survivesOutside(context: Context, nodes: ClusterNode[]): boolean {
  const { cluster } = context;
  // assisted-service requires the rendezvous host to be in the machine network on every platform.
  const rendezvous = rendezvousAddresses(context);
  const hasRendezvous = nodes.some(({ addresses }) => addresses.some((each) => rendezvous.includes(each)));
  if (hasRendezvous || cluster.proxy) return false;
  if (cluster.platform !== 'vsphere') return cluster.platform === 'none';
  // vSphere's cloud provider takes a machine's first address when none is in the network.
  return cluster.method === 'upi' && cluster.balancer === 'user' && hasDefaultRange(cluster);
}

function describeOutside(context: Context, nodes: ClusterNode[]): Omit<Violation, 'at'> {
  const labels = nodes.map(({ name, addresses: [address] }) =>
    name ? `${name} (${address})` : `${address}`,
  );
  return {
    message: `${list(labels)} ${nodes.length === 1 ? 'is' : 'are'} outside ${machineNetworkLabel(context.cluster)}.`,
    fix: machineNetworkFix(context.cluster),
    survivable: survivesOutside(context, nodes)
      ? 'Without a proxy or VIPs, little depends on the machine network.'
      : undefined,
    dependsOn: nodes.length === 1 ? leaseCauses(context, nodes[0]?.location) : [],
  };
}

function nodesOutside(context: ResolvedContext): Violation[] {
  const known = context.resolvedNodes.filter(({ addresses }) => addresses.length > 0);
  // One address inside is enough: a node may have more interfaces, for storage or provisioning.
  const outside = known.filter(({ addresses }) => !isAnyInside(context.cluster, addresses));
  // When every known node is outside, machineNetwork is the one line to fix.
  if (outside.length > 0 && outside.length === known.length)
    return [{ at: MACHINE_NETWORK, ...describeOutside(context, outside) }];
  return outside.map((node) => ({
    at: node.location,
    target: node.name ?? node.addresses[0],
    ...describeOutside(context, [node]),
  }));
}

const RULES: Row<ResolvedContext>[] = [
  ...VIP_LIST_RULES,
  ...AGENT_NETWORK_RULES,
  {
    code: 'duplicate-address',
    source: 'RFC 5227: address conflicts',
    fix: 'Give each node its own address.',
    when: hasMachineNetwork,
    find({ cluster }) {
      // The bootstrap machine is often reinstalled as a worker.
      const ofWorkers = cluster.nodes.flatMap(({ role, addresses }) => (role === 'worker' ? addresses : []));
      const addressed = cluster.nodes.filter(
        ({ role, addresses: [address] }) =>
          address && !(cluster.method === 'upi' && role === 'bootstrap' && ofWorkers.includes(address)),
      );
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
    when: hasMachineNetwork,
    find: nodesOutside,
  },
  { worstOf: VIP_RULES },
  ...VIP_SUBNET_RULES,
  FLOATING_IP_RULE,
  {
    code: 'default-unlikely',
    source: 'installer: SetInstallConfigDefaults',
    severity: 'warn',
    consequence:
      'The cluster records a wrong machine network, and traffic to its nodes does not bypass a proxy.',
    fix: LIST_REAL_SUBNETS,
    when: ({ apiAddresses }) => apiAddresses.length > 0,
    find: ({ cluster, apiAddresses }) =>
      !isAnyInside(cluster, apiAddresses) && {
        at: MACHINE_NETWORK,
        message: `The API address ${list(apiAddresses)} is outside ${machineNetworkLabel(cluster)}, so the nodes are probably outside it too.`,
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
  title: 'The nodes and the VIPs are in the machine network',
  consequence:
    'Nodes pick the wrong interface, cannot bring up the VIPs, or send their own traffic to the proxy.',
  offline: true,
  codes: codesOf(RULES),
  explain: {
    does: [
      'Compares the address of each known node and each VIP with networking.machineNetwork.',
      'Fails when a node or a VIP is outside it. If every node is outside, there is one finding, for machineNetwork.',
      "Fails when two nodes or the two VIPs have the same address, or a VIP is a node's, the network or the broadcast address.",
      'Fails when apiVIPs or ingressVIPs is missing or malformed or, from 4.20, does not put the same address family first as the networks.',
      'Fails when an agent install has several machine or pod networks of one family, or is dual stack in only some of its networks.',
      "Fails when an agent install's VIPs and static hosts are not in one subnet, and warns when machineNetwork is not exactly that subnet. That fails on dual stack with VIPs of one family.",
      "Fails when the agent installer drops loadBalancer.type UserManaged, and is inconclusive on a release whose later builds may pass it on. The load balancer's addresses must be in a machine network too.",
      'Warns or is inconclusive instead where the cluster may work anyway, as on platform none without a proxy.',
      'Warns when machineNetwork is left out, no node is known, and the API address is outside the default range.',
      'Warns when an OpenStack floating IP is inside the machine network.',
    ],
    fix: LIST_REAL_SUBNETS,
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
    if (offline && (needsApi || lacksVips)) return orUnverified(findings, needsNetwork(MACHINE_NETWORK));
    return orPass(findings, MACHINE_NETWORK, 'Every known node and VIP is in the machine network.');
  },
});
