// One node as node.hardware sees it: what it has, and what the inputs ask of it.
import type { Codes, Context, FindingWith, KnownNode, Location } from '../../../../src/built-in.js';
import { configuredHosts, nodeAddresses } from '../../../../src/cluster/nodes/host-networks.js';
import { shortName } from '../../../../src/cluster/nodes/names.js';
import type { AgentConfig } from '../../../../src/config/keys/files.js';
import { itemsAt } from '../../../../src/config/paths.js';
import type { Hardware } from '../../../../src/probes/node/hardware.js';
import { canonicalMac } from '../../../../src/util/macs.js';
import { minimumSize, sizedRole, type MinimumSize, type SizedRole } from '../../../shared/sizes.js';

export const HARDWARE_CODES = {
  'wrong-architecture': 'fail',
  'cpu-level': 'fail',
  'too-small': 'fail',
  'no-disk': 'fail',
  'no-disk-uuid': 'fail',
  'wrong-platform': 'fail',
  'spinning-disk': 'warn',
} satisfies Codes;

/** The check adds the target. */
export type Verdict = Omit<FindingWith<typeof HARDWARE_CODES>, 'target'>;

export type Hints = NonNullable<NonNullable<AgentConfig['hosts']>[number]['rootDeviceHints']>;

/** The node's entry in agent-config.yaml, or under platform.baremetal. */
interface HostEntry {
  role?: string;
  rootDeviceHints?: Hints;
  hardwareProfile?: string;
  hintsAt: Location;
}

export interface Machine extends Hardware {
  node: KnownNode;
  label: string;
  role: SizedRole;
  minimum: MinimumSize;
  host?: HostEntry;
}

export function sound(message: string, evidence?: string[]): Verdict {
  return { status: 'pass', message, evidence };
}

export function unread({ label }: Pick<Machine, 'label'>, what: string): Verdict {
  return {
    status: 'skip',
    unverified: true,
    message: `${label} did not show ${what}.`,
    step: 'Boot the nodes from a CoreOS live image, let the SSH user use sudo, and check again.',
  };
}

/** A host that uses DHCP may be known only by a MAC, so the node's own MACs are the last resort. */
function hostEntryOf(context: Context, node: KnownNode, liveMacs: string[]): HostEntry | undefined {
  const { install, agent, cluster } = context;
  const entries = new Map<string, Omit<HostEntry, 'hintsAt'> & { bootMACAddress?: string }>(
    [
      ...itemsAt(agent?.value.hosts, 'hosts'),
      ...itemsAt(install.value.platform?.baremetal?.hosts, 'platform.baremetal.hosts'),
    ].map(([entry, path]) => [path, entry]),
  );
  const hosts = configuredHosts(context).filter(({ list }) => list !== 'vsphere');
  const host =
    hosts.find(({ name }) => name && node.name && shortName(name) === shortName(node.name)) ??
    hosts.find((each) =>
      nodeAddresses(each, cluster.networks.machine).some((own) => node.addresses.includes(own)),
    ) ??
    hosts.find(({ nics, location }) =>
      [entries.get(location.path)?.bootMACAddress, ...nics.map(({ macAddress }) => macAddress)].some((mac) =>
        liveMacs.includes(canonicalMac(mac ?? '') ?? ''),
      ),
    );
  if (!host) return undefined;
  const { path } = host.location;
  const file = host.list === 'agent' && agent ? agent : install;
  const { role, rootDeviceHints, hardwareProfile } = entries.get(path) ?? {};
  return { role, rootDeviceHints, hardwareProfile, hintsAt: file.locate(`${path}.rootDeviceHints`) };
}

export function machineOf(context: Context, node: KnownNode, hardware: Hardware): Machine {
  const host = hostEntryOf(context, node, hardware.macs);
  const role = sizedRole(context.cluster, host?.role || node.role);
  return { ...hardware, node, label: node.label, role, minimum: minimumSize(context.cluster, role), host };
}
