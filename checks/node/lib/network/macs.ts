// Checks that the inputs know a node by a MAC that it has.
import type { Finding, Location } from '../../../../src/built-in.js';
import { configuredHosts } from '../../../../src/cluster/nodes/host-networks.js';
import { distinct } from '../../../../src/util/lists.js';
import { canonicalMac } from '../../../../src/util/macs.js';
import { list } from '../../../shared/words.js';
import { locateInHost, macsOfHost } from '../configured-host.js';
import { nicProblem, nicsOf, nicWithMac, type NodeContext } from './seen.js';

const UNKNOWN_HOST = 'The machine is not recognised as this host, and the install waits for it.';
const MAC_FIX = "Write the MAC of the node's NIC, or boot the right machine with this address.";

/** The MACs by which one input knows the node. Any one of them is enough. */
interface MacClaim extends Pick<Finding, 'consequence' | 'uncertainty' | 'dependsOn'> {
  by: string;
  macs: (string | undefined)[];
  location?: Location;
}

/** A reservation may have several MACs or a pattern, and the node's source has only the first. */
function isLeasedToNode({ siteFiles, seen }: NodeContext): boolean {
  return nicsOf(seen).some(
    ({ macs: [mac = ''] }) =>
      siteFiles.dhcp?.leaseFor({ mac, as: 'system' }, seen.address)?.address?.value === seen.address,
  );
}

/** Those that stop the install come first. */
function macClaims(context: NodeContext): MacClaim[] {
  const { node, host } = context.seen;
  const from = (kind: string): Pick<MacClaim, 'macs' | 'location'> => {
    const sources = node.sources.filter((source) => source.kind === kind);
    return { macs: sources.map(({ mac }) => mac), location: sources[0]?.location };
  };
  return [
    {
      by: 'agent-config.yaml',
      macs: (host?.nics ?? []).map(({ macAddress }) => macAddress),
      location: host && locateInHost(context, host, 'interfaces'),
      consequence: UNKNOWN_HOST,
    },
    {
      by: 'bootMACAddress',
      macs: [host?.bootMACAddress],
      location: host && locateInHost(context, host, 'bootMACAddress'),
      consequence: UNKNOWN_HOST,
    },
    {
      by: 'Its DHCP reservation',
      ...(isLeasedToNode(context) ? { macs: [] } : from('dhcp')),
      consequence: 'DHCP does not give the machine its address, its name or its boot menu.',
      uncertainty: 'The installed node may get its address without the reservation, as the live one did.',
      dependsOn: [{ check: 'boot.dhcp', target: node.label }],
    },
    {
      by: 'The settings file',
      ...from('settings'),
      consequence: 'A DHCP reservation or a boot menu for that MAC does not apply to the machine.',
      uncertainty: 'Either the MAC is wrong, or another machine has this address.',
    },
  ];
}

function unknownMacs(context: NodeContext): Finding[] {
  const { seen, all } = context;
  return macClaims(context).flatMap(({ by, macs: written, ...rest }) => {
    const macs = distinct(written.flatMap((mac = '') => canonicalMac(mac) ?? []));
    if (macs.length === 0 || macs.some((mac) => nicWithMac(seen, mac))) return [];
    const owner = all.find((other) => macs.some((mac) => nicWithMac(other, mac)));
    return nicProblem(seen, 'mac', {
      ...rest,
      code: 'wrong-mac',
      message: `${by} gives ${seen.node.label} the MAC ${list(macs, 4)}, but the machine at ${seen.address} has no such NIC${owner ? `; the one at ${owner.address} has` : ''}.`,
      fix: MAC_FIX,
    });
  });
}

/** A wrong MAC unties a host on DHCP from its node. If the config lists every machine, the node is one of the hosts left over. */
function unlistedMachine(context: NodeContext): Finding[] {
  const { seen, all, cluster } = context;
  const { label, role } = seen.node;
  if (seen.host || role === 'bootstrap' || cluster.method === 'upi') return [];
  const hosts = configuredHosts(context);
  if (hosts.length < cluster.replicas.controlPlane + cluster.replicas.workers) return [];
  const taken = all.map(({ host }) => host?.location.path);
  const left = hosts.filter(
    (host) => !taken.includes(host.location.path) && (!role || (host.role || role) === role),
  );
  const macs = left.flatMap(macsOfHost);
  if (macs.length === 0) return [];
  return [
    nicProblem(seen, 'mac', {
      code: 'wrong-mac',
      location: left[0]?.location,
      message: `No host in the config has a MAC of ${label}, and no node that was reached has ${list(macs, 4)}.`,
      uncertainty: 'The machine may not be meant for this install.',
      consequence: UNKNOWN_HOST,
      fix: MAC_FIX,
    }),
  ];
}

export function checkMacs(context: NodeContext): Finding | undefined {
  return unknownMacs(context)[0] ?? unlistedMachine(context)[0];
}
