// Turns the stack of a check that crashed into source files and lines, through the bundle's source map.
import { readFile } from 'node:fs/promises';
import { SourceMap, type SourceMapPayload } from 'node:module';
import { basename, relative } from 'node:path';
import { getAsset, isSea } from 'node:sea';
import { fileURLToPath } from 'node:url';
import { types } from 'node:util';

/** In the single executable, the bundle keeps the name under which it was built. */
const EXECUTABLE_BUNDLE = 'build/sea/main.cjs';
/** The command's bundle also keeps its build-time name when it starts from its code cache. It is beside cli.cjs. */
const CACHED_BUNDLE = 'dist/command.cjs';
/** `at name (FILE:LINE:COLUMN)` or `at FILE:LINE:COLUMN`. Frames inside Node.js have no such file. */
const FRAME = /^ +at (?:async )?(?:[^/\n]*\()?((?:file:\/\/|build\/sea|dist)?\/.*):(\d+):(\d+)\)?$/gm;

async function sourceMapOf(path: string): Promise<SourceMap> {
  const bundle = path === CACHED_BUNDLE ? require.resolve(`./${basename(path)}`) : path;
  const text =
    isSea() && path === EXECUTABLE_BUNDLE
      ? getAsset('source-map', 'utf8')
      : await readFile(`${bundle}.map`, 'utf8');
  return new SourceMap(JSON.parse(text) as SourceMapPayload);
}

/** Reports are passed around, so a path must not reveal the layout of this machine. */
function shortPath(path: string): string {
  const inside = relative(process.cwd(), path);
  return inside.startsWith('..') ? basename(path) : inside;
}

/** A line such as `at checks/dns/api.ts:12` for each frame. Function names are left out: bundling shortens them. */
export async function crashStack(error: unknown): Promise<string[] | undefined> {
  if (!types.isNativeError(error)) return undefined;
  // The error's message can be any text, and may look like frames.
  const frames = String(error.stack).replace(error.message, '').matchAll(FRAME);
  const maps = new Map<string, SourceMap | undefined>();
  const lines: string[] = [];
  for (const [, file = '', line, column] of frames) {
    const path = file.startsWith('file:') ? fileURLToPath(file) : file;
    // Plugins and unbundled source have no map, and need none.
    if (!maps.has(path)) maps.set(path, await sourceMapOf(path).catch(() => undefined));
    const origin = maps.get(path)?.findOrigin(Number(line), Number(column));
    lines.push(
      origin && 'fileName' in origin
        ? `at ${origin.fileName.replace(/^(\.\.\/)+/, '')}:${origin.lineNumber}`
        : `at ${shortPath(path)}:${line}`,
    );
  }
  return lines;
}
