// The rules of config.machine-network that assisted-service applies once the hosts have booted.
import type { Context, Network } from '../../../../src/built-in.js';
import { configuredHosts } from '../../../../src/cluster/nodes/host-networks.js';
import { liveStacks } from '../../../../src/cluster/nodes/nmstate.js';
import { canonicalAddress } from '../../../../src/util/addresses.js';
import { distinct } from '../../../../src/util/lists.js';
import { isAgent } from '../conditions.js';
import { withHosts } from '../hosts/listed-hosts.js';
import type { Rule, Violation } from '../rules.js';

const AFTER_BOOT = 'The image is built, but the cluster is refused after the hosts have booted.';

function countFamilies(ranges: { family: number }[]): number {
  return distinct(ranges.map(({ family }) => family)).length;
}

/** The addresses of the rendezvous host. Without rendezvousIP, the installer picks the first master with a static address. */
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
    // If serviceNetwork has both families, config.networks checks that the other networks do too.
    find: ({ cluster: { networks } }) =>
      countFamilies(networks.service) === 1 &&
      (countFamilies(networks.machine) === 2 || countFamilies(networks.pod) === 2) && {
        at: 'networking.serviceNetwork',
        message: `${countFamilies(networks.machine) === 2 ? 'machineNetwork' : 'clusterNetwork'} is dual stack, so the agent method needs dual-stack machine, pod and service networks.`,
        dependsOn: [{ check: 'config.networks' }],
      },
  },
  {
    code: 'half-dual-stack',
    source: 'assisted-service: belongsToMachineCidr',
    uncertainty: ({ cluster }) =>
      cluster.balancer === 'user' && 'With your own load balancer, this is required of only some hosts.',
    consequence: 'The image is built, but the host is refused after it has booted.',
    fix: 'Give the host an address in each machine network, static or by DHCP.',
    when: (context) => isAgent(context) && countFamilies(context.cluster.networks.service) === 2,
    find(context) {
      const { machine } = context.cluster.networks;
      return configuredHosts(context).map(({ list, links, yaml }) => {
        const stacks = liveStacks(links);
        const hasAddressIn = (network: Network): boolean =>
          stacks.some(({ addresses }) => addresses.some(({ address }) => network.contains(address)));
        const missing = machine.find(
          (network) =>
            !machine.some((each) => each.family === network.family && hasAddressIn(each)) &&
            !stacks.some(({ family, isDynamic }) => isDynamic && family === network.family),
        );
        const message = `The cluster is dual stack, but ${yaml.at.path} has no address in ${missing?.cidr}.`;
        const dependsOn: Violation['dependsOn'] = [{ check: 'config.nmstate' }];
        return (
          list !== 'vsphere' && machine.some(hasAddressIn) && missing && { at: yaml.at, message, dependsOn }
        );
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
      'assisted-service allows more with your own load balancer, but the installer may not tell it that you have one.',
    consequence: AFTER_BOOT,
    fix: "Keep the rendezvous host's subnet, or write one range that contains all the subnets.",
    when: isAgent,
    find: ({ cluster: { networks } }) =>
      networks.machine.length > countFamilies(networks.machine) && {
        at: 'networking.machineNetwork',
        message: 'The agent method allows only one machine network of each address family.',
        dependsOn: [{ check: 'config.networks' }],
      },
  },
  {
    code: 'several-networks',
    source: 'assisted-service: VerifyClusterNetworksDualStack',
    consequence: AFTER_BOOT,
    fix: 'Keep one range of each address family.',
    when: isAgent,
    find: ({ cluster: { networks } }) =>
      countFamilies(networks.pod) === 2 &&
      networks.pod.length > 2 && {
        at: 'networking.clusterNetwork',
        message: 'With dual stack, the agent method allows only one pod network of each address family.',
      },
  },
];
