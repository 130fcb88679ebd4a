import { canonicalAddress, reverseName, type Family } from '../../util/addresses.js';
import { distinct } from '../../util/lists.js';
import { memoize } from '../memo.js';
import type { DnsAnswer, Nameserver, NameserverHealth, Resolution } from '../observations.js';
import type { Scope } from '../scope.js';
import type { DnsProbes, VantageProbes } from '../types.js';
import type { DnsClient } from './client.js';
import type { DnsReply, Question } from './wire.js';

export interface ResolverOptions {
  nameservers: Nameserver[];
  /** The same client each time, so that its pace holds for every query. */
  clientFor(this: void, nameserver: Nameserver): DnsClient;
  /** The families that nodes have, primary first. */
  families: Family[];
  searchDomains: string[];
  /** The name that tests whether a server answers. The install will ask for it too. */
  knownName: string;
  scope: Scope;
}

const ADDRESS_TYPE = { 4: 'A', 6: 'AAAA' } as const;
// A forwarder with a dead upstream is silent about most names, but any server answers for localhost itself.
const LOCAL_QUESTION: Question = { name: 'localhost', type: 'A', recurse: false };

export function resolutionOfAddress(name: string): Resolution | undefined {
  const address = canonicalAddress(name);
  return address === undefined
    ? undefined
    : { name, addresses: [address], answers: [], hostsFile: [], dnsIsDown: false };
}

/** The nodes' view of DNS: asks each DNS server separately, and leaves out those that do not answer. */
export function createResolver(options: ResolverOptions): DnsProbes & Pick<VantageProbes, 'resolve'> {
  const { clientFor, families, searchDomains, knownName, scope } = options;
  const clients = options.nameservers.map((nameserver) => clientFor(nameserver));

  const stateOf = async (
    send: (question: Question) => Promise<DnsReply>,
  ): Promise<NameserverHealth['state']> => {
    const states = [{ name: knownName, type: 'A', recurse: true } as const, LOCAL_QUESTION].map(
      async (question) => {
        const { outcome } = await send(question);
        if (outcome === 'untried') return 'silent';
        return outcome === 'silent' || outcome === 'closed' || outcome === 'malformed' ? outcome : 'answers';
      },
    );
    const first = await Promise.race(states);
    return first === 'answers' || (await Promise.all(states)).includes('answers') ? 'answers' : first;
  };
  const health = memoize(() =>
    Promise.all(
      clients.map(async (client) => ({
        nameserver: client.nameserver,
        state: await stateOf((question) => client.ask(question)),
      })),
    ),
  );
  const askEach = async (query: (client: DnsClient) => Promise<DnsReply>): Promise<DnsAnswer[]> => {
    const states = await health();
    const working = clients.filter((_, index) => states[index]?.state === 'answers');
    return Promise.all(
      working.map(async (client) => ({ nameserver: client.nameserver, ...(await query(client)) })),
    );
  };

  const addressesOf = async (client: DnsClient, name: string, bothFamilies: boolean): Promise<DnsReply> => {
    const others = ([4, 6] as const).filter((family) => bothFamilies && !families.includes(family));
    const replies = await Promise.all([
      ...families.map((family) => client.ask({ name, type: ADDRESS_TYPE[family], recurse: true })),
      // dnsmasq passes a family that it has no record for to its upstream, which may never answer.
      ...others.map((family) => client.ask({ name, type: ADDRESS_TYPE[family], recurse: true }, 'brief')),
    ]);
    const { outcome = 'untried', aliases = [] } =
      replies.find(({ values }) => values.length > 0) ?? replies[0] ?? {};
    return { outcome, aliases, values: replies.flatMap(({ values }) => values) };
  };

  const search = async (client: DnsClient, name: string, bothFamilies: boolean): Promise<DnsReply> => {
    for (const domain of name.includes('.') ? [] : searchDomains) {
      const reply = await addressesOf(client, `${name}.${domain}`, bothFamilies);
      if (reply.outcome === 'answered') return reply;
    }
    return addressesOf(client, name.replace(/\.$/, ''), bothFamilies);
  };

  return {
    health,
    async resolve(name, { bothFamilies = false } = {}) {
      const literal = resolutionOfAddress(name);
      if (literal) return literal;
      const answers = await askEach((client) => search(client, name.toLowerCase(), bothFamilies));
      const addresses = distinct(answers.flatMap(({ values }) => values)).sort();
      return { name, addresses, answers, hostsFile: [], dnsIsDown: answers.length === 0 };
    },
    async answersOverTcp(nameserver) {
      return (
        (await stateOf((question) => clientFor(nameserver).askOverTcp(question, scope.timeoutMs))) ===
        'answers'
      );
    },
    query(name, type, { recurse = true, servers } = {}) {
      const question = { name: name.toLowerCase(), type, recurse };
      if (!servers) return askEach((client) => client.ask(question));
      const others = servers.map((address) => ({ address, port: 53, label: address }));
      return Promise.all(
        others.map(async (nameserver) => ({ nameserver, ...(await clientFor(nameserver).ask(question)) })),
      );
    },
    async reverse(address) {
      const name = reverseName(address);
      const answers = await askEach((client) => client.ask({ name, type: 'PTR', recurse: true }));
      return { name, addresses: [address], answers, hostsFile: [], dnsIsDown: answers.length === 0 };
    },
  };
}
