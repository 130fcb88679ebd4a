// Finds the logs in a file, a directory or a bundle, and streams them.
import { createReadStream } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { extract } from 'tar-stream';
import { UserError } from '../util/user-error.js';
import { describeFileError, kindOf } from './files.js';

export interface Log {
  /** Within the directory or the bundle. Undefined for a plain file that was named itself. */
  name?: string;
  text: AsyncIterable<string>;
}

/** Why a file could not be read to its end, by its name. */
export type ReadErrors = Map<string, string>;

const LOG = /\.(log|txt)(\.gz)?$/;
const BUNDLE = /^log-bundle.*\.tar\.gz$/;
/** Credentials, the installer's own files and its local control plane, and the API's audit trail. */
const LEFT_ALONE =
  /(^|\/)(auth|tls|rendered-assets|clusterapi|node_modules|\.[^/.][^/]*)\/|(secret|password|kubeconfig|audit|\bkeys?\b)[^/]*$/i;

type OnFault = (error: unknown) => void;

/** Ends where the stream fails, after what it still held. */
async function* upToFault(
  stream: AsyncIterable<unknown> & { read(): unknown },
  onFault: OnFault,
): AsyncIterable<Buffer> {
  try {
    yield* stream as AsyncIterable<Buffer>;
  } catch (error) {
    onFault(error);
    const rest = stream.read() as Buffer | null;
    if (rest) yield rest;
  }
}

/** If `next` fails, the bytes are drained and not destroyed, so that the archive around them goes on. */
function into<T extends NodeJS.WritableStream>(next: T, bytes: AsyncIterable<Buffer>): T {
  const source = Readable.from(bytes, { objectMode: false });
  return source.pipe(next).on('error', () => source.resume());
}

function unzipped(name: string, bytes: AsyncIterable<Buffer>, onFault: OnFault): AsyncIterable<Buffer> {
  return /\.t?gz$/.test(name) ? upToFault(into(createGunzip(), bytes), onFault) : bytes;
}

export async function* decode(bytes: AsyncIterable<Buffer>): AsyncIterable<string> {
  const decoder = new TextDecoder();
  for await (const chunk of bytes) yield decoder.decode(chunk, { stream: true });
}

export function describeLogError(error: unknown): string {
  const { code } = error as NodeJS.ErrnoException;
  return code === undefined || code.startsWith('Z_')
    ? 'it is damaged or cut short'
    : describeFileError(error);
}

/** Keeps a file's first fault, since the others follow from it. */
function noting(name: string, faults: ReadErrors): OnFault {
  return (error) => faults.set(name, faults.get(name) ?? describeLogError(error));
}

async function* logsInFile(
  path: string,
  name: string | undefined,
  faults: ReadErrors,
  signal?: AbortSignal,
): AsyncIterable<Log> {
  const shown = name ?? basename(path);
  const onFault = noting(shown, faults);
  const bytes = unzipped(path, upToFault(createReadStream(path, { signal }), onFault), onFault);
  if (!/\.(tar|tar\.gz|tgz)$/.test(path)) {
    yield { name, text: decode(bytes) };
    return;
  }
  try {
    for await (const entry of into(extract(), bytes)) {
      const { name: inner, type } = entry.header;
      const onInnerFault: OnFault = (error) => faults.has(shown) || noting(inner, faults)(error);
      if (type === 'file' && LOG.test(inner) && !LEFT_ALONE.test(inner))
        yield { name: inner, text: decode(unzipped(inner, upToFault(entry, onFault), onInnerFault)) };
      else entry.resume();
    }
  } catch (error) {
    onFault(error);
  }
}

async function filesUnder(root: string, faults: ReadErrors, folder = ''): Promise<string[]> {
  const files: string[] = [];
  const entries = await readdir(join(root, folder), { withFileTypes: true }).catch((error: unknown) => {
    if (folder === '') throw error;
    noting(folder, faults)(error);
    return [];
  });
  for (const entry of entries) {
    const name = `${folder}${entry.name}${entry.isDirectory() ? '/' : ''}`;
    if (LEFT_ALONE.test(name)) continue;
    if (entry.isDirectory()) files.push(...(await filesUnder(root, faults, name)));
    else if (entry.isFile()) files.push(name);
  }
  return files.sort();
}

/** Each log must be read to its end before the next is asked for. What cannot be read is added to `faults`. */
export async function* logsAt(path: string, faults: ReadErrors, signal?: AbortSignal): AsyncIterable<Log> {
  if ((await kindOf(path)) !== 'directory') {
    yield* logsInFile(path, undefined, faults, signal);
    return;
  }
  const files = await filesUnder(path, faults);
  // A bundle's name holds its time, and the older ones are of earlier attempts.
  const bundle = files.filter((name) => BUNDLE.test(name)).slice(-1);
  const names = [...files.filter((name) => LOG.test(name)), ...bundle];
  if (names.length + faults.size === 0)
    throw new UserError(`There is no log and no log bundle in ${basename(path)}.`);
  for (const name of names) yield* logsInFile(join(path, name), name, faults, signal);
}
