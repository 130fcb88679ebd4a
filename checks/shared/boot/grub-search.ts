// Looks for a machine's menu as GRUB does.
import type { Context } from '../../../src/built-in.js';
import type { Variables } from '../../../src/formats/boot/menu.js';
import { distinct } from '../../../src/util/lists.js';
import { directoryOf, fetchBootFile, FIRST_BLOCK_BYTES, splitBootUrl, type BootFile } from './boot-files.js';
import {
  completeSearch,
  findFirstMenu,
  machineMenuNames,
  type BootClient,
  type MenuSearch,
} from './menu-search.js';
import { checkBootFile, type PathFinding } from './path-findings.js';

/** Where the usual builds of GRUB look, after the boot file's directory. The real prefix is inside the binary. */
const USUAL_PREFIXES = [
  'EFI/redhat/',
  'EFI/BOOT/',
  'EFI/fedora/',
  'EFI/centos/',
  'boot/grub2/',
  'boot/grub/',
  'grub/',
  '',
];

/** BOOTX64.EFI may be shim or GRUB. Only shim has sections with long names, which its header lists as /NUMBER. */
function isShim({ url, bytes }: BootFile): boolean {
  return /shim[^/]*$/i.test(url) || /\/\d\d?\0{5}/.test(bytes.toString('latin1', 0, FIRST_BLOCK_BYTES));
}

/** Shim loads GRUB from the directory in the DHCP packet's file field. It does not read option 67. */
async function checkGrubAfterShim(
  context: Context,
  { lease }: BootClient,
  loader: BootFile,
): Promise<PathFinding | undefined> {
  if (!isShim(loader)) return undefined;
  const { scheme, host } = splitBootUrl(loader.url);
  const name = /aa64[^/]*$/i.test(loader.url) ? 'grubaa64.efi' : 'grubx64.efi';
  const beside = directoryOf(loader.url) + name;
  const url = scheme === 'tftp' && lease.bootFile?.isOnlyInOption ? `tftp://${host}/${name}` : beside;
  const finding = checkBootFile(await fetchBootFile(context, url), 'loader');
  if (finding?.code !== 'no-loader' || url === beside) return finding;
  return {
    ...finding,
    location: lease.bootFile?.location,
    message: `${finding.message} Shim looks there, since DHCP names the boot file only in option 67.`,
    fix: `Add dhcp-no-override to dnsmasq's file, or copy ${name} to the TFTP root.`,
  };
}

/** A name is a URL, a path on a device such as `(http,SERVER)/path`, or a path on the boot server. */
function resolveName(name: string, loader: BootFile): string {
  const { scheme, host } = splitBootUrl(loader.url);
  const [, device, server, path] = /^\((\w+)(?:,([^)]*))?\)\/?(.*)/.exec(name) ?? [];
  if (device) return `${device === 'pxe' ? 'tftp' : device}://${server || host}/${path}`;
  if (name.includes('://')) return name;
  const isFromRoot = scheme === 'tftp' || name.startsWith('/');
  return isFromRoot ? `${scheme}://${host}/${name.replace(/^\/+/, '')}` : directoryOf(loader.url) + name;
}

function menuUrls(client: BootClient, loader: BootFile): string[] {
  const { scheme, host } = splitBootUrl(loader.url);
  const ownNames = scheme === 'tftp' ? machineMenuNames(client).map((name) => `grub.cfg-${name}`) : [];
  const directory = directoryOf(loader.url);
  // grub-mknetdir puts the loader in a folder such as x86_64-efi/, and the menu above it.
  const abovePlatform = directory.replace(/\w+-(efi|pc|ieee1275)\/$/, '');
  const usual = USUAL_PREFIXES.map((prefix) => `${scheme}://${host}/${prefix}`);
  return distinct([directory, abovePlatform, ...usual]).flatMap((each) =>
    [...ownNames, 'grub.cfg'].map((name) => each + name),
  );
}

export async function findGrubMenu(
  context: Context,
  client: BootClient,
  loader: BootFile,
): Promise<MenuSearch> {
  const shimFinding = await checkGrubAfterShim(context, client, loader);
  const variables: Variables = new Map([
    ['net_default_mac', client.mac],
    ['net_default_server', splitBootUrl(loader.url).host],
  ]);
  if (client.lease.address) variables.set('net_default_ip', client.lease.address.value);
  const { parseGrub } = await import('../../../src/formats/boot/grub.js');
  const search = await findFirstMenu(
    context,
    menuUrls(client, loader),
    (name) => resolveName(name, loader),
    (file, read) => parseGrub(file, read, variables),
  );
  const uncertainty = 'This GRUB may have another directory, or a menu, built into it.';
  return completeSearch(search, shimFinding, uncertainty);
}
