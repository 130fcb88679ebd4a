import { defineBuiltIn, type Context, type Finding, type ProxyServer } from '../../src/built-in.js';
import { SEVERITIES, severityOf } from '../../src/results/severity.js';
import { curl } from '../shared/commands.js';
import { proxiedConnections, requestViaHttpProxy } from '../shared/proxy-replies.js';
import { proxyTarget } from '../shared/requests.js';
import { findProxyFault, PROXY_CODES, type Trial } from './lib/diagnose.js';

async function judge(context: Context, proxy: ProxyServer, field: Trial['field']): Promise<Finding> {
  const base = {
    target: proxyTarget(proxy),
    vantage: 'node',
    location: context.cluster.locate(`proxy.${field}`),
  } as const;
  const proxied = proxiedConnections(context);
  const first = new URL(proxied[0]?.url ?? proxy.url);
  // Left to its own route, the request that tries the login is the one that other checks wait for.
  const seen = await (field === 'httpProxy'
    ? requestViaHttpProxy(context, proxy)
    : context.probes.node.http(first.href, proxied.length > 0 ? {} : { via: proxy }));
  const { failure } = seen;
  const evidence = [`${seen.url}: ${failure?.detail ?? seen.response?.status}`];
  const finding = failure && (await findProxyFault({ context, proxy, field, proxied, seen, failure }));
  if (finding) return { reproduce: curl(seen), evidence, ...finding, ...base };
  return { ...base, status: 'pass', message: `The proxy in ${field} takes requests.`, evidence };
}

async function checkField(context: Context, scheme: 'https' | 'http'): Promise<Finding | undefined> {
  const { cluster } = context;
  const [field, proxy] = [`${scheme}Proxy` as const, cluster.proxy?.[scheme]];
  if (proxy) return judge(context, proxy, field);
  if (!cluster.config.proxy?.[field]) return undefined;
  const target = `proxy.${field}`;
  return {
    status: 'problem',
    target,
    code: 'unusable-proxy',
    message: `${field} is not a usable URL.`,
    location: cluster.locate(target),
    dependsOn: [{ check: 'config.proxy', target }],
  };
}

/** Of two equal problems, the one that holds wherever this host stands weighs more. */
function weightOf(finding: Finding): number {
  if (finding.status !== 'problem') return finding.status === 'skip' ? 0 : -1;
  const rank = SEVERITIES.length - SEVERITIES.indexOf(severityOf(PROXY_CODES, finding));
  return finding.mayBeOurPath ? rank - 0.5 : rank;
}

export default defineBuiltIn({
  id: 'proxy.connect',
  title: "The cluster's proxy takes requests from the nodes",
  consequence: 'Nodes cannot pull images, so bootstrap never starts.',
  drawing: { place: 'Proxy' },
  codes: PROXY_CODES,
  nodePaths: ['proxy'],
  explain: {
    does: "Sends a real request through httpProxy and httpsProxy, with their credentials, tried once. Fails when the proxy's name does not resolve for nodes, it refuses or is silent, it rejects the login or offers only NTLM or Negotiate, its scheme is wrong, it lets nothing through to the public hosts, or it re-signs TLS with a CA that nodes lack. A login that a live proxy never answers is inconclusive. So are a shut port, a demand for a login and a denial of every request, when seen from outside the machine network. With the release mirrored, a proxy need not let anything out.",
    fix: "Correct the proxy URL or its login, or add the proxy's CA to additionalTrustBundle.",
    waive: 'When only the nodes may reach the proxy.',
  },
  skip({ cluster }) {
    if (!cluster.proxy) return 'The config sets no proxy.';
    return cluster.proxy.effectiveNoProxy.includes('*') ? 'noProxy sends everything direct.' : undefined;
  },
  async run(context) {
    const [first, second] = await Promise.all([checkField(context, 'https'), checkField(context, 'http')]);
    if (!first || !second) return [first ?? second ?? []].flat();
    // Both fields usually name one proxy, which gets one result.
    if (first.target === second.target) return [weightOf(second) > weightOf(first) ? second : first];
    const { http, https } = context.cluster.proxy ?? {};
    if (!http || http.host !== https?.host || !second.code) return [first, second];
    // The same fault on two ports of one host has one cause.
    const cause = { check: 'proxy.connect', target: first.target, code: second.code } as const;
    return [first, { ...second, dependsOn: [...(second.dependsOn ?? []), cause] }];
  },
});
