// The hosts that the two files list, each with its network in one form.
import type { Document } from '../../config/document.js';
import { itemsAt } from '../../config/paths.js';
import { child, yamlNodeAt, type YamlNode } from '../../config/yaml-node.js';
import { familyOf, parseRange, type Range } from '../../util/addresses.js';
import type { Location } from '../../util/location.js';
import { addressAt, type Sources } from '../sources.js';
import {
  defaultRoutes,
  isUp,
  liveAddresses,
  mayAutoConfigure,
  readNmState,
  staticAddress,
  type HostNetwork,
  type Link,
} from './nmstate.js';

export interface ConfiguredHost extends HostNetwork {
  list: 'agent' | 'baremetal' | 'vsphere';
  name?: string;
  role?: string;
  location: Location;
  /** The agent method's table of names and MACs. */
  nics: { name?: string; macAddress?: string }[];
}

export function nmStateAt(file: Document<unknown>, path: string): HostNetwork & { location: Location } {
  return { location: file.locate(path), ...readNmState(yamlNodeAt(file, `${path}.networkConfig`)) };
}

function vSphereHosts(install: Sources['install']): ConfiguredHost[] {
  const { value, locate } = install;
  return itemsAt(value.platform?.vsphere?.hosts, 'platform.vsphere.hosts').map(([host, hostPath]) => {
    const { ipAddrs, gateway, nameservers } = host.networkDevice ?? {};
    const path = `${hostPath}.networkDevice`;
    const yaml = yamlNodeAt(install, path);
    const addresses = itemsAt(ipAddrs, `${path}.ipAddrs`).flatMap(([cidr, at]) =>
      staticAddress(cidr, locate(at)),
    );
    const stacks = ([4, 6] as const).map((family) => ({
      yaml,
      family,
      isEnabled: true,
      isDynamic: false,
      addresses: addresses.filter(({ address }) => familyOf(address) === family),
    }));
    const name = 'networkDevice';
    return {
      list: 'vsphere',
      role: host.role,
      location: locate(hostPath),
      nics: [],
      yaml,
      links: [{ yaml, name, type: 'ethernet', state: 'up', stacks, ports: [], base: child(yaml, 'vlan') }],
      routes: addressAt(gateway, locate(`${path}.gateway`)).map((hop) => ({
        yaml,
        destination: parseRange(familyOf(hop.address) === 4 ? '0.0.0.0/0' : '::/0'),
        gateway: hop,
        link: name,
      })),
      nameservers: itemsAt(nameservers, `${path}.nameservers`).flatMap(([text, at]) =>
        addressAt(text, locate(at)),
      ),
      searchDomains: [],
    };
  });
}

/** Hosts in agent-config.yaml take the place of those under platform.baremetal. */
export function configuredHosts({ install, agent }: Pick<Sources, 'install' | 'agent'>): ConfiguredHost[] {
  const agents = agent
    ? itemsAt(agent.value.hosts, 'hosts').map(
        ([{ hostname, role, interfaces = [] }, path]): ConfiguredHost => ({
          list: 'agent',
          name: hostname,
          role,
          nics: interfaces,
          ...nmStateAt(agent, path),
        }),
      )
    : [];
  const metal = itemsAt(
    agents.length > 0 ? [] : install.value.platform?.baremetal?.hosts,
    'platform.baremetal.hosts',
  ).map(([{ name, role }, path]): ConfiguredHost => ({
    list: 'baremetal',
    name,
    role,
    nics: [],
    ...nmStateAt(install, path),
  }));
  return [...agents, ...metal, ...vSphereHosts(install)];
}

export function linkNamed({ links }: ConfiguredHost, name: string): Link | undefined {
  return links.findLast((link) => link.name === name);
}

export function portsOf({ links }: ConfiguredHost): YamlNode[] {
  return links.filter(isUp).flatMap(({ ports }) => ports);
}

/** With no route and no nameserver, it sets up only side networks, and leaves the main NIC as it boots. */
export function leavesMainNicAlone(host: ConfiguredHost, machine: Range[]): boolean {
  const { list, nics, links, nameservers } = host;
  const names = new Set(links.map(({ name }) => name));
  return (
    (list === 'baremetal' || nics.some(({ name = '' }) => !names.has(name))) &&
    defaultRoutes(host).length + nameservers.length === 0 &&
    !liveAddresses(links).some(({ address }) => machine.some((network) => network.contains(address)))
  );
}

/**
 * The addresses that may be the node's own, those behind the default route first. Where another interface
 * is on DHCP, a static address outside the machine network is for storage or the like, and is left out.
 */
export function nodeAddresses(host: ConfiguredHost, machine: Range[]): string[] {
  if (leavesMainNicAlone(host, machine)) return [];
  const routed = new Set(defaultRoutes(host).map(({ link }) => link));
  const dynamic = host.links.filter((link) => mayAutoConfigure([link]));
  const side = host.links
    .filter(({ name }) => !routed.has(name))
    .flatMap((link) =>
      liveAddresses([link]).filter(
        ({ address }) =>
          dynamic.every((each) => each === link) || machine.some((network) => network.contains(address)),
      ),
    );
  return [...liveAddresses(host.links.filter(({ name }) => routed.has(name))), ...side].map(
    ({ address }) => address,
  );
}
