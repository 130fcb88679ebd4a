import {
  defineBuiltIn,
  type Connection,
  type Context,
  type Finding,
  type ProxyServer,
} from '../../src/built-in.js';
import { distinct } from '../../src/model/lists.js';
import { curl } from '../shared/commands.js';
import { HOST_NAME_CODES } from '../shared/host-name.js';
import { proxyTarget, REQUEST_CODES } from '../shared/requests.js';
import { diagnose, type Trial } from './lib/diagnose.js';

async function judge(
  context: Context,
  proxy: ProxyServer,
  field: Trial['field'],
  proxied: Connection[],
): Promise<Finding> {
  const base = {
    target: proxyTarget(proxy),
    vantage: 'node',
    location: context.cluster.locate(`proxy.${field}`),
  } as const;
  const first = new URL(proxied[0]?.url ?? proxy.url);
  const { node } = context.probes;
  // Left to its own route, the request that tries the login is the one that other checks wait for.
  const seen = await (field === 'httpProxy'
    ? node.http(`http://${first.hostname}/`, { via: proxy, brief: true })
    : node.http(first.href, proxied.length > 0 ? {} : { via: proxy }));
  const { failure } = seen;
  const evidence = [`${seen.url}: ${failure?.detail ?? seen.response?.status}`];
  const finding = failure && (await diagnose({ context, proxy, field, proxied, seen, failure }));
  if (finding) return { reproduce: curl(seen), evidence, ...finding, ...base };
  return { ...base, status: 'pass', message: `The proxy in ${field} takes requests.`, evidence };
}

export default defineBuiltIn({
  id: 'proxy.connect',
  title: "The cluster's proxy takes requests from the nodes",
  consequence: 'Nodes cannot pull images, so bootstrap never starts.',
  drawing: { place: 'Proxy' },
  codes: distinct([
    'wrong-scheme',
    'untrusted-ca',
    'login-rejected',
    'login-required',
    'no-way-out',
    'denies-all',
    ...Object.keys(HOST_NAME_CODES),
    ...Object.keys(REQUEST_CODES),
  ]),
  nodePaths: ['proxy'],
  explain: {
    does: "Sends a real request through httpProxy and httpsProxy, with their credentials, tried once. Fails when the proxy's name does not resolve for nodes, it refuses or is silent, it rejects the login or offers only NTLM or Negotiate, its scheme is wrong, it denies or cannot reach everything, or it re-signs TLS with a CA that nodes lack. A login that a live proxy never answers leaves no verdict.",
    fix: "Correct the proxy URL or its login, or add the proxy's CA to additionalTrustBundle.",
    waive: 'When only the nodes may reach the proxy.',
  },
  skip({ cluster }) {
    if (!cluster.proxy) return 'The config sets no proxy.';
    return cluster.proxy.effectiveNoProxy.includes('*') ? 'noProxy sends everything direct.' : undefined;
  },
  async run(context) {
    const { cluster, flows } = context;
    const proxied = flows.connections
      .filter(
        ({ from, kind, protocol, route }) =>
          from === 'node' &&
          kind !== 'api' &&
          protocol === 'https' &&
          (route.via === 'proxy' || (kind === 'egress' && !cluster.proxy?.https)),
      )
      .sort((a, b) => Number(b.kind === 'egress') - Number(a.kind === 'egress'));
    const findings = await Promise.all(
      (['https', 'http'] as const).map(async (scheme): Promise<Finding[]> => {
        const [field, proxy] = [`${scheme}Proxy` as const, cluster.proxy?.[scheme]];
        if (proxy) return [await judge(context, proxy, field, proxied)];
        if (!cluster.config.proxy?.[field]) return [];
        const [target, message] = [`proxy.${field}`, `${field} is not a usable URL.`];
        return [
          {
            status: 'problem',
            target,
            code: 'unusable-proxy',
            message,
            location: cluster.locate(target),
            dependsOn: [{ check: 'config.proxy' }],
          },
        ];
      }),
    );
    // Both fields usually name one proxy, which gets one result.
    const [first, second] = findings.flat();
    if (!first || !second || first.target !== second.target) return findings.flat();
    const isWorse =
      second.status === 'problem'
        ? first.status !== 'problem'
        : first.status === 'pass' && second.withholdsVerdict;
    return [isWorse ? second : first];
  },
});
