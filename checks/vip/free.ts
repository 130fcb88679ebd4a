import {
  defineBuiltIn,
  type Context,
  type Finding,
  type LocatedAddress,
  type TlsObservation,
} from '../../src/built-in.js';
import { nc } from '../shared/commands.js';
import { vipsWithDefaults } from '../shared/known-addresses.js';

/** The cluster's own ports, and SSH, which a host with a firewall most often leaves open. */
const PORTS = [6443, 22623, 443, 80, 22];
const SENDS_DATA = ['handshake', 'plaintext', 'alert'];
const ACCEPTS = [...SENDS_DATA, 'closed', 'quiet'];

function conduct(seen: TlsObservation, port: number): string {
  if (seen.outcome === 'handshake')
    return `answers on port ${port} with a certificate for "${seen.certificate.subject}"`;
  return `${seen.outcome === 'refused' ? 'resets' : 'accepts'} connections to port ${port}`;
}

async function judge({ probes, site }: Context, { address, location }: LocatedAddress): Promise<Finding> {
  const seen = await Promise.all(
    PORTS.map(async (port) => ({ port, ...(await probes.node.tls(address, port, { brief: true })) })),
  );
  const evidence = seen.map(({ port, outcome }) => `${address} port ${port}: ${outcome}`);
  const base = { target: location.path, location, vantage: 'node', evidence } as const;
  const talking = seen.find(({ outcome }) => SENDS_DATA.includes(outcome));
  const answer =
    talking ??
    seen.find(({ outcome }) => ACCEPTS.includes(outcome)) ??
    seen.find(({ outcome }) => outcome === 'refused');
  if (!answer && seen.some(({ outcome }) => outcome === 'untried')) {
    const message = `${address} was not tried, since so many other connections met silence. Run with --only vip.`;
    return { ...base, status: 'skip', unverified: true, message };
  }
  if (!answer)
    return {
      ...base,
      status: 'pass',
      message: `Nothing answers on ${address}, though silence is not proof that it is free.`,
    };
  const mayBeFirewall = !talking && (await site.isOutside());
  return {
    ...base,
    status: mayBeFirewall ? 'warn' : 'fail',
    unverified: mayBeFirewall,
    code: 'in-use',
    message: `The VIP ${address} must be unused, but something ${conduct(answer, answer.port)}.${mayBeFirewall ? ' From outside the machine network that may be a firewall: test from there.' : ''}`,
    fix: 'Pick a free address, or shut down what holds this one. If it is your own balancer, set loadBalancer.type to UserManaged under the platform.',
    reproduce: nc(address, answer.port),
  };
}

export default defineBuiltIn({
  id: 'vip.free',
  title: 'Nothing holds the VIPs that the cluster will take',
  consequence: 'Two machines claim one address, and the API or the routes come and go.',
  drawing: { place: 'VIPs' },
  codes: ['in-use'],
  explain: {
    does: 'Knocks on five ports of each VIP that the cluster manages, for about a second, or longer on a distant site or with a longer --timeout. Any answer fails, a reset included; from outside the machine network, only one that carries data does. Silence passes but is not proof.',
    fix: 'Pick unused addresses outside the DHCP range.',
    waive: 'When a firewall on the way resets connections to unused addresses.',
  },
  symptoms: [
    {
      pattern: /vip\b.{0,60}is already in use/i,
      cause: 'Another machine holds a VIP.',
      likelihood: 'likely',
    },
  ],
  skip: ({ cluster }) => (cluster.balancer === 'cluster' ? undefined : 'The cluster manages no VIPs.'),
  async run(context) {
    const { api, ingress } = await vipsWithDefaults(context);
    if (api.length + ingress.length > 0)
      return Promise.all([...api, ...ingress].map((vip) => judge(context, vip)));
    const message = 'The config names no usable VIP, and DNS gives none.';
    return [{ status: 'skip', target: `platform.${context.cluster.platform}`, unverified: true, message }];
  },
});
