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

function addresses(texts: (string | undefined)[]): string[] {
  return texts.flatMap((text = '') => canonicalAddress(withoutPrefix(text)) ?? []);
}

function allHosts(sources: Sources, machine: Range[]): ListedHost[] {
  const { install, agent, settings } = sources;
  const { baremetal } = install.value.platform ?? {};
  const named = itemsAt(settings.value.nodes, 'nodes').map(([{ name, address, role }, path]): ListedHost => ({
    name,
    role,
    addresses: addresses([address]),
    location: settings.locate(path),
  }));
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
    addresses: addresses([baremetal?.bootstrapExternalStaticIP]),
    location: install.locate('platform.baremetal.bootstrapExternalStaticIP'),
    nameservers: addressAt(
      baremetal?.bootstrapExternalStaticDNS,
      install.locate('platform.baremetal.bootstrapExternalStaticDNS'),
    ),
  };
  const rendezvous: ListedHost[] = agent
    ? [
        {
          // It may be one of the hosts that get their address from DHCP, and must not count twice.
          role: listed.some((host) => host.name && host.role === 'master' && host.addresses.length === 0)
            ? undefined
            : 'master',
          addresses: addresses([agent.value.rendezvousIP]),
          location: agent.locate('rendezvousIP'),
        },
      ]
    : [];
  return [...named, ...listed, bootstrap, ...rendezvous];
}

function isSameList(a: Location, b: Location): boolean {
  return a.file === b.file && a.path.replace(/\d+/, '') === b.path.replace(/\d+/, '');
}

/** A machine that several inputs name is one node. */
function merge(hosts: ListedHost[]): ClusterNode[] {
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
  const time = [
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
    nodes: merge(hosts),
    staticDns: {
      nameservers: [...new Map(nameservers.map((each) => [each.address, each])).values()],
      searchDomains: [...new Set(hosts.flatMap((host) => host.searchDomains ?? []))],
    },
    ntpServers: time.flatMap(({ list, path, locate }) =>
      itemsAt(list, path).flatMap(([text, at]) => {
        const host = hostName(text);
        return host === undefined ? [] : [{ host, location: locate(at) }];
      }),
    ),
  };
}

function parseBmc(address: string, verifyCertificate: boolean, location: Location): Bmc[] {
  const [, scheme = 'ipmi', authority = ''] = /^(?:([\w+-]+):\/\/)?(?:[^/@]*@)?([^/?]*)/.exec(address) ?? [];
  const protocol = ['ipmi', 'libvirt'].includes(scheme)
    ? 'ipmi'
    : scheme.endsWith('+http')
      ? 'http'
      : 'https';
  const server = parseHost(authority, { ipmi: 623, http: 80, https: 443 }[protocol]);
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
