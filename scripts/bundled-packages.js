// The packages inside the bundles, with their licences and an SBOM. `npm sbom --omit dev` lists none of them,
// since they are all devDependencies.
import { readdirSync, readFileSync } from 'node:fs';
import manifest from '../package.json' with { type: 'json' };

/** Each package once, although npm may have installed one version in several places. */
export function bundledPackages(bundles) {
  const roots = bundles
    .flatMap(({ metafile }) => Object.keys(metafile.inputs))
    .flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
  const packages = [...new Set(roots)].sort().map((root) => {
    const { name, version, license } = JSON.parse(readFileSync(`${root}/package.json`, 'utf8'));
    return { root, name, version, license, purl: `pkg:npm/${name.replace('@', '%40')}@${version}` };
  });
  return [...new Map(packages.map((each) => [each.purl, each])).values()];
}

/** The licence texts, which must be shipped with the bundles. */
export function licences(packages) {
  const notices = packages.map(({ root, name, version, license }) => {
    const files = readdirSync(root).filter((file) => /^licen[cs]e/i.test(file));
    return [
      `${name} ${version} (${license})`,
      ...files.map((file) => readFileSync(`${root}/${file}`, 'utf8')),
    ].join('\n\n');
  });
  return notices.join(`\n${'-'.repeat(80)}\n`);
}

export const NODE_COMPONENT = {
  type: 'platform',
  name: 'node',
  version: process.versions.node,
  purl: `pkg:generic/node@${process.versions.node}`,
  cpe: `cpe:2.3:a:nodejs:node.js:${process.versions.node}:*:*:*:*:*:*:*`,
};

/** In CycloneDX JSON. It has no date or serial number, so the same source gives the same file. */
export function sbom(packages, otherComponents = []) {
  const libraries = packages.map(({ name, version, license, purl }) => ({
    type: 'library',
    name,
    version,
    purl,
    licenses: license && [{ expression: license }],
  }));
  const document = {
    bomFormat: 'CycloneDX',
    specVersion: '1.5',
    version: 1,
    metadata: { component: { type: 'application', name: manifest.name, version: manifest.version } },
    components: [...libraries, ...otherComponents],
  };
  return `${JSON.stringify(document, undefined, 2)}\n`;
}
