import { defineBuiltIn, type Context, type Finding, type LiveNode } from '../../src/built-in.js';
import { leavesMainNicAlone } from '../../src/cluster/nodes/host-networks.js';
import { whyNoLiveBoot } from '../../src/cluster/nodes/live-boot.js';
import { orPass, unverified } from '../shared/findings.js';
import { configuredHostOf } from './lib/configured-host.js';
import { eachNode } from './lib/each-node.js';
import { checkAddresses, checkDefaultRoute } from './lib/network/addresses.js';
import { checkHostName } from './lib/network/host-name.js';
import { checkNameservers } from './lib/network/nameservers.js';
import { checkNics } from './lib/network/nics.js';
import type { SeenNode } from './lib/network/seen.js';

async function see(context: Context, live: LiveNode): Promise<SeenNode[]> {
  const network = await live.machine.network();
  if (!network) return [];
  const host = configuredHostOf(context, live.node, network.macs);
  const isConfigured =
    host !== undefined &&
    host.links.length > 0 &&
    !leavesMainNicAlone(host, context.cluster.networks.machine);
  return [{ ...live, network, host, isConfigured }];
}

async function checkNode(context: Context, all: SeenNode[], { node }: LiveNode): Promise<Finding[]> {
  const seen = all.find((each) => each.node === node);
  if (!seen)
    return [unverified(node.label, `${node.label} did not list its interfaces with "ip -json address".`)];
  const own = { ...context, seen, all };
  const problems = [
    ...checkNics(own),
    ...checkAddresses(own),
    ...checkDefaultRoute(own),
    ...(await checkNameservers(own)),
    ...checkHostName(own),
  ];
  const { routedFamilies, hostName } = seen.network;
  if (!routedFamilies || !hostName)
    return [...problems, unverified(node.label, `${node.label} did not show its routes or its host name.`)];
  return orPass(problems, node.label, `The network of ${node.label} fits the inputs.`);
}

export default defineBuiltIn({
  id: 'node.network',
  title: "Each node's NICs, addresses, route, DNS servers and host name fit the install",
  consequence: 'The node comes up without its network, or never joins the cluster.',
  codes: {
    'wrong-mac': 'fail',
    'no-such-nic': 'fail',
    'no-link': 'fail',
    'other-nic': 'inconclusive',
    'no-address': 'fail',
    'wrong-prefix': 'fail',
    'subnets-overlap': 'fail',
    'no-default-route': 'fail',
    'no-nameserver': 'fail',
    'wrong-nameserver': 'fail',
    'no-host-name': 'inconclusive',
    'bad-host-name': 'fail',
    'duplicate-host-name': 'fail',
  },
  explain: {
    does: [
      "With --on-nodes, reads each node's interfaces, default routes, DNS servers and host name. Where the config gives a host its own settings, the install uses those, and the live system's are not judged.",
      "Fails when a node has none of its host's MACs in agent-config.yaml, or not its bootMACAddress. A wrong MAC in a DHCP reservation or in the settings is inconclusive, as is a machine that no listed host's name, address or MAC fits.",
      'Fails when the NICs that networkConfig puts on the machine network are missing or have no link, and warns of any other such NIC. It is inconclusive when the live system has the address on another NIC.',
      'Fails when a node has no default route through a gateway. That is inconclusive if the config gives it one.',
      "Fails when a dual-stack node lacks an address family, when the API VIP is outside the subnet of a node that needs it, or when two interfaces of an agent host overlap. Warns when a prefix length differs from the config's or from the other nodes'.",
      'Asks those DNS servers of a node that the inputs do not name. Fails when the node has none, or when they lack a name that it needs. Warns when only some are silent.',
      "Fails when a host name is invalid or is another node's. On UPI that is inconclusive, as is localhost, since an Ignition file may set the name.",
    ],
    fix: "Correct the inputs, the cabling, or what DHCP or the kernel arguments give the node. The findings list the node's NICs.",
    waive:
      'When the installed node gets other network settings than the live one, as from keyfiles that coreos-installer copies.',
  },
  skip: ({ cluster }) => whyNoLiveBoot(cluster),
  async run(context) {
    // Some rules compare a node with the others, so all are read first.
    const all = (
      await Promise.all((context.liveNodes?.reached ?? []).map((live) => see(context, live)))
    ).flat();
    return eachNode((_, live) => checkNode(context, all, live)).run(context);
  },
});
