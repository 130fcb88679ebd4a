// Checks that the server which the DHCP file configures would hear the nodes at all, and boot them.
import type { Context, Finding } from '../../../../src/built-in.js';
import { hasReservation } from '../../../../src/cluster/nodes/known-nodes.js';
import type { DhcpFile, Nic } from '../../../../src/formats/dhcp/lease.js';
import { UEFI_HTTP } from '../../../../src/formats/dhcp/options.js';
import { withoutPrefix } from '../../../../src/util/addresses.js';
import { lineOf } from '../../../../src/util/location.js';
import { isUncertain, leasesOf, type NodeLease } from '../../../shared/dhcp/leases.js';
import { INSTALL_TIMES_OUT, RESTART } from './words.js';

const ASK_SERVER = 'Pass --allow dhcp to ask the server.';
const NOT_SERVING = {
  status: 'problem',
  target: 'server',
  code: 'not-serving',
  consequence: INSTALL_TIMES_OUT,
} as const;

function noNetwork(file: string): Finding {
  return {
    ...NOT_SERVING,
    location: { file, path: '' },
    message: `${file} has the nodes' reservations but no network, so the server offers nothing.`,
    uncertainty: 'Another file or a flag of the server may give the network.',
    step: ASK_SERVER,
    fix: `Add a subnet in dhcpd, or a dhcp-range in dnsmasq. ${RESTART}`,
  };
}

function keptOff(file: DhcpFile, nic?: Nic): Finding[] {
  const line = file.unresolved.length === 0 && file.lineThatExcludes?.(nic);
  if (!line) return [];
  return [
    {
      ...NOT_SERVING,
      location: line,
      message: `With ${lineOf(line)}, dnsmasq serves no DHCP on ${nic ? `${nic.name}, which is on the nodes' segment` : 'any interface'}.`,
      fix: `Name the nodes' interface under interface, and not under except-interface or no-dhcp-interface. ${RESTART}`,
    },
  ];
}

function notRunning(file: string): Finding {
  return {
    ...NOT_SERVING,
    location: { file, path: '' },
    message: `This host has ${file} and serves the nodes, but no program here listens on UDP port 67.`,
    uncertainty: 'The DHCP server may run on another host.',
    step: ASK_SERVER,
    fix: 'Start the DHCP server. If it does not stay up, its log says why.',
    reproduce: 'ss -uln sport = :67',
  };
}

/** An offer shows that a server hears the nodes, whatever the file says. */
export function serverFindings({ siteFiles, probes, offline }: Context, entries: NodeLease[]): Finding[] {
  const file = siteFiles.dhcp;
  if (!file || entries.length === 0 || entries.some(({ server }) => server)) return [];
  const isMainFile = /(^|\/)(dhcpd|dnsmasq)\.conf$/.test(file.file);
  if (file.servesNoNetwork && isMainFile && entries.some(({ node }) => hasReservation(node)))
    return [noNetwork(file.file)];
  // A file outside /etc may be a copy from another host.
  if (offline || !file.file.startsWith('/etc/')) return keptOff(file);
  const { thisHost } = probes;
  const isRunning = thisHost.runsDhcpServer();
  const addresses = thisHost.addresses.map(withoutPrefix);
  const leases = entries.flatMap(({ lease }) => lease ?? []);
  const namesThisHost = leases
    .flatMap(({ nextServer, nameservers }) => [nextServer?.value, ...(nameservers?.value ?? [])])
    .some((address = '') => addresses.includes(address));
  if (isRunning === false && namesThisHost) return [notRunning(file.file)];
  const [near] = leases.flatMap(({ address }) => address?.value ?? []);
  const name = isRunning && near && thisHost.interfaceOn(near);
  return keptOff(file, name ? { name, addresses } : undefined);
}

/** A file that sets up TFTP is meant to boot the nodes, unless it boots other hosts. boot.pxe has nothing to follow without a boot file. */
export function missingBootFile(context: Context): Finding[] {
  const file = context.siteFiles.dhcp;
  const { method, architecture } = context.cluster;
  // The firmware that we ask as is x86's.
  if (!file || method !== 'upi' || architecture !== 'amd64') return [];
  const entries = (['bios', 'uefi', 'ipxe'] as const).flatMap((as) => leasesOf(context, as));
  const mayBoot = ({ node, lease, why }: NodeLease): boolean =>
    !node.mac ||
    !!why ||
    [lease, file.leaseFor({ mac: node.mac, as: 'uefi', architecture: UEFI_HTTP }, node.addresses[0])].some(
      (each) => each?.bootFile ?? isUncertain(each, 'bootFile'),
    );
  const line = file.tftpLine ?? entries[0]?.lease?.nextServer?.location;
  if (!line || entries.some(mayBoot)) return [];
  const bootsOthers = file.reservations.some(({ mac, address }) =>
    (['bios', 'uefi'] as const).some((as) => mac && file.leaseFor({ mac, as }, address)?.bootFile),
  );
  if (bootsOthers) return [];
  return [
    {
      status: 'problem',
      target: 'boot file',
      code: 'no-boot-file',
      location: line,
      message: `${lineOf(line)} sets up network boot, but no node is offered a boot file.`,
      consequence: 'A node that boots from the network stops in its firmware.',
      uncertainty: 'The nodes may start from an ISO.',
      fix: `Add filename in dhcpd, or dhcp-boot in dnsmasq. ${RESTART}`,
    },
  ];
}
