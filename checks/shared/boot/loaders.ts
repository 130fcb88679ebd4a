// Fetches the boot file of a lease, finds out which loader it is, and runs that loader's menu search.
import type { Context } from '../../../src/built-in.js';
import { expandVariables, unknownVariableIn, type Variables } from '../../../src/formats/boot/menu.js';
import type { DhcpClient, Lease } from '../../../src/formats/dhcp/lease.js';
import { parseRange, withoutPrefix } from '../../../src/util/addresses.js';
import { isUncertain } from '../dhcp/leases.js';
import { fetchBootFile, isFileProblem, shownBootUrl, type BootFile } from './boot-files.js';
import { findGrubMenu } from './grub-search.js';
import { findFirstMenu, type BootClient, type MenuSearch } from './menu-search.js';
import { checkBootFile, notFollowed, type PathFinding } from './path-findings.js';
import { findPxelinuxMenu, pxelinuxVersion } from './pxelinux-search.js';

const PXELINUX_LOADER = /pxelinux|syslinux/i;
const GRUB_LOADER = /grub|shim|boot(x64|aa64)\.efi|core\.(elf|efi|0)/i;
const BIOS_LOADER = /\.(0|k*pxe)$/;
const IPXE_LOADER = /ipxe|undionly|snponly|\.k+pxe$/i;

function ipxeVariables({ mac, lease }: BootClient): Variables {
  const settings = {
    mac,
    'mac:hex': mac,
    'mac:hexhyp': mac.replaceAll(':', '-'),
    'mac:hexraw': mac.replaceAll(':', ''),
    ip: lease.address?.value,
    hostname: lease.hostName?.value,
    'next-server': lease.nextServer?.value,
  };
  const variables: Variables = new Map();
  for (const [name, value] of Object.entries(settings))
    if (value !== undefined) for (const scope of ['', 'net0/', 'netX/']) variables.set(scope + name, value);
  return variables;
}

/** Undefined when the lease has no boot file, or names no server for a TFTP path. */
export function bootFileUrl({ bootFile, nextServer }: Lease): string | undefined {
  if (bootFile?.value.includes('://')) return bootFile.value;
  return bootFile && nextServer && `tftp://${nextServer.value}/${bootFile.value}`;
}

/** Without a next-server, a client asks the DHCP server. We have that server's file, so it is probably this host. */
function guessBootFileUrl({ probes }: Context, { address, bootFile }: Lease): string | undefined {
  const own = probes.thisHost.addresses.find((each) => address && parseRange(each)?.contains(address.value));
  return own && `tftp://${withoutPrefix(own)}/${bootFile?.value}`;
}

function unknownTftpServer(): MenuSearch {
  const why = 'the DHCP file does not name the TFTP server; use --allow dhcp';
  return { findings: [notFollowed(why)], hasNoLoader: true };
}

/** Neither kind of firmware can run the other's loader. A loader for another processor is not judged. */
export async function checkFirmware(
  context: Context,
  lease: Lease,
  firmware: DhcpClient['as'],
): Promise<PathFinding | undefined> {
  const url = bootFileUrl(lease);
  if (!url || firmware === 'ipxe' || /aa64|arm64|\$\{/i.test(url) || isUncertain(lease, 'bootFile'))
    return undefined;
  const { file } = await fetchBootFile(context, url);
  const isForUefi = file?.bytes.toString('latin1', 0, 2) === 'MZ';
  const isWrong = isForUefi ? firmware === 'bios' : firmware === 'uefi' && BIOS_LOADER.test(url);
  if (!file || !isWrong) return undefined;
  return {
    status: 'problem',
    code: 'wrong-firmware',
    target: shownBootUrl(url),
    location: lease.bootFile?.location,
    message: `the loader ${shownBootUrl(url)} does not run, since it is for ${isForUefi ? 'UEFI' : 'BIOS'}.`,
    fix: 'Offer the .efi file to architecture 7, which is UEFI, and the other loader to architecture 0.',
  };
}

/** iPXE asks DHCP again once it runs, and must then be offered a script. */
function noIpxeScript(name: string, { lease, ipxeLease }: BootClient): PathFinding {
  const what = `iPXE is offered ${ipxeLease?.bootFile ? `${name} again` : 'no boot file'}, and no script`;
  if (!ipxeLease || isUncertain(ipxeLease, 'bootFile'))
    return notFollowed(`it is not known what ${name} is offered`);
  return {
    status: 'problem',
    code: 'no-menu',
    target: name,
    location: lease.bootFile?.location,
    message: `${what}.`,
    uncertainty: 'This iPXE may have a script built into it.',
    fix: 'Offer the script to clients whose user class is iPXE.',
  };
}

function noNextServer({ bootFile }: Lease): PathFinding {
  return {
    status: 'problem',
    code: 'no-server',
    target: 'next-server',
    location: bootFile?.location,
    message: 'the lease has a boot file but no next-server, so iPXE and GRUB ask no server.',
    uncertainty: 'Some BIOS network cards ask the DHCP server itself.',
    fix: "Add next-server with the TFTP server's address.",
  };
}

async function isPxelinux(context: Context, name: string, loader: BootFile): Promise<boolean> {
  if (PXELINUX_LOADER.test(name)) return true;
  return name.endsWith('.0') && (await pxelinuxVersion(context, loader)) !== undefined;
}

async function runLoader(
  context: Context,
  client: BootClient,
  url: string,
  loader: BootFile,
): Promise<MenuSearch> {
  const { isIpxeScript, parseIpxe } = await import('../../../src/formats/boot/ipxe.js');
  if (isIpxeScript(loader.bytes.toString()))
    return findFirstMenu(
      context,
      [url],
      (absoluteUrl) => absoluteUrl,
      (script, read) => parseIpxe(script, read, ipxeVariables(client)),
    );
  const name = shownBootUrl(url).replace(/.*\//s, '');
  if (await isPxelinux(context, name, loader)) return findPxelinuxMenu(context, client, loader);
  if (GRUB_LOADER.test(name)) return findGrubMenu(context, client, loader);

  // Any other loader may be iPXE itself, which asks DHCP again and is then offered a script.
  const { mac, lease, ipxeLease } = client;
  if (ipxeLease?.bootFile && ipxeLease.bootFile.value !== lease.bootFile?.value)
    return loadMenu(context, { mac, lease: ipxeLease, ipxeLease });
  const why = `${name} is not recognised as PXELINUX, GRUB or iPXE`;
  return { findings: [IPXE_LOADER.test(name) ? noIpxeScript(name, client) : notFollowed(why)] };
}

/** Without a next-server the search goes on at this host, so that waiving that finding hides nothing else. */
export async function loadMenu(context: Context, client: BootClient): Promise<MenuSearch> {
  const { lease } = client;
  const search = await fetchAndRunLoader(context, client);
  if (bootFileUrl(lease) || isUncertain(lease, 'nextServer')) return search;
  return { ...search, findings: [noNextServer(lease), ...search.findings] };
}

async function fetchAndRunLoader(context: Context, client: BootClient): Promise<MenuSearch> {
  const { lease } = client;
  const stated = bootFileUrl(lease);
  const template = stated ?? guessBootFileUrl(context, lease);
  if (!template) return unknownTftpServer();
  const url = expandVariables(template, ipxeVariables(client));
  const unknown = unknownVariableIn([url]);
  if (unknown) return { findings: [notFollowed(`the boot file's name has ${unknown}`)] };

  const fetched = await fetchBootFile(context, url);
  const { file, miss } = fetched;
  const problem = checkBootFile(fetched, 'loader');
  if (file && !problem) return runLoader(context, client, url, file);
  // A guessed server that does not answer only shows that the guess was wrong.
  if (!problem || (!stated && miss && !isFileProblem(miss))) return unknownTftpServer();
  return {
    findings: [{ ...problem, location: lease.bootFile?.location }],
    hasNoLoader: true,
  };
}
