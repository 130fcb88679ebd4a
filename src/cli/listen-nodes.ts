// What the site's files say of the host that `listen` runs on.
import { roleInName } from '../cluster/nodes/names.js';
import { createRedactor, printable } from '../engine/redact.js';
import type { HaproxySection } from '../formats/haproxy/types.js';
import { USUAL_SITE_FILES, type SiteFilePaths } from '../formats/site-files.js';
import { readSiteFiles, siteFilePaths } from '../input/site-files.js';
import type { LocalHost } from '../probes/host.js';
import { LISTEN_PORTS } from '../probes/listen/server.js';
import { canonicalAddress, isRoutable, withoutPrefix } from '../util/addresses.js';
import { distinct } from '../util/lists.js';
import type { Io } from './io.js';

function isOnStandInPort({ firstPort, lastPort }: HaproxySection['binds'][number]): boolean {
  return LISTEN_PORTS.some((port) => firstPort <= port && port <= lastPort);
}

async function resolved(host: LocalHost, name: string): Promise<string[]> {
  const address = canonicalAddress(name);
  return address ? [address] : ((await host.lookup(name, AbortSignal.timeout(5000))) ?? []);
}

/** `chosen` are the addresses of `--address`. */
export async function describeStandIn(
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
  const members = sections
    .flatMap((section) => section.members)
    .filter(({ port }) => !port || LISTEN_PORTS.includes(port));
  const pooled = await Promise.all(
    distinct(members.map((member) => member.host)).map(async (each) => {
      const name = canonicalAddress(each) ? members.find((member) => member.host === each)?.label : each;
      return (await resolved(host, each)).map((address) => ({ name, address }));
    }),
  );
  // A reservation alone may be the helper's, or a printer's.
  const machines = [...pooled.flat(), ...(dhcp?.reservations ?? []).filter(({ name }) => roleInName(name))];
  const held = used.flatMap((address) => {
    const machine = machines.find((each) => each.address === address);
    return machine ? [`${machine.name} (${address})`] : [];
  });
  const binds = sections.flatMap((section) => section.binds).filter(isOnStandInPort);
  const isBalancer =
    binds.some(({ address = '' }) => own.includes(address)) ||
    (binds.some(({ address }) => !address) && host.hasPath(USUAL_SITE_FILES.haproxy));
  const named = [haproxy?.file, dhcp?.file].filter(Boolean).join(' and ');
  const lines = [
    isBalancer && 'This host is the balancer itself, which needs these ports. Run listen on another host.',
    held.length > 0
      ? `This host stands in for ${held.join(', ')}.`
      : `This host listens on none of the nodes' addresses in ${named}, so the balancer will not lead here.`,
  ];
  return printable(createRedactor(secrets)(`${lines.filter(Boolean).join('\n')}\n`));
}
