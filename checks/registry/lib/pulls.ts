// What the release and its components share: where to ask for an image, and what to say when it cannot be had.
import type { Cause, Component, Context, Finding, RegistryProblem } from '../../../src/built-in.js';
import { isDigest } from '../../../src/cluster/images.js';
import { severityOf } from '../../../src/results/severity.js';
import { quote } from '../../shared/commands.js';
import { fromProblem, loginTarget, REGISTRY_CODES, usableOf } from '../../shared/registry/registry.js';
import { isInconclusive } from '../../shared/registry/sources.js';
import { asSentence } from '../../shared/words.js';

export const MIRROR_AGAIN =
  'Mirror the release again, and use the imageDigestSources that the mirroring tool prints.';

/** An image, and the mirror's repository that is asked for it. */
export interface Mirrored extends Component {
  place: string;
}

/** The release as `X.Y`: what the inputs say, else what its image says. */
export function minorOf({ cluster }: Context, version: string | undefined): string | undefined {
  return cluster.openshiftVersion ?? version?.split('.', 2).join('.');
}

export function skopeo(repository: string, version: string, { request: { route } }: RegistryProblem): string {
  const image = quote(`docker://${repository}${isDigest(version) ? '@' : ':'}${version}`);
  const command = `skopeo inspect --raw --authfile pull-secret.json ${image}`;
  if (route.via !== 'proxy') return command;
  const [scheme, server = ''] = route.proxy.url.split('://');
  return `HTTPS_PROXY=${scheme}://${route.proxy.credentials ? '"$PROXY_LOGIN"@' : ''}${quote(server)} ${command}`;
}

/** Whether nothing but the path to it could excuse what `unfetched` found. */
export function isFailure(finding: Finding): boolean {
  return finding.status === 'problem' && severityOf(REGISTRY_CODES, finding) === 'fail';
}

export async function unfetched(
  context: Context,
  target: string,
  what: string,
  { place, problem }: { place: string; problem: RegistryProblem },
): Promise<Finding> {
  const finding = await fromProblem(context, problem);
  // If the login check could not get in either, that is the cause.
  const atLogin =
    problem.kind.startsWith('login-') || !/\/v2\/.+\/(manifests|blobs)\//.test(problem.request.url);
  const login: Cause[] = atLogin ? [{ check: 'registry.auth', target: loginTarget(context, place) }] : [];
  return {
    ...finding,
    target,
    message: `${isInconclusive(problem) || finding.status === 'skip' ? 'It is not known whether the nodes can' : 'The nodes cannot'} fetch ${what}. ${asSentence(problem.detail)}`,
    dependsOn: [...(finding.dependsOn ?? []), ...login],
  };
}

/** A mirror that is down is passed over, so that it cannot hide what the others lack. */
export async function worthAsking(context: Context, places: string[]): Promise<string[]> {
  const usable = await usableOf(context, places);
  return usable.length > 0 ? usable : places;
}
