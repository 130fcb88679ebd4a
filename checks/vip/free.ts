import {
  defineBuiltIn,
  type Context,
  type Finding,
  type FindingBody,
  type LocatedAddress,
  type Neighbour,
  type TlsObservation,
} from '../../src/built-in.js';
import { familyOf } from '../../src/util/addresses.js';
import { nc } from '../shared/commands.js';
import { unverified } from '../shared/findings.js';
import { vipsWithDefaults } from '../shared/known-addresses.js';
import { isProxyArp, REMEMBERED, showNeighbour } from '../shared/neighbours.js';

/** The cluster's own ports, and SSH, which a host with a firewall most often leaves open. */
const PORTS = [6443, 22623, 443, 80, 22];
const SENDS_DATA = ['handshake', 'plaintext', 'alert'];
const ACCEPTS = [...SENDS_DATA, 'closed', 'quiet'];
const FIX =
  'Pick a free address, or shut down what holds this one. If it is your own balancer, set loadBalancer.type to UserManaged under the platform.';

function conduct(seen: TlsObservation, port: number): string {
  if (seen.outcome === 'handshake')
    return `answers on port ${port} with a certificate for "${seen.certificate.subject}"`;
  return `${seen.outcome === 'refused' ? 'resets' : 'accepts'} connections to port ${port}`;
}

/** No port answered, so the neighbour table decides. */
async function checkSilence(context: Context, first: Neighbour): Promise<FindingBody> {
  const { address } = first;
  const segment = await context.probes.segment();
  let seen = first;
  // Else a holder that an earlier run found would pass in this one. It may also have a new MAC by now.
  if (seen.outcome === 'stale') seen = await segment.neighbour(address, 'full');
  if (first.outcome === 'stale' && seen.outcome === 'silent')
    seen = await segment.neighbour(address, 'quick');
  if (seen.outcome !== 'answered') {
    const message =
      seen.outcome === 'silent'
        ? `Nothing answers for ${address} on its own segment, though that is not proof: its holder may be off.`
        : `Nothing answers on ${address}, though silence is not proof that it is free.`;
    return { status: 'pass', message };
  }
  if (await isProxyArp(context, seen)) {
    const message = `The router ${seen.mac} answers for every address (proxy ARP); look in its own table for a holder.`;
    return { status: 'skip', unverified: true, message };
  }
  return {
    status: 'problem',
    code: 'in-use',
    message: `The VIP ${address} must be unused, but ${seen.mac} answers ${familyOf(address) === 4 ? 'ARP' : 'neighbour discovery'} for it.`,
    fix: `${FIX} ${REMEMBERED}`,
    reproduce: showNeighbour(address),
  };
}

async function judge(context: Context, { address, location }: LocatedAddress): Promise<Finding> {
  const { probes } = context;
  const [neighbour, seen] = await Promise.all([
    probes.segment().then((segment) => segment.neighbour(address, 'brief')),
    Promise.all(
      PORTS.map(async (port) => ({ port, ...(await probes.node.tls(address, port, { brief: true })) })),
    ),
  ]);
  const holder = neighbour.outcome === 'answered' ? neighbour.mac : undefined;
  const evidence = seen.map(({ port, outcome }) => `${address} port ${port}: ${outcome}`);
  const base = { target: location.path, location, vantage: 'node', evidence } as const;
  const talking = seen.find(({ outcome }) => SENDS_DATA.includes(outcome));
  const answer =
    talking ??
    seen.find(({ outcome }) => ACCEPTS.includes(outcome)) ??
    seen.find(({ outcome }) => outcome === 'refused');
  if (!answer && !holder && seen.some(({ outcome }) => outcome === 'untried')) {
    const message = `${address} was not tried, since so many other connections met silence. Run with --only vip.`;
    return { ...base, status: 'skip', unverified: true, message };
  }
  if (!answer) return { ...base, ...(await checkSilence(context, neighbour)) };
  return {
    ...base,
    status: 'problem',
    // A firewall on the way may reset or accept connections for any address.
    mayBeOurPath: !talking,
    code: 'in-use',
    message: `The VIP ${address} must be unused, but something ${conduct(answer, answer.port)}.${holder ? ` The MAC ${holder} answers for it.` : ''}`,
    fix: FIX,
    reproduce: nc(address, answer.port),
  };
}

export default defineBuiltIn({
  id: 'vip.free',
  title: 'Nothing holds the VIPs that the cluster will take',
  consequence: 'Two machines claim one address, and the API or the routes come and go.',
  drawing: { place: 'VIPs' },
  codes: { 'in-use': 'fail' },
  explain: {
    does: 'Knocks on five ports of each VIP that the cluster manages, for about a second, or longer on a distant site or with a longer --timeout. Any answer fails, a reset included; from outside the machine network, one that carries no data is inconclusive, since a firewall may send it. On the segment of this host or the --via host, an answer to ARP or neighbour discovery fails too, unless a router gives it for every address. An old entry in the neighbour table is no answer: the kernel is given up to nine seconds to ask again. Silence passes but is not proof.',
    fix: 'Pick unused addresses outside the DHCP range.',
    waive: 'When a firewall on the way resets connections to unused addresses.',
  },
  skip: ({ cluster }) => (cluster.balancer === 'cluster' ? undefined : 'The cluster manages no VIPs.'),
  async run(context) {
    const { api, ingress } = await vipsWithDefaults(context);
    if (api.length + ingress.length > 0)
      return Promise.all([...api, ...ingress].map((vip) => judge(context, vip)));
    const message = 'The config names no usable VIP, and DNS gives none.';
    return [unverified(`platform.${context.cluster.platform}`, message)];
  },
});
