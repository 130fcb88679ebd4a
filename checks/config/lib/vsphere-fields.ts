// The rules of config.fields for platform.vsphere.
import { isIP } from 'node:net';
import type { Cluster } from '../../../src/built-in.js';
import { isSubdomain } from '../../../src/model/names.js';
import type { ConfigFindings } from './config-findings.js';

const ROOT = 'platform.vsphere';
const MAX_NAMESERVERS = 3;

export function requiredVSpherePaths({ config, platform, method }: Cluster): string[] {
  if (platform !== 'vsphere' || method === 'agent') return [];
  const { vcenters = [], failureDomains = [], vCenter, datacenter } = config.platform?.vsphere ?? {};
  const each = (items: unknown[], path: string, fields: string[]): string[] =>
    items.flatMap((_, index) => fields.map((field) => `${path}[${index}].${field}`));
  const forIpi = (...fields: string[]): string[] => (method === 'ipi' ? fields : []);
  const isFlat = vcenters.length === 0;
  if (isFlat && !vCenter) return forIpi(`${ROOT}.vcenters`);

  const login = isFlat
    ? ['username', 'password', 'datacenter']
    : each(vcenters, 'vcenters', ['server', 'user', 'password']);
  const domainFields = [
    // Beside the flat login, a failure domain inherits these two.
    ...(isFlat ? [] : ['server', 'topology.datacenter']),
    ...['name', 'region', 'zone', 'topology.computeCluster', 'topology.datastore'],
    ...forIpi('topology.networks'),
  ];
  const flatTopology = isFlat || datacenter ? ['cluster', 'defaultDatastore', 'network'] : ['failureDomains'];
  const topology =
    failureDomains.length > 0
      ? each(failureDomains, 'failureDomains', domainFields)
      : forIpi(...flatTopology);
  return [...login, ...topology].map((path) => `${ROOT}.${path}`);
}

export function judgeVSphereValues({ config }: Cluster, { fail }: ConfigFindings): void {
  const { vcenters = [], failureDomains = [], vCenter, hosts = [] } = config.platform?.vsphere ?? {};
  const refuse = (path: string, message: string, fix: string): void =>
    fail(`${ROOT}.${path}`, 'bad-value', message, fix);
  const servers: [string | undefined, string][] = [
    ...vcenters.map(({ server }, index): [string | undefined, string] => [
      server,
      `vcenters[${index}].server`,
    ]),
    [vCenter, 'vCenter'],
  ];
  for (const [name, path] of servers) {
    if (name && !isIP(name) && !isSubdomain(name.replace(/\.$/, '')))
      refuse(
        path,
        "vCenter's server must be a lower-case name or an address, with no scheme or port.",
        'Correct it.',
      );
  }
  failureDomains.forEach(({ server }, index) => {
    if (server && servers.some(([name]) => name) && !servers.some(([name]) => name === server))
      refuse(
        `failureDomains[${index}].server`,
        "A failure domain's server must be one of those under vcenters.",
        'Spell the two alike.',
      );
  });
  hosts.forEach(({ networkDevice: { ipAddrs = [], nameservers = [] } = {} }, index) => {
    const device = `hosts[${index}].networkDevice`;
    if (ipAddrs.some((address) => isIP(address)))
      refuse(
        `${device}.ipAddrs`,
        'A static address needs its prefix length, as in 192.0.2.101/24.',
        'Add it.',
      );
    if (nameservers.length > MAX_NAMESERVERS)
      refuse(
        `${device}.nameservers`,
        `A host may have at most ${MAX_NAMESERVERS} nameservers.`,
        'Remove the others.',
      );
  });
}
