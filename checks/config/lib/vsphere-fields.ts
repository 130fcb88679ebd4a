// The rules of config.fields for platform.vsphere.
import type { Cluster, Context } from '../../../src/built-in.js';
import { canonicalAddress } from '../../../src/model/addresses.js';
import { isSubdomain } from '../../../src/model/names.js';
import { eachList, eachText, fieldsAt } from './finders.js';
import type { Rule } from './rules.js';

const ROOT = 'platform.vsphere';
const SERVERS = [`${ROOT}.vcenters[].server`, `${ROOT}.vCenter`];
const MAX_NAMESERVERS = 3;

export function requiredVSphereFields({ config, platform, method }: Cluster): string[] {
  if (platform !== 'vsphere' || method === 'agent') return [];
  const { vcenters = [], failureDomains = [], vCenter, datacenter } = config.platform?.vsphere ?? {};
  const under = (parent: string, fields: string[]): string[] => fields.map((field) => `${parent}.${field}`);
  const forIpi = (...fields: string[]): string[] => (method === 'ipi' ? fields : []);
  const isFlat = vcenters.length === 0;
  if (isFlat && !vCenter) return forIpi(`${ROOT}.vcenters`);

  const login = isFlat
    ? ['username', 'password', 'datacenter']
    : under('vcenters[]', ['server', 'user', 'password']);
  const domainFields = [
    // Beside the flat login, a failure domain inherits these two.
    ...(isFlat ? [] : ['server', 'topology.datacenter']),
    ...['name', 'region', 'zone', 'topology.computeCluster', 'topology.datastore'],
    ...forIpi('topology.networks'),
  ];
  const flatTopology = isFlat || datacenter ? ['cluster', 'defaultDatastore', 'network'] : ['failureDomains'];
  const topology =
    failureDomains.length > 0 ? under('failureDomains[]', domainFields) : forIpi(...flatTopology);
  return under(ROOT, [...login, ...topology]);
}

function isHost(text: string): boolean {
  return canonicalAddress(text) !== undefined || isSubdomain(text.replace(/\.$/, ''));
}

function isUnlisted(server: string, context: Context): boolean {
  const listed = fieldsAt(context, SERVERS).filter(({ value }) => value);
  return listed.length > 0 && !listed.some(({ value }) => value === server);
}

export const VSPHERE_RULES: Rule[] = [
  {
    code: 'bad-value',
    source: 'installer: validateVCenters',
    find: eachText(
      SERVERS,
      (server) =>
        !isHost(server) && {
          message: "vCenter's server must be a lower-case name or an address, with no scheme or port.",
        },
    ),
  },
  {
    code: 'bad-value',
    source: 'installer: validateFailureDomains',
    fix: 'Spell the two alike.',
    find: eachText(
      `${ROOT}.failureDomains[].server`,
      (server, context) =>
        isUnlisted(server, context) && {
          message: "A failure domain's server must be one of those under vcenters.",
        },
    ),
  },
  {
    code: 'bad-value',
    source: 'installer: validateHostNetworking',
    fix: 'Add it.',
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
    fix: 'Remove the others.',
    find: eachList(
      `${ROOT}.hosts[].networkDevice.nameservers`,
      ({ length }) =>
        length > MAX_NAMESERVERS && { message: `A host may have at most ${MAX_NAMESERVERS} nameservers.` },
    ),
  },
];
