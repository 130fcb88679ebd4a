// The registry probes: they pull as a node would, with the cluster's pull secret.
import { createHash } from 'node:crypto';
import { isDigest, parseImage } from '../../cluster/images.js';
import { credentialFinder } from '../../formats/pull-secret.js';
import { parseJson, pickList, pickText } from '../../util/json.js';
import type { RequestOptions } from '../http/client.js';
import type { Head } from '../http/send.js';
import { memoize } from '../memo.js';
import type { ProbeSetup } from '../setup.js';
import { createLogins, originOf, type RegistryLogin } from './logins.js';
import type { ImageManifest, RegistryProbes, RegistryResult, ReleaseContents } from './observations.js';
import {
  request,
  isRefusal,
  isWebPage,
  RegistryError,
  unexpectedStatus,
  type AnsweredRequest,
} from './requests.js';

const MAX_MANIFEST_BYTES = 4 * 1024 * 1024;
const MAX_COMPONENTS = 2000;
/** With this many pipelined requests each, a release's components fit on the connections that one server gets. */
const HEADS_PER_CONNECTION = 40;
const DIGEST = /^sha\d+:[0-9a-f]{32,128}$/;
const PRESENT = { value: true } as const;
const ACCEPT = [
  'application/vnd.oci.image.manifest.v1+json',
  'application/vnd.oci.image.index.v1+json',
  'application/vnd.docker.distribution.manifest.v2+json',
  'application/vnd.docker.distribution.manifest.list.v2+json',
].join(', ');

interface Resource {
  kind: 'manifest' | 'blob';
  /** A tag or a digest. */
  version: string;
}

async function toResult<T>(work: Promise<T>): Promise<RegistryResult<T>> {
  try {
    return { value: await work };
  } catch (error) {
    if (error instanceof RegistryError) return { problem: error.problem };
    throw error;
  }
}

/** A server may answer a pipeline out of order, so a reply counts only if it names its digest, or if all are 200. */
function confirmedVersions(versions: string[], heads: Head[] = []): (string | undefined)[] {
  const manifests = heads.filter((head) => head.status === 200 && !isWebPage(head));
  return manifests.length === versions.length
    ? versions
    : manifests.map(({ headers }) => headers['docker-content-digest']);
}

function parseImageList(exchange: AnsweredRequest): ReleaseContents {
  const body = parseJson(exchange.response.body);
  const version = /^\d+\.\d+\.[\w.-]{1,80}$/.exec(pickText(body, 'metadata', 'name'))?.[0];
  const components = pickList(body, 'spec', 'tags').flatMap((tag) => {
    const image = parseImage(pickText(tag, 'from', 'name'));
    return image
      ? [{ name: pickText(tag, 'name').slice(0, 100), repository: image.repository, digest: image.version }]
      : [];
  });
  if (components.length > 0 && components.length <= MAX_COMPONENTS) return { version, components };
  throw new RegistryError(
    'malformed',
    'its top layer holds no usable list of component images, so it is not a release',
    exchange,
  );
}

export function createRegistryProbes(setup: ProbeSetup): RegistryProbes {
  const { architecture, config } = setup.cluster;
  const { env } = setup.host;
  const { http } = setup.vantages.node;
  const credentialFor = credentialFinder(config.pullSecret);
  const logins = createLogins(http, setup.registryLogins, setup.timeoutMs);
  const login = (repository: string): Promise<RegistryLogin> => logins(repository, credentialFor(repository));

  const pull = async (
    repository: string,
    { kind, version }: Resource,
    options: RequestOptions,
  ): Promise<AnsweredRequest> => {
    const [host = '', ...parts] = repository.split('/');
    const path = parts.join('/');
    const session = await login(repository);
    const headers = { accept: ACCEPT, ...(await session.headersFor(path)) };
    const url = `${originOf(host)}/v2/${path}/${kind}s/${version}`;
    const exchange = await request(http, url, { ...options, headers, triesLogin: false });
    const { status } = exchange.response;
    if (status === 200) return exchange;
    if (new URL(exchange.url).origin !== new URL(url).origin) throw unexpectedStatus(exchange);
    if (status === 404)
      throw new RegistryError('not-found', `${repository} has no ${kind} ${version}`, exchange);
    if (!isRefusal(exchange)) throw unexpectedStatus(exchange);
    if (session.missingLogin) throw session.missingLogin;
    throw session.state === 'logged-in'
      ? new RegistryError('denied', `${host} gives this login no access to ${path}`, exchange)
      : new RegistryError('login-required', `${host} needs a login`, exchange);
  };

  const loginState = async (repository: string): Promise<RegistryLogin['state']> => {
    const { state, missingLogin } = await login(repository);
    if (!missingLogin) return state;
    if (!repository.includes('/')) throw missingLogin;
    // Any answer but a refusal shows that this repository is open to all.
    const { problem } = await toResult(
      pull(repository, { kind: 'manifest', version: 'latest' }, { method: 'HEAD' }),
    );
    if (problem && problem.kind !== 'not-found') throw missingLogin;
    return 'open';
  };

  const manifest = async (
    repository: string,
    version: string,
    isFromList = false,
  ): Promise<ImageManifest> => {
    const exchange = await pull(repository, { kind: 'manifest', version }, { maxBytes: MAX_MANIFEST_BYTES });
    const body = parseJson(exchange.response.body);
    const listed = pickList(body, 'manifests');
    if (listed.length > 0 && !isFromList) {
      const digest = pickText(
        listed.find((each) => pickText(each, 'platform', 'architecture') === architecture),
        'digest',
      );
      if (DIGEST.test(digest)) return manifest(repository, digest, true);
      throw new RegistryError(
        'not-found',
        `${repository} has no image for ${architecture} in that list`,
        exchange,
      );
    }
    const config = pickText(body, 'config', 'digest');
    const layers = pickList(body, 'layers').map((layer) => pickText(layer, 'digest'));
    const digest = isDigest(version)
      ? version
      : `sha256:${createHash('sha256').update(exchange.response.body).digest('hex')}`;
    if (layers.length > 0 && [config, ...layers].every((each) => DIGEST.test(each)))
      return { digest, config, layers };
    throw new RegistryError(
      'malformed',
      `${repository} sent something that is not an image manifest`,
      exchange,
    );
  };

  const has = (repository: string, version: string): Promise<RegistryResult<true>> =>
    toResult(pull(repository, { kind: 'manifest', version }, { method: 'HEAD' }).then(() => true as const));

  /** Asks for the first version, and then for the others in a pipeline. Any that it does not confirm is asked for alone. */
  const hasBatch = async (
    repository: string,
    [first = '', ...others]: string[],
  ): Promise<RegistryResult<true>[]> => {
    const path = repository.replace(/^[^/]*/, '/v2');
    const thenHead = others.map((version) => `${path}/manifests/${version}`);
    const { value, problem } = await toResult(
      pull(repository, { kind: 'manifest', version: first }, { method: 'HEAD', thenHead }),
    );
    const confirmed = confirmedVersions(others, value?.response.heads);
    const rest = others.map(async (version) =>
      confirmed.includes(version) ? PRESENT : has(repository, version),
    );
    return [problem ? { problem } : PRESENT, ...(await Promise.all(rest))];
  };

  const hasEach = async (repository: string, versions: string[]): Promise<RegistryResult<true>[]> => {
    const batches = [];
    for (let start = 0; start < versions.length; start += HEADS_PER_CONNECTION)
      batches.push(hasBatch(repository, versions.slice(start, start + HEADS_PER_CONNECTION)));
    return (await Promise.all(batches)).flat();
  };

  const contents = memoize(async (repository: string, layer: string): Promise<ReleaseContents> => {
    const { readImageList } = await import('./release-layer.js');
    return parseImageList(
      await pull(repository, { kind: 'blob', version: layer }, { stream: readImageList }),
    );
  });

  return {
    secretKey: (repository) => credentialFor(repository)?.key,
    login: (repository) => toResult(loginState(repository)),
    manifest: (repository, version) => toResult(manifest(repository, version)),
    has,
    hasEach,
    blob: (repository, digest) =>
      toResult(pull(repository, { kind: 'blob', version: digest }, {}).then(({ url }) => new URL(url).host)),
    contents: (repository, layer) => toResult(contents(repository, layer)),
    shell: {
      releaseOverride: env.OPENSHIFT_INSTALL_RELEASE_IMAGE_OVERRIDE,
      disablesImagePolicy: Boolean(env.OPENSHIFT_INSTALL_EXPERIMENTAL_DISABLE_IMAGE_POLICY),
    },
  };
}
