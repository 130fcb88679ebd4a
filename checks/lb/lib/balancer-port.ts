import type {
  BuiltInCheck,
  Cause,
  Context,
  Connection,
  Finding,
  FindingBody,
} from '../../../src/built-in.js';
import { familyOf } from '../../../src/model/addresses.js';
import { CLOSED_PORT_CODES, isClosed, judgeClosed, type Closed } from '../../shared/closed-port.js';
import { NO_DOMAIN } from '../../shared/dns.js';
import { list, WHO } from '../../shared/words.js';
import { balancerAddresses, whyNoBalancer } from './balancer-addresses.js';
import { WRONG_MODE_CODES, wrongMode, type Seen } from './wrong-mode.js';

interface Judged {
  connection: Connection;
  finding: Finding;
}

const ADD_LISTENER = 'Add a TCP listener for the port to the balancer, and open it in the firewall.';
const SAY_IT_REFUSES =
  'If yours refuses connections while it has no live member, as some F5 set-ups do, put "whenEmpty: refuses" under loadBalancer in the settings.';

async function observe(
  { probes }: Context,
  { from, port, protocol, url }: Connection,
  address: string,
): Promise<Seen> {
  if (protocol === 'https')
    return { address, ...(await probes[from].tls(address, port, { serverName: new URL(url).hostname })) };
  const outcome = await probes[from].tcp(address, port);
  return { address, outcome: outcome === 'connected' ? 'quiet' : outcome };
}

/** A balancer that refuses is at least on. */
function isRefusal({ outcome }: Closed): boolean {
  return outcome === 'refused';
}

/** Why no connection from here need not mean that the nodes get none. */
async function doubtAbout(
  context: Context,
  { kind, from, url }: Connection,
  closed: Closed[],
): Promise<string | undefined> {
  const { settings, site, cluster, probes } = context;
  if (cluster.isCloud) return 'A cloud balancer does that until it has members.';
  if (settings.loadBalancer?.whenEmpty === 'refuses' && closed.every(isRefusal))
    return 'The settings say that this balancer does that while it is empty.';
  const isUntestable = ({ address, outcome }: Closed): boolean =>
    outcome === 'untried' || (outcome === 'unreachable' && !site.families.includes(familyOf(address)));
  if (closed.every(isUntestable)) return 'That cannot be tested from this host.';
  const isForNodesAlone =
    kind === 'machine-config' || kind === 'api-int' || probes.installer.route(url).via !== 'direct';
  if (from === 'node' && isForNodesAlone && (await site.isOutside())) {
    return 'This host is outside the machine network, and the port may be open to the nodes alone.';
  }
  return undefined;
}

async function closedListener(
  context: Context,
  connection: Connection,
  closed: Closed[],
): Promise<Finding | undefined> {
  if (closed.length === 0) return undefined;
  const { target, port, from } = connection;
  const doubt = await doubtAbout(context, connection, closed);
  const fix = !doubt && closed.every(isRefusal) ? `${ADD_LISTENER} ${SAY_IT_REFUSES}` : ADD_LISTENER;
  return judgeClosed(closed, {
    target,
    vantage: from,
    port,
    expectation: `${target} must accept connections`,
    fix,
    doubt,
  });
}

async function judgePort(context: Context, connection: Connection): Promise<Finding> {
  const { target, from } = connection;
  const { addresses, record, doubted, unasked } = await balancerAddresses(context, connection);
  if (unasked) return unasked;
  if (addresses.length === 0) {
    const message = `${connection.host} has no usable address for ${WHO[from]}.`;
    return {
      target,
      status: context.cluster.isCloud ? 'warn' : 'problem',
      code: 'unresolved',
      vantage: from,
      message,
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
  // The HAProxy file may show the same fault, with its line. Both API names lead to one listener there.
  const inFile = flows.connections
    .filter(({ port }) => port === connection.port)
    .map((each): Cause => ({ check: 'lb.config', target: each.target }));
  const blame = (culprits: Seen[], finding: FindingBody): Finding => ({
    ...finding,
    ...base,
    location:
      flows.names.find(({ name }) => name === connection.host)?.location ?? cluster.vips.api[0]?.location,
    dependsOn: [
      ...(culprits.every(({ address }) => doubted.includes(address)) ? [record] : []),
      ...(finding.code === 'old-cluster' ? [] : inFile),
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

/** The same outcomes on the same addresses, and no worse a verdict. */
function repeats(finding: Finding, earlier: Finding): boolean {
  const sawTheSame = earlier.evidence !== undefined && String(earlier.evidence) === String(finding.evidence);
  return sawTheSame && (earlier.status === 'problem' || finding.status !== 'problem');
}

/** Two names or vantages often lead to one listener, which is then reported once. */
function onceForEachListener(judged: Judged[]): Finding[] {
  return judged.flatMap(({ connection, finding }, index) => {
    const earlier = judged
      .slice(0, index)
      .filter((each) => each.connection.port === connection.port)
      .map((each) => each.finding);
    const isRepeat = earlier.some((each) => repeats(finding, each));
    if (connection.from === 'installer') {
      const addsNothing = isRepeat || finding.code === 'unresolved' || finding.status === 'pass';
      return addsNothing ? [] : [finding];
    }
    if (!isRepeat) return [finding];
    return [{ ...finding, dependsOn: earlier.map(({ target }): Cause => ({ check: 'lb.api', target })) }];
  });
}

/** The working parts of the check of some of the balancer's ports. */
export function balancerPorts(
  ...kinds: Connection['kind'][]
): Pick<BuiltInCheck, 'codes' | 'nodePaths' | 'skip' | 'run'> {
  return {
    codes: [...Object.keys(CLOSED_PORT_CODES), ...WRONG_MODE_CODES, 'unresolved', NO_DOMAIN.code],
    nodePaths: kinds,
    skip: whyNoBalancer,
    async run(context) {
      if (context.cluster.domain === '') return [NO_DOMAIN];
      // What the shell sends to its proxy is for proxy.shell to judge.
      const connections = context.flows.connections.filter(
        ({ kind, from, route }) => kinds.includes(kind) && (from === 'node' || route.via === 'direct'),
      );
      const judged = await Promise.all(
        connections.map(async (connection) => ({
          connection,
          finding: await judgePort(context, connection),
        })),
      );
      return onceForEachListener(judged);
    },
  };
}
