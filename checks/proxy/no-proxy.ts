import {
  defineBuiltIn,
  type Cause,
  type Cluster,
  type Connection,
  type Context,
  type Finding,
} from '../../src/built-in.js';
import {
  isProxied,
  proxiedAddresses,
  proxiedOnSite,
  proxiedProvisioning,
  suggestedNoProxyLine,
} from '../../src/cluster/proxy/no-proxy-additions.js';
import { hostPort, unbracket } from '../../src/util/addresses.js';
import { curl } from '../shared/commands.js';
import { nodesWithAddresses, vipsWithDefaults } from '../shared/known-addresses.js';
import { proxyRejectsThisHost } from '../shared/proxy-replies.js';
import { warnIfSpareMirror } from '../shared/registry/spare-mirrors.js';
import { proxyRefusal, proxyTarget } from '../shared/requests.js';
import { uploadHosts } from '../shared/vsphere/esxi-hosts.js';
import { list, step } from '../shared/words.js';

function checkAddresses(cluster: Cluster): Finding[] {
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

async function checkServer(context: Context, connection: Connection): Promise<Finding> {
  const { cluster, probes, offline } = context;
  const { kind, host, target, url, route } = connection;
  const isApps = kind === 'ingress';
  const warning: Finding = {
    status: 'problem',
    target,
    code: 'proxied',
    message: `Nodes will reach ${host} through the proxy, which must then resolve and reach it.`,
    consequence: 'These requests take a detour, and depend on the proxy and its rules.',
  };
  // On a cloud the name does not exist yet, and asking would have the proxy cache that.
  if (offline || route.via !== 'proxy' || (isApps && cluster.isCloud)) return warning;

  // Nothing holds a managed VIP yet, so the proxy can only wait for it.
  const isUp = !isApps || cluster.balancer === 'user';
  const seen = await probes.node.http(url, { insecure: true, brief: !isUp });
  const { failure } = seen;
  if (!failure || failure.at === 'server') return warning;
  const proxyCause: Cause = { check: 'proxy.connect', target: proxyTarget(route.proxy) };
  const base = {
    status: 'problem',
    target,
    consequence: isApps
      ? 'The authentication, console and ingress operators cannot check their routes, and never become available.'
      : undefined,
    reproduce: curl(seen),
    dependsOn: [proxyCause],
  } satisfies Partial<Finding>;
  const opening = `Nodes will send requests for ${host} to the proxy`;
  const unsettled = { ...base, code: 'not-reached', message: `${opening}, but ${failure.detail}.` };
  const refusal = proxyRefusal(failure);
  // The proxy may only be waiting for a server that is not there yet.
  const mayBeWaiting = failure.login === 'unknown' || refusal === 'unreachable';
  if (!isUp && mayBeWaiting) return { ...warning, dependsOn: [proxyCause] };
  if (!refusal) return unsettled;
  if (
    refusal === 'unreachable' &&
    !(await answersDirectly(context, connection, failure.certificate !== undefined))
  ) {
    // The server's own check reports that it is down. Only vCenter's does not ask through the proxy.
    return kind === 'vcenter'
      ? { ...unsettled, dependsOn: [proxyCause, { check: 'vsphere.connect', target }] }
      : { ...warning, dependsOn: [proxyCause] };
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
    code: `proxy-${refusal}`,
    message: `${opening}, which ${what}: ${failure.detail}.`,
    mayBeOurPath: await proxyRejectsThisHost(context, seen),
    dependsOn: isMissingAnyway ? [proxyCause, { check: 'dns.apps' }] : [proxyCause],
  };
}

async function weighServer(context: Context, connection: Connection): Promise<Finding> {
  const finding = await checkServer(context, connection);
  return finding.code === 'proxied' ? finding : warnIfSpareMirror(context, connection.target, finding);
}

function checkApi({ host, target }: Connection): Finding {
  return {
    status: 'problem',
    target,
    code: 'api-proxied',
    message: `${host} is not on the effective noProxy list: the installer adds only api-int.`,
    consequence:
      'Whatever in the cluster uses the outer API name goes through the proxy, which rarely allows port 6443.',
  };
}

function checkProvisioning(cluster: Cluster): Finding[] {
  const provisioning = proxiedProvisioning(cluster);
  if (!provisioning) return [];
  return [
    {
      status: 'problem',
      target: provisioning.location.path,
      code: 'provisioning-proxied',
      message: `The provisioning network ${provisioning.cidr} is not on the effective noProxy list.`,
      consequence:
        'Requests to the hosts that are being installed go to the proxy, which cannot reach them, so the install fails.',
    },
  ];
}

async function proxiedEsxi(context: Context): Promise<string[]> {
  const names = (await uploadHosts(context)).map(({ name }) => name);
  return names.filter((name) => /^[\w.:-]+$/.test(name) && isProxied(context.cluster, name));
}

function checkEsxi(name: string): Finding {
  return {
    status: 'problem',
    target: hostPort(name, 443),
    code: 'esxi-proxied',
    message: `Nodes will reach the ESXi host ${name} through the proxy.`,
    consequence: 'What the cluster asks of an ESXi host itself depends on the proxy and its rules.',
  };
}

export default defineBuiltIn({
  id: 'proxy.no-proxy',
  title: 'What must bypass the proxy does',
  consequence: 'The operator that needs this server stays degraded, and the install times out.',
  offline: true,
  drawing: { place: 'Proxy' },
  codes: {
    'nodes-proxied': 'fail',
    'provisioning-proxied': 'fail',
    'proxy-denied': 'fail',
    'proxy-unresolved': 'fail',
    'proxy-unreachable': 'fail',
    'not-reached': 'inconclusive',
    proxied: 'warn',
    'api-proxied': 'warn',
    'esxi-proxied': 'warn',
  },
  explain: {
    does: "Builds the noProxy list that nodes will get and routes each flow by Go's rules. Fails when node addresses, VIPs or the provisioning network would be proxied, or when *.apps, vCenter, Prism, a BMC or a mirror would be and the proxy denies it, cannot resolve it, or cannot reach what answers directly. It is inconclusive when the request ends at the proxy for another reason. Otherwise being proxied warns.",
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
      Promise.all(servers.map((each) => weighServer(context, each))),
    ]);
    const cluster = { ...context.cluster, nodes, vips };
    const findings = [
      ...checkAddresses(cluster),
      ...serverFindings,
      ...proxied.filter(({ kind }) => kind === 'api').map(checkApi),
      ...checkProvisioning(cluster),
      ...esxiHosts.map(checkEsxi),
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
