// Finds the Ignition configs in the install directory that fetch another config, whatever their file names.
import { parsePointer, type Pointer } from '../../formats/boot/ignition.js';
import { BROKEN_LOGIN } from '../../util/urls.js';
import { listInstallFolder, readInstallFile } from '../files.js';

const MAX_FILES = 500;
const MAX_BYTES = 512 * 1024;
const HIDDEN_OR_BACKUP = /^\.|(~|\.(bak|backup|old|orig|save))$/;

export interface PointerFile extends Pointer {
  file: string;
  /** The line of each reference. Undefined in a base64 copy. */
  lines: (number | undefined)[];
}

function lineOfUrl(text: string, url: string): number | undefined {
  // A masked login is not in the text, so only what follows it is searched for.
  const offset = text.indexOf(url.split(BROKEN_LOGIN).at(-1) ?? url);
  return offset < 0 ? undefined : text.slice(0, offset).split('\n').length;
}

export async function findPointers(directory: string | undefined, cwd: string): Promise<PointerFile[]> {
  const names = (await listInstallFolder(directory, '.')).filter((name) => !HIDDEN_OR_BACKUP.test(name));
  const pointers: PointerFile[] = [];
  for (const name of names.slice(0, MAX_FILES)) {
    const { file, text = '' } = (await readInstallFile(directory, cwd, name, MAX_BYTES)) ?? {};
    const pointer = parsePointer(text);
    if (!file || !pointer) continue;
    pointers.push({ ...pointer, file, lines: pointer.references.map(({ url }) => lineOfUrl(text, url)) });
  }
  // Originals come first, so that a finding names the file that the user edits, and not its base64 copy.
  const isOriginal = ({ lines }: PointerFile): boolean => lines[0] !== undefined;
  return [...pointers.filter(isOriginal), ...pointers.filter((pointer) => !isOriginal(pointer))];
}
