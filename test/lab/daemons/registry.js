import { execFileSync } from 'node:child_process';
import { components, release, releaseList } from '../../support/release.js';
import { serverCertificate } from '../support/certificates.js';

export { RELEASE } from '../../support/release.js';

/** Writes the registry's own storage layout, which is quicker than 600 uploads. */
function store(machine, repository, manifests, blobs) {
  const root = 'registry/docker/registry/v2';
  for (const [kind, items] of [
    ['_manifests/revisions', manifests],
    ['_layers', blobs],
  ]) {
    for (const { digest, bytes } of new Set(items)) {
      const hex = digest.replace('sha256:', '');
      machine.write(`${root}/blobs/sha256/${hex.slice(0, 2)}/${hex}/data`, bytes);
      machine.write(`${root}/repositories/${repository}/${kind}/sha256/${hex}/link`, digest);
    }
  }
}

export function startRegistry(machine, { address, name, port, login, certificate, without }) {
  if (!without.includes('release'))
    store(machine, 'openshift/release-images', [releaseList, release.manifest], release.blobs);
  const present = components.filter((component) => !without.includes(component.name));
  store(
    machine,
    'openshift/release',
    present.map(({ manifest }) => manifest),
    [],
  );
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

/** nginx locations that play quay.io: tokens, the release's manifests, and blobs on a CDN host. */
export function tokenRegistry(auth) {
  const manifests = [releaseList, release.manifest].map(
    ({ digest, bytes }) => `location ~ /manifests/${digest}$ { return 200 '${bytes}'; }`,
  );
  return `
    location = /v2/ { add_header WWW-Authenticate 'Bearer realm="https://$host/v2/auth",service="$host"' always; return 401; }
    location = /v2/auth { if ($http_authorization != "Basic ${auth}") { return 401; } return 200 '{"token":"lab-token"}'; }
    ${manifests.join('\n')}
    location ~ /blobs/ { return 302 https://cdn01.quay.io/blob?signature=invented; }
    location / { return 404; }`;
}
