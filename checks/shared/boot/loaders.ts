// From a boot file to its menu, by each loader's own search order.
import type { Context } from '../../../src/built-in.js';
import {
  expandVariables,
  MAX_MENU_BYTES,
  unknownVariableIn,
  type Menu,
  type MenuFile,
  type ReadMenu,
  type Variables,
} from '../../../src/formats/boot/menu.js';
import type { Lease } from '../../../src/formats/dhcp/lease.js';
import { parseRange, toNumber, withoutPrefix } from '../../../src/util/addresses.js';
import { distinct } from '../../../src/util/lists.js';
import {
  checkMiss,
  directoryOf,
  fetchBootFile,
  isAboutFile,
  notFollowed,
  shownBootUrl,
  splitUrl,
  type BootFile,
  type Miss,
  type PathFinding,
} from './boot-files.js';

/** Where GRUB's usual builds look after the boot file's directory. The real one is inside the binary. */
const GRUB_PREFIXES = [
  'EFI/redhat/',
  'EFI/BOOT/',
  'EFI/fedora/',
  'EFI/centos/',
  'boot/grub2/',
  'boot/grub/',
  'grub/',
  '',
];
const IPXE_LOADER = /ipxe|undionly|snponly|\.k+pxe$/i;
const GRUB_LOADER = /grub|shim|boot(x64|aa64)\.efi|core\.(elf|efi|0)/i;

export interface Client {
  mac: string;
  lease: Lease;
  /** What iPXE gets when it asks again. */
  ipxeLease?: Lease;
}

export interface FoundMenu {
  menu: Menu;
  url: string;
  /** Of a name in the menu. */
  urlOf(this: void, name: string): string;
  /** Files that the menu asked for in vain. */
  misses: Miss[];
}

export interface Loaded {
  found?: FoundMenu;
  findings: PathFinding[];
  /** The node got nothing to run. */
  isAtLoader?: boolean;
}

function ipxeVariables({ mac, lease }: Client): Variables {
  const own = {
    mac,
    'mac:hex': mac,
    'mac:hexhyp': mac.replaceAll(':', '-'),
    'mac:hexraw': mac.replaceAll(':', ''),
    ip: lease.address?.value,
    hostname: lease.hostName?.value,
    'next-server': lease.nextServer?.value,
  };
  return new Map(
    Object.entries(own).flatMap(([name, value]) =>
      value === undefined ? [] : ['', 'net0/', 'netX/'].map((scope) => [scope + name, value] as const),
    ),
  );
}

/** Undefined when the lease names no server for a TFTP path. */
export function bootFileUrl({ bootFile, nextServer }: Lease): string | undefined {
  if (bootFile?.value.includes('://')) return bootFile.value;
  return bootFile && nextServer && `tftp://${nextServer.value}/${bootFile.value}`;
}

/** The MAC, then the address in hexadecimal, a digit shorter each time. A UUID, which comes first, cannot be known. */
function ownNames({ mac, lease }: Client): string[] {
  const hex = lease.address ? toNumber(lease.address.value).toString(16).toUpperCase().padStart(8, '0') : '';
  return [`01-${mac.replaceAll(':', '-')}`, ...Array.from(hex, (_, cut) => hex.slice(0, 8 - cut))];
}

function menuFile({ url, bytes }: BootFile): MenuFile {
  return { url, text: bytes.toString() };
}

/** Its target is the directory, until the finding is said of a node. */
export function noMenu(miss: Miss): PathFinding {
  if (miss.kind !== 'absent') return checkMiss(miss, 'menu');
  return {
    status: 'problem',
    code: 'no-menu',
    target: directoryOf(shownBootUrl(miss.url)),
    message: `the loader finds no menu under any name that it tries, such as ${shownBootUrl(miss.url)}.`,
    evidence: [`${shownBootUrl(miss.url)}: ${miss.detail}`],
    fix: "Add a menu of that name. If the node's menu is there under another MAC, correct whichever of the two is mistyped.",
    reproduce: miss.reproduce,
  };
}

/** Reads the first of the URLs that the server gives. */
async function firstMenu(
  context: Context,
  urls: string[],
  urlOf: FoundMenu['urlOf'],
  parse: (file: MenuFile, read: ReadMenu) => Promise<Menu>,
): Promise<Loaded> {
  const misses: Miss[] = [];
  let isCut = false;
  const read = async (url: string): Promise<MenuFile | undefined> => {
    const { file, miss } = await fetchBootFile(context, url, MAX_MENU_BYTES);
    if (miss) misses.push(miss);
    isCut ||= file?.isWhole === false;
    return file && menuFile(file);
  };
  for (const url of urls) {
    const file = await read(url);
    if (file) {
      misses.length = 0;
      const menu = await parse(file, (name) => read(urlOf(name)));
      return isCut
        ? { findings: [notFollowed(`${shownBootUrl(url)} leads to a file too large for a menu`)] }
        : { found: { menu, url, urlOf, misses }, findings: [] };
    }
    if (!misses.every(isAboutFile)) break;
  }
  const telling = misses.find(({ kind }) => kind !== 'absent') ?? misses[0];
  return { findings: [telling ? noMenu(telling) : notFollowed('the loader asks for no menu')] };
}

/** The search goes on without the loader's second file, so that a waiver of that hides nothing else. */
function afterSearch(
  lacks: PathFinding | undefined,
  { found, findings }: Loaded,
  uncertainty?: string,
): Loaded {
  const doubted = findings.map((each) => (each.code === 'no-menu' ? { ...each, uncertainty } : each));
  return { found, findings: [...(lacks ? [lacks] : []), ...doubted] };
}

/** Version 4, as in RHEL 7, is one file. Later ones are nothing without their core module. */
async function checkCore(context: Context, loader: BootFile, url: string): Promise<PathFinding | undefined> {
  const { miss } = await fetchBootFile(context, url);
  if (!miss) return undefined;
  const finding = checkMiss(miss, 'loader');
  if (!isAboutFile(miss)) return finding;
  const version = /\.efi$/i.test(loader.url) ? 6 : await pxelinuxVersion(context, loader);
  if (version && version < 5) return undefined;
  const message = `${finding.message} PXELINUX needs it from version 5 on.`;
  return { ...finding, message, uncertainty: version ? undefined : "This loader's version is not known." };
}

/** It takes the whole loader, which is a round trip for each block. */
async function pxelinuxVersion(context: Context, { url }: BootFile): Promise<number | undefined> {
  const { file } = await fetchBootFile(context, url, MAX_MENU_BYTES);
  return Number(/PXELINUX (\d+)\./.exec(file?.bytes.toString('latin1') ?? '')?.[1]) || undefined;
}

async function pxelinux(context: Context, client: Client, loader: BootFile): Promise<Loaded> {
  const { scheme, host } = splitUrl(loader.url);
  const { pathPrefix, menuFile: named } = client.lease;
  const from = (base: string, name: string): string => {
    const [, server, path] = /^([\w.-]*)::(.*)/.exec(name) ?? [];
    if (path !== undefined) return `tftp://${server || host}/${path}`;
    return name.includes('://') ? name : base + name;
  };
  const prefix = pathPrefix ? from(`${scheme}://${host}/`, pathPrefix.value) : directoryOf(loader.url);
  const urlOf = (name: string): string => from(prefix, name);

  const core = /\.efi$/i.test(loader.url) ? 'ldlinux.e64' : 'ldlinux.c32';
  const lacks = await checkCore(context, loader, urlOf(core));
  const { parsePxelinux } = await import('../../../src/formats/boot/pxelinux.js');
  const names = [...ownNames(client), 'default'].map((name) => `pxelinux.cfg/${name}`);
  const found = await firstMenu(
    context,
    [...(named ? [named.value] : []), ...names].map(urlOf),
    urlOf,
    parsePxelinux,
  );
  const uncertainty = client.lease.address
    ? undefined
    : 'Its address is not known, and a menu may be named after that.';
  return afterSearch(lacks, found, uncertainty);
}

async function grub(context: Context, client: Client, loader: BootFile): Promise<Loaded> {
  const { scheme, host } = splitUrl(loader.url);
  const [root, directory] = [`${scheme}://${host}/`, directoryOf(loader.url)];
  const [, architecture] = /shim(x64|aa64)[^/]*$/i.exec(loader.url) ?? [];
  const second = architecture
    ? await fetchBootFile(context, `${directory}grub${architecture.toLowerCase()}.efi`)
    : undefined;
  const urlOf = (name: string): string => {
    const [, device, server, path] = /^\((\w+)(?:,([^)]*))?\)\/?(.*)/.exec(name) ?? [];
    if (device) return `${device === 'pxe' ? 'tftp' : device}://${server || host}/${path}`;
    if (name.includes('://')) return name;
    return scheme === 'tftp' || name.startsWith('/') ? root + name.replace(/^\/+/, '') : directory + name;
  };
  const names = [
    ...(scheme === 'tftp' ? ownNames(client).map((name) => `grub.cfg-${name}`) : []),
    'grub.cfg',
  ];
  const beside = directory.replace(/\w+-(efi|pc|ieee1275)\/$/, '');
  const directories = distinct([directory, beside, ...GRUB_PREFIXES.map((prefix) => root + prefix)]);
  const variables: Variables = new Map(
    Object.entries({ net_default_mac: client.mac, net_default_server: host }),
  );
  if (client.lease.address) variables.set('net_default_ip', client.lease.address.value);
  const { parseGrub } = await import('../../../src/formats/boot/grub.js');
  const urls = directories.flatMap((each) => names.map((name) => each + name));
  const found = await firstMenu(context, urls, urlOf, (file, read) => parseGrub(file, read, variables));
  const uncertainty = 'A GRUB that was built with a directory or a menu of its own may still find one.';
  return afterSearch(second?.miss && checkMiss(second.miss, 'loader'), found, uncertainty);
}

/** With no next-server, the DHCP server is asked. Its file is on this host, so that is probably this host. */
function ownServerUrl({ probes }: Context, { address, bootFile }: Lease): string | undefined {
  const own = probes.thisHost.addresses.find((each) => address && parseRange(each)?.contains(address.value));
  return own && `tftp://${withoutPrefix(own)}/${bootFile?.value}`;
}

/** Follows the boot file of the client's lease. */
export async function loadMenu(context: Context, client: Client): Promise<Loaded> {
  const stated = bootFileUrl(client.lease);
  const written = stated ?? ownServerUrl(context, client.lease);
  const unnamed = {
    findings: [notFollowed('the DHCP file does not say which TFTP server is asked; use --allow dhcp')],
    isAtLoader: true,
  };
  if (!written) return unnamed;
  const url = expandVariables(written, ipxeVariables(client));
  const unknown = unknownVariableIn([url]);
  if (unknown) return { findings: [notFollowed(`the boot file's name has ${unknown}`)] };
  const name = shownBootUrl(url).replace(/.*\//s, '');
  const { file, miss } = await fetchBootFile(context, url);
  if (miss && !stated && !isAboutFile(miss)) return unnamed;
  if (miss)
    return {
      findings: [{ ...checkMiss(miss, 'loader'), location: client.lease.bootFile?.location }],
      isAtLoader: true,
    };

  const { isIpxeScript, parseIpxe } = await import('../../../src/formats/boot/ipxe.js');
  if (isIpxeScript(menuFile(file).text))
    return firstMenu(
      context,
      [url],
      (each) => each,
      (script, read) => parseIpxe(script, read, ipxeVariables(client)),
    );
  if (/pxelinux|syslinux/i.test(name) || (name.endsWith('.0') && (await pxelinuxVersion(context, file))))
    return pxelinux(context, client, file);
  if (GRUB_LOADER.test(name)) return grub(context, client, file);
  const { ipxeLease: lease, mac } = client;
  if (lease?.bootFile && lease.bootFile.value !== client.lease.bootFile?.value)
    return loadMenu(context, { mac, lease });
  const why = IPXE_LOADER.test(name)
    ? `iPXE is offered ${name} again, which loops unless a script is built into it`
    : `${name} is not known as PXELINUX, GRUB or iPXE`;
  return { findings: [notFollowed(why)] };
}
