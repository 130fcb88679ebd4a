// What the release and its components share: where to ask for an image, and what to say when it cannot be had.
import type { Cause, Context, Finding, RegistryProblem } from '../../../src/built-in.js';
import { quote } from '../../shared/commands.js';
import { sentence } from '../../shared/requests.js';
import { fromProblem, usableOf } from './registry.js';

export const MIRROR_AGAIN =
  'Mirror the release again, and use the imageDigestSources that the mirroring tool prints.';

export function skopeo(repository: string, version: string): string {
  return `skopeo inspect --raw --authfile pull-secret.json ${quote(`docker://${repository}${version.includes(':') ? '@' : ':'}${version}`)}`;
}

export async function unfetched(
  context: Context,
  target: string,
  what: string,
  problem: RegistryProblem,
): Promise<Finding> {
  const finding = await fromProblem(context, problem);
  // If the login check could not get in either, that is the cause.
  const atLogin =
    problem.kind.startsWith('login-') || !/\/v2\/.+\/(manifests|blobs)\//.test(problem.request.url);
  const login: Cause[] = atLogin ? [{ check: 'registry.auth' }] : [];
  return {
    ...finding,
    target,
    message: `The nodes cannot fetch ${what}. ${sentence(problem.detail)}`,
    dependsOn: [...(finding.dependsOn ?? []), ...login],
  };
}

/** A mirror that is down is passed over, so that it cannot hide what the others lack. */
export async function worthAsking(context: Context, places: string[]): Promise<string[]> {
  const usable = await usableOf(context, places);
  return usable.length > 0 ? usable : places;
}
