// --on-nodes: runs a check on the nodes that it names, and makes one list of what they saw.
import type { Context, LiveNode } from '../../built-in.js';
import type { DnsSetup } from '../../probes/dns/setup.js';
import { STEPS } from '../../results/steps.js';
import { distinct, groupBy } from '../../util/lists.js';
import type { AnyCheck } from '../any-check.js';
import { withDeadline } from '../deadline.js';
import type { CheckFinding } from '../run-check.js';
import type { Runtime } from '../runtime.js';

/** Far longer than any load balancer's health checks. */
const SETTLE_MS = 300_000;

function contextOn(context: Context, onNode: LiveNode): Context {
  return { ...context, onNode, probes: onNode.probes, site: onNode.site };
}

/** Empty when this host runs the check. */
async function nodesFor({ fromNodes }: AnyCheck, { liveNodes, site }: Context): Promise<LiveNode[]> {
  const nodes = liveNodes?.reached ?? [];
  if (!fromNodes || nodes.length === 0) return [];
  if (fromNodes === 'all') return nodes;
  if (typeof fromNodes !== 'string')
    return nodes.filter(({ node }) => fromNodes.includes(node.role ?? 'master'));
  const speakers = nodes.filter(({ speaksForSubnet }) => speaksForSubnet);
  if (fromNodes === 'subnet') return speakers;
  return fromNodes === 'one' || (await site.isOutside()) ? speakers.slice(0, 1) : [];
}

function isProblem({ status }: CheckFinding): boolean {
  return status !== 'pass' && status !== 'skip';
}

/** A problem is listed once for each node that saw it, and anything else once. */
function combine(seen: CheckFinding[], nodeCount: number): CheckFinding[] {
  const worksFrom = groupBy(
    seen.filter(({ status }) => status === 'pass'),
    ({ target }) => target,
  );
  const keyOf = ({ status, target, vantage, code, unverified }: CheckFinding): string =>
    [status, target, vantage, code, unverified].join();
  const troubled = new Set(seen.filter(isProblem).map(({ target, vantage }) => `${target} ${vantage}`));
  return [...groupBy(seen, keyOf).values()].flatMap((alike): CheckFinding[] => {
    const [first] = alike;
    const nodes = distinct(alike.map(({ node }) => node));
    const isEverywhere = nodes.length === nodeCount;
    // It is about the inputs or this host, so every node came to the same finding.
    if (isEverywhere && first.vantage !== 'node')
      return alike.filter(({ node }) => node === first.node).map((each) => ({ ...each, node: undefined }));
    if (first.status === 'pass') {
      if (!isEverywhere && troubled.has(`${first.target} ${first.vantage}`)) return [];
      const evidence = [...(first.evidence ?? []), `Seen from ${nodes.join(', ')}.`];
      return [{ ...first, node: nodes.length > 1 ? undefined : first.node, evidence }];
    }
    if (first.status === 'skip' && !first.unverified)
      return isEverywhere ? [{ ...first, node: undefined }] : [];
    const others = isEverywhere
      ? undefined
      : worksFrom.get(first.target)?.find(({ node }) => !nodes.includes(node));
    return alike.map((each) =>
      others && isProblem(each)
        ? { ...each, message: `${each.message} It works from ${others.node}.` }
        : each,
    );
  });
}

/** The user has the nodes' view already, so what is still missing needs more nodes, and no listen server by hand. */
function withNodesStep(finding: CheckFinding): CheckFinding {
  return finding.step === STEPS.listen ? { ...finding, step: STEPS.moreNodes } : finding;
}

export async function runOnNodes(
  check: AnyCheck,
  context: Context,
  run: (place: Context) => Promise<CheckFinding[]>,
): Promise<CheckFinding[]> {
  const nodes = await nodesFor(check, context);
  if (nodes.length === 0) return run(context);
  const byNode = await Promise.all(
    nodes.map(async (live) => {
      const findings = (await run(contextOn(context, live))).map(withNodesStep);
      // Such a check is about the whole site, whichever node looked.
      if (check.fromNodes === 'one' || check.fromNodes === 'one-if-outside') return findings;
      return findings.map((finding) => ({ ...finding, node: live.node.label }));
    }),
  );
  const seen = byNode.flat();
  return check.fromNodes === 'one' || check.fromNodes === 'one-if-outside'
    ? seen
    : combine(seen, nodes.length);
}

export async function settleOnNodes(
  checks: AnyCheck[],
  context: Context,
  signal: AbortSignal,
  runtime: Runtime,
): Promise<void> {
  const live = context.liveNodes?.reached.find(({ speaksForSubnet }) => speaksForSubnet);
  if (!live || !checks.some((check) => check.settle)) return;
  runtime.onProgress?.({ type: 'preparing', awaited: "the load balancer's health checks" });
  const settle = async (check: AnyCheck): Promise<void> => check.settle?.(contextOn(context, live));
  await withDeadline(SETTLE_MS, signal, () => Promise.all(checks.map(settle)));
}

export function assumptionsOnNodes(
  { reached, unreached }: Required<Context>['liveNodes'],
  dns: DnsSetup,
): string[] {
  const own = distinct(reached.flatMap(({ site }) => site.nameservers.map(({ label }) => label)));
  const speakers = reached.filter(({ speaksForSubnet }) => speaksForSubnet).map(({ node }) => node.label);
  return [
    dns.nameserversAreAssumed
      ? `Nodes use the DNS servers in their own resolv.conf (${own.join(', ') || 'none'}).`
      : dns.assumption,
    `The nodes' probes leave from ${reached.length} of ${reached.length + unreached.length} nodes, over SSH. Public hosts and the mirrors' contents are tested from ${speakers.join(', ')}.`,
  ];
}
