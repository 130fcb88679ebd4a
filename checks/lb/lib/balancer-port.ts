import type {
  BuiltInCheck,
  Cause,
  Connection,
  Context,
  Finding,
  FindingBody,
} from '../../../src/built-in.js';
import { mayBalanceOneMaster } from '../../../src/cluster/flows/pools.js';
import { STEPS } from '../../../src/results/steps.js';
import { familyOf } from '../../../src/util/addresses.js';
import {
  CLOSED_PORT_CODES,
  closedPortFinding,
  isClosed,
  type ClosedAddress,
} from '../../shared/closed-port.js';
import { NO_DOMAIN } from '../../shared/dns.js';
import { unverified } from '../../shared/findings.js';
import { balancerAddresses } from '../../shared/lb/addresses.js';
import { LISTEN } from '../../shared/listen/servers.js';
import { list, VANTAGE_WORDS } from '../../shared/words.js';
import { shouldBeMarkedUp, listenServersInBackends } from './backends/none-reached.js';
import { ONE_MASTER, whyNoBalancer } from './no-balancer.js';
import { WRONG_MODE_CODES, wrongMode, type PortReply } from './wrong-mode.js';

interface Judged {
  connection: Connection;
  finding: Finding;
}

const ADD_LISTENER = 'Add a TCP listener for the port to the balancer, and open it in the firewall.';
const SAY_IT_REFUSES =
  'If yours refuses connections while it has no live member, as some F5 set-ups do, put "whenEmpty: refuses" under loadBalancer in the settings.';
const MEND_RECORD = 'Correct its DNS record; the dns checks say how.';
const FILL_POOL = `${LISTEN} has run long enough for the health checks to pass, so also add its addresses to the port's backend.`;

/** The codes of lb.config that would show the same fault, with its line. */
const NOT_LISTENING = ['listener-missing', 'wrong-bind'];
const IN_FILE: Record<string, string[]> = {
  refused: NOT_LISTENING,
  unreachable: NOT_LISTENING,
  silent: NOT_LISTENING,
  'plain-http': ['http-mode'],
  'tls-terminated': ['tls-terminated'],
};

async function observe(
  { probes }: Context,
  { from, port, protocol, url }: Connection,
  address: string,
): Promise<PortReply> {
  if (protocol === 'https')
    return { address, ...(await probes[from].tls(address, port, { serverName: new URL(url).hostname })) };
  const outcome = await probes[from].tcp(address, port);
  return { address, outcome: outcome === 'connected' ? 'quiet' : outcome };
}

/** A balancer that refuses is at least on. */
function isRefusal({ outcome }: ClosedAddress): boolean {
  return outcome === 'refused';
}

/** Why a closed address was not really tried, and the step that would try it. */
async function excuseFor(
  context: Context,
  port: number,
  closed: ClosedAddress,
): Promise<{ why: string; step: string } | undefined> {
  const { settings, site, cluster } = context;
  if (closed.outcome === 'unreachable' && !site.families.includes(familyOf(closed.address)))
    return { why: `this host has no IPv${familyOf(closed.address)} address`, step: STEPS.via };
  const isDeclared = settings.loadBalancer?.whenEmpty === 'refuses' && isRefusal(closed);
  if (
    !(cluster.isCloud || isDeclared) ||
    (await listenServersInBackends(context, port)).some(shouldBeMarkedUp)
  )
    return undefined;
  return cluster.isCloud
    ? { why: 'a cloud balancer takes none until it has members', step: STEPS.cloud }
    : { why: 'the settings say that this balancer refuses while it is empty', step: STEPS.listen };
}

function fixFor({ settings }: Context, closed: ClosedAddress[]): string {
  if (!closed.every(isRefusal)) return ADD_LISTENER;
  return `${ADD_LISTENER} ${settings.loadBalancer?.whenEmpty === 'refuses' ? FILL_POOL : SAY_IT_REFUSES}`;
}

async function closedListener(
  context: Context,
  { target, port, from }: Connection,
  closed: ClosedAddress[],
): Promise<Finding | undefined> {
  const excuses = await Promise.all(closed.map((each) => excuseFor(context, port, each)));
  const shut = closed.filter((_, index) => !excuses[index]);
  const [excuse] = excuses;
  if (excuse && shut.length === 0) {
    const addresses = list(closed.map(({ address }) => address));
    return unverified(target, `No connection was made to ${addresses}, but ${excuse.why}.`, excuse.step);
  }
  const expectation = `${target} must accept connections`;
  return closedPortFinding(shut, { target, vantage: from, port, expectation, fix: fixFor(context, shut) });
}

async function checkPort(context: Context, connection: Connection): Promise<Finding> {
  const { target, from } = connection;
  const { addresses, record, doubted, unasked } = await balancerAddresses(context, connection);
  if (unasked) return unasked;
  if (addresses.length === 0) {
    const message = `${connection.host} has no usable address for ${VANTAGE_WORDS[from]}.`;
    const problem: Finding = { status: 'problem', target, code: 'unresolved', message, fix: MEND_RECORD };
    return {
      ...(context.cluster.isCloud ? unverified(target, message, STEPS.cloud) : problem),
      vantage: from,
      dependsOn: [record, { check: 'dns.servers' }],
    };
  }
  const all = await Promise.all(addresses.map((address) => observe(context, connection, address)));
  const evidence = all.map(
    ({ address, outcome }) =>
      `${address}: ${outcome === 'quiet' || outcome === 'closed' ? 'accepted' : outcome}`,
  );
  const base = { target, vantage: from, evidence };
  const { flows, cluster } = context;
  // Both API names may lead to one listener in the file.
  const inFile = ({ code: seen = '' }: FindingBody): Cause[] =>
    flows.connections
      .filter(({ port }) => port === connection.port)
      .flatMap(
        (each) =>
          IN_FILE[seen]?.map((code): Cause => ({ check: 'lb.config', target: each.target, code })) ?? [],
      );
  const blame = (culprits: PortReply[], finding: FindingBody): Finding => ({
    ...finding,
    ...base,
    location:
      flows.names.find(({ name }) => name === connection.host)?.location ?? cluster.vips.api[0]?.location,
    dependsOn: [
      ...(culprits.every(({ address }) => doubted.includes(address)) ? [record] : []),
      ...inFile(finding),
    ],
  });
  for (const seen of all) {
    const finding = wrongMode(connection, seen);
    if (finding) return blame([seen], finding);
  }
  const closed = all.filter(isClosed);
  const finding = await closedListener(context, connection, closed);
  if (finding) return blame(closed, finding);
  return { ...base, status: 'pass', message: `Accepts connections on ${list(addresses)}.` };
}

/** The same outcomes on the same addresses. */
function isAlike({ evidence }: Finding, other: Finding): boolean {
  return evidence !== undefined && String(evidence) === String(other.evidence);
}

/** Two names or vantages often lead to one listener, which is then reported once. */
function onceForEachListener(judged: Judged[]): Finding[] {
  return judged.flatMap(({ connection, finding }, index) => {
    const alike = judged.filter(
      (each) => each.connection.port === connection.port && isAlike(finding, each.finding),
    );
    const isAlsoFrom = (vantage: Connection['from']): boolean =>
      alike.some((each) => each.connection.from === vantage && each.finding.target === finding.target);
    if (connection.from === 'installer') {
      const addsNothing = isAlsoFrom('node') || finding.status === 'pass' || !finding.evidence;
      return addsNothing ? [] : [finding];
    }
    // It then stands for this host's own need too, which no other path can meet.
    if (isAlsoFrom('installer')) return [{ ...finding, mayBeOurPath: false }];
    const earlier = alike.filter((each) => judged.indexOf(each) < index);
    const causes = earlier.map((each): Cause => ({ check: 'lb.api', target: each.finding.target }));
    return [{ ...finding, dependsOn: [...causes, ...(finding.dependsOn ?? [])] }];
  });
}

/** The working parts of the check of some of the balancer's ports. */
export function balancerPorts(
  ...kinds: Connection['kind'][]
): Pick<BuiltInCheck, 'codes' | 'nodePaths' | 'skip' | 'run'> {
  return {
    codes: {
      ...CLOSED_PORT_CODES,
      ...WRONG_MODE_CODES,
      unresolved: 'inconclusive',
      [NO_DOMAIN.code]: 'fail',
    },
    nodePaths: kinds,
    skip: whyNoBalancer,
    async run(context) {
      if (mayBalanceOneMaster(context.cluster)) return [ONE_MASTER];
      if (context.cluster.domain === '') return [NO_DOMAIN];
      // What the shell sends to its proxy is for proxy.shell to judge.
      const connections = context.flows.connections.filter(
        ({ kind, from, route }) => kinds.includes(kind) && (from === 'node' || route.via === 'direct'),
      );
      const judged = await Promise.all(
        connections.map(async (connection) => ({
          connection,
          finding: await checkPort(context, connection),
        })),
      );
      return onceForEachListener(judged);
    },
  };
}
