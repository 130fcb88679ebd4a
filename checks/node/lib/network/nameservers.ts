// The other checks ask the DNS servers that the inputs name. This asks those that a node really has, where they differ.
import type { Cause, DnsAnswer, Finding } from '../../../../src/built-in.js';
import { mayAutoConfigure } from '../../../../src/cluster/nodes/nmstate.js';
import { canonicalAddress, isRoutable } from '../../../../src/util/addresses.js';
import { distinct } from '../../../../src/util/lists.js';
import { dig } from '../../../shared/commands.js';
import { isUnanswered } from '../../../shared/dns.js';
import { describeAnswers } from '../../../shared/dns-miss.js';
import { list } from '../../../shared/words.js';
import { problem, type NodeContext } from './seen.js';

const MOST_NAMES = 4;
const FIX = 'Give the node the right DNS servers, by DHCP or with nameserver=, and boot it again.';

/** A few of the names that a node must resolve by itself. */
function neededNames({ flows }: NodeContext): string[] {
  const records = flows.names.filter(({ kind, need }) => kind.startsWith('api') && need.node === 'required');
  const direct = flows.connections.filter(
    ({ kind, from, need, route }) =>
      ['proxy', 'mirror', 'egress', 'vcenter'].includes(kind) &&
      from === 'node' &&
      need === 'required' &&
      route.via !== 'proxy',
  );
  const names = [...records.flatMap(({ name }) => name ?? []), ...direct.map(({ host }) => host)];
  return distinct(names.filter((name) => name.includes('.') && !canonicalAddress(name))).slice(0, MOST_NAMES);
}

interface Comparison {
  name: string;
  /** What the servers in the inputs answer. */
  expected: string[];
  answers: DnsAnswer[];
}

/** A name that the servers in the inputs lack too is for the DNS checks to report. */
async function compare(context: NodeContext, servers: string[]): Promise<Comparison[]> {
  const { dns } = context.seen.probes;
  const type = context.cluster.networks.families[0] === 6 ? 'AAAA' : 'A';
  const compared = neededNames(context).map(async (name) => {
    const [named, answers] = await Promise.all([dns.query(name, type), dns.query(name, type, { servers })]);
    return { name, expected: named.flatMap(({ values }) => values), answers };
  });
  return (await Promise.all(compared)).filter(({ expected }) => expected.length > 0);
}

function findFault({ seen, cluster }: NodeContext, compared: Comparison[]): Partial<Finding> | undefined {
  const faults = compared.flatMap(({ name, expected, answers }) =>
    answers
      .filter(({ outcome }) => outcome !== 'untried')
      // Public names have other addresses for each client.
      .filter(
        ({ values }) =>
          values.length === 0 ||
          (name.endsWith(`.${cluster.domain}`) && !values.some((each) => expected.includes(each))),
      )
      .map((answer) => ({ name, expected, answer })),
  );
  const fault = faults.find(({ answer }) => !isUnanswered(answer)) ?? faults[0];
  if (!fault) return undefined;
  const { name, expected, answer } = fault;
  const reproduce = dig(answer.nameserver, name);
  if (answer.values.length > 0) {
    const message = `${answer.nameserver.label} gives ${list(answer.values)} for ${name}, not ${list(distinct(expected))}.`;
    return { message, reproduce, uncertainty: 'That may be another address of the same load balancer.' };
  }
  const misses = faults.filter((each) => each.name === name).map((each) => each.answer);
  // A resolver passes over a silent server, but takes "no such name" as final.
  const hasOther = misses.every(isUnanswered) && misses.length < seen.network.nameservers.length;
  return {
    message: `For ${name}, ${describeAnswers(misses)}.`,
    reproduce,
    survivable: hasOther
      ? 'Lookups that try that server first wait for seconds, and then go to another server.'
      : undefined,
  };
}

export async function checkNameservers(context: NodeContext): Promise<Finding[]> {
  const { seen } = context;
  const { node, site, network, host, isConfigured } = seen;
  if (isConfigured && host && (host.nameservers.length > 0 || !mayAutoConfigure(host.links, 'auto-dns')))
    return [];
  const dependsOn: Cause[] = [
    { check: 'boot.dhcp', target: 'nameservers' },
    { check: 'dns.servers', code: 'none-known' },
    { check: 'node.network', target: `${node.label} route` },
  ];
  const base = { consequence: 'The node cannot find the API or a registry.', fix: FIX, dependsOn };
  if (network.nameservers.length === 0)
    return [
      problem(seen, 'nameservers', {
        ...base,
        code: 'no-nameserver',
        message: `${node.label} has no DNS server.`,
      }),
    ];
  const named = site.nameservers.map(({ address }) => address);
  const others = network.nameservers.filter((address) => !named.includes(address) && isRoutable(address));
  const fault = others.length > 0 && findFault(context, await compare(context, others));
  if (!fault) return [];
  const message = `${node.label} asks ${list(network.nameservers)} for names, while the other checks ask ${list(named)}. ${fault.message}`;
  const fix = `${FIX} If it has the right ones, name them with --nameserver.`;
  return [problem(seen, 'nameservers', { ...base, ...fault, code: 'wrong-nameserver', message, fix })];
}
