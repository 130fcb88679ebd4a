import {
  defineBuiltIn,
  type Cause,
  type Cluster,
  type Connection,
  type Context,
  type Finding,
} from '../../src/built-in.js';
import { hostPort, unbracket } from '../../src/model/addresses.js';
import {
  isProxied,
  proxiedAddresses,
  proxiedOnSite,
  proxiedProvisioning,
  suggestedNoProxyLine,
} from '../../src/model/no-proxy-additions.js';
import { curl } from '../shared/commands.js';
import { uploadHosts } from '../vsphere/lib/esxi-hosts.js';
import { nodesWithAddresses, vipsWithDefaults } from '../shared/known-addresses.js';
import { proxyRefusal, proxyTarget } from '../shared/requests.js';
import { list, step } from '../shared/words.js';

function judgeAddresses(cluster: Cluster): Finding[] {
  const addresses = proxiedAddresses(cluster);
  if (addresses.length === 0) return [];
  return [
    {
      status: 'problem',
      target: 'networking.machineNetwork',
      code: 'nodes-proxied',
      message: `Node addresses and VIPs must bypass the proxy, but neither the machine network nor noProxy covers ${list(addresses)}.`,
      consequence: 'Traffic between nodes goes to the proxy, and the control plane never forms.',
    },
  ];
}

/** Whether the proxy's failure is its own: the server answers this host as far as the proxy had got. */
async function answersDirectly(
  { probes }: Context,
  { url, port }: Connection,
  insideTunnel: boolean,
): Promise<boolean> {
  if (insideTunnel)
    return (await probes.node.http(url, { via: 'direct', insecure: true })).response !== undefined;
  const { addresses } = await probes.node.resolve(unbracket(new URL(url).hostname));
  return (await Promise.all(addresses.map((address) => probes.node.tcp(address, port)))).includes(
    'connected',
  );
}

async function judgeServer(context: Context, connection: Connection): Promise<Finding> {
  const { cluster, probes, offline } = context;
  const { kind, host, target, url, route } = connection;
  const isApps = kind === 'ingress';
  const base = {
    target,
    consequence: isApps
      ? 'The authentication, console and ingress operators cannot check their routes, and never become available.'
      : undefined,
  };
  const warning: Finding = {
    ...base,
    status: 'warn',
    code: 'proxied',
    message: `Nodes will reach ${host} through the proxy, which must then resolve and reach it.`,
  };
  // On a cloud the name does not exist yet, and asking would have the proxy cache that.
  if (offline || route.via !== 'proxy' || (isApps && cluster.isCloud)) return warning;

  // Nothing holds a managed VIP yet, so the proxy can only wait for it.
  const isUp = !isApps || cluster.balancer === 'user';
  const seen = await probes.node.http(url, { insecure: true, brief: !isUp });
  const refusal = proxyRefusal(seen.failure);
  const proxyCause: Cause = { check: 'proxy.connect', target: proxyTarget(route.proxy) };
  if (!seen.failure || !refusal)
    return { ...warning, dependsOn: seen.failure && seen.failure.at !== 'server' ? [proxyCause] : [] };
  if (
    refusal === 'unreachable' &&
    !(isUp && (await answersDirectly(context, connection, seen.failure.certificate !== undefined)))
  ) {
    return { ...warning, dependsOn: [proxyCause] };
  }
  const what = {
    denied: 'denies it',
    unresolved: 'cannot resolve it',
    unreachable: 'cannot reach it, although it answers directly',
  }[refusal];
  const isMissingAnyway =
    refusal === 'unresolved' &&
    isApps &&
    (await probes.node.resolve(new URL(url).hostname)).addresses.length === 0;
  return {
    ...base,
    status: 'problem',
    code: `proxy-${refusal}`,
    message: `Nodes will send requests for ${host} to the proxy, which ${what}: ${seen.failure.detail}.`,
    reproduce: curl(seen),
    dependsOn: isMissingAnyway ? [proxyCause, { check: 'dns.apps' }] : [proxyCause],
  };
}

function judgeApi({ host, target }: Connection): Finding {
  return {
    status: 'warn',
    target,
    code: 'api-proxied',
    message: `${host} is not on the effective noProxy list: the installer adds only api-int.`,
    consequence:
      'Whatever in the cluster uses the outer API name goes through the proxy, which rarely allows port 6443.',
  };
}

function judgeProvisioning(cluster: Cluster): Finding[] {
  const provisioning = proxiedProvisioning(cluster);
  if (!provisioning) return [];
  return [
    {
      status: 'warn',
      target: provisioning.location.path,
      code: 'provisioning-proxied',
      message: `The provisioning network ${provisioning.cidr} is not on the effective noProxy list.`,
      consequence: 'Requests to the hosts that are being installed go to the proxy, which cannot reach them.',
    },
  ];
}

async function proxiedEsxi(context: Context): Promise<string[]> {
  const names = (await uploadHosts(context)).map(({ name }) => name);
  return names.filter((name) => /^[\w.:-]+$/.test(name) && isProxied(context.cluster, name));
}

function judgeEsxi(name: string): Finding {
  return {
    status: 'warn',
    target: hostPort(name, 443),
    code: 'esxi-proxied',
    message: `Nodes will reach the ESXi host ${name} through the proxy.`,
    consequence: 'The control plane needs port 443 of the ESXi hosts, which the proxy may not reach.',
  };
}

export default defineBuiltIn({
  id: 'proxy.no-proxy',
  title: 'What must bypass the proxy does',
  consequence: 'The operator that needs this server stays degraded, and the install times out.',
  offline: true,
  drawing: { place: 'Proxy' },
  codes: [
    'nodes-proxied',
    'api-proxied',
    'provisioning-proxied',
    'esxi-proxied',
    'proxied',
    'proxy-denied',
    'proxy-unresolved',
    'proxy-unreachable',
  ],
  explain: {
    does: "Builds the noProxy list that nodes will get and routes each flow by Go's rules. Fails when node addresses or VIPs would be proxied, or when *.apps, vCenter, Prism, a BMC or a mirror would be and the proxy denies it, cannot resolve it, or cannot reach what answers directly. Otherwise being proxied warns.",
    fix: 'Use the noProxy line that the report prints. A CIDR never matches a name.',
    waive: 'When you mean that traffic to go through the proxy.',
  },
  skip: ({ cluster }) => (cluster.proxy ? undefined : 'The config sets no proxy.'),
  async run(context) {
    const { flows } = context;
    const proxied = proxiedOnSite(flows).filter(({ route }) => route.via === 'proxy');
    // *.apps gets one result, on port 443.
    const servers = proxied.filter(
      ({ kind, port }) => kind !== 'api' && !(kind === 'ingress' && port === 80),
    );
    const [nodes, vips, esxiHosts, serverFindings] = await Promise.all([
      nodesWithAddresses(context),
      vipsWithDefaults(context),
      proxiedEsxi(context),
      Promise.all(servers.map((each) => judgeServer(context, each))),
    ]);
    const cluster = { ...context.cluster, nodes, vips };
    const findings = [
      ...judgeAddresses(cluster),
      ...serverFindings,
      ...proxied.filter(({ kind }) => kind === 'api').map(judgeApi),
      ...judgeProvisioning(cluster),
      ...esxiHosts.map(judgeEsxi),
    ];

    const effective = cluster.proxy?.effectiveNoProxy.join(',');
    const base: Partial<Finding> = {
      vantage: 'node',
      location: cluster.locate('proxy.noProxy'),
      evidence: [`Effective noProxy: ${effective}`],
    };
    if (findings.length === 0) {
      const message = 'Every known address and server on the site bypasses the proxy.';
      return [{ ...base, status: 'pass', target: 'proxy.noProxy', message }];
    }
    const line = suggestedNoProxyLine(cluster, flows, esxiHosts);
    const fix = step(`Nodes now get ${effective}. Under proxy, write:`, line);
    return findings.map((finding) => ({ ...base, ...finding, fix }));
  },
});
