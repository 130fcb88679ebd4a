// The rules of config.fields for platform.vsphere.
import type { Cluster, Context } from '../../../../src/built-in.js';
import { canonicalAddress } from '../../../../src/util/addresses.js';
import { eachList, eachText, fieldsAt, under } from '../finders.js';
import { isHostOrAddress } from '../platform/vm-common.js';
import type { Rule } from '../rules.js';

const ROOT = 'platform.vsphere';
const SERVERS = [`${ROOT}.vcenters[].server`, `${ROOT}.vCenter`];
const MAX_NAMESERVERS = 3;

/** The fields that the installer needs, in whichever layout the config has: vcenters and failureDomains, or the deprecated flat fields. */
export function installerFields({ config, method }: Cluster): Record<'login' | 'domains' | 'flat', string[]> {
  const { vcenters = [], failureDomains = [], vCenter, cluster, network } = config.platform?.vsphere ?? {};
  const isFlat = vcenters.length === 0;
  // Machines that the user creates from the flat layout may do without a cluster and a network.
  const needsPlacement = method === 'ipi' || !vCenter || Boolean(cluster || network);
  const hasOwnDatacenters =
    failureDomains.length > 0 && failureDomains.every(({ topology }) => topology?.datacenter);
  const login = isFlat
    ? ['vCenter', 'username', 'password', ...(hasOwnDatacenters ? [] : ['datacenter'])]
    : under('vcenters[]', 'server', 'user', 'password', 'datacenters');
  const domainFields = [
    // With the deprecated flat login fields, a failure domain inherits these two.
    ...(isFlat ? [] : ['server', 'topology.datacenter']),
    ...['name', 'region', 'zone', 'topology.datastore'],
    ...(needsPlacement ? ['topology.computeCluster', 'topology.networks'] : []),
  ];
  const flat = [
    'defaultDatastore',
    ...(needsPlacement ? ['cluster'] : []),
    ...(method === 'ipi' ? ['network'] : []),
  ];
  return {
    login: under(ROOT, ...login),
    domains: under(`${ROOT}.failureDomains[]`, ...domainFields),
    flat: under(ROOT, ...flat),
  };
}

export function requiredVSphereFields(cluster: Cluster): string[] {
  if (cluster.platform !== 'vsphere' || cluster.method === 'agent') return [];
  const { vcenters = [], failureDomains = [], vCenter, datacenter } = cluster.config.platform?.vsphere ?? {};
  const isFlat = vCenter || cluster.problems.some(({ location }) => location.path === `${ROOT}.vCenter`);
  if (vcenters.length === 0 && !isFlat) return [`${ROOT}.vcenters`];
  const { login, domains, flat } = installerFields(cluster);
  if (failureDomains.length > 0) return [...login, ...domains];
  return [...login, ...(vcenters.length === 0 || datacenter ? flat : [`${ROOT}.failureDomains`])];
}

function isUnlisted(server: string, context: Context): boolean {
  const listed = fieldsAt(context, SERVERS).filter(({ value }) => value);
  return listed.length > 0 && !listed.some(({ value }) => value === server);
}

export const VSPHERE_FIELD_RULES: Rule[] = [
  {
    code: 'bad-value',
    source: 'installer: validateVCenters',
    find: eachText(
      SERVERS,
      (server) =>
        !isHostOrAddress(server) && {
          message:
            "vCenter's server must be a lower-case name or an address, with no scheme, port or final dot.",
        },
    ),
  },
  {
    code: 'bad-value',
    source: 'installer: validateFailureDomains',
    fix: 'Spell the server the same way in both places.',
    find: eachText(
      `${ROOT}.failureDomains[].server`,
      (server, context) =>
        isUnlisted(server, context) && {
          message: "A failure domain's server must be one of the servers under vcenters.",
        },
    ),
  },
  {
    code: 'bad-value',
    source: 'installer: validateHostNetworking',
    fix: 'Add the prefix length.',
    find: eachList(
      `${ROOT}.hosts[].networkDevice.ipAddrs`,
      (addresses) =>
        addresses.some((address) => canonicalAddress(String(address))) && {
          message: 'A static address needs its prefix length, as in 192.0.2.101/24.',
        },
    ),
  },
  {
    code: 'bad-value',
    source: 'installer: validateHostNetworking',
    fix: 'Remove the extra entries.',
    find: eachList(
      `${ROOT}.hosts[].networkDevice.nameservers`,
      ({ length }) =>
        length > MAX_NAMESERVERS && { message: `A host may have at most ${MAX_NAMESERVERS} DNS servers.` },
    ),
  },
];
