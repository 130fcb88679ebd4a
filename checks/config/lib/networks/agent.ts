// The rules of config.machine-network that assisted-service applies once the hosts have booted.
import type { Context, Network } from '../../../../src/built-in.js';
import { configuredHosts } from '../../../../src/cluster/nodes/host-networks.js';
import { liveStacks } from '../../../../src/cluster/nodes/nmstate.js';
import { canonicalAddress } from '../../../../src/util/addresses.js';
import { distinct } from '../../../../src/util/lists.js';
import { isAgent } from '../conditions.js';
import { withHosts } from '../hosts/listed-hosts.js';
import type { Rule, Violation } from '../rules.js';

const AFTER_BOOT = 'The image is built, and the cluster is refused once the hosts have booted.';

function familiesIn(ranges: { family: number }[]): number {
  return distinct(ranges.map(({ family }) => family)).length;
}

/** Without rendezvousIP, the installer takes the first static master. */
export function rendezvousAddresses(context: Context): string[] {
  if (!isAgent(context)) return [];
  const { hosts } = withHosts(context);
  const written = canonicalAddress(context.agent?.value.rendezvousIP ?? '');
  const host = hosts.find(({ addresses, role }) =>
    written ? addresses.includes(written) : addresses.length > 0 && role.text !== 'worker',
  );
  return host?.addresses ?? (written ? [written] : []);
}

export const AGENT_NETWORK_RULES: Rule[] = [
  {
    code: 'half-dual-stack',
    source: 'assisted-service: ValidateDualStackNetworks',
    consequence: AFTER_BOOT,
    fix: 'Give machineNetwork, clusterNetwork and serviceNetwork one range of each family, or use one family.',
    when: isAgent,
    // Where the service network has both families, config.networks holds the others to it.
    find: ({ cluster: { networks } }) =>
      familiesIn(networks.service) === 1 &&
      (familiesIn(networks.machine) === 2 || familiesIn(networks.pod) === 2) && {
        at: 'networking.serviceNetwork',
        message: `${familiesIn(networks.machine) === 2 ? 'machineNetwork' : 'clusterNetwork'} is dual stack, so the agent method needs dual-stack machine, pod and service networks.`,
        dependsOn: [{ check: 'config.networks' }],
      },
  },
  {
    code: 'half-dual-stack',
    source: 'assisted-service: belongsToMachineCidr',
    uncertainty: ({ cluster }) =>
      cluster.balancer === 'user' && 'Behind your own balancer, only some hosts are held to that.',
    consequence: 'The image is built, and the host is refused once it has booted.',
    fix: 'Give the host an address in each machine network, static or by DHCP.',
    when: (context) => isAgent(context) && familiesIn(context.cluster.networks.service) === 2,
    find(context) {
      const { machine } = context.cluster.networks;
      return configuredHosts(context).map(({ list, links, yaml }) => {
        const stacks = liveStacks(links);
        const holds = (network: Network): boolean =>
          stacks.some(({ addresses }) => addresses.some(({ address }) => network.contains(address)));
        const lacking = machine.find(
          (network) =>
            !machine.some((each) => each.family === network.family && holds(each)) &&
            !stacks.some(({ family, isDynamic }) => isDynamic && family === network.family),
        );
        const message = `The cluster is dual stack, but ${yaml.at.path} has no address in ${lacking?.cidr}.`;
        const dependsOn: Violation['dependsOn'] = [{ check: 'config.nmstate' }];
        return list !== 'vsphere' && machine.some(holds) && lacking && { at: yaml.at, message, dependsOn };
      });
    },
  },
  {
    code: 'several-networks',
    source: 'assisted-service: ValidateDualStackNetworks',
    releases: { from: '4.16' },
    uncertainty: ({ install }) =>
      Object.values(install.value.platform ?? {}).some(
        (section) => 'loadBalancer' in section && section.loadBalancer?.type === 'UserManaged',
      ) &&
      'assisted-service allows more behind your own balancer, but the installer is not known to tell it of one.',
    consequence: AFTER_BOOT,
    fix: "Keep the rendezvous host's subnet, or write one range that holds them all.",
    when: isAgent,
    find: ({ cluster: { networks } }) =>
      networks.machine.length > familiesIn(networks.machine) && {
        at: 'networking.machineNetwork',
        message: 'The agent method takes only one machine network of each address family.',
        dependsOn: [{ check: 'config.networks' }],
      },
  },
  {
    code: 'several-networks',
    source: 'assisted-service: VerifyClusterNetworksDualStack',
    consequence: AFTER_BOOT,
    fix: 'Keep one of each family.',
    when: isAgent,
    find: ({ cluster: { networks } }) =>
      familiesIn(networks.pod) === 2 &&
      networks.pod.length > 2 && {
        at: 'networking.clusterNetwork',
        message: 'With dual stack, the agent method takes only one pod network of each address family.',
      },
  },
];
