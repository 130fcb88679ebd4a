import { isDeepStrictEqual } from 'node:util';
import {
  defineBuiltIn,
  type Cause,
  type Connection,
  type Context,
  type Finding,
  type HttpObservation,
} from '../../src/built-in.js';
import { hostPort } from '../../src/util/addresses.js';
import { curl, quote } from '../shared/commands.js';
import { isSameProxy } from '../shared/proxy-replies.js';
import { isProxyBroken } from '../shared/reach.js';
import { proxyRefusal, proxyTarget } from '../shared/requests.js';
import { uploadHosts } from '../shared/vsphere/esxi-hosts.js';
import { step } from '../shared/words.js';

type Destination = Pick<Connection, 'host' | 'target' | 'url'> & { kind: string };

/** The checks that would report why the shell's proxy failed. */
async function causesOf(
  { cluster, probes }: Context,
  { kind, host }: Destination,
  { route, failure }: HttpObservation,
  isDead: boolean,
): Promise<Cause[]> {
  const causes: Cause[] = failure?.kind === 'dns-down' ? [{ check: 'dns.servers' }] : [];
  const refusal = proxyRefusal(failure);
  if (refusal === 'unresolved' && kind === 'api' && (await probes.node.resolve(host)).addresses.length === 0)
    causes.push({ check: 'dns.api' });
  if (route.via !== 'proxy') return causes;
  const { http, https } = cluster.proxy ?? {};
  // A rejected login is the cluster's problem too only where it has the same one.
  const isShared = [https, http].some((proxy) =>
    isDead && failure?.kind === 'proxy-status'
      ? isDeepStrictEqual(route.proxy, proxy)
      : isSameProxy(route.proxy, proxy),
  );
  const code = isDead ? undefined : refusal ? 'denies-all' : 'login-unanswered';
  return isShared ? [...causes, { check: 'proxy.connect', target: proxyTarget(route.proxy), code }] : causes;
}

async function judge(context: Context, destination: Destination): Promise<Finding[]> {
  const { cluster, probes, offline } = context;
  const { kind, host, target, url } = destination;
  const route = probes.installer.route(url);
  if (route.via === 'direct') return [];
  const fix = step(
    'Before you run the installer:',
    `export NO_PROXY="\${NO_PROXY:-$no_proxy}",${quote(host)}`,
  );
  const base = { status: 'problem', target, vantage: 'installer', fix } as const;
  const opening = `This shell's ${route.setting} sends ${target} to a proxy`;
  const warning: Finding = {
    ...base,
    code: 'proxied',
    message: `${opening}, which must then resolve and reach it.`,
    consequence: "The installer's requests take a detour, and depend on the proxy and its rules.",
  };
  // On a cloud the name does not exist yet, and asking would have the proxy cache that.
  if (offline || (kind === 'api' && cluster.isCloud)) return [warning];
  const seen = await probes.installer.http(url, { insecure: true, brief: kind === 'api' });
  const { failure } = seen;
  if (!failure || failure.at === 'server') return [warning];
  const isDead = await isProxyBroken(context, seen, 'installer');
  const refusal = proxyRefusal(failure);
  const isUntried = failure.kind === 'untried';
  // Nothing serves the API yet, so a proxy that cannot reach it may still be sound.
  if (!isDead && kind === 'api' && (isUntried || refusal === 'unreachable')) return [warning];
  return [
    {
      ...base,
      code: isDead ? 'proxy-unusable' : isUntried ? 'untried' : `proxy-${refusal ?? 'denied'}`,
      message: `${opening}, but ${failure.detail}.`,
      reproduce: route.via === 'proxy' ? curl(seen) : undefined,
      dependsOn: await causesOf(context, destination, seen, isDead),
    },
  ];
}

async function esxiDestinations(context: Context): Promise<Destination[]> {
  // Without a proxy for a made-up name there is none for ESXi either, and vCenter need not be asked.
  if (
    context.cluster.method !== 'ipi' ||
    context.probes.installer.route('https://any.invalid').via === 'direct'
  )
    return [];
  const hosts = (await uploadHosts(context)).filter(({ domain }) => !domain.template);
  return hosts.map(({ name }) => ({
    kind: 'esxi',
    host: name,
    target: hostPort(name, 443),
    url: `https://${hostPort(name, 443)}/`,
  }));
}

export default defineBuiltIn({
  id: 'proxy.shell',
  title: "This shell's proxy variables let the installer reach the site",
  consequence: 'The installer itself cannot reach that server, however well the cluster comes up.',
  offline: true,
  drawing: { place: 'Proxy', problemsOnly: true },
  codes: {
    'proxy-unusable': 'fail',
    'proxy-denied': 'fail',
    'proxy-unresolved': 'fail',
    'proxy-unreachable': 'fail',
    untried: 'inconclusive',
    proxied: 'warn',
  },
  explain: {
    does: "Applies HTTPS_PROXY and NO_PROXY by Go's rules, as openshift-install will, to the API, vCenter, Prism and the ESXi hosts. Fails when they lead to a proxy that is dead or refuses them, and warns when it lets them through. A login that the proxy never answers is inconclusive.",
    fix: 'Add the names to NO_PROXY in the shell that runs the installer. The proxy block of the config does not apply to it.',
    waive: 'When this host reaches the site only through the proxy.',
  },
  async run(context) {
    const known = context.flows.connections.filter(
      ({ kind, from }) => from === 'installer' && ['api', 'vcenter', 'prism'].includes(kind),
    );
    const checkAll = async (destinations: Destination[]): Promise<Finding[]> =>
      (await Promise.all(destinations.map((each) => judge(context, each)))).flat();
    const findings = (await Promise.all([checkAll(known), esxiDestinations(context).then(checkAll)])).flat();
    if (findings.length === 0) {
      return [
        {
          status: 'pass',
          target: 'NO_PROXY',
          vantage: 'installer',
          message: 'The installer will reach the site directly.',
        },
      ];
    }
    // A proxy that is down or rejects the login is one cause, however many servers lie behind it.
    const down = findings.find(({ code }) => code === 'proxy-unusable');
    if (!down) return findings;
    const fix = findings.map((finding) => finding.fix).join('\n');
    return findings.map((finding) =>
      finding === down
        ? { ...finding, fix }
        : { ...finding, dependsOn: [{ check: 'proxy.shell', target: down.target }] },
    );
  },
});
