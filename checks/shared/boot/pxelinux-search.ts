// Looks for a machine's menu as PXELINUX does.
import type { Context } from '../../../src/built-in.js';
import { MAX_MENU_BYTES } from '../../../src/formats/boot/menu.js';
import { directoryOf, fetchBootFile, isFileProblem, splitBootUrl, type BootFile } from './boot-files.js';
import {
  completeSearch,
  findFirstMenu,
  machineMenuNames,
  type BootClient,
  type MenuSearch,
} from './menu-search.js';
import { fetchFinding, type PathFinding } from './path-findings.js';

/** This reads the whole loader, which costs a round trip for each block. */
export async function pxelinuxVersion(context: Context, { url }: BootFile): Promise<number | undefined> {
  const { file } = await fetchBootFile(context, url, MAX_MENU_BYTES);
  return Number(/PXELINUX (\d+)\./.exec(file?.bytes.toString('latin1') ?? '')?.[1]) || undefined;
}

/** Version 4, as in RHEL 7, is a single file. Later versions cannot run without their core module. */
async function checkCoreModule(
  context: Context,
  loader: BootFile,
  urlOf: (name: string) => string,
): Promise<PathFinding | undefined> {
  const isUefi = /\.efi$/i.test(loader.url);
  const { miss } = await fetchBootFile(context, urlOf(isUefi ? 'ldlinux.e64' : 'ldlinux.c32'));
  if (!miss) return undefined;
  const finding = fetchFinding(miss, 'loader');
  if (!isFileProblem(miss)) return finding;
  // UEFI builds exist only from version 6.
  const version = isUefi ? 6 : await pxelinuxVersion(context, loader);
  if (version && version < 5) return undefined;
  const message = `${finding.message} PXELINUX 5 and later need this file.`;
  return { ...finding, message, uncertainty: version ? undefined : "This loader's version is not known." };
}

/** A name is a URL, `SERVER::PATH` for TFTP (where the server may be left out), or relative to `base`. */
function resolveName(name: string, base: string, bootServer: string): string {
  const [, server, path] = /^([\w.-]*)::(.*)/.exec(name) ?? [];
  if (path !== undefined) return `tftp://${server || bootServer}/${path}`;
  return name.includes('://') ? name : base + name;
}

export async function findPxelinuxMenu(
  context: Context,
  client: BootClient,
  loader: BootFile,
): Promise<MenuSearch> {
  const { scheme, host } = splitBootUrl(loader.url);
  const { pathPrefix, menuFile, address } = client.lease;
  const base = pathPrefix
    ? resolveName(pathPrefix.value, `${scheme}://${host}/`, host)
    : directoryOf(loader.url);
  const urlOf = (name: string): string => resolveName(name, base, host);

  const coreFinding = await checkCoreModule(context, loader, urlOf);
  const { parsePxelinux } = await import('../../../src/formats/boot/pxelinux.js');
  const names = [...machineMenuNames(client), 'default'].map((name) => `pxelinux.cfg/${name}`);
  if (menuFile) names.unshift(menuFile.value);
  const search = await findFirstMenu(context, names.map(urlOf), urlOf, parsePxelinux);
  const uncertainty = address
    ? undefined
    : "The node's address is not known, and its menu may be named after that address.";
  return completeSearch(search, coreFinding, uncertainty);
}
