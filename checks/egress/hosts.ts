import { defineBuiltIn, type Context, type Connection, type Finding } from '../../src/built-in.js';
import { step } from '../shared/words.js';
import { allowOnProxy, judgePublicHost, PUBLIC_HOST_CODES } from './lib/public-host.js';

interface Judged {
  connection: Connection;
  finding: Finding;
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

function isShut({ finding }: Judged): boolean {
  return finding.status === 'problem' || finding.status === 'warn';
}

function asOptional(finding: Finding): Finding {
  const consequence = 'The install usually finishes without it, but what needs this host will not work.';
  return { ...finding, status: 'warn', consequence };
}

function causedBy(leader: Judged, finding: Finding): Finding {
  const { dependsOn = [] } = finding;
  return { ...finding, dependsOn: [...dependsOn, { check: 'egress.hosts', target: leader.finding.target }] };
}

/** The first CDN host's finding speaks for them all. */
function forEveryCdn({ connection, finding }: Judged, cdn: Judged[]): Finding {
  const others = finding.status === 'problem' ? ' No other CDN host of quay.io can be reached either.' : '';
  const hosts = cdn.map((each) => each.connection.host);
  const fix = connection.route.via === 'proxy' ? allowOnProxy(...hosts) : finding.fix;
  return { ...finding, message: `${finding.message}${others}`, fix };
}

/** quay.io stands for the whole way out, and its CDN hosts stand in for each other. */
function weigh(judged: Judged[]): Finding[] {
  const quay = judged.find(({ connection }) => connection.host === 'quay.io');
  const cdn = judged.filter(({ connection }) => connection.kind === 'cdn');
  const isEveryCdnShut = cdn.every(isShut);
  const leaderOf = ({ kind, route, from }: Connection): Judged | undefined => {
    // A proxy's allowlist needs each host named; a way out that is shut is one cause.
    if (quay && isShut(quay) && route.via === 'direct' && from === 'node') return quay;
    return kind === 'cdn' && isEveryCdnShut ? cdn[0] : undefined;
  };
  return judged.map((each) => {
    if (!isShut(each)) return each.finding;
    const { connection } = each;
    const worded = isEveryCdnShut && each === cdn[0] ? forEveryCdn(each, cdn) : each.finding;
    const hasSubstitute = connection.kind === 'cdn' && !isEveryCdnShut;
    const weighed = connection.need === 'required' && !hasSubstitute ? worded : asOptional(worded);
    const leader = leaderOf(connection);
    return leader ? causedBy(leader, weighed) : weighed;
  });
}

function uncontactedBootImage({ flows: { bootImageHost, connections } }: Context): Finding[] {
  if (!bootImageHost || connections.some(({ from, host }) => from === 'installer' && host === bootImageHost))
    return [];
  const message = `The installer will download the boot image from ${bootImageHost}, unless it is cached or you set clusterOSImage (on bare metal, bootstrapOSImage). With the release mirrored, that host is not contacted.`;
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
  codes: [...PUBLIC_HOST_CODES, 'bundle-policy'],
  nodePaths: ['egress', 'cdn'],
  explain: {
    does: "Sends a request to each host on the allowlist, by the route and trust that nodes will have. Fails for quay.io, for all of its CDN hosts together, for the cloud's APIs and, from this host, for the boot image host. The rest warn. With the release mirrored they only warn behind a proxy, and are not contacted without one.",
    fix: 'Allow the hosts on the firewall or proxy; ocp-preflight plan lists them.',
    waive:
      'A host whose service you do without, such as telemetry, or the boot image host when the image is cached.',
  },
  skip: ({ flows }) =>
    flows.connections.some(isPublic) || flows.bootImageHost
      ? undefined
      : 'The release is mirrored and no proxy is set, so public hosts are not contacted.',
  async run(context) {
    const connections = context.flows.connections.filter(isPublic);
    const judged = await Promise.all(
      connections.map(async (connection) => ({
        connection,
        finding: await judgePublicHost(context, connection),
      })),
    );
    const firstOfNodes = connections.find(({ from }) => from === 'node');
    return [
      ...weigh(judged),
      ...uncontactedBootImage(context),
      ...(await bundlePolicy(context, firstOfNodes)),
    ];
  },
});
