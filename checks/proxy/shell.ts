import { isDeepStrictEqual } from 'node:util';
import {
  defineBuiltIn,
  type Cause,
  type Connection,
  type Context,
  type Finding,
} from '../../src/built-in.js';
import { hostPort } from '../../src/model/addresses.js';
import { curl, quote } from '../shared/commands.js';
import { uploadHosts } from '../vsphere/lib/esxi-hosts.js';
import { proxyRefusal, proxyTarget } from '../shared/requests.js';
import { step } from '../shared/words.js';

type Destination = Pick<Connection, 'host' | 'target' | 'url'> & { kind: string };

async function judge(
  { cluster, probes, offline }: Context,
  { kind, host, target, url }: Destination,
): Promise<Finding[]> {
  const route = probes.installer.route(url);
  if (route.via === 'direct') return [];
  const base = { target, vantage: 'installer' } as const;
  const fix = step(
    'Before you run the installer:',
    `export NO_PROXY="\${NO_PROXY:-$no_proxy}",${quote(host)}`,
  );
  const opening = `This shell's ${route.setting} sends ${target} to a proxy`;
  // On a cloud the name does not exist yet, and asking would have the proxy cache that.
  const seen =
    offline || (kind === 'api' && cluster.isCloud)
      ? undefined
      : await probes.installer.http(url, { insecure: true, brief: kind === 'api' });
  const refusal = proxyRefusal(seen?.failure);
  // Nothing serves the API yet, so a proxy that cannot reach it may still be sound.
  const isUntried = seen?.failure?.kind === 'untried';
  const isRefused =
    (seen?.failure?.at === 'proxy' && !isUntried) ||
    (refusal !== undefined && (refusal !== 'unreachable' || kind !== 'api'));
  if (!seen?.failure || !isRefused) {
    return [
      {
        ...base,
        status: 'warn',
        code: 'proxied',
        message: `${opening}, which must then resolve and reach it.`,
        fix,
      },
    ];
  }
  const isClusterProxy = route.via === 'proxy' && isDeepStrictEqual(route.proxy, cluster.proxy?.https);
  const isMissingAnyway =
    refusal === 'unresolved' && kind === 'api' && (await probes.node.resolve(host)).addresses.length === 0;
  const dependsOn: Cause[] = [];
  if (isMissingAnyway) dependsOn.push({ check: 'dns.api' });
  if (isClusterProxy && seen.failure.at === 'proxy')
    dependsOn.push({ check: 'proxy.connect', target: proxyTarget(route.proxy) });
  if (seen.failure.kind === 'dns-down') dependsOn.push({ check: 'dns.servers' });
  return [
    {
      ...base,
      status: 'problem',
      code: refusal ? `proxy-${refusal}` : 'proxy-unusable',
      message: `${opening}, but ${seen.failure.detail}.`,
      fix,
      reproduce: route.via === 'proxy' ? curl(seen) : undefined,
      dependsOn,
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
  codes: ['proxied', 'proxy-unusable', 'proxy-denied', 'proxy-unresolved', 'proxy-unreachable'],
  explain: {
    does: "Applies HTTPS_PROXY and NO_PROXY by Go's rules, as openshift-install will, to the API, vCenter, Prism and the ESXi hosts. Fails when they lead to a proxy that refuses them, and warns when it does not.",
    fix: 'Add the names to NO_PROXY in the shell that runs the installer. The proxy block of the config does not apply to it.',
    waive: 'When this host reaches the site only through the proxy.',
  },
  async run(context) {
    const known = context.flows.connections.filter(
      ({ kind, from }) => from === 'installer' && ['api', 'vcenter', 'prism'].includes(kind),
    );
    const judgeAll = async (destinations: Destination[]): Promise<Finding[]> =>
      (await Promise.all(destinations.map((each) => judge(context, each)))).flat();
    const findings = (await Promise.all([judgeAll(known), esxiDestinations(context).then(judgeAll)])).flat();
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
