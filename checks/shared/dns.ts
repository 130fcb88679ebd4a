import type {
  Codes,
  Context,
  DnsAnswer,
  DnsOutcome,
  Finding,
  FindingWith,
  Resolution,
} from '../../src/built-in.js';
import { bindLine, bindPointerLine, dnsmasqLine } from '../../src/formats/dns-records.js';
import { familyOf } from '../../src/util/addresses.js';
import { distinct } from '../../src/util/lists.js';
import { dig } from './commands.js';
import { list, step } from './words.js';

const SAID: Record<DnsOutcome, string> = {
  answered: 'has no address of a family that the cluster uses',
  nxdomain: 'says that the name does not exist (NXDOMAIN)',
  'no-data': 'knows the name but has no address for it',
  servfail: 'fails to look it up (SERVFAIL)',
  refused: 'refuses the query (REFUSED)',
  malformed: 'sends a reply that cannot be read',
  truncated: 'sends a truncated reply and does not answer over TCP',
  closed: 'stopped listening',
  silent: 'does not answer this query',
  untried: 'was not asked, since it had stopped answering',
};

/** What `codeOf` and `dnsIsDown` give. */
export const DNS_CODES = {
  'no-nameserver': 'inconclusive',
  nxdomain: 'fail',
  'no-data': 'fail',
  servfail: 'fail',
  refused: 'fail',
  malformed: 'fail',
  truncated: 'fail',
  closed: 'fail',
  silent: 'fail',
  untried: 'inconclusive',
} satisfies Codes;

export function codeOf({ outcome }: DnsAnswer): keyof typeof DNS_CODES {
  return outcome === 'answered' ? 'no-data' : outcome;
}

/** Silence says nothing of whether there is a record. */
export function isUnanswered({ outcome }: DnsAnswer): boolean {
  return ['silent', 'closed', 'truncated', 'malformed', 'untried'].includes(outcome);
}

/** Those of the answers that give no address, the most telling first. A query that was not sent is no miss. */
export function missesIn<Answer extends DnsAnswer>(
  answers: Answer[],
  addressesOf = ({ values }: Answer): string[] => values,
): Answer[] {
  return answers
    .filter((answer) => answer.outcome !== 'untried' && addressesOf(answer).length === 0)
    .sort((a, b) => Number(isUnanswered(a)) - Number(isUnanswered(b)));
}

/** For a name that has no miss, but that some nameserver was never asked for. */
export function notAsked(target: string, answers: DnsAnswer[]): FindingWith<typeof DNS_CODES> | undefined {
  const untried = answers.filter(({ outcome }) => outcome === 'untried');
  if (untried.length === 0) return undefined;
  const message = `Not looked up, since ${serversOf(untried)} left so many other queries unanswered. Mend those, or run this check alone with --only.`;
  return { status: 'skip', unverified: true, target, code: 'untried', vantage: 'node', message };
}

export function silenceFix({ nameserver }: DnsAnswer): string {
  return `Find out why ${nameserver.label} gives no answer: check the forwarders and delegations for this name, and that UDP and TCP port 53 are open. If it should hold the record itself, add it there.`;
}

export function serversOf(answers: DnsAnswer[]): string {
  return list(distinct(answers.map(({ nameserver }) => nameserver.label)));
}

/** What each nameserver said instead of giving an address. */
export function describeMisses(answers: DnsAnswer[]): string {
  const clauses = answers.map(({ nameserver, outcome, aliases }) => {
    const alias = aliases.length > 0 ? `follows a CNAME to ${aliases.at(-1)} and then ` : '';
    return `nameserver ${nameserver.label} ${alias}${SAID[outcome]}`;
  });
  return distinct(clauses).join('; ');
}

export function dnsEvidence({ name, answers }: Resolution): string[] {
  return answers.map(({ nameserver, outcome, aliases, values }) =>
    [
      `${nameserver.label}: ${name}`,
      ...aliases.map((alias) => `CNAME ${alias}`),
      values.join(', ') || outcome,
    ].join(' -> '),
  );
}

export function digFor({ cluster }: Context, answer: DnsAnswer, name: string): string {
  return dig(answer.nameserver, name, ...(cluster.networks.families[0] === 6 ? ['AAAA'] : []));
}

export function dnsIsDown(target: string): FindingWith<typeof DNS_CODES> {
  const message = 'No nameserver answers, so this cannot be looked up.';
  return {
    status: 'problem',
    target,
    code: 'no-nameserver',
    vantage: 'node',
    message,
    dependsOn: [{ check: 'dns.servers' }],
  };
}

/** Stands in for whatever needs the cluster's domain when the config does not give a usable one. */
export const NO_DOMAIN = {
  status: 'problem',
  target: 'baseDomain',
  code: 'no-cluster-domain',
  message: 'metadata.name and baseDomain do not make a DNS name, so there is nothing to look up.',
  dependsOn: [{ check: 'config.names' }, { check: 'config.fields' }],
} satisfies Finding;

/** BIND and dnsmasq lines. An address that is not known stands in angle brackets. */
export function recordsFix(name: string, known: string[], unknown: string, verb = 'Add the records'): string {
  if (!/^(\*\.)?[\w.-]+$/.test(name)) return 'Give it a valid DNS name, and a record for that name.';
  const addresses = known.length > 0 ? known : [`<${unknown}>`];
  return [
    step(`${verb}. In a BIND zone:`, ...addresses.map((address) => bindLine(name, address))),
    step('Or in dnsmasq:', ...addresses.map((address) => dnsmasqLine(name, address))),
  ].join('\n');
}

export function pointerFix(address: string, name = '<host name>'): string {
  return [
    step('Set the PTR records. In the BIND reverse zone:', bindPointerLine(name, address)),
    step('Or in dnsmasq:', dnsmasqLine(name, address)),
  ].join('\n');
}

/** The list has addresses of this family, and this one is not among them. */
export function contradicts(expected: string[], address: string): boolean {
  return !expected.includes(address) && expected.some((each) => familyOf(each) === familyOf(address));
}
