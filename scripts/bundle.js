import { build } from 'esbuild';

/** Start-up time. Each replaces an import with a cheaper one that gives the same thing. */
const shortcuts = {
  name: 'shortcuts',
  setup({ onResolve, onLoad }) {
    // Importing a built-in module loads all that it would load lazily; requiring it does not.
    onResolve({ filter: /^(node:|dns2$)/ }, ({ path, kind }) =>
      kind === 'import-statement' ? { path, namespace: 'shortcut' } : undefined,
    );
    // The entry of dns2 loads its HTTP clients and servers too.
    onLoad({ filter: /./, namespace: 'shortcut' }, ({ path }) => ({
      contents:
        path === 'dns2'
          ? "exports.Packet = require('./node_modules/dns2/packet.js');"
          : `module.exports = require('${path}');`,
      resolveDir: '.',
    }));
  },
};

export function bundle(options, plugins = []) {
  return build({
    bundle: true,
    platform: 'node',
    target: 'node20',
    minify: true,
    // cosmiconfig's loader for .ts files, which is never reached.
    external: ['typescript'],
    plugins: [shortcuts, ...plugins],
    metafile: true,
    // Read only when a check crashes, to name the files in its stack.
    sourcemap: 'external',
    sourcesContent: false,
    logLevel: 'warning',
    ...options,
  });
}
