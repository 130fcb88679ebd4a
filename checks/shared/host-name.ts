import type { Codes, Connection, Context, FindingWith, Vantage } from '../../src/built-in.js';
import { leadsToSelf } from '../../src/util/addresses.js';
import { distinct } from '../../src/util/lists.js';
import { getent, quote } from './commands.js';
import { nameserverCauses } from './dhcp/causes.js';
import {
  codeOf,
  describeMisses,
  digFor,
  DNS_CODES,
  dnsEvidence,
  dnsIsDown,
  isUnanswered,
  missesIn,
  notAsked,
  recordsFix,
  silenceFix,
} from './dns.js';
import { list, withNameserverStep } from './words.js';

export const HOST_NAME_CODES = {
  ...DNS_CODES,
  'hosts-file-only': 'fail',
  'installer-cannot-resolve': 'fail',
} satisfies Codes;

/**
 * Whether each of `vantages` can resolve a server's name: a pass, or the one most telling failure.
 * The caller leaves out a vantage whose proxy resolves the name for it.
 */
export async function checkHostName(
  context: Context,
  { host, location }: Pick<Connection, 'host' | 'location'>,
  vantages: Vantage[],
): Promise<FindingWith<typeof HOST_NAME_CODES>> {
  const { probes, site } = context;
  const base = { target: host, location };
  if (vantages.length === 0) return { ...base, status: 'pass', message: 'The proxy resolves this name.' };
  const lookup = probes.installer.resolve(host);
  const dns = vantages.includes('node') ? await probes.node.resolve(host) : undefined;
  if (dns?.dnsIsDown) return dnsIsDown(host);
  const system = await lookup;
  const evidence = [
    ...(dns ? dnsEvidence(dns) : []),
    `this host: ${system.addresses.join(', ') || 'no address'}`,
  ];

  const misses = missesIn(dns?.answers ?? []);
  if (dns && misses[0]) {
    const known = distinct([...dns.addresses, ...system.addresses]).filter(
      (address) => !leadsToSelf(address),
    );
    const onlyInHostsFile =
      dns.addresses.length === 0 && system.hostsFile.length > 0 && !isUnanswered(misses[0]);
    const opening = onlyInHostsFile
      ? `${host} is only in this host's /etc/hosts, which the nodes do not have`
      : `The nodes cannot resolve ${host}`;
    return {
      ...base,
      status: 'problem',
      code: onlyInHostsFile ? 'hosts-file-only' : codeOf(misses[0]),
      vantage: 'node',
      message: `${opening}: ${describeMisses(misses)}.`,
      evidence,
      fix: withNameserverStep(
        site,
        isUnanswered(misses[0]) ? silenceFix(misses[0]) : recordsFix(host, known, `address of ${host}`),
      ),
      dependsOn: nameserverCauses(context, 'wrong-nameserver'),
      reproduce: `${onlyInHostsFile ? `grep -iF ${quote(host)} /etc/hosts; ` : ''}${digFor(context, misses[0], host)}`,
    };
  }
  const untried = notAsked(host, dns?.answers ?? []);
  if (untried) return { ...base, ...untried };
  if (vantages.includes('installer') && system.addresses.length === 0) {
    const contrast = dns ? `, although the nodes' nameservers give ${list(dns.addresses)}` : '';
    return {
      ...base,
      status: 'problem',
      code: 'installer-cannot-resolve',
      vantage: 'installer',
      message: `This host ${system.dnsIsDown ? 'gets no answer for' : 'cannot resolve'} ${host}${contrast}.`,
      evidence,
      fix: system.dnsIsDown
        ? "Point this host's /etc/resolv.conf at a nameserver that answers for it."
        : `${dns ? 'Point' : 'Add the record, or point'} this host's /etc/resolv.conf at a nameserver that has it.`,
      reproduce: getent(host),
      dependsOn: system.dnsIsDown ? [{ check: 'dns.servers' }] : [],
    };
  }
  return { ...base, status: 'pass', message: `Resolves to ${list((dns ?? system).addresses)}.`, evidence };
}
