// Reads site files and the files that they include. The parsers limit the depth of includes, which also ends loops.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { ReadIncluded, SiteFileKind } from '../formats/site-files.js';
import { shownPath } from '../util/shown-path.js';
import { UserError } from '../util/user-error.js';
import { describeFileError, fileError, kindOf, MAX_FILE_BYTES, readText } from './files.js';
import { refuseOtherKind, refuseTemplate } from './site-text.js';

interface SiteText {
  file: string;
  text: string;
}

/** Devices and pipes are left out, since reading one may never end. */
function filesIn(directory: string): string[] {
  const paths = readdirSync(directory)
    .sort()
    .map((name) => join(directory, name));
  return paths.filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
}

function sizeOf(paths: string[]): number {
  return paths.reduce((sum, path) => sum + statSync(path).size, 0);
}

export class SiteReader {
  /** Every file that was opened. */
  readonly paths = new Set<string>();
  readonly #cwd: string;

  constructor(cwd: string) {
    this.#cwd = cwd;
  }

  async readFile(kind: SiteFileKind, path: string): Promise<SiteText> {
    const read = await this.#read(kind, path);
    refuseOtherKind(kind, read.file, read.text);
    return read;
  }

  /** As `haproxy -f` reads a file, or the `*.cfg` of a directory. */
  async readHaproxy(path: string): Promise<{ file: string; parts: SiteText[] }> {
    const file = shownPath(this.#cwd, path);
    if ((await kindOf(path)) !== 'directory') return { file, parts: [await this.readFile('haproxy', path)] };
    let paths: string[];
    try {
      paths = filesIn(path).filter((each) => /^[^.].*\.cfg$/.test(basename(each)));
    } catch (error) {
      throw new UserError(`Cannot read ${file}: ${describeFileError(error)}.`);
    }
    paths.forEach((each) => this.paths.add(each));
    if (paths.length === 0) throw fileError(file, undefined, 'it holds no *.cfg file.');
    if (sizeOf(paths) > MAX_FILE_BYTES)
      throw fileError(file, undefined, `its *.cfg files hold more than ${MAX_FILE_BYTES / 2 ** 20} MiB.`);
    const parts: SiteText[] = [];
    for (const each of paths) parts.push(await this.#read('haproxy', each));
    return { file, parts };
  }

  /** A relative path starts at the file that names it. A missing, unreadable or huge file gives undefined. */
  includer(kind: SiteFileKind): ReadIncluded {
    let bytesLeft = MAX_FILE_BYTES;
    return (name, from) => {
      const path = resolve(this.#cwd, dirname(from.file), name);
      try {
        const stats = statSync(path);
        if (!stats.isFile() && !stats.isDirectory()) return undefined;
        const paths = stats.isFile() ? [path] : filesIn(path);
        paths.forEach((each) => this.paths.add(each));
        const size = sizeOf(paths);
        if (size > bytesLeft) return undefined;
        bytesLeft -= size;
        return paths.map((each) => this.#included(kind, each));
      } catch {
        return undefined;
      }
    };
  }

  async #read(kind: SiteFileKind, path: string): Promise<SiteText> {
    this.paths.add(path);
    const file = shownPath(this.#cwd, path);
    return { file, text: cleaned(kind, file, await readText(this.#cwd, path)) };
  }

  #included(kind: SiteFileKind, path: string): SiteText {
    const [file, raw] = [shownPath(this.#cwd, path), readFileSync(path, 'utf8')];
    return {
      file,
      // Checked only when it is used: the daemon ignores some files of a directory, and those may hold anything.
      get text() {
        return cleaned(kind, file, raw);
      },
    };
  }
}

function cleaned(kind: SiteFileKind, file: string, raw: string): string {
  const text = raw.replace(/^\ufeff/, '').replaceAll('\r\n', '\n');
  refuseTemplate(kind, file, text);
  return text;
}
