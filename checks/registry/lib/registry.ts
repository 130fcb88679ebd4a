import type { Cause, Context, Finding, PullProblem } from '../../../src/built-in.js';
import { isDigest } from '../../../src/model/images.js';
import { distinct } from '../../../src/model/lists.js';
import { curl } from '../../shared/commands.js';
import { isNodesOwnMiss } from '../../shared/reach.js';
import { failureCode, REQUEST_CODES, skipIfUntried, upstreamCauses } from '../../shared/requests.js';
import { list } from '../../shared/words.js';
import { isProxied, isSourceForbidden, whyNotFromSource } from './sources.js';

/** `host:port`, as the flows name a registry. */
export function registryTarget(repository: string): string {
  const [host = ''] = repository.split('/');
  return /:\d+$/.test(host) ? host.toLowerCase() : `${host.toLowerCase()}:443`;
}

/** Those that `fromProblem` gives. */
export const PROBLEM_CODES = [
  'login-rejected',
  'login-required',
  'denied',
  'not-found',
  'rate-limited',
  'redirect-loop',
  'status',
  ...Object.keys(REQUEST_CODES),
];

/** The parts of a finding that follow from the problem alone. */
export async function fromProblem(
  context: Context,
  { kind, request, untested }: PullProblem,
): Promise<Omit<Finding, 'target' | 'message'>> {
  if (untested)
    return { status: 'skip', unverified: true, vantage: 'node', withholdsVerdict: untested === 'unanswered' };
  const { site, flows } = context;
  const target = registryTarget(new URL(request.url).host);
  const { failure, route } = request;
  const isMirror = flows.connections.some((each) => each.kind === 'mirror' && each.target === target);
  const mayBeOurPath =
    kind === 'http' &&
    route.via === 'direct' &&
    !isMirror &&
    !isNodesOwnMiss(context, request) &&
    (await site.isOutside());
  const isUnsure = kind === 'rate-limited' || mayBeOurPath;
  const reachability: Cause[] = [
    { check: 'registry.mirror', target },
    { check: 'egress.hosts', target },
  ];
  return {
    status: isUnsure ? 'warn' : 'problem',
    unverified: isUnsure,
    ...skipIfUntried(failure),
    vantage: 'node',
    code: failure ? failureCode(failure) : kind,
    reproduce: kind === 'http' || kind === 'redirect-loop' ? curl(request) : undefined,
    dependsOn:
      kind === 'http' || kind === 'status'
        ? [...upstreamCauses(request, 'node', target), ...reachability]
        : [],
  };
}

async function isUsable({ probes, flows }: Context, repository: string): Promise<boolean> {
  const login = await probes.registry.login(repository);
  const problem: PullProblem | undefined = login.problem;
  if (login.value !== 'anonymous') return !problem || problem.untested === 'no-tls';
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
    isProxied(context, source) &&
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
  if ((finding.status !== 'problem' && !finding.withholdsVerdict) || served.length === 0) return finding;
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
    status: 'warn',
    unverified: true,
    withholdsVerdict: false,
    message: `${finding.message} The nodes can use ${list(distinct(alternatives.flat().map(registryTarget)))} instead.`,
    consequence: 'Each pull that tries this mirror first is slower.',
  };
}
