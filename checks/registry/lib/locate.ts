// Where the nodes will get the release's manifest. Everything else of it comes from the same place.
import type { Context, Finding, ImageManifest, RegistryProblem } from '../../../src/built-in.js';
import { isDigest, parseImage, type ImageReference } from '../../../src/cluster/images.js';
import { unverified } from '../../shared/findings.js';
import {
  FORBIDDEN,
  isAbsence,
  isPulledThroughProxy,
  isSourceForbidden,
  whyNotFromSource,
  withSource,
} from '../../shared/registry/sources.js';
import { isFailure, MIRROR_AGAIN, skopeo, unfetched, worthAsking } from './pulls.js';

const OVERRIDE = 'OPENSHIFT_INSTALL_RELEASE_IMAGE_OVERRIDE';
const BY_DIGEST = 'Name the release by its digest, as "openshift-install version" prints it.';

export interface FoundManifest {
  findings: Finding[];
  served?: { place: string; image: ImageManifest };
}

async function notFetched(
  context: Context,
  { repository, version }: ImageReference,
  place: string,
  problem: RegistryProblem,
): Promise<Finding> {
  const finding = await unfetched(context, repository, `the release from ${place}`, { place, problem });
  if (!isAbsence(problem)) return finding;
  const isMirror = place !== repository;
  if (isMirror && !isDigest(version))
    return {
      ...finding,
      uncertainty: 'Nodes ask a mirror by digest, so it need not keep tags.',
      fix: BY_DIGEST,
    };
  return {
    ...finding,
    fix: isMirror ? MIRROR_AGAIN : 'Correct the release image, or use a pull secret that may read it.',
    reproduce: skopeo(place, version, problem),
  };
}

async function atFirstOf(
  context: Context,
  release: ImageReference,
  [place = release.repository, ...others]: string[],
): Promise<FoundManifest & { problem?: RegistryProblem }> {
  const { value: image, problem } = await context.probes.registry.manifest(place, release.version);
  if (!problem) return { findings: [], served: { place, image } };
  const finding = await notFetched(context, release, place, problem);
  const next = others.length > 0 ? await atFirstOf(context, release, others) : undefined;
  const isBetter = next && (next.served ?? (isFailure(finding) && !next.findings.some(isFailure)));
  return isBetter ? next : { findings: [finding], problem };
}

/** The config's mirrors serve digests only, so nodes take a tag straight to the source. */
async function pastTheMirrors(context: Context, release: ImageReference): Promise<FoundManifest> {
  const { repository, version } = release;
  const tried = isSourceForbidden(context, repository) ? undefined : await atFirstOf(context, release, []);
  if (tried?.served) return tried;
  const cause = tried?.findings[0];
  if (cause && !isFailure(cause)) return { findings: [cause] };
  const finding: Finding = {
    status: 'problem',
    uncertainty:
      context.cluster.method === 'agent' ? 'The agent installer may look the digest up first.' : undefined,
    mayBeOurPath: cause?.mayBeOurPath,
    target: repository,
    vantage: 'node',
    code: 'tag-not-mirrored',
    message: `${OVERRIDE} names the release by the tag ${version}, and nodes ask a mirror only for digests. ${cause?.message ?? FORBIDDEN}`,
    fix: `Set ${OVERRIDE} to the release's digest, or to its tag on the mirror itself.`,
    reproduce: cause?.reproduce,
  };
  return { findings: [finding] };
}

export async function locateRelease(context: Context, release: ImageReference): Promise<FoundManifest> {
  const { repository: target, version } = release;
  const mirrors = context.flows.mirrorsOf(target);
  if (mirrors.length === 0) return atFirstOf(context, release, []);
  const override = parseImage(context.probes.registry.shell.releaseOverride ?? '');
  if (!isDigest(version) && override?.repository === target && override.version === version)
    return pastTheMirrors(context, release);

  const mirrored = await atFirstOf(context, release, await worthAsking(context, mirrors));
  if (mirrored.served && !isDigest(version)) {
    // Here the tag may only be the user's name for the digest that their installer holds.
    const message = `The release is named by a tag. If the installer is given that tag too, the nodes will pass the mirror by.`;
    return { ...mirrored, findings: [unverified('releaseImage', message, BY_DIGEST)] };
  }
  const {
    problem,
    findings: [finding],
  } = mirrored;
  // Only a digest is sure to be the same image at the source.
  if (
    !problem ||
    finding?.status !== 'problem' ||
    (isAbsence(problem) ? finding.uncertainty : !isPulledThroughProxy(context, target))
  )
    return mirrored;
  const whyNot = await whyNotFromSource(context, target, [version]);
  const source = whyNot ? undefined : await atFirstOf(context, release, []);
  return { served: source?.served, findings: [withSource(context, finding, target, whyNot)] };
}
