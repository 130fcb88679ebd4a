// The rules of config.platform for the provisioning network of bare metal.
import type { Context, Network } from '../../../../src/built-in.js';
import { buildProvisioning } from '../../../../src/cluster/networks.js';
import { canonicalAddress, toNumber, withoutPrefix } from '../../../../src/util/addresses.js';
import { withLines } from '../../../shared/words.js';
import { eachText, oneOf } from '../finders.js';
import type { Maybe, Row, Rule, Violation } from '../rules.js';
import {
  BAREMETAL,
  baremetalOf,
  isBaremetalIpi,
  PROVISIONING_MODES,
  provisioningMode,
  usesBmcs,
} from './common.js';

const CIDR = `${BAREMETAL}.provisioningNetworkCIDR`;
const RANGE = `${BAREMETAL}.provisioningDHCPRange`;
const BOOTSTRAP_IP = `${BAREMETAL}.bootstrapProvisioningIP`;
const CLUSTER_IP = `${BAREMETAL}.clusterProvisioningIP`;
const OLD_CLUSTER_IP = `${BAREMETAL}.provisioningHostIP`;
const GATEWAY = `${BAREMETAL}.provisioningNetworkGateway`;
const SOURCE = 'installer: ValidateProvisioningNetworking';
/** The host numbers that the installer picks when they are left out. */
const DEFAULT_HOSTS = { bootstrap: 2n, cluster: 3n, rangeStart: 10n };

/** The provisioning network. Undefined when there is none, or nothing uses it. */
function networkInUse(context: Context): Network | undefined {
  if (!usesBmcs(context) || !provisioningMode(context)) return undefined;
  return buildProvisioning(context);
}

function hasDefaultRange(context: Context): boolean {
  return provisioningMode(context) === 'Managed' && !baremetalOf(context).provisioningDHCPRange;
}

function withNetwork(
  find: (network: Network, context: Context) => Maybe<Violation> | Maybe<Violation>[],
): Rule['find'] {
  return (context) => {
    const network = networkInUse(context);
    return network && find(network, context);
  };
}

/** The fields whose address the installer requires to be in a network. An agent install has no bootstrap machine. */
function checkedAddressFields(context: Context): string[] {
  const cluster = baremetalOf(context).clusterProvisioningIP ? CLUSTER_IP : OLD_CLUSTER_IP;
  return isBaremetalIpi(context) ? [BOOTSTRAP_IP, cluster] : [cluster];
}

function rangeEnds(text = ''): [string, string] | undefined {
  const [start, end, ...more] = text.split(',').map(canonicalAddress);
  return start && end && more.length === 0 ? [start, end] : undefined;
}

const NETWORK_RULES: Rule[] = [
  {
    code: 'provisioning-network',
    source: 'installer: validateNoOverlapMachineCIDR',
    fix: 'Give the provisioning network its own range, or set provisioningNetwork to Disabled.',
    // config.networks reports it for IPI.
    when: (context) => !isBaremetalIpi(context),
    find: withNetwork(
      ({ cidr }, { cluster }) =>
        cluster.networks.machine.some((machine) => machine.overlaps(cidr)) && {
          at: CIDR,
          message: `The provisioning network ${cidr} overlaps the machine network.`,
        },
    ),
  },
  {
    code: 'provisioning-network',
    source: SOURCE,
    find: withNetwork(
      ({ cidr, first, prefix }) =>
        canonicalAddress(withoutPrefix(cidr)) !== first && {
          at: CIDR,
          message: `The provisioning network ${cidr} has host bits set.`,
          fix: withLines('Write the network address:', `${first}/${prefix}`),
        },
    ),
  },
  {
    code: 'provisioning-network',
    source: 'installer: validateCIDRSize',
    fix: 'Use a /64.',
    when: (context) => provisioningMode(context) === 'Managed',
    find: withNetwork(
      ({ family, prefix }) =>
        family === 6 &&
        prefix < 64 && {
          at: CIDR,
          message: 'A managed IPv6 provisioning network must not be larger than a /64.',
        },
    ),
  },
  {
    code: 'provisioning-network',
    source: 'installer: baremetal SetPlatformDefaults, validateDHCPRange',
    fix: 'Use a larger network, or set provisioningDHCPRange.',
    restsOn: [RANGE],
    when: hasDefaultRange,
    find: withNetwork(
      ({ cidr, family, prefix }) =>
        prefix > (family === 4 ? 28 : 124) && {
          at: CIDR,
          message: `The default DHCP range starts at the tenth address, but ${cidr} is too small to have one.`,
        },
    ),
  },
];

const ADDRESS_RULES: Rule[] = [
  {
    code: 'provisioning-address',
    source: 'installer: convertBaremetal',
    fix: 'Remove provisioningHostIP.',
    find: eachText(OLD_CLUSTER_IP, (old, context) => {
      const { clusterProvisioningIP } = baremetalOf(context);
      return (
        Boolean(clusterProvisioningIP) &&
        old !== clusterProvisioningIP &&
        'differs from clusterProvisioningIP'
      );
    }),
  },
  {
    code: 'provisioning-address',
    source: 'installer: baremetal ValidatePlatform',
    find: eachText(
      [BOOTSTRAP_IP, CLUSTER_IP, OLD_CLUSTER_IP, GATEWAY],
      (text) => !canonicalAddress(text) && 'must be an IP address, with no prefix length',
    ),
  },
  {
    code: 'provisioning-address',
    source: SOURCE,
    fix: 'Pick a free address in the machine network, or remove the field.',
    when: (context) => usesBmcs(context) && provisioningMode(context) === 'Disabled',
    find: (context) =>
      eachText(
        checkedAddressFields(context),
        (address, { cluster: { networks } }) =>
          networks.machine.length > 0 &&
          !networks.machine.some((network) => network.contains(address)) &&
          'must be in the machine network, since provisioningNetwork is Disabled',
      )(context),
  },
  {
    code: 'provisioning-address',
    source: SOURCE,
    fix: 'Pick an address in that network, or correct provisioningNetworkCIDR.',
    find: withNetwork((network, context) =>
      eachText(
        [...checkedAddressFields(context), GATEWAY],
        (address) => !network.contains(address) && `must be in the provisioning network ${network.cidr}`,
      )(context).map((found) => ({ ...found, dependsOn: [{ check: 'config.networks', target: CIDR }] })),
    ),
  },
  {
    code: 'provisioning-address',
    source: 'installer: validateDHCPRange',
    fix: 'Pick one of the first nine addresses, or set a provisioningDHCPRange that leaves it out.',
    restsOn: [RANGE],
    when: hasDefaultRange,
    find: withNetwork((network, context) =>
      eachText(
        [BOOTSTRAP_IP, CLUSTER_IP, OLD_CLUSTER_IP, GATEWAY],
        (address) =>
          network.contains(address) &&
          toNumber(address) >= toNumber(network.first) + DEFAULT_HOSTS.rangeStart &&
          'is in the default DHCP range, which runs from the tenth address to the end',
      )(context),
    ),
  },
];

const RANGE_RULES: Rule[] = [
  {
    code: 'dhcp-range',
    source: 'installer: validateDHCPRange',
    fix: 'Write two addresses of the provisioning network, as in 172.22.0.10,172.22.0.100.',
    find: withNetwork((network, context) =>
      eachText(RANGE, (text) => {
        const ends = rangeEnds(text);
        if (!ends) return 'must be two addresses with a comma, and no space, between them';
        return (
          !ends.every((end) => network.contains(end)) && `must be in the provisioning network ${network.cidr}`
        );
      })(context).map((found) => ({ ...found, dependsOn: [{ check: 'config.networks', target: CIDR }] })),
    ),
  },
  {
    code: 'dhcp-range',
    source: 'installer: validateDHCPRange',
    fix: 'Keep bootstrapProvisioningIP and clusterProvisioningIP out of the range. By default they are the second and third addresses of the network.',
    find: withNetwork((network, context) => {
      const baremetal = baremetalOf(context);
      const [start, end] = rangeEnds(baremetal.provisioningDHCPRange)?.map(toNumber) ?? [];
      if (start === undefined || end === undefined) return undefined;
      const numberOf = (written: string | undefined, host: bigint): bigint =>
        written && network.contains(written) ? toNumber(written) : toNumber(network.first) + host;
      const covered = Object.entries({
        bootstrapProvisioningIP: numberOf(baremetal.bootstrapProvisioningIP, DEFAULT_HOSTS.bootstrap),
        clusterProvisioningIP: numberOf(
          baremetal.clusterProvisioningIP || baremetal.provisioningHostIP,
          DEFAULT_HOSTS.cluster,
        ),
      }).flatMap(([field, number]) => (start <= number && number <= end ? field : []));
      return (
        covered.length > 0 && {
          at: RANGE,
          message: `provisioningDHCPRange includes ${covered.join(' and ')}.`,
        }
      );
    }),
  },
  {
    code: 'dhcp-range',
    source: 'dnsmasq: dhcp-range',
    survivable: 'dnsmasq swaps the two ends.',
    fix: 'Put the lower address first.',
    find: withNetwork((_, context) =>
      eachText(RANGE, (text) => {
        const ends = rangeEnds(text);
        return ends && toNumber(ends[0]) > toNumber(ends[1]) && 'ends before it starts';
      })(context),
    ),
  },
];

/** If the mode or the CIDR is misspelt or unreadable, the rules see its default, so every rule rests on both. */
function provisioningGroup(rules: Rule[]): Row {
  const restsOn = [`${BAREMETAL}.provisioningNetwork`, CIDR];
  return { worstOf: rules.map((rule) => ({ ...rule, restsOn: [...restsOn, ...(rule.restsOn ?? [])] })) };
}

export const PROVISIONING_RULES: Row[] = [
  {
    code: 'provisioning-network',
    source: 'installer: baremetal ValidatePlatform',
    find: oneOf(`${BAREMETAL}.provisioningNetwork`, PROVISIONING_MODES),
  },
  provisioningGroup(NETWORK_RULES),
  provisioningGroup(ADDRESS_RULES),
  provisioningGroup(RANGE_RULES),
];
