// Fetches the boot file of a lease, finds out which loader it is, and runs that loader's menu search.
import type { Context } from '../../../src/built-in.js';
import { expandVariables, unknownVariableIn, type Variables } from '../../../src/formats/boot/menu.js';
import type { Lease } from '../../../src/formats/dhcp/lease.js';
import { parseRange, withoutPrefix } from '../../../src/util/addresses.js';
import { fetchBootFile, isFileProblem, shownBootUrl, type BootFile } from './boot-files.js';
import { findGrubMenu } from './grub-search.js';
import { findFirstMenu, type BootClient, type MenuSearch } from './menu-search.js';
import { fetchFinding, notFollowed } from './path-findings.js';
import { findPxelinuxMenu, pxelinuxVersion } from './pxelinux-search.js';

const PXELINUX_LOADER = /pxelinux|syslinux/i;
const GRUB_LOADER = /grub|shim|boot(x64|aa64)\.efi|core\.(elf|efi|0)/i;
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
    return loadMenu(context, { mac, lease: ipxeLease });
  const why = IPXE_LOADER.test(name)
    ? `iPXE is offered ${name} again, which loops unless a script is built into it`
    : `${name} is not recognised as PXELINUX, GRUB or iPXE`;
  return { findings: [notFollowed(why)] };
}

export async function loadMenu(context: Context, client: BootClient): Promise<MenuSearch> {
  const { lease } = client;
  const stated = bootFileUrl(lease);
  const template = stated ?? guessBootFileUrl(context, lease);
  if (!template) return unknownTftpServer();
  const url = expandVariables(template, ipxeVariables(client));
  const unknown = unknownVariableIn([url]);
  if (unknown) return { findings: [notFollowed(`the boot file's name has ${unknown}`)] };

  const { file, miss } = await fetchBootFile(context, url);
  if (file) return runLoader(context, client, url, file);
  // A guessed server that does not answer only shows that the guess was wrong.
  if (!stated && !isFileProblem(miss)) return unknownTftpServer();
  return {
    findings: [{ ...fetchFinding(miss, 'loader'), location: lease.bootFile?.location }],
    hasNoLoader: true,
  };
}
