import { authorityPem } from '../site/certificates.ts';
import { PUBLIC_ADDRESS } from '../site/public-hosts.ts';
import { COMPONENT_REPOSITORY, FULL_SIZE, RELEASE_REPOSITORY, SHORT } from './release.js';
import { upi } from './sites.js';

export const MIRROR = 'mirror.example.com:5000';
export const MIRROR_ADDRESS = '198.51.100.40';
export const MIRROR_CA = 'Example Mirror CA';
export const MIRROR_LOGIN = 'puller:invented-mirror-password';

export function contentOf(...blobs) {
  return Object.fromEntries(blobs.map(({ digest, bytes }) => [digest, bytes]));
}

export function pullSecret(entries) {
  const auths = Object.entries(entries).map(([key, login]) => [key, { auth: btoa(login) }]);
  return JSON.stringify({ auths: Object.fromEntries(auths) });
}

const releaseContent = ({ release, releaseList }) =>
  contentOf(releaseList, release.manifest, ...release.blobs);
const nameOf = ({ releaseList }) => `${RELEASE_REPOSITORY}@${releaseList.digest}`;

/** The release comes from the fake quay.io, which is `scenario.registry`. */
export function connected(scenario = upi(), images = FULL_SIZE) {
  scenario.registry = scenario.servers[PUBLIC_ADDRESS.registries][443];
  scenario.registry.repositories = { 'openshift-release-dev/ocp-release': releaseContent(images) };
  scenario.settings.releaseImage = nameOf(images);
  return scenario;
}

/** The public hosts are gone, so a packet toward one is a stray. */
export function disconnected(scenario = upi(), images = SHORT) {
  const { config, records, servers, settings } = scenario;
  scenario.registry = {
    type: 'registry',
    scheme: 'basic',
    logins: [MIRROR_LOGIN],
    certificate: { names: ['mirror.example.com'], issuer: MIRROR_CA },
    repositories: {
      'ocp/images': releaseContent(images),
      'ocp/release': contentOf(...images.components.map(({ manifest }) => manifest)),
    },
  };
  for (const address of Object.values(PUBLIC_ADDRESS)) delete servers[address];
  delete records['quay.io'];
  records['mirror.example.com'] = MIRROR_ADDRESS;
  servers[MIRROR_ADDRESS] = { 5000: scenario.registry };
  settings.releaseImage = nameOf(images);
  config.pullSecret = pullSecret({ [MIRROR]: MIRROR_LOGIN });
  config.additionalTrustBundle = authorityPem(MIRROR_CA);
  config.imageDigestSources = [
    { source: RELEASE_REPOSITORY, mirrors: [`${MIRROR}/ocp/images`] },
    { source: COMPONENT_REPOSITORY, mirrors: [`${MIRROR}/ocp/release`] },
  ];
  return scenario;
}

/** A mirrored site from which the fake quay.io, `scenario.source`, can be reached too. */
export function alsoConnected(scenario = upi()) {
  const [servers, records] = [{ ...scenario.servers }, { ...scenario.records }];
  const source = connected(scenario, SHORT).registry;
  source.repositories['openshift-release-dev/ocp-v4.0-art-dev'] = contentOf(
    ...SHORT.components.flatMap(({ manifest, config }) => [manifest, config]),
  );
  delete source.blobHost;
  disconnected(scenario);
  Object.assign(scenario.servers, servers);
  Object.assign(scenario.records, records);
  scenario.config.pullSecret = pullSecret({
    [MIRROR]: MIRROR_LOGIN,
    'quay.io': 'puller:invented-quay-password',
  });
  return Object.assign(scenario, { source });
}

/** A change that answers matching requests in the registry's place. */
export function intercepts(pattern, answer) {
  return ({ registry }) => {
    registry.intercept = (request, response) => {
      if (!pattern.test(request.url)) return false;
      answer(response, request);
      return true;
    };
  };
}
