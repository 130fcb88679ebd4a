// Finds the mirrors that work, and so the ones that the nodes can do without.
import type { Context, Finding } from '../../../src/built-in.js';
import { isDigest } from '../../../src/cluster/images.js';
import { distinct } from '../../../src/util/lists.js';
import { list } from '../words.js';
import { registryTarget } from './findings.js';
import { isPulledThroughProxy, isSourceForbidden, whyNotFromSource } from './sources.js';

async function isUsable({ probes, flows }: Context, repository: string): Promise<boolean> {
  const { value: state, problem } = await probes.registry.login(repository);
  if (state !== 'anonymous') return !problem || problem.untested === 'no-tls';
  // A registry that hands out tokens to anyone shows only at a pull whether it wants a login.
  const pull = flows.release && (await probes.registry.has(repository, flows.release.version));
  return pull !== undefined && (!pull.problem || pull.problem.kind === 'not-found');
}

/** The repositories whose registry answers and lets the nodes in. */
export async function usableRepositories(context: Context, repositories: string[]): Promise<string[]> {
  const usable = await Promise.all(repositories.map((repository) => isUsable(context, repository)));
  return repositories.filter((_, index) => usable[index]);
}

/** The source itself, if the release can be pulled from its registry through the cluster's proxy. */
async function sourceIfUsable(context: Context, source: string): Promise<string[]> {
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
export async function warnIfSpareMirror(
  context: Context,
  server: string,
  finding: Finding,
): Promise<Finding> {
  const rules = context.cluster.mirrors;
  const rulesWithServer = rules.filter(({ mirrors }) =>
    mirrors.some(({ repository }) => registryTarget(repository) === server),
  );
  if (finding.status !== 'problem' || rulesWithServer.length === 0) return finding;
  const alternatives = await Promise.all(
    rulesWithServer.map(async ({ source }) => {
      const repositories = rules.flatMap((rule) =>
        rule.source === source ? rule.mirrors.map(({ repository }) => repository) : [],
      );
      const elsewhere = repositories.filter((repository) => registryTarget(repository) !== server);
      const usable = await usableRepositories(context, elsewhere);
      return usable.length > 0 ? usable : sourceIfUsable(context, source);
    }),
  );
  if (alternatives.some((usable) => usable.length === 0)) return finding;
  return {
    ...finding,
    // Other findings about this mirror can then depend on this one.
    unverified: true,
    message: `${finding.message} The nodes can use ${list(distinct(alternatives.flat().map(registryTarget)))} instead.`,
    survivable: 'Each pull that tries this mirror first is slower.',
  };
}
