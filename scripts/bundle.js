import { readdirSync, readFileSync } from 'node:fs';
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
    logLevel: 'warning',
    ...options,
  });
}

/** The licences of the packages in a bundle, which must travel with it. */
export function licences({ metafile }) {
  const roots = Object.keys(metafile.inputs).flatMap(
    (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
  );
  const notices = [...new Set(roots)].sort().map((root) => {
    const { name, version, license } = JSON.parse(readFileSync(`${root}/package.json`, 'utf8'));
    const files = readdirSync(root).filter((file) => /^licen[cs]e/i.test(file));
    return [
      `${name} ${version} (${license})`,
      ...files.map((file) => readFileSync(`${root}/${file}`, 'utf8')),
    ].join('\n\n');
  });
  return notices.join(`\n${'-'.repeat(80)}\n`);
}
