import {
  defineBuiltIn,
  type Context,
  type Connection,
  type Finding,
  type HttpObservation,
} from '../../src/built-in.js';
import { curl } from '../shared/commands.js';
import { isNodesOwnMiss, opening, softenedFromOutside, unreached } from '../shared/reach.js';
import { failureCode, upstreamCauses } from '../shared/requests.js';
import { step } from '../shared/words.js';

interface Judged {
  connection: Connection;
  finding: Finding;
}

/** Real CDN and S3 hosts answer 403 at `/`, so only a re-signed or marked reply can be a denial. */
function deniedReply(connection: Connection, seen: HttpObservation): Partial<Finding> | undefined {
  const { status = 0, trustedByBundle, proxyMark } = seen.response ?? {};
  // quay.io always asks for a login there, so anything else is a block page.
  const isUnlikeQuay =
    connection.host === 'quay.io' &&
    status < 400 &&
    (status >= 300 || !!seen.response?.headers['content-type']?.includes('html'));
  if ((status !== 403 && status < 500 && !isUnlikeQuay) || (!trustedByBundle && !proxyMark)) return undefined;
  const isSure = proxyMark !== undefined || connection.url.endsWith('/v2/');
  const code = seen.route.via === 'proxy' ? 'proxy-denied' : 'interceptor-denied';
  return isSure
    ? {
        code,
        message: `${opening(connection)}, but the device that re-signs TLS answered ${status} in its place.`,
      }
    : {
        code: 'maybe-denied',
        status: 'warn',
        unverified: true,
        message: `${connection.host} answered ${status} under a re-signed certificate, which may be a denial. The proxy's log will tell.`,
      };
}

function describeFailure(
  { cluster }: Context,
  connection: Connection,
  { route, failure }: HttpObservation,
): Partial<Finding> {
  if (!failure || route.via !== 'direct') return {};
  if (failure.certificateProblem === 'unknown-issuer') {
    const store =
      connection.from === 'node'
        ? 'additionalTrustBundle, and set additionalTrustBundlePolicy to Always'
        : "this host's trust store";
    const { issuer } = failure.certificate ?? {};
    return {
      code: 'intercepted',
      message: `${opening(connection)}, but something on the way re-signs TLS as "${issuer}".`,
      fix: `Add the certificate of that CA to ${store}.`,
    };
  }
  const { http, https } = cluster.proxy ?? {};
  if (connection.from === 'node' && http && !https) {
    return {
      code: 'https-proxy-unset',
      location: cluster.locate('proxy'),
      message: `${opening(connection)}, but ${failure.detail}. HTTPS goes direct, since httpsProxy is not set and httpProxy does not stand in for it.`,
      fix: step(
        'Under proxy, add:',
        `httpsProxy: ${http.url.replace('://', http.credentials ? '://<user>:<password>@' : '://')}`,
      ),
    };
  }
  return {
    ...(connection.kind === 'cdn' && { code: 'cdn-blocked' }),
    message: `${opening(connection)}, but ${failure.detail}.`,
    fix:
      connection.from === 'node'
        ? 'Let the nodes resolve it and reach it on port 443, or set a proxy, or install from a mirror.'
        : 'Let this host reach it, if need be with HTTPS_PROXY, or serve the image yourself and set clusterOSImage.',
  };
}

async function judge(context: Context, connection: Connection): Promise<Judged> {
  const { from, target, url } = connection;
  const seen = await context.probes[from].http(url);
  const denied = deniedReply(connection, seen);
  if (!seen.failure && !denied) {
    return {
      connection,
      finding: { status: 'pass', target, vantage: from, message: `Answers ${seen.response.status}.` },
    };
  }
  const finding: Finding = {
    ...(await unreached(context, connection, seen)),
    code: seen.failure && failureCode(seen.failure),
    ...(seen.route.via === 'proxy' && { fix: step('Allow on the proxy:', connection.host) }),
    ...(seen.failure?.certificateProblem && { reproduce: curl(seen) }),
    ...(denied ?? describeFailure(context, connection, seen)),
    dependsOn: upstreamCauses(seen, from, target),
  };
  if (isNodesOwnMiss(context, seen)) return { connection, finding };
  return {
    connection,
    finding: await softenedFromOutside(context, connection, finding, [finding.code ?? '']),
  };
}

/** Without a proxy block, operators get the bundle only under the policy Always. */
async function bundlePolicy({ cluster, probes }: Context, first: Connection | undefined): Promise<Finding[]> {
  if (!first || cluster.proxy || cluster.config.additionalTrustBundlePolicy === 'Always') return [];
  const { response } = await probes.node.http(first.url);
  if (!response?.trustedByBundle) return [];
  const target = 'additionalTrustBundlePolicy';
  return [
    {
      status: 'warn',
      target,
      code: 'bundle-policy',
      location: cluster.locate(target),
      message: `Something on the way re-signs TLS as "${response.certificate?.issuer}". Image pulls will trust it, but operators will not.`,
      consequence: 'Operators that call outside services report certificate errors.',
      fix: step('Add to the config:', `${target}: Always`),
    },
  ];
}

/** quay.io stands for the whole way out, and its CDN hosts stand in for each other. */
function weigh(judged: Judged[]): Finding[] {
  const isShut = ({ finding }: Judged): boolean => finding.status === 'fail' || finding.status === 'warn';
  const quay = judged.find(({ connection }) => connection.host === 'quay.io');
  const cdn = judged.filter(({ connection }) => connection.kind === 'cdn');
  const firstCdn = cdn.every(isShut) ? cdn[0] : undefined;
  return judged.map((each) => {
    const { connection, finding } = each;
    if (!isShut(each)) return finding;
    const isFatal = connection.need === 'required' && (connection.kind !== 'cdn' || firstCdn !== undefined);
    // A proxy's allowlist needs each host named; a way out that is shut is one cause.
    const sharesCause =
      quay && isShut(quay) && connection.route.via === 'direct' && connection.from === 'node';
    const leader = sharesCause ? quay : connection.kind === 'cdn' ? firstCdn : undefined;
    return {
      ...finding,
      ...(!isFatal && {
        status: 'warn',
        consequence: 'The install usually finishes without it, but what needs this host will not work.',
      }),
      ...(each === firstCdn &&
        finding.status === 'fail' && {
          message: `${finding.message} No other CDN host of quay.io can be reached either.`,
        }),
      ...(each === firstCdn &&
        connection.route.via === 'proxy' && {
          fix: step('Allow on the proxy:', ...cdn.map((other) => other.connection.host)),
        }),
      dependsOn: [
        ...(finding.dependsOn ?? []),
        ...(leader ? [{ check: 'egress.hosts' as const, target: leader.finding.target }] : []),
      ],
    };
  });
}

function uncontactedBootImage({ flows: { bootImageHost, connections } }: Context): Finding[] {
  if (!bootImageHost || connections.some(({ from, host }) => from === 'installer' && host === bootImageHost))
    return [];
  const message = `The installer will download the boot image from ${bootImageHost}, unless it is cached or you set clusterOSImage. With the release mirrored, that host is not contacted.`;
  return [{ status: 'skip', target: `${bootImageHost}:443`, unverified: true, message }];
}

function isPublic({ kind }: Connection): boolean {
  return kind === 'egress' || kind === 'cdn';
}

export default defineBuiltIn({
  id: 'egress.hosts',
  title: 'The public hosts that an install needs can be reached',
  consequence: 'Images, or the boot image, cannot be fetched, and the install waits until it times out.',
  drawing: { place: 'Other hosts' },
  explain: {
    does: "Sends a request to each host on the allowlist, by the route and trust that nodes will have. Fails for quay.io, for all of its CDN hosts together, for the cloud's APIs and, from this host, for the boot image host. The rest warn. With the release mirrored they only warn behind a proxy, and are not contacted without one.",
    fix: 'Allow the hosts on the firewall or proxy; ocp-preflight plan lists them.',
    waive:
      'A host whose service you do without, such as telemetry, or the boot image host when the image is cached.',
  },
  symptoms: [
    {
      pattern:
        /(fetching|reading) blob.{0,200}(403|Forbidden)|cdn0?\d?\.quay\.io.{0,120}(timeout|Forbidden|no such host)/i,
      cause: 'quay.io is allowed, but the CDN hosts that serve its layers are not.',
      likelihood: 'likely',
    },
    {
      pattern: /pinging (container|docker) registry.{0,200}(i\/o timeout|no such host|Forbidden)/,
      cause: 'The nodes cannot reach a registry.',
      likelihood: 'likely',
    },
    {
      pattern: /failed to use cached \w+ image/,
      cause: 'The installer host cannot download the boot image.',
      likelihood: 'likely',
    },
  ],
  skip: ({ flows }) =>
    flows.connections.some(isPublic) || flows.bootImageHost
      ? undefined
      : 'The release is mirrored and no proxy is set, so public hosts are not contacted.',
  async run(context) {
    const connections = context.flows.connections.filter(isPublic);
    const judged = await Promise.all(connections.map((connection) => judge(context, connection)));
    return [
      ...weigh(judged),
      ...uncontactedBootImage(context),
      ...(await bundlePolicy(
        context,
        connections.find(({ from }) => from === 'node'),
      )),
    ];
  },
});
