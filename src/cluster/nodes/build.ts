// Reads the nodes, their static DNS settings, the NTP servers and the BMCs from the configs and the settings.
import { itemsAt } from '../../config/paths.js';
import { canonicalAddress, parseHost, withoutPrefix, type Range } from '../../util/addresses.js';
import type { Location } from '../../util/location.js';
import { hostName } from '../../util/names.js';
import type { Bmc, Cluster, ClusterNode, LocatedAddress } from '../cluster.js';
import { addressAt, type Sources } from '../sources.js';
import { configuredHosts, nodeAddresses } from './host-networks.js';

interface ListedHost extends ClusterNode {
  nameservers?: LocatedAddress[];
  searchDomains?: string[];
}

const ROLES: Record<string, ClusterNode['role']> = {
  bootstrap: 'bootstrap',
  master: 'master',
  'control-plane': 'master',
  worker: 'worker',
  compute: 'worker',
};

/** Empty when the text is missing or is not an address. */
function asAddressList(text = ''): string[] {
  const address = canonicalAddress(withoutPrefix(text));
  return address ? [address] : [];
}

function allHosts(sources: Sources, machine: Range[]): ListedHost[] {
  const { install, agent, settings } = sources;
  const { baremetal } = install.value.platform ?? {};
  const fromSettings = itemsAt(settings.value.nodes, 'nodes').map(
    ([{ name, address, role }, path]): ListedHost => ({
      name,
      role,
      addresses: asAddressList(address),
      location: settings.locate(path),
    }),
  );
  const listed = configuredHosts(sources).map((host): ListedHost => ({
    name: hostName(host.name),
    role: ROLES[host.role ?? ''],
    addresses: nodeAddresses(host, machine),
    location: host.location,
    nameservers: host.nameservers,
    searchDomains: host.searchDomains.flatMap((domain) => hostName(domain) ?? []),
  }));
  const bootstrap: ListedHost = {
    role: 'bootstrap',
    addresses: asAddressList(baremetal?.bootstrapExternalStaticIP),
    location: install.locate('platform.baremetal.bootstrapExternalStaticIP'),
    nameservers: addressAt(
      baremetal?.bootstrapExternalStaticDNS,
      install.locate('platform.baremetal.bootstrapExternalStaticDNS'),
    ),
  };
  // The rendezvous host may be a listed master that uses DHCP, and must not count as a second master.
  const hasDhcpMaster = listed.some(
    ({ name, role, addresses }) => name && role === 'master' && addresses.length === 0,
  );
  const rendezvous: ListedHost[] = agent
    ? [
        {
          role: hasDhcpMaster ? undefined : 'master',
          addresses: asAddressList(agent.value.rendezvousIP),
          location: agent.locate('rendezvousIP'),
        },
      ]
    : [];
  return [...fromSettings, ...listed, bootstrap, ...rendezvous];
}

function isSameList(a: Location, b: Location): boolean {
  return a.file === b.file && a.path.replace(/\d+/, '') === b.path.replace(/\d+/, '');
}

/** A machine that several inputs name is one node. */
function mergeHosts(hosts: ListedHost[]): ClusterNode[] {
  const nodes: ClusterNode[] = [];
  const byKey = new Map<string, ClusterNode>();
  for (const { name, addresses: own, role, location } of hosts) {
    const keys = [...own, ...(name ? [name] : [])];
    const same = keys
      .map((key) => byKey.get(key))
      .find(
        (node) =>
          node &&
          !isSameList(node.location, location) &&
          (!name || !node.name || node.name.split('.')[0] === name.split('.')[0]),
      );
    const node = same ?? { addresses: [], location };
    Object.assign(node, {
      name: node.name ?? name,
      role: node.role ?? role,
      addresses: [...new Set([...node.addresses, ...own])],
    });
    if (!same && keys.length > 0) nodes.push(node);
    for (const key of keys) byKey.set(key, node);
  }
  return nodes;
}

export function buildNodes(
  sources: Sources,
  machine: Range[],
): Pick<Cluster, 'nodes' | 'staticDns' | 'ntpServers'> {
  const { install, agent, settings } = sources;
  const hosts = allHosts(sources, machine);
  const nameservers = hosts.flatMap((host) => host.nameservers ?? []);
  const ntpLists = [
    { list: settings.value.ntpServers, path: 'ntpServers', locate: settings.locate },
    {
      list: install.value.platform?.baremetal?.additionalNTPServers,
      path: 'platform.baremetal.additionalNTPServers',
      locate: install.locate,
    },
    ...(agent
      ? [{ list: agent.value.additionalNTPSources, path: 'additionalNTPSources', locate: agent.locate }]
      : []),
  ];
  return {
    nodes: mergeHosts(hosts),
    staticDns: {
      nameservers: [...new Map(nameservers.map((each) => [each.address, each])).values()],
      searchDomains: [...new Set(hosts.flatMap((host) => host.searchDomains ?? []))],
    },
    ntpServers: ntpLists.flatMap(({ list, path, locate }) =>
      itemsAt(list, path).flatMap(([text, at]) => {
        const host = hostName(text);
        return host === undefined ? [] : [{ host, location: locate(at) }];
      }),
    ),
  };
}

const BMC_PORTS = { ipmi: 623, http: 80, https: 443 };

function bmcProtocolOf(scheme: string): Bmc['protocol'] {
  if (scheme === 'ipmi' || scheme === 'libvirt') return 'ipmi';
  return scheme.endsWith('+http') ? 'http' : 'https';
}

function parseBmc(address: string, verifyCertificate: boolean, location: Location): Bmc[] {
  const [, scheme = 'ipmi', authority = ''] = /^(?:([\w+-]+):\/\/)?(?:[^/@]*@)?([^/?]*)/.exec(address) ?? [];
  const protocol = bmcProtocolOf(scheme);
  const server = parseHost(authority, BMC_PORTS[protocol]);
  return server ? [{ ...server, protocol, verifyCertificate, location }] : [];
}

export function buildBmcs({ install: { value, locate } }: Sources): Bmc[] {
  return [
    ...itemsAt(value.platform?.baremetal?.hosts, 'platform.baremetal.hosts').flatMap(([{ bmc }, path]) =>
      parseBmc(bmc?.address ?? '', !bmc?.disableCertificateVerification, locate(`${path}.bmc.address`)),
    ),
    ...itemsAt(value.controlPlane?.fencing?.credentials, 'controlPlane.fencing.credentials').flatMap(
      ([{ address = '', certificateVerification }, path]) =>
        parseBmc(address, certificateVerification !== 'Disabled', locate(`${path}.address`)),
    ),
  ];
}
