// The hosts that install-config.yaml and agent-config.yaml list. Each host's network is given in nmstate's terms,
// even for vSphere, which has its own format.
import type { Document } from '../../config/document.js';
import type { AgentConfig } from '../../config/keys/files.js';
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

export type RootDeviceHints = NonNullable<NonNullable<AgentConfig['hosts']>[number]['rootDeviceHints']>;

export interface ConfiguredHost extends HostNetwork {
  /** Which list the host is in. */
  list: 'agent' | 'baremetal' | 'vsphere';
  name?: string;
  role?: string;
  location: Location;
  /** The host's `interfaces` in agent-config.yaml, which give the MAC for each name. */
  nics: { name?: string; macAddress?: string }[];
  bootMACAddress?: string;
  rootDeviceHints?: RootDeviceHints;
  hardwareProfile?: string;
}

/** The networkConfig of the host at this path. */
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

function agentHosts(agent: Sources['agent']): ConfiguredHost[] {
  if (!agent) return [];
  return itemsAt(agent.value.hosts, 'hosts').map(([host, path]) => ({
    list: 'agent',
    name: host.hostname,
    role: host.role,
    nics: host.interfaces ?? [],
    rootDeviceHints: host.rootDeviceHints,
    ...nmStateAt(agent, path),
  }));
}

function baremetalHosts(install: Sources['install']): ConfiguredHost[] {
  const hosts = itemsAt(install.value.platform?.baremetal?.hosts, 'platform.baremetal.hosts');
  return hosts.map(([{ name, role, bootMACAddress, rootDeviceHints, hardwareProfile }, path]) => ({
    list: 'baremetal',
    name,
    role,
    nics: [],
    bootMACAddress,
    rootDeviceHints,
    hardwareProfile,
    ...nmStateAt(install, path),
  }));
}

/** Hosts in agent-config.yaml take the place of those under platform.baremetal. */
export function configuredHosts({ install, agent }: Pick<Sources, 'install' | 'agent'>): ConfiguredHost[] {
  const inAgentConfig = agentHosts(agent);
  return [...(inAgentConfig.length > 0 ? inAgentConfig : baremetalHosts(install)), ...vSphereHosts(install)];
}

/** Of several entries with one name, nmstate uses the last. */
export function linkNamed({ links }: ConfiguredHost, name: string): Link | undefined {
  return links.findLast((link) => link.name === name);
}

export function portsOf({ links }: ConfiguredHost): YamlNode[] {
  return links.filter(isUp).flatMap(({ ports }) => ports);
}

/**
 * Whether networkConfig sets up only secondary networks, and leaves the main NIC to DHCP. It then has no default
 * route, no DNS server and no address in the machine network.
 */
export function leavesMainNicAlone(host: ConfiguredHost, machine: Range[]): boolean {
  const { list, nics, links, nameservers } = host;
  const names = new Set(links.map(({ name }) => name));
  const mayHaveOtherNic = list === 'baremetal' || nics.some(({ name = '' }) => !names.has(name));
  return (
    mayHaveOtherNic &&
    defaultRoutes(host).length === 0 &&
    nameservers.length === 0 &&
    !liveAddresses(links).some(({ address }) => machine.some((network) => network.contains(address)))
  );
}

/**
 * The addresses that may be the node's own, those behind the default route first. Where another interface
 * is on DHCP, a static address outside the machine network is for storage or the like, and is left out.
 */
export function nodeAddresses(host: ConfiguredHost, machine: Range[]): string[] {
  if (leavesMainNicAlone(host, machine)) return [];
  const routedNames = new Set(defaultRoutes(host).map(({ link }) => link));
  const dynamic = host.links.filter((link) => mayAutoConfigure([link]));
  const others = host.links
    .filter(({ name }) => !routedNames.has(name))
    .flatMap((link) =>
      liveAddresses([link]).filter(
        ({ address }) =>
          dynamic.every((each) => each === link) || machine.some((network) => network.contains(address)),
      ),
    );
  return [...liveAddresses(host.links.filter(({ name }) => routedNames.has(name))), ...others].map(
    ({ address }) => address,
  );
}
