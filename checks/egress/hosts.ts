import { defineBuiltIn, type Connection, type Context, type Finding } from '../../src/built-in.js';
import { bootImageHosts } from '../../src/cluster/flows/public-hosts.js';
import { unverified } from '../shared/findings.js';
import { isPublic } from '../shared/proxy-replies.js';
import { step } from '../shared/words.js';
import { allowOnProxy, checkPublicHost, PUBLIC_HOST_CODES } from './lib/public-host.js';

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
      status: 'problem',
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
  return finding.status === 'problem';
}

/** A re-signed 403 is what an open CDN host answers too. */
function answers({ finding }: Judged): boolean {
  return finding.status === 'pass' || finding.settledBy !== undefined;
}

function withNeed({ cluster }: Context, { connection, finding }: Judged, hasSubstitute: boolean): Finding {
  if (hasSubstitute)
    return { ...finding, survivable: 'Another CDN host answers, but a download that is sent here fails.' };
  if (connection.need === 'required') return finding;
  // A mirror does not hold the boot image.
  const isBootImage = bootImageHosts(cluster).some(
    ({ host, need }) => host === connection.host && need === 'required',
  );
  return isBootImage
    ? { ...finding, uncertainty: 'The installer may have the image in its cache.' }
    : {
        ...finding,
        survivable: 'The install usually finishes without it, but what needs this host will not work.',
      };
}

function causedBy(leader: Judged, finding: Finding): Finding {
  const { dependsOn = [] } = finding;
  return { ...finding, dependsOn: [...dependsOn, { check: 'egress.hosts', target: leader.finding.target }] };
}

/** The first CDN host's finding leads, and the others wait on it. */
function forEveryCdn(finding: Finding, cdn: Judged[]): Finding {
  const hosts = cdn.map((each) => each.connection.host);
  const fix = finding.fix === allowOnProxy(...hosts.slice(0, 1)) ? allowOnProxy(...hosts) : finding.fix;
  return {
    ...finding,
    message: `${finding.message} No other CDN host that serves downloads can be reached either.`,
    fix,
  };
}

/** quay.io stands for the whole way out, and its CDN hosts stand in for each other. */
function weigh(context: Context, judged: Judged[]): Finding[] {
  const quay = judged.find(({ connection }) => connection.host === 'quay.io');
  const cdn = judged.filter(({ connection }) => connection.kind === 'cdn' && connection.need === 'required');
  // Downloads are sent to the numbered hosts, so the plain one stands in for none.
  const hasSubstitute = cdn.some((each) => answers(each) && each.connection.host !== 'cdn.quay.io');
  const firstCdn = hasSubstitute ? undefined : cdn.find(isShut);
  const leaderOf = ({ kind, route, from }: Connection): Judged | undefined => {
    // A proxy's allowlist needs each host named; a way out that is shut is one cause.
    const sharesWayOut =
      route.via === 'direct' && (from === 'node' || (!context.site.via && !context.cluster.proxy));
    if (quay && isShut(quay) && sharesWayOut) return quay;
    return kind === 'cdn' ? firstCdn : undefined;
  };
  return judged.map((each) => {
    if (!isShut(each)) return each.finding;
    const weighed = withNeed(context, each, cdn.includes(each) && !firstCdn);
    const worded = each === firstCdn ? forEveryCdn(weighed, cdn.filter(isShut)) : weighed;
    const leader = leaderOf(each.connection);
    return leader ? causedBy(leader, worded) : worded;
  });
}

function uncontactedBootImage({ flows: { bootImageHost, connections } }: Context): Finding[] {
  if (!bootImageHost || connections.some(({ from, host }) => from === 'installer' && host === bootImageHost))
    return [];
  const message = `The installer will download the boot image from ${bootImageHost}, unless it is cached. With the release mirrored, that host is not contacted.`;
  const todo = `Make sure that this host reaches ${bootImageHost}, or serve the boot image yourself and set clusterOSImage (on bare metal, bootstrapOSImage).`;
  return [unverified(`${bootImageHost}:443`, message, todo)];
}

export default defineBuiltIn({
  id: 'egress.hosts',
  title: 'The public hosts that an install needs can be reached',
  consequence: 'Images, or the boot image, cannot be fetched, and the install waits until it times out.',
  drawing: { place: 'Other hosts' },
  codes: { ...PUBLIC_HOST_CODES, 'bundle-policy': 'warn' },
  nodePaths: ['egress', 'cdn'],
  explain: {
    does: "Sends a request to each host on the allowlist, by the route and trust that nodes will have. Fails for quay.io, for all of its numbered CDN hosts together, for the cloud's APIs and, from this host, for the boot image host. The rest warn. From outside the machine network, a shut way out is inconclusive, but a proxy that serves other hosts and denies a needed one still fails. With the release mirrored, the nodes' hosts only warn behind a proxy, and are not contacted without one.",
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
        finding: await checkPublicHost(context, connection),
      })),
    );
    const firstOfNodes = connections.find(({ from }) => from === 'node');
    return [
      ...weigh(context, judged),
      ...uncontactedBootImage(context),
      ...(await bundlePolicy(context, firstOfNodes)),
    ];
  },
});
