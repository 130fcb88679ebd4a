import { isIP } from 'node:net';
import type {
  Certificate,
  BuiltInCheck,
  Context,
  Connection,
  Finding,
  TlsObservation,
  FindingBody,
} from '../../../src/built-in.js';
import { balancerAddresses, whyNoBalancer } from './balancer-addresses.js';
import { NO_DOMAIN } from '../../dns/lib/cluster-record.js';
import { nc, tlsClient } from '../../shared/commands.js';
import { isStandIn } from './stand-in.js';
import { list, WHO } from '../../shared/words.js';

type Seen = TlsObservation & { address: string };

const NO_CONNECTION = {
  refused: 'refuses the connection',
  unreachable: 'is unreachable (no route, or a firewall rejects the connection)',
  silent: 'does not answer',
  untried: 'was not tried, since nothing else answers',
};

function isNoConnection(seen: Seen): seen is Seen & { outcome: keyof typeof NO_CONNECTION } {
  return seen.outcome in NO_CONNECTION;
}

function isFromOpenShift({ subject, issuer }: Certificate): boolean {
  return /OU=openshift|kube-apiserver|ingress-operator@|machine-config-server|system:/i.test(
    `${subject} ${issuer}`,
  );
}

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

function wrongMode({ port, url, target }: Connection, seen: Seen): FindingBody | undefined {
  const reproduce = tlsClient(seen.address, port, new URL(url).hostname);
  const fix = `Balance port ${port} at layer 4 and pass TLS through. In HAProxy: "mode tcp", and no "ssl" on the bind line.`;
  const expected = `${target} must pass TLS through, but ${seen.address}`;
  if (seen.outcome === 'plaintext')
    return {
      status: 'fail',
      code: 'plain-http',
      message: `${expected} answers in plain text.`,
      fix,
      reproduce,
    };
  if (seen.outcome === 'alert')
    return {
      status: 'fail',
      code: 'tls-terminated',
      message: `${expected} answers the handshake itself, with an alert.`,
      fix,
      reproduce,
    };
  if (seen.outcome !== 'handshake' || isStandIn(seen)) return undefined;
  const { issuer, validFrom } = seen.certificate;
  if (!isFromOpenShift(seen.certificate)) {
    return {
      status: 'fail',
      code: 'tls-terminated',
      message: `${expected} terminates it, with a certificate from "${issuer}".`,
      fix,
      reproduce,
    };
  }
  return {
    status: 'fail',
    code: 'old-cluster',
    message: `Nothing should be behind ${target} yet, but an existing cluster answers on ${seen.address}, with a certificate from "${issuer}" dated ${validFrom.slice(0, 10)}.`,
    consequence: "The new cluster's traffic reaches the old one, whose certificates it does not trust.",
    fix: "Destroy the old cluster or take its nodes out of the balancer's pools, or pick another cluster name.",
    reproduce,
  };
}

/** Why no connection from here need not mean that the nodes get none. */
async function doubtAbout(
  context: Context,
  { kind, from, url }: Connection,
  dead: Seen[],
): Promise<string | undefined> {
  const { settings, site, cluster, probes } = context;
  if (cluster.isCloud) return 'A cloud balancer does that until it has members.';
  if (settings.loadBalancer?.whenEmpty === 'refuses')
    return 'The settings say that this balancer does that while it is empty.';
  if (
    dead.every(
      ({ address, outcome }) =>
        outcome === 'untried' ||
        (outcome === 'unreachable' && !site.families.some((family) => family === isIP(address))),
    )
  ) {
    return 'That cannot be tested from this host.';
  }
  const isForNodesAlone =
    kind === 'machine-config' || kind === 'api-int' || probes.installer.route(url).via !== 'direct';
  if (from === 'node' && isForNodesAlone && (await site.isOutside())) {
    return 'This host is outside the machine network, and the port may be open to the nodes alone: test from there.';
  }
  return undefined;
}

async function judgePort(context: Context, connection: Connection): Promise<Finding> {
  const { target, port, from } = connection;
  const { addresses, record, doubted } = await balancerAddresses(context, connection);
  if (addresses.length === 0) {
    const message = `${connection.host} has no usable address for ${WHO[from]}.`;
    return {
      target,
      status: context.cluster.isCloud ? 'warn' : 'fail',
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
  const finish = (fault: FindingBody, culprits: Seen[]): Finding => ({
    ...fault,
    target,
    vantage: from,
    evidence,
    location:
      context.flows.names.find(({ name }) => name === connection.host)?.location ??
      context.cluster.vips.api[0]?.location,
    dependsOn: culprits.every(({ address }) => doubted.includes(address)) ? [record] : [],
  });
  for (const seen of all) {
    const fault = wrongMode(connection, seen);
    if (fault) return finish(fault, [seen]);
  }
  const dead = all.filter(isNoConnection);
  if (!dead[0])
    return {
      target,
      status: 'pass',
      vantage: from,
      evidence,
      message: `Accepts connections on ${list(addresses)}.`,
    };
  const doubt = await doubtAbout(context, connection, dead);
  const seen = list(dead.map(({ address, outcome }) => `${address} ${NO_CONNECTION[outcome]}`));
  return finish(
    {
      status: doubt ? 'warn' : 'fail',
      unverified: doubt !== undefined,
      code: dead[0].outcome,
      message: `${target} must accept connections, but ${seen}.${doubt ? ` ${doubt}` : ''}`,
      fix:
        `Add a TCP listener for the port to the balancer, and open it in the firewall.` +
        (doubt
          ? ''
          : ' If yours turns clients away while it has no live member, as some F5 set-ups do, put "whenEmpty: refuses" under loadBalancer in the settings.'),
      reproduce: nc(dead[0].address, port),
    },
    dead,
  );
}

/** The working parts of the check of some of the balancer's ports. */
export function balancerPorts(...kinds: Connection['kind'][]): Pick<BuiltInCheck, 'skip' | 'run'> {
  return {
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
      // Two names or vantages often lead to one listener, which is then reported once.
      return judged.flatMap(({ connection, finding }, index) => {
        const earlier = judged.slice(0, index).filter((each) => each.connection.port === connection.port);
        const isRepeat = earlier.some(
          (each) =>
            each.finding.evidence !== undefined &&
            String(each.finding.evidence) === String(finding.evidence) &&
            (each.finding.status === 'fail' || finding.status !== 'fail'),
        );
        if (connection.from === 'installer')
          return isRepeat || finding.code === 'unresolved' || finding.status === 'pass' ? [] : [finding];
        return [
          isRepeat
            ? {
                ...finding,
                dependsOn: earlier.map((each) => ({ check: 'lb.api', target: each.finding.target })),
              }
            : finding,
        ];
      });
    },
  };
}
