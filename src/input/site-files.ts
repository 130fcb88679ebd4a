// The site's own HAProxy and DHCP files. The parsers load only when there is such a file.
import { dirname, resolve } from 'node:path';
import type { SiteFiles } from '../cluster/from-site-files.js';
import type { DhcpFile } from '../formats/dhcp/lease.js';
import { SITE_FILE_KINDS, type SiteFilePaths, type SiteFileReading } from '../formats/site-files.js';
import { UserError } from '../util/user-error.js';
import { isPipe, kindOf } from './files.js';
import { readSettings, type SettingsFile } from './settings.js';
import { SiteReader } from './site-reader.js';

interface SiteReading {
  files: SiteFiles;
  assumptions: string[];
}

/** A flag's path starts at the current directory, and a setting's at the file that holds the setting. */
export function siteFilePaths(
  cwd: string,
  flags: SiteFilePaths = {},
  settings?: SettingsFile,
): SiteFilePaths {
  const unknown = Object.keys(flags).find((key) => !SITE_FILE_KINDS.some((kind) => kind === key));
  if (unknown !== undefined)
    throw new UserError(`A site file's kind is one of ${SITE_FILE_KINDS.join(', ')}, not "${unknown}".`);
  if (Object.values(flags).includes('')) throw new UserError('A path is empty.');
  const paths: SiteFilePaths = {};
  for (const kind of SITE_FILE_KINDS) {
    const [flag, setting] = [flags[kind], settings?.value.siteFiles?.[kind]];
    if (flag !== undefined) paths[kind] = resolve(cwd, flag);
    else if (settings && setting !== undefined)
      paths[kind] = resolve(settings.directoryOf(`siteFiles.${kind}`), setting);
  }
  return paths;
}

function servesDhcp({ reservations, dynamicRanges }: DhcpFile): boolean {
  return reservations.length + dynamicRanges.length > 0;
}

/** `onSecrets` hears of each file's passwords and keys before the next file is read. */
export async function readSiteFiles(
  cwd: string,
  paths: SiteFilePaths,
  onSecrets: (secrets: string[]) => void,
  addressesOfServer: (path: string) => string[] = () => [],
  reader = new SiteReader(cwd),
): Promise<SiteReading> {
  const withSecretsReported = <T extends SiteFileReading>(reading: T): T => {
    onSecrets(reading.secrets);
    return reading;
  };
  const readDhcp = async (kind: 'dhcpd' | 'dnsmasq'): Promise<DhcpFile | undefined> => {
    const path = paths[kind];
    if (path === undefined) return undefined;
    const { file, text } = await reader.readFile(kind, path);
    const include = reader.includer(kind);
    return withSecretsReported(
      kind === 'dhcpd'
        ? (await import('../formats/dhcp/dhcpd/parse.js')).parseDhcpd(text, file, include)
        : (await import('../formats/dhcp/dnsmasq/parse.js')).parseDnsmasq(
            text,
            file,
            include,
            addressesOfServer(path),
          ),
    );
  };
  const readHaproxy = async (path: string): Promise<SiteFiles['haproxy']> => {
    const { file, parts } = await reader.readHaproxy(path);
    return withSecretsReported((await import('../formats/haproxy/parse.js')).parseHaproxy(parts, file));
  };
  const haproxy = paths.haproxy === undefined ? undefined : await readHaproxy(paths.haproxy);
  const both = [await readDhcp('dhcpd'), await readDhcp('dnsmasq')].filter((each) => each !== undefined);
  // A site that has both usually runs dnsmasq only for DNS.
  const dhcp = both.find(servesDhcp) ?? both[0];
  const assumptions = both
    .filter((each) => each !== dhcp)
    .map(({ file }) => `${dhcp?.file} configures the nodes' DHCP server, so ${file} is ignored.`);
  return { files: { haproxy, dhcp }, assumptions };
}

/**
 * The imported settings and the site files, includes too, that a run would read. `--output` must not overwrite
 * them. Pipes are left unread, for the run itself.
 */
export async function importedAndSiteFiles(
  cwd: string,
  { path = '.', config, siteFiles }: { path?: string; config?: string; siteFiles?: SiteFilePaths },
): Promise<string[]> {
  const install = resolve(cwd, path);
  const directory = (await kindOf(install)) === 'directory' ? install : dirname(install);
  const imported: string[] = [];
  const isFromPipe = config !== undefined && (await isPipe(resolve(cwd, config)));
  const settings = isFromPipe
    ? undefined
    : await readSettings(cwd, config, directory, (each) => imported.push(each)).catch(() => undefined);
  const named = [
    ...Object.entries(siteFilePaths(cwd, siteFiles)),
    ...Object.entries(siteFilePaths(cwd, {}, settings)),
  ];
  const reader = new SiteReader(cwd);
  for (const [kind, each] of named) {
    // The run itself reports what is wrong with a file.
    if (!(await isPipe(each)))
      await readSiteFiles(cwd, { [kind]: each }, () => {}, undefined, reader).catch(() => {});
  }
  return [...imported, ...named.map(([, each]) => each), ...reader.paths];
}
