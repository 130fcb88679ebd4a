// Looks for a machine's menu as PXELINUX does.
import type { Context } from '../../../src/built-in.js';
import { MAX_MENU_BYTES, MAX_MENU_FILES } from '../../../src/formats/boot/menu.js';
import {
  directoryOf,
  fetchBootFile,
  isFileProblem,
  splitBootUrl,
  type BootFile,
  type FailedFetch,
  type FetchedBootFile,
} from './boot-files.js';
import {
  completeSearch,
  findFirstMenu,
  machineMenuNames,
  type BootClient,
  type FoundMenu,
  type MenuSearch,
} from './menu-search.js';
import { fetchFinding, type PathFinding } from './path-findings.js';

const isUefi = ({ url }: BootFile): boolean => /\.efi$/i.test(url);

/** This reads the whole loader, which costs a round trip for each block. */
export async function pxelinuxVersion(context: Context, { url }: BootFile): Promise<number | undefined> {
  const { file } = await fetchBootFile(context, url, MAX_MENU_BYTES);
  return Number(/PXELINUX (\d+)\./.exec(file?.bytes.toString('latin1') ?? '')?.[1]) || undefined;
}

/** Where PXELINUX looks for its core module. It later looks for other modules where it found that one. */
const CORE_DIRECTORIES = ['', 'boot/isolinux/', 'isolinux/', 'boot/syslinux/', 'syslinux/'];

/** The first of the files that the server has, or else why the first one is missing. */
async function fetchFirst(context: Context, [url = '', ...others]: string[]): Promise<FetchedBootFile> {
  const fetched = await fetchBootFile(context, url);
  if (fetched.file || others.length === 0 || !isFileProblem(fetched.miss)) return fetched;
  const other = await fetchFirst(context, others);
  return other.file ? other : fetched;
}

/** A menu module of version 5 or later needs libraries. Such a module is an ELF file. */
async function checkMenuModule(
  context: Context,
  { menu: { module }, urlOf }: FoundMenu,
  core?: BootFile,
): Promise<PathFinding | undefined> {
  if (!module) return undefined;
  const directories = [
    '',
    ...(core ? [directoryOf(core.url)] : []),
    ...module.directories.slice(0, MAX_MENU_FILES),
  ];
  const fetch = (name: string): Promise<FetchedBootFile> =>
    fetchFirst(
      context,
      directories.map((each) => urlOf(each.replace(/[^/]$/, '$&/') + name)),
    );
  const program = await fetch(module.name.replace(/(\.c32)?$/i, (suffix) => suffix || '.c32'));
  const libraries = module.name.includes('vesamenu') ? ['libutil.c32', 'libcom32.c32'] : ['libutil.c32'];
  const isElf = program.file?.bytes.toString('latin1', 1, 4) === 'ELF';
  const miss =
    program.miss ?? (await Promise.all(isElf ? libraries.map(fetch) : [])).find((each) => each.miss)?.miss;
  const survivable = module.isNeeded
    ? undefined
    : 'No menu is shown, but ONTIMEOUT still starts the install.';
  return miss && { ...fetchFinding(miss, 'loader'), survivable };
}

/** Version 4, as in RHEL 7, is a single file. Later versions cannot run without their core module. */
async function checkCoreModule(
  context: Context,
  loader: BootFile,
  miss: FailedFetch,
): Promise<PathFinding | undefined> {
  const finding = fetchFinding(miss, 'loader');
  if (!isFileProblem(miss)) return finding;
  // UEFI builds exist only from version 6.
  const version = isUefi(loader) ? 6 : await pxelinuxVersion(context, loader);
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

  const coreName = isUefi(loader) ? 'ldlinux.e64' : 'ldlinux.c32';
  const core = await fetchFirst(
    context,
    CORE_DIRECTORIES.map((each) => urlOf(each + coreName)),
  );
  const coreFinding = core.miss && (await checkCoreModule(context, loader, core.miss));
  const { parsePxelinux } = await import('../../../src/formats/boot/pxelinux.js');
  const names = [...machineMenuNames(client), 'default'].map((name) => `pxelinux.cfg/${name}`);
  if (menuFile) names.unshift(menuFile.value);
  const search = await findFirstMenu(context, names.map(urlOf), urlOf, parsePxelinux);
  const uncertainty = address
    ? undefined
    : "The node's address is not known, and its menu may be named after that address.";
  const moduleFinding = search.found && (await checkMenuModule(context, search.found, core.file));
  return completeSearch(search, coreFinding ?? moduleFinding, uncertainty);
}
