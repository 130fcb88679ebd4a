import { defineBuiltIn, type Context, type Connection, type Finding } from '../../src/built-in.js';
import { hostPort } from '../../src/model/addresses.js';
import { distinct } from '../../src/model/lists.js';
import { curl } from '../shared/commands.js';
import { uploadHosts } from '../vsphere/lib/esxi-hosts.js';
import { nodesWithAddresses, vipsWithDefaults } from '../shared/known-addresses.js';
import { correctedNoProxyLine } from '../../src/model/no-proxy-line.js';
import { proxyRefusal, proxyTarget } from '../shared/requests.js';
import { LOGIN_OPERATORS_STUCK, RENDERED_CONFIG_LOST, SERVICE_NETWORK_DARK } from '../shared/symptoms.js';
import { list, step } from '../shared/words.js';

/** A finding, and the noProxy entries that would clear it. */
type Gap = Finding & { entries: string[] };

const INSIDE_KINDS: Connection['kind'][] = ['ingress', 'vcenter', 'prism', 'bmc', 'mirror'];

function isProxied({ probes }: Context, host: string): boolean {
  return ['https', 'http'].some(
    (scheme) => probes.node.route(`${scheme}://${hostPort(host, 443)}`).via === 'proxy',
  );
}

async function proxiedAddresses(context: Context): Promise<Gap[]> {
  const [nodes, vips] = await Promise.all([nodesWithAddresses(context), vipsWithDefaults(context)]);
  const known = [
    ...nodes.flatMap(({ addresses }) => addresses),
    ...[...vips.api, ...vips.ingress].map(({ address }) => address),
  ];
  const entries = distinct(known).filter((address) => isProxied(context, address));
  if (entries.length === 0 || context.cluster.networks.machine.length === 0) return [];
  return [
    {
      status: 'fail',
      target: 'networking.machineNetwork',
      code: 'nodes-proxied',
      message: `Node addresses and VIPs must bypass the proxy, but neither the machine network nor noProxy covers ${list(entries)}.`,
      consequence: 'Traffic between nodes goes to the proxy, and the control plane never forms.',
      entries,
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
  const { addresses } = await probes.node.resolve(new URL(url).hostname.replace(/^\[|\]$/g, ''));
  return (await Promise.all(addresses.map((address) => probes.node.tcp(address, port)))).includes(
    'connected',
  );
}

async function proxiedServer(context: Context, connection: Connection): Promise<Gap> {
  const { cluster, probes, offline } = context;
  const { kind, host, target, url, route } = connection;
  const isApps = kind === 'ingress';
  const gap = {
    target,
    entries: [isApps ? `.${cluster.domain}` : host],
    consequence: isApps
      ? 'The authentication, console and ingress operators cannot check their routes, and never become available.'
      : undefined,
  };
  const warning: Gap = {
    ...gap,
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
  const proxyCause = { check: 'proxy.connect' as const, target: proxyTarget(route.proxy) };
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
    ...gap,
    status: 'fail',
    code: `proxy-${refusal}`,
    message: `Nodes will send requests for ${host} to the proxy, which ${what}: ${seen.failure.detail}.`,
    reproduce: curl(seen),
    dependsOn: [proxyCause, ...(isMissingAnyway ? [{ check: 'dns.apps' as const }] : [])],
  };
}

function proxiedApi({ cluster, flows }: Context): Gap[] {
  return flows.connections
    .filter(({ kind, from, route }) => kind === 'api' && from === 'node' && route.via === 'proxy')
    .map(({ host, target }) => ({
      status: 'warn',
      target,
      code: 'api-proxied',
      message: `${host} is not on the effective noProxy list: the installer adds only api-int.`,
      consequence:
        'Whatever in the cluster uses the outer API name goes through the proxy, which rarely allows port 6443.',
      entries: [`.${cluster.domain}`],
    }));
}

function proxiedProvisioning(context: Context): Gap[] {
  const { provisioning } = context.cluster.networks;
  if (!provisioning || !isProxied(context, provisioning.first)) return [];
  return [
    {
      status: 'warn',
      target: provisioning.location.path,
      code: 'provisioning-proxied',
      message: `The provisioning network ${provisioning.cidr} is not on the effective noProxy list.`,
      consequence: 'Requests to the hosts that are being installed go to the proxy, which cannot reach them.',
      entries: [provisioning.cidr],
    },
  ];
}

async function proxiedEsxi(context: Context): Promise<Gap[]> {
  const proxied = (await uploadHosts(context)).filter(
    ({ name }) => /^[\w.:-]+$/.test(name) && isProxied(context, name),
  );
  return proxied.map(({ name }) => ({
    status: 'warn',
    target: hostPort(name, 443),
    code: 'esxi-proxied',
    message: `Nodes will reach the ESXi host ${name} through the proxy.`,
    consequence: 'The control plane needs port 443 of the ESXi hosts, which the proxy may not reach.',
    entries: [name],
  }));
}

export default defineBuiltIn({
  id: 'proxy.no-proxy',
  title: 'What must bypass the proxy does',
  consequence: 'The operator that needs this server stays degraded, and the install times out.',
  offline: true,
  drawing: { place: 'Proxy' },
  explain: {
    does: "Builds the noProxy list that nodes will get and routes each flow by Go's rules. Fails when node addresses or VIPs would be proxied, or when *.apps, vCenter, Prism, a BMC or a mirror would be and the proxy denies it, cannot resolve it, or cannot reach what answers directly. Otherwise being proxied warns.",
    fix: 'Use the noProxy line that the report prints. A CIDR never matches a name.',
    waive: 'When you mean that traffic to go through the proxy.',
  },
  symptoms: [
    {
      pattern: RENDERED_CONFIG_LOST,
      cause: 'The noProxy list differs between bootstrap and the cluster, or lacks the API name.',
      likelihood: 'likely',
    },
    {
      pattern: /\.apps\.\S+.{0,80}: (Forbidden|Service Unavailable|Bad Gateway)/,
      cause: 'Route checks go to the proxy, which turns them away.',
      likelihood: 'likely',
    },
    {
      pattern: SERVICE_NETWORK_DARK,
      cause: 'Node addresses are not exempt from the proxy.',
      likelihood: 'possible',
    },
    {
      pattern: LOGIN_OPERATORS_STUCK,
      cause: '*.apps is missing from noProxy.',
      likelihood: 'possible',
    },
  ],
  skip: ({ cluster }) => (cluster.proxy ? undefined : 'The config sets no proxy.'),
  async run(context) {
    const { cluster, flows } = context;
    const inside = flows.connections.filter(
      ({ kind, from, route, port }) =>
        INSIDE_KINDS.includes(kind) &&
        from === 'node' &&
        route.via === 'proxy' &&
        !(kind === 'ingress' && port === 80),
    );
    const [addresses, servers, esxi] = await Promise.all([
      proxiedAddresses(context),
      Promise.all(inside.map((each) => proxiedServer(context, each))),
      proxiedEsxi(context),
    ]);
    const gaps = [...addresses, ...servers, ...proxiedApi(context), ...proxiedProvisioning(context), ...esxi];

    const effective = `Effective noProxy: ${cluster.proxy?.effectiveNoProxy.join(',')}`;
    const base = { vantage: 'node', location: cluster.locate('proxy.noProxy') } as const;
    if (gaps.length === 0)
      return [
        {
          ...base,
          evidence: [effective],
          status: 'pass',
          target: 'proxy.noProxy',
          message: 'Every known address and server on the site bypasses the proxy.',
        },
      ];
    const line = correctedNoProxyLine(
      cluster.config.proxy?.noProxy,
      distinct(gaps.flatMap(({ entries }) => entries)),
    );
    const fix = step(`Nodes now get ${cluster.proxy?.effectiveNoProxy.join(',')}. Under proxy, write:`, line);
    return gaps.map((gap) => ({ ...base, ...gap, evidence: [effective], fix }));
  },
});
