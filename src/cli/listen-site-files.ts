// Tells the user of `listen` what the HAProxy and DHCP files say about this host.
import { roleInName } from '../cluster/nodes/names.js';
import { createRedactor, printable } from '../engine/redact.js';
import type { Bind, HaproxySection } from '../formats/haproxy/types.js';
import { USUAL_SITE_FILES, type NamedMachine, type SiteFilePaths } from '../formats/site-files.js';
import { readSiteFiles, siteFilePaths } from '../input/site-files.js';
import type { LocalHost } from '../probes/host.js';
import { LISTEN_PORTS } from '../probes/listen/server.js';
import { canonicalAddress, isRoutable, withoutPrefix } from '../util/addresses.js';
import { groupBy } from '../util/lists.js';
import type { Io } from './io.js';

const LOOKUP_MS = 5000;

function isOnListenPort({ firstPort, lastPort }: Bind): boolean {
  return LISTEN_PORTS.some((port) => firstPort <= port && port <= lastPort);
}

/** The name and each address of the backend servers on the ports that `listen` opens. */
async function backendServersIn(
  sections: HaproxySection[],
  host: LocalHost,
): Promise<Pick<NamedMachine, 'name' | 'address'>[]> {
  const servers = sections
    .flatMap((section) => section.servers)
    .filter(({ port }) => !port || LISTEN_PORTS.includes(port));
  const machines = [...groupBy(servers, (server) => server.host).values()].map(async ([server]) => {
    const address = canonicalAddress(server.host);
    if (address) return [{ name: server.label, address }];
    const found = (await host.lookup(server.host, AbortSignal.timeout(LOOKUP_MS))) ?? [];
    return found.map((each) => ({ name: server.host, address: each }));
  });
  return (await Promise.all(machines)).flat();
}

/** A wildcard bind counts only on a host that has an HAProxy file in the usual place. */
function isLoadBalancerHost(sections: HaproxySection[], host: LocalHost, ownAddresses: string[]): boolean {
  return sections
    .flatMap((section) => section.binds)
    .filter(isOnListenPort)
    .some(({ address }) =>
      address ? ownAddresses.includes(address) : host.hasPath(USUAL_SITE_FILES.haproxy),
    );
}

/** `chosen` are the addresses of `--address`. */
export async function describeHostFromSiteFiles(
  paths: SiteFilePaths,
  chosen: string[],
  host: LocalHost,
  io: Io,
): Promise<string> {
  const secrets: string[] = [];
  const { files } = await readSiteFiles(io.cwd, siteFilePaths(io.cwd, paths), (more) => {
    secrets.push(...more);
    io.onRedactor?.(createRedactor(secrets));
  });
  const { haproxy, dhcp } = files;
  const own = host.addresses.map(withoutPrefix).filter(isRoutable);
  const used = chosen.length > 0 ? chosen.map(canonicalAddress) : own;
  const sections = (haproxy?.sections ?? []).filter(({ isDisabled }) => !isDisabled);
  // A reservation whose name has no role may be for the helper node, or a printer.
  const reserved = (dhcp?.reservations ?? []).filter(({ name }) => roleInName(name));
  const nodes = [...(await backendServersIn(sections, host)), ...reserved];
  const held = used.flatMap((address) => {
    const node = nodes.find((each) => each.address === address);
    return node ? [`${node.name} (${address})`] : [];
  });
  const fileNames = [haproxy?.file, dhcp?.file].filter(Boolean).join(' and ');
  const warning = isLoadBalancerHost(sections, host, own)
    ? 'This host is the load balancer itself, which needs these ports. Run listen on another host.\n'
    : '';
  const summary =
    held.length > 0
      ? `This host answers for ${held.join(', ')}.\n`
      : `This host listens on none of the nodes' addresses in ${fileNames}, so the load balancer will not connect to it.\n`;
  return printable(createRedactor(secrets)(warning + summary));
}
