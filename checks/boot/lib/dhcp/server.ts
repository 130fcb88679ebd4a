// Checks that the server which the DHCP file configures would hear the nodes at all.
import type { Context, Finding } from '../../../../src/built-in.js';
import { withoutPrefix } from '../../../../src/util/addresses.js';
import { lineOf } from '../../../../src/util/location.js';
import type { NodeLease } from '../../../shared/dhcp/leases.js';
import { INSTALL_TIMES_OUT, RESTART } from './words.js';

const NOT_SERVING = {
  status: 'problem',
  target: 'server',
  code: 'not-serving',
  consequence: INSTALL_TIMES_OUT,
} as const;

/** An offer shows that a server hears the nodes, whatever the file says. */
export function serverFindings({ siteFiles, probes, offline }: Context, entries: NodeLease[]): Finding[] {
  const file = siteFiles.dhcp;
  if (!file || entries.length === 0 || entries.some(({ server }) => server)) return [];
  const { thisHost } = probes;
  const addresses = thisHost.addresses.map(withoutPrefix);
  const leases = entries.flatMap(({ lease }) => lease ?? []);
  // A file outside /etc may be a copy from another host.
  const isRunning = !offline && file.file.startsWith('/etc/') ? thisHost.runsDhcpServer() : undefined;
  const near = leases.find(({ address }) => address)?.address?.value;
  const name = isRunning && near ? thisHost.interfaceOn(near) : undefined;
  const line =
    file.unresolved.length === 0 && file.lineThatExcludes?.(name ? { name, addresses } : undefined);
  if (line)
    return [
      {
        ...NOT_SERVING,
        location: line,
        message: `With ${lineOf(line)}, dnsmasq serves no DHCP on ${name ? `${name}, which is on the nodes' segment` : 'any interface'}.`,
        fix: `Name the nodes' interface under interface, and not under except-interface or no-dhcp-interface. ${RESTART}`,
      },
    ];
  const namesThisHost = leases
    .flatMap(({ nextServer, nameservers }) => [nextServer?.value, ...(nameservers?.value ?? [])])
    .some((address = '') => addresses.includes(address));
  if (isRunning !== false || !namesThisHost) return [];
  return [
    {
      ...NOT_SERVING,
      location: { file: file.file, path: '' },
      message: `This host has ${file.file} and serves the nodes, but no program here listens on UDP port 67.`,
      uncertainty: 'The DHCP server may run on another host.',
      step: 'Pass --allow dhcp to ask the server.',
      fix: 'Start the DHCP server. If it does not stay up, its log says why.',
      reproduce: 'ss -uln sport = :67',
    },
  ];
}
