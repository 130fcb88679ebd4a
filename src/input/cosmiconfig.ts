// Sets cosmiconfig up so that it only finds files and follows `$import`. It parses nothing and runs nothing.
import { devNull } from 'node:os';
import nodePath from 'node:path';
import { cosmiconfigSync, defaultLoadersSync, type PublicExplorerSync } from 'cosmiconfig';

/**
 * When an explorer is created, cosmiconfig looks in the current directory for settings of its own: it reads
 * package.json and runs .config/config.js. No option turns that off, so for that one synchronous call it is
 * shown a path that holds no files. process.chdir would fail in a worker thread, and disturb the host program.
 * Replacing process.cwd would do nothing under Jest, where `process` is a copy.
 */
function withoutCurrentDirectory<T>(create: () => T): T {
  // eslint-disable-next-line @typescript-eslint/unbound-method -- It is only put back.
  const { resolve } = nodePath;
  nodePath.resolve = (...paths) => resolve(devNull, ...paths);
  try {
    return create();
  } finally {
    nodePath.resolve = resolve;
  }
}

/**
 * The explorer searches one directory for `names`, and stops even at an empty file. `load` replaces all of
 * cosmiconfig's loaders, which run scripts, quote source lines in errors, and read 4.20 as 4.2.
 */
export function createExplorer(
  names: string[],
  load: (path: string, text: string) => unknown,
): PublicExplorerSync {
  const extensions = [...Object.keys(defaultLoadersSync), 'default'];
  return withoutCurrentDirectory(() =>
    cosmiconfigSync('ocp-preflight', {
      searchPlaces: names,
      searchStrategy: 'none',
      ignoreEmptySearchPlaces: false,
      // A file named package.json or package.yaml is taken whole, like any other.
      packageProp: [],
      loaders: Object.fromEntries(extensions.map((extension) => [extension, load])),
    }),
  );
}
