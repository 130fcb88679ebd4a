import { defineBuiltIn } from '../../src/built-in.js';
import { reachServer, softenedFromOutside, REACH_CODES } from '../shared/reach.js';

export default defineBuiltIn({
  id: 'egress.endpoints',
  title: 'The endpoints named in the settings can be reached',
  consequence: 'What the cluster needs this endpoint for will not work.',
  drawing: { place: 'Other hosts' },
  codes: REACH_CODES,
  nodePaths: ['endpoint'],
  explain: {
    does: 'Connects to each of the endpoints in the settings as a node would: http and https by the proxy rules, tcp directly. Any HTTP status counts as an answer. A certificate that nodes would not trust warns.',
    fix: 'Add the DNS record, open the port, or allow the host on the proxy.',
    waive: 'When the endpoint is needed only after the install.',
  },
  skip: ({ flows }) =>
    flows.connections.some(({ kind }) => kind === 'endpoint') ? undefined : 'The settings name no endpoints.',
  run: (context) =>
    Promise.all(
      context.flows.connections
        .filter(({ kind }) => kind === 'endpoint')
        .map(async (connection) => {
          const finding = await softenedFromOutside(
            context,
            connection,
            await reachServer(context, connection),
          );
          return finding.code === 'unknown-issuer' ? { ...finding, status: 'warn' as const } : finding;
        }),
    ),
});
