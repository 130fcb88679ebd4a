// Compares what DNS says of one node with what the inputs say. Each function gives at most one finding.
import type { Context, FindingBody, NameRecord, Resolution } from '../../../src/built-in.js';
import { familyOf } from '../../../src/util/addresses.js';
import { distinct } from '../../../src/util/lists.js';
import { dig } from '../../shared/commands.js';
import {
  contradicts,
  digFor,
  listDnsServers,
  missesIn,
  skipIfNotLookedUp,
  ptrRecordFix,
  recordsFix,
} from '../../shared/dns.js';
import { addressMissFinding, hasMiss, ptrMissFinding } from '../../shared/dns-miss.js';
import { list, withNameserverAdvice } from '../../shared/words.js';

/** None of the answer's addresses is the node's, or none of those in one IP family. */
function isWrongAnswer(expected: string[], answer: string[]): boolean {
  if (expected.length === 0 || answer.length === 0) return false;
  const rightFamilies = answer.filter((address) => expected.includes(address)).map(familyOf);
  const wrongFamilies = answer.filter((address) => contradicts(expected, address)).map(familyOf);
  return rightFamilies.length === 0 || wrongFamilies.some((family) => !rightFamilies.includes(family));
}

export function checkAddressRecords(
  context: Context,
  { addresses }: NameRecord,
  forward: Resolution,
): FindingBody | undefined {
  const { name, answers } = forward;
  const known = addresses.length > 0 ? addresses : forward.addresses;
  const placeholder = `address of ${name}`;
  const misses = missesIn(answers);
  if (hasMiss(misses))
    return addressMissFinding(context, { name, misses, addRecords: recordsFix(name, known, placeholder) });
  const wrong = answers.filter(({ values }) => isWrongAnswer(addresses, values));
  if (!wrong[0]) return skipIfNotLookedUp(name, answers);
  const seen = distinct(wrong.flatMap(({ values }) => values));
  return {
    status: 'problem',
    code: 'wrong-address',
    message: `${name} should point to ${list(addresses)}, but on ${listDnsServers(wrong)} it points to ${list(seen)}.`,
    fix: withNameserverAdvice(context.site, recordsFix(name, known, placeholder, 'Replace its records')),
    reproduce: digFor(context, wrong[0], name),
  };
}

/** For a name that passed `checkAddressRecords`. A further address only warns, since the inputs may name just one of a node's interfaces. */
export function checkExtraAddress(
  context: Context,
  { addresses }: NameRecord,
  { name, answers }: Resolution,
): FindingBody | undefined {
  const isExtra = (value: string): boolean => contradicts(addresses, value);
  const answer = answers.find(({ values }) => values.some(isExtra));
  return (
    answer && {
      status: 'problem',
      code: 'extra-address',
      message: `${name} should point to ${list(addresses)}, but on ${answer.nameserver.label} it also points to ${list(answer.values.filter(isExtra))}.`,
      consequence: 'The cluster uses addresses, but some connections to the node by name may fail.',
      fix: recordsFix(name, addresses, `address of ${name}`, 'Replace its records'),
      reproduce: digFor(context, answer, name),
    }
  );
}

/** `named` is the lookup of the node's name. Without a name that can be trusted, any PTR record will do. */
export function checkPtrRecord(
  record: NameRecord,
  address: string,
  reverse: Resolution,
  named?: Resolution,
): FindingBody | undefined {
  const ownNames = [named?.name, ...(named?.answers.flatMap(({ aliases }) => aliases) ?? [])];
  // A short name in the inputs matches that host name in any domain.
  const isOwn = (name: string): boolean => ownNames.includes(name) || name.split('.')[0] === record.name;
  const fix = ptrRecordFix(address, named?.name ?? (record.name?.includes('.') ? record.name : undefined));
  const wrong = named && reverse.answers.find(({ values }) => values.length > 0 && !values.some(isOwn));
  if (wrong) {
    const message = `The PTR record of ${address} should name ${named.name}, but on ${wrong.nameserver.label} it names ${list(wrong.values)}.`;
    const consequence = 'A node that gets no name from DHCP takes the wrong name from that record.';
    return {
      status: 'problem',
      code: 'wrong-ptr',
      message,
      consequence,
      fix,
      reproduce: dig(wrong.nameserver, address),
    };
  }
  const misses = missesIn(reverse.answers);
  if (!hasMiss(misses)) return skipIfNotLookedUp(address, reverse.answers);
  return {
    ...ptrMissFinding({ addresses: [address], owner: named?.name, misses, addRecords: fix }),
    consequence:
      'A node that gets no name from DHCP or its own settings calls itself localhost and cannot join.',
    step: 'If DHCP or a boot menu gives the node its name, show that with --site-file or --allow dhcp. If an ISO gives the name, waive this finding.',
  };
}
