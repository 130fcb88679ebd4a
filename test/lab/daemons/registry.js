import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { blobOf, components, describe, release, releaseList, signatureTag } from '../../support/release.js';
import { serverCertificate } from '../support/certificates.js';

export { RELEASE } from '../../support/release.js';

/** The one component that is there whole, so that a real client can pull it. */
export const SAMPLE = components[1];
const ROOT = 'registry/docker/registry/v2';

/** Writes the registry's own storage layout, which is quicker than 600 uploads. */
function store(machine, repository, manifests, blobs) {
  for (const [kind, items] of [
    ['_manifests/revisions', manifests],
    ['_layers', blobs],
  ]) {
    for (const { digest, bytes } of new Set(items)) {
      const hex = digest.replace('sha256:', '');
      machine.write(`${ROOT}/blobs/sha256/${hex.slice(0, 2)}/${hex}/data`, bytes);
      machine.write(`${ROOT}/repositories/${repository}/${kind}/sha256/${hex}/link`, digest);
    }
  }
}

function tag(machine, repository, name, { digest }) {
  machine.write(`${ROOT}/repositories/${repository}/_manifests/tags/${name}/current/link`, digest);
}

/** Where cosign attaches one. Nothing here verifies what it holds. */
function storeSignature(machine, repository, manifest) {
  const payload = blobOf({ signs: manifest.digest }, 'application/vnd.dev.cosign.simplesigning.v1+json');
  const config = blobOf({}, 'application/vnd.oci.image.config.v1+json');
  const mediaType = 'application/vnd.oci.image.manifest.v1+json';
  const signature = blobOf({
    schemaVersion: 2,
    mediaType,
    config: describe(config),
    layers: [describe(payload)],
  });
  store(machine, repository, [signature], [config, payload]);
  tag(machine, repository, signatureTag(manifest), signature);
}

function fill(machine, { without, signed = [], release: image = release }) {
  const [releases, contents] = ['openshift/release-images', 'openshift/release'];
  if (!without.includes('release')) {
    store(machine, releases, [releaseList, image.manifest], image.blobs);
    tag(machine, releases, '4.18.1-x86_64', releaseList);
  }
  const present = components.filter(({ name }) => !without.includes(name)).map(({ manifest }) => manifest);
  store(machine, contents, present, SAMPLE.blobs);
  if (signed.includes('release')) storeSignature(machine, releases, image.manifest);
  if (signed.includes('components'))
    for (const manifest of present) storeSignature(machine, contents, manifest);
}

export function startRegistry(machine, { address, name, port, login, certificate, ...content }) {
  fill(machine, content);
  const { chain, key } = serverCertificate([name], certificate);
  const passwords = execFileSync('htpasswd', ['-niB', '-C', '4', login.user], { input: login.password });
  const config = {
    version: '0.1',
    storage: { filesystem: { rootdirectory: `${machine.directory}/registry` } },
    auth: { htpasswd: { realm: 'lab', path: machine.write('registry.passwd', passwords) } },
    http: { addr: `${address}:${port}`, secret: 'invented', tls: { certificate: chain, key } },
  };
  return machine.daemon(
    ['docker-registry', 'serve', machine.write('registry.yml', JSON.stringify(config))],
    /listening on/,
  );
}

/** nginx locations that play quay.io's CDN. */
export function blobHost() {
  const root = join(process.env.LAB_DIRECTORY, String(process.pid));
  const directory = join(root, 'blobs');
  if (mkdirSync(directory, { recursive: true }))
    for (const { digest, bytes } of [...release.blobs, ...SAMPLE.blobs])
      writeFileSync(join(directory, digest), bytes);
  return `location /blobs/ { root ${root}; } location / { return 200; }`;
}

/** nginx locations that play quay.io: tokens, manifests, and blobs on a CDN host. */
export function tokenRegistry(auth, options = {}) {
  const {
    challenges = ['Bearer realm="https://$host/v2/auth",service="$host"'],
    login = `if ($http_authorization != "Basic ${auth}") { return 401; }`,
  } = options;
  const manifests = [releaseList, release.manifest, SAMPLE.manifest].map(
    ({ digest, bytes, mediaType }) => `location ~ /manifests/${digest}$ {
      if ($http_authorization != "Bearer lab-token") { return 401; } default_type ${mediaType}; return 200 '${bytes}'; }`,
  );
  return `
    location = /v2/ { ${challenges.map((line) => `add_header WWW-Authenticate '${line}' always;`).join(' ')} return 401; }
    location = /v2/auth { ${login} return 200 '{"token":"lab-token"}'; }
    ${manifests.join('\n')}
    location ~ /blobs/(.+) { return 302 https://cdn01.quay.io/blobs/$1?signature=invented; }
    location / { if ($http_authorization = "") { return 401; } return 404; }`;
}
