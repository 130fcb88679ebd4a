// Finds the Ignition configs in the install directory that fetch another, whatever they are called.
import { parsePointer, type Pointer } from '../../formats/boot/ignition.js';
import { BROKEN_LOGIN } from '../../util/urls.js';
import { listInstallFolder, readInstallFile } from '../files.js';

const MAX_FILES = 500;
const MAX_BYTES = 512 * 1024;
const HIDDEN_OR_BACKUP = /^\.|(~|\.(bak|backup|old|orig|save))$/;

export interface PointerFile extends Pointer {
  file: string;
  /** The line of each reference, which a base64 copy lacks. */
  lines: (number | undefined)[];
}

export async function findPointers(directory: string | undefined, cwd: string): Promise<PointerFile[]> {
  const names = (await listInstallFolder(directory, '.')).filter((name) => !HIDDEN_OR_BACKUP.test(name));
  const pointers: PointerFile[] = [];
  for (const name of names.slice(0, MAX_FILES)) {
    const { file, text = '' } = (await readInstallFile(directory, cwd, name, MAX_BYTES)) ?? {};
    const pointer = parsePointer(text);
    if (!file || !pointer) continue;
    const lineOf = (at: number): number | undefined =>
      at < 0 ? undefined : text.slice(0, at).split('\n').length;
    pointers.push({
      ...pointer,
      file,
      lines: pointer.references.map(({ url }) => lineOf(text.indexOf(url.split(BROKEN_LOGIN).at(-1) ?? url))),
    });
  }
  // A finding should name the file that is edited, and not its base64 copy.
  return pointers.sort((a, b) => Number(!a.lines[0]) - Number(!b.lines[0]));
}
