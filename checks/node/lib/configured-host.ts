import type { Context, KnownNode, Location } from '../../../src/built-in.js';
import {
  configuredHosts,
  nodeAddresses,
  type ConfiguredHost,
} from '../../../src/cluster/nodes/host-networks.js';
import { shortName } from '../../../src/cluster/nodes/names.js';
import { canonicalMac } from '../../../src/util/macs.js';

export function macsOfHost({ bootMACAddress, nics }: ConfiguredHost): string[] {
  const written = [bootMACAddress, ...nics.map(({ macAddress }) => macAddress)];
  return written.flatMap((mac = '') => canonicalMac(mac) ?? []);
}

export function locateInHost({ install, agent }: Context, host: ConfiguredHost, key: string): Location {
  return (host.list === 'agent' && agent ? agent : install).locate(`${host.location.path}.${key}`);
}

/** A node's entry in agent-config.yaml or install-config.yaml. Only a MAC ties an unnamed host on DHCP to its node. */
export function configuredHostOf(
  context: Context,
  node: KnownNode,
  liveMacs: string[],
): ConfiguredHost | undefined {
  const hosts = configuredHosts(context);
  return (
    hosts.find(({ name }) => name && node.name && shortName(name) === shortName(node.name)) ??
    hosts.find((host) =>
      nodeAddresses(host, context.cluster.networks.machine).some((own) => node.addresses.includes(own)),
    ) ??
    hosts.find((host) => macsOfHost(host).some((mac) => liveMacs.includes(mac)))
  );
}
