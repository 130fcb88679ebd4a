import { createHash } from 'node:crypto';
import { isDigest, parseImage } from '../../cluster/images.js';
import { credentialFinder } from '../../formats/pull-secret.js';
import { parseJson, pickList, pickText } from '../../util/json.js';
import type { Http, RequestOptions } from '../http/client.js';
import type { Head } from '../http/send.js';
import type { LoginGuard } from '../login-guard.js';
import { memoize } from '../memo.js';
import { createLogins, isRefusal, originOf, type RegistryLogin } from './logins.js';
import type { ImageManifest, RegistryProbes, RegistryResult, ReleaseContents } from './observations.js';
import { get, isWebPage, RegistryError, unexpected, type Answered } from './requests.js';

const MAX_MANIFEST_BYTES = 4 * 1024 * 1024;
const MAX_COMPONENTS = 2000;
/** A release's components then fit on the links that one server gets. */
const HEADS_PER_LINK = 40;
const DIGEST = /^sha\d+:[0-9a-f]{32,128}$/;
const THERE = { value: true } as const;
const ACCEPT = [
  'application/vnd.oci.image.manifest.v1+json',
  'application/vnd.oci.image.index.v1+json',
  'application/vnd.docker.distribution.manifest.v2+json',
  'application/vnd.docker.distribution.manifest.list.v2+json',
].join(', ');

export interface RegistrySetup {
  http: Http;
  pullSecret?: string;
  architecture: string;
  timeoutMs: number;
  env: Record<string, string | undefined>;
  guard: LoginGuard<RegistryError>;
}

async function observe<T>(work: Promise<T>): Promise<RegistryResult<T>> {
  try {
    return { value: await work };
  } catch (error) {
    if (error instanceof RegistryError) return { problem: error.problem };
    throw error;
  }
}

/** A server may answer out of order, so a reply counts only if it names its manifest, or if all say the same. */
function shownToBeThere(versions: string[], heads: Head[] = []): (string | undefined)[] {
  const manifests = heads.filter((head) => head.status === 200 && !isWebPage(head));
  return manifests.length === versions.length
    ? versions
    : manifests.map(({ headers }) => headers['docker-content-digest']);
}

export function createRegistryProbes({
  http,
  pullSecret,
  architecture,
  timeoutMs,
  env,
  guard,
}: RegistrySetup): RegistryProbes {
  const credentialFor = credentialFinder(pullSecret);
  const logins = createLogins(http, guard, timeoutMs);
  const login = (repository: string): Promise<RegistryLogin> => logins(repository, credentialFor(repository));

  const pull = async (repository: string, resource: string, options: RequestOptions): Promise<Answered> => {
    const [host = '', ...parts] = repository.split('/');
    const [path, session] = [parts.join('/'), await login(repository)];
    const headers = { accept: ACCEPT, ...(await session.headersFor(path)) };
    const url = `${originOf(host)}/v2/${path}/${resource}`;
    const seen = await get(http, url, { ...options, headers, triesLogin: false });
    const { status } = seen.response;
    if (status === 200) return seen;
    if (new URL(seen.url).origin !== new URL(url).origin) throw unexpected(seen);
    if (status === 404)
      throw new RegistryError('not-found', `${repository} has no ${resource.replace('s/', ' ')}`, seen);
    if (!isRefusal(seen)) throw unexpected(seen);
    if (session.lack) throw session.lack;
    throw session.state === 'logged-in'
      ? new RegistryError('denied', `${host} gives this login no access to ${path}`, seen)
      : new RegistryError('login-required', `${host} needs a login`, seen);
  };

  const stateOf = async (repository: string): Promise<RegistryLogin['state']> => {
    const { state, lack } = await login(repository);
    if (!lack) return state;
    if (!repository.includes('/')) throw lack;
    // Any answer but a refusal shows that this repository is open to all.
    const { problem } = await observe(pull(repository, 'manifests/latest', { method: 'HEAD' }));
    if (problem && problem.kind !== 'not-found') throw lack;
    return 'open';
  };

  const manifest = async (repository: string, version: string, isListed = false): Promise<ImageManifest> => {
    const seen = await pull(repository, `manifests/${version}`, { maxBytes: MAX_MANIFEST_BYTES });
    const body = parseJson(seen.response.body);
    const listed = pickList(body, 'manifests');
    if (listed.length > 0 && !isListed) {
      const digest = pickText(
        listed.find((each) => pickText(each, 'platform', 'architecture') === architecture),
        'digest',
      );
      if (DIGEST.test(digest)) return manifest(repository, digest, true);
      throw new RegistryError(
        'not-found',
        `${repository} has no image for ${architecture} in that list`,
        seen,
      );
    }
    const config = pickText(body, 'config', 'digest');
    const layers = pickList(body, 'layers').map((layer) => pickText(layer, 'digest'));
    const digest = isDigest(version)
      ? version
      : `sha256:${createHash('sha256').update(seen.response.body).digest('hex')}`;
    if (layers.length > 0 && [config, ...layers].every((each) => DIGEST.test(each)))
      return { digest, config, layers };
    throw new RegistryError('malformed', `${repository} sent something that is not an image manifest`, seen);
  };

  const has = (repository: string, version: string): Promise<RegistryResult<true>> =>
    observe(pull(repository, `manifests/${version}`, { method: 'HEAD' }).then(() => true as const));

  /** The first is asked for alone, and so is each of the others that the pipeline does not show to be there. */
  const hasBatch = async (
    repository: string,
    [first, ...others]: string[],
  ): Promise<RegistryResult<true>[]> => {
    const path = repository.replace(/^[^/]*/, '/v2');
    const thenHead = others.map((version) => `${path}/manifests/${version}`);
    const { value, problem } = await observe(
      pull(repository, `manifests/${first}`, { method: 'HEAD', thenHead }),
    );
    const there = shownToBeThere(others, value?.response.heads);
    const rest = others.map(async (version) => (there.includes(version) ? THERE : has(repository, version)));
    return [problem ? { problem } : THERE, ...(await Promise.all(rest))];
  };

  const hasEach = async (repository: string, versions: string[]): Promise<RegistryResult<true>[]> => {
    const batches = [];
    for (let start = 0; start < versions.length; start += HEADS_PER_LINK)
      batches.push(hasBatch(repository, versions.slice(start, start + HEADS_PER_LINK)));
    return (await Promise.all(batches)).flat();
  };

  const readContents = async (repository: string, layer: string): Promise<ReleaseContents> => {
    const { readImageList } = await import('./release-layer.js');
    const seen = await pull(repository, `blobs/${layer}`, { stream: readImageList });
    const body = parseJson(seen.response.body);
    const version = /^\d+\.\d+\.[\w.-]{1,80}$/.exec(pickText(body, 'metadata', 'name'))?.[0];
    const listed = pickList(body, 'spec', 'tags').flatMap((tag) => {
      const image = parseImage(pickText(tag, 'from', 'name'));
      return image
        ? [{ name: pickText(tag, 'name').slice(0, 100), repository: image.repository, digest: image.version }]
        : [];
    });
    if (listed.length > 0 && listed.length <= MAX_COMPONENTS) return { version, components: listed };
    throw new RegistryError(
      'malformed',
      'its top layer holds no usable list of component images, so it is not a release',
      seen,
    );
  };
  const contents = memoize(readContents);

  return {
    secretKey: (repository) => credentialFor(repository)?.key,
    login: (repository) => observe(stateOf(repository)),
    manifest: (repository, version) => observe(manifest(repository, version)),
    has,
    hasEach,
    blob: (repository, digest) =>
      observe(pull(repository, `blobs/${digest}`, {}).then(({ url }) => new URL(url).host)),
    contents: (repository, layer) => observe(contents(repository, layer)),
    shell: {
      releaseOverride: env.OPENSHIFT_INSTALL_RELEASE_IMAGE_OVERRIDE,
      disablesImagePolicy: !!env.OPENSHIFT_INSTALL_EXPERIMENTAL_DISABLE_IMAGE_POLICY,
    },
  };
}
