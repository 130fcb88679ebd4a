// Checks that a listener lets the nodes in, and keeps their connections.
import type { Context, Finding } from '../../../../src/built-in.js';
import type { ClusterPort } from '../../../../src/cluster/haproxy/cluster-ports.js';
import type { HaproxyRoute } from '../../../../src/cluster/haproxy/routes.js';
import { isOnlyIn } from '../../../../src/cluster/nodes/known-nodes.js';
import type {
  AccessRule,
  ClientConnection,
  HaproxyFile,
  HaproxySection,
} from '../../../../src/formats/haproxy/types.js';
import { distinct, groupBy } from '../../../../src/util/lists.js';
import { nodesWithAddresses } from '../../../shared/known-addresses.js';
import { list } from '../../../shared/words.js';
import { problemAt, unverifiedAt } from './findings.js';

const FEWEST_CONNECTIONS = 20;
const SHORTEST_TIMEOUT_MS = 1000;

/** The rules that reject the client, or that may. HTTP rules apply only in HTTP mode. */
function rejecting({ accessRules, mode }: HaproxySection, client: ClientConnection): AccessRule[] {
  const rules = accessRules.filter(({ stage }) => stage.startsWith('tcp') || mode?.value === 'http');
  return [...groupBy(rules, ({ stage }) => stage).values()].flatMap((ofStage) => {
    const rule = ofStage.find((each) => each.applies(client) !== false);
    const mayReject =
      rule?.rejects || (rule?.applies(client) === undefined && ofStage.some((each) => each.rejects));
    return rule && mayReject ? [rule] : [];
  });
}

export async function checkAccess(
  context: Context,
  clusterPort: ClusterPort,
  route: HaproxyRoute,
): Promise<Finding | undefined> {
  const sections = distinct([route.frontend, route.backend ?? route.frontend]);
  if (sections.every(({ accessRules }) => accessRules.length === 0)) return undefined;
  // A worker that only the DHCP file names may be a spare, or another cluster's.
  const spares = context.nodes.filter((node) => node.role !== 'master' && isOnlyIn(node, 'dhcp'));
  const nodes = (await nodesWithAddresses(context)).filter(
    ({ role, location }) => role !== 'bootstrap' && !spares.some((spare) => spare.location === location),
  );
  const sources = nodes.length > 0 ? nodes.map(({ addresses }) => addresses[0]) : [undefined];
  const stops = sources.flatMap((source) => {
    const client = { ...route.client, source };
    const rules = sections.flatMap((section) => rejecting(section, client));
    return rules.map((rule) => ({ source, location: rule.location, isSure: rule.applies(client) === true }));
  });
  const sure = stops.filter(({ isSure }) => isSure);
  const why = 'only HAProxy can tell whether a rule rejects the nodes.';
  if (!sure[0]) return stops[0] && unverifiedAt(clusterPort, why, stops[0].location);
  return problemAt(clusterPort, {
    code: 'nodes-rejected',
    message: `must accept the nodes, but a rule rejects ${list(distinct(sure.map(({ source }) => source ?? 'them')))}.`,
    fix: "Let the rule accept the machine network. If a router translates the nodes' addresses, waive this.",
    location: sure[0].location,
  });
}

/** Usually a timeout without its unit. Every node keeps idle connections to the API open. */
export function checkLimits(
  file: HaproxyFile,
  clusterPort: ClusterPort,
  route: HaproxyRoute,
): Finding | undefined {
  const { frontend, backend } = route;
  const timeouts = backend?.limits.tunnel
    ? [backend.limits.tunnel]
    : [frontend.limits.client, backend?.limits.server];
  const short = timeouts.find((each) => each?.value && each.value < SHORTEST_TIMEOUT_MS);
  const few = [file.maxconn, frontend.limits.maxconn].find(
    (each) => each?.value && each.value < FEWEST_CONNECTIONS,
  );
  if (!short && !few) return undefined;
  return problemAt(clusterPort, {
    code: 'tight-limit',
    message: short
      ? `must keep idle connections open, but closes them after ${short.value} ms.`
      : `must hold the connections of every node, but maxconn is ${few?.value}.`,
    fix: short ? 'Give the timeout a unit, as in 1m.' : 'Raise maxconn to some thousands.',
    location: (short ?? few)?.location,
  });
}
