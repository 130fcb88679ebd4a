import type { Cause, Codes, Context, Finding, FindingBody, RegistryProblem } from '../../../src/built-in.js';
import { isDigest } from '../../../src/cluster/images.js';
import { STEPS } from '../../../src/results/steps.js';
import { distinct } from '../../../src/util/lists.js';
import { curl } from '../commands.js';
import { proxyRejectsThisHost } from '../proxy-replies.js';
import { classifyFailedRequest, isUnresolvedForNodes } from '../reach.js';
import { REQUEST_CODES, upstreamCauses } from '../requests.js';
import { list } from '../words.js';
import { isPulledThroughProxy, isSourceForbidden, whyNotFromSource } from './sources.js';

/** `host:port`, as the flows name a registry. */
export function registryTarget(repository: string): string {
  const [host = ''] = repository.split('/');
  return /:\d+$/.test(host) ? host.toLowerCase() : `${host.toLowerCase()}:443`;
}

/** As registry.auth names the login for a repository: by its entry where that has a path, else by its registry. */
export function loginTarget({ probes }: Context, repository: string): string {
  const key = probes.registry.secretKey(repository);
  return key?.includes('/') && !key.includes('://') ? key : registryTarget(repository);
}

/** Those that `fromProblem` gives. */
export const REGISTRY_CODES = {
  'login-rejected': 'fail',
  'login-required': 'fail',
  'login-unanswered': 'inconclusive',
  denied: 'fail',
  'not-found': 'fail',
  'rate-limited': 'inconclusive',
  'redirect-loop': 'fail',
  status: 'fail',
  ...REQUEST_CODES,
} satisfies Codes;

/** The parts of a finding that follow from the problem alone. */
export async function fromProblem(
  context: Context,
  { kind, request, untested }: RegistryProblem,
): Promise<Omit<FindingBody, 'message'>> {
  const base = { status: 'problem', vantage: 'node' } as const;
  if (untested === 'no-tls') {
    const step = 'Have the registry name its token service with https://, or try the login with podman.';
    return { ...base, status: 'skip', unverified: true, step };
  }
  if (untested) return { ...base, code: 'login-unanswered', step: STEPS.timeout };
  if (kind === 'rate-limited')
    return { ...base, code: kind, step: "Check again later, or raise the registry's limit on requests." };
  const target = registryTarget(new URL(request.url).host);
  const { failure, route } = request;
  const isMirror = context.flows.connections.some((each) => each.kind === 'mirror' && each.target === target);
  const reachability: Cause[] = [
    { check: 'registry.mirror', target },
    { check: 'egress.hosts', target },
  ];
  const finding: Omit<FindingBody, 'message'> = {
    ...base,
    code: kind,
    ...(failure && (await classifyFailedRequest(context, request, 'node'))),
    reproduce: kind === 'http' || kind === 'redirect-loop' ? curl(request) : undefined,
    dependsOn:
      kind === 'http' || kind === 'status'
        ? [...upstreamCauses(request, 'node', target), ...reachability]
        : [],
  };
  // These doubt the path as much as the check of the registry's host does, so that they can wait on it.
  const isPathInDoubt =
    route.via === 'direct'
      ? kind === 'http' &&
        (isMirror ? failure?.kind === 'unresolved' : !isUnresolvedForNodes(context, request))
      : !failure && (await proxyRejectsThisHost(context, request));
  return isPathInDoubt ? { ...finding, mayBeOurPath: true } : finding;
}

async function isUsable({ probes, flows }: Context, repository: string): Promise<boolean> {
  const { value: state, problem } = await probes.registry.login(repository);
  if (state !== 'anonymous') return !problem || problem.untested === 'no-tls';
  // A registry that hands out tokens to anyone shows only at a pull whether it wants a login.
  const pull = flows.release && (await probes.registry.has(repository, flows.release.version));
  return pull !== undefined && (!pull.problem || pull.problem.kind === 'not-found');
}

/** Those of the repositories whose registry answers and lets the nodes in. */
export async function usableOf(context: Context, repositories: string[]): Promise<string[]> {
  const usable = await Promise.all(repositories.map((repository) => isUsable(context, repository)));
  return repositories.filter((_, index) => usable[index]);
}

/** The source itself, where the cluster's proxy lets the release through from its registry. */
async function asLastResort(context: Context, source: string): Promise<string[]> {
  const { release } = context.flows;
  const mayServe =
    release &&
    isDigest(release.version) &&
    registryTarget(source) === registryTarget(release.repository) &&
    isPulledThroughProxy(context, source) &&
    !isSourceForbidden(context, source);
  return mayServe && !(await whyNotFromSource(context, release.repository, [release.version]))
    ? [source]
    : [];
}

/** Nodes move on to a source's next mirror, so a mirror's failure only warns while each source has a usable one. */
export async function softenedIfSpare(context: Context, server: string, finding: Finding): Promise<Finding> {
  const rules = context.cluster.mirrors;
  const served = rules.filter(({ mirrors }) =>
    mirrors.some(({ repository }) => registryTarget(repository) === server),
  );
  if (finding.status !== 'problem' || served.length === 0) return finding;
  const alternatives = await Promise.all(
    served.map(async ({ source }) => {
      const repositories = rules.flatMap((rule) =>
        rule.source === source ? rule.mirrors.map(({ repository }) => repository) : [],
      );
      const elsewhere = repositories.filter((repository) => registryTarget(repository) !== server);
      const usable = await usableOf(context, elsewhere);
      return usable.length > 0 ? usable : asLastResort(context, source);
    }),
  );
  if (alternatives.some((usable) => usable.length === 0)) return finding;
  return {
    ...finding,
    // So that what else asks this mirror waits on this finding.
    unverified: true,
    message: `${finding.message} The nodes can use ${list(distinct(alternatives.flat().map(registryTarget)))} instead.`,
    survivable: 'Each pull that tries this mirror first is slower.',
  };
}
