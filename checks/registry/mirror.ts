import { defineBuiltIn, type Connection, type Context, type Finding } from '../../src/built-in.js';
import { curl } from '../shared/commands.js';
import { REACH_CODES, reachServer } from '../shared/reach.js';
import { softenedIfSpare } from '../shared/registry/registry.js';

async function judge(context: Context, connection: Connection): Promise<Finding> {
  const finding = await reachServer(context, connection);
  if (finding.code === 'unknown-issuer' && !finding.uncertainty) {
    const { route } = connection;
    const here = await context.probes.installer.http(connection.url, {
      via: route.via === 'proxy' ? route.proxy : 'direct',
    });
    return here.response
      ? {
          ...finding,
          message: `${finding.message} This host trusts it, but nodes do not get its trust store.`,
        }
      : finding;
  }
  if (finding.status !== 'pass') return finding;
  const seen = await context.probes.node.http(connection.url);
  const status = seen.response?.status ?? 0;
  if (status < 400 || status === 401 || status === 429) return finding;
  return {
    ...finding,
    status: 'problem',
    code: 'not-a-registry',
    message: `A registry answers 200 or 401 at /v2/, but ${connection.target} answers ${status}.`,
    fix: 'Correct the host and port of the mirror, or start the registry behind it.',
    reproduce: curl(seen),
  };
}

export default defineBuiltIn({
  id: 'registry.mirror',
  title: 'Each mirror answers, with a certificate that the nodes trust',
  consequence: 'The bootstrap node cannot pull the release, so the API never comes up.',
  drawing: { place: 'Registries' },
  codes: { 'not-a-registry': 'fail', ...REACH_CODES },
  nodePaths: ['mirror'],
  explain: {
    does: "Resolves and contacts each mirror as a node would. Its certificate must be current, have a subject alternative name, and chain to additionalTrustBundle or a public root; this host's own additions do not count. Only warns when each of its sources has another mirror that works, or can itself be pulled from through the cluster's proxy.",
    fix: "Add the mirror's CA to additionalTrustBundle, or reissue its certificate.",
    waive: 'For a mirror that the install does not pull from, such as one for operators.',
  },
  skip: ({ flows }) =>
    flows.connections.some(({ kind }) => kind === 'mirror') ? undefined : 'The config names no mirror.',
  run: (context) =>
    Promise.all(
      context.flows.connections
        .filter(({ kind }) => kind === 'mirror')
        .map(async (each) => softenedIfSpare(context, each.target, await judge(context, each))),
    ),
});
