// One node as node.hardware sees it: what it has, and what the inputs ask of it.
import type { Codes, Context, FindingWith, KnownNode, Location } from '../../../../src/built-in.js';
import type { AgentConfig } from '../../../../src/config/keys/files.js';
import { itemsAt } from '../../../../src/config/paths.js';
import type { Hardware } from '../../../../src/probes/node/hardware.js';
import { minimumSize, sizedRole, type MinimumSize, type SizedRole } from '../../../shared/sizes.js';
import { configuredHostOf } from '../configured-host.js';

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

function hostEntryOf(context: Context, node: KnownNode, liveMacs: string[]): HostEntry | undefined {
  const { install, agent } = context;
  const entries = new Map<string, Omit<HostEntry, 'hintsAt'>>(
    [
      ...itemsAt(agent?.value.hosts, 'hosts'),
      ...itemsAt(install.value.platform?.baremetal?.hosts, 'platform.baremetal.hosts'),
    ].map(([entry, path]) => [path, entry]),
  );
  const host = configuredHostOf(context, node, liveMacs);
  if (!host || host.list === 'vsphere') return undefined;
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
