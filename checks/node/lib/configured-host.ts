import type { Context, KnownNode } from '../../../src/built-in.js';
import {
  configuredHosts,
  nodeAddresses,
  type ConfiguredHost,
} from '../../../src/cluster/nodes/host-networks.js';
import { shortName } from '../../../src/cluster/nodes/names.js';
import { canonicalMac } from '../../../src/util/macs.js';

export function bootMacOf({ install }: Context, host?: ConfiguredHost): string | undefined {
  const hosts = install.value.platform?.baremetal?.hosts ?? [];
  const own = hosts.find((_, index) => host?.location.path === `platform.baremetal.hosts[${index}]`);
  return canonicalMac(own?.bootMACAddress ?? '');
}

/** A node's entry in agent-config.yaml or install-config.yaml. Only a MAC ties an unnamed host on DHCP to its node. */
export function configuredHostOf(
  context: Context,
  node: KnownNode,
  liveMacs: string[],
): ConfiguredHost | undefined {
  const hosts = configuredHosts(context);
  const macsOf = (host: ConfiguredHost): (string | undefined)[] => [
    bootMacOf(context, host),
    ...host.nics.map(({ macAddress = '' }) => canonicalMac(macAddress)),
  ];
  return (
    hosts.find(({ name }) => name && node.name && shortName(name) === shortName(node.name)) ??
    hosts.find((host) =>
      nodeAddresses(host, context.cluster.networks.machine).some((own) => node.addresses.includes(own)),
    ) ??
    hosts.find((host) => macsOf(host).some((mac) => mac && liveMacs.includes(mac)))
  );
}
