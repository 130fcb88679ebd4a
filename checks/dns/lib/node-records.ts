// Compares what DNS says of one node with what the inputs say. Each function gives at most one finding.
import type { Context, FindingBody, NameRecord, Resolution } from '../../../src/built-in.js';
import { dig } from '../../shared/commands.js';
import {
  contradicts,
  digFor,
  listDnsServers,
  missesIn,
  notLookedUp,
  ptrRecordFix,
  recordsFix,
} from '../../shared/dns.js';
import { addressMissFinding, hasMiss, ptrMissFinding } from '../../shared/dns-miss.js';
import { list, withNameserverStep } from '../../shared/words.js';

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
  const wrong = answers.filter(
    ({ values }) =>
      addresses.length > 0 && values.length > 0 && !values.some((value) => addresses.includes(value)),
  );
  if (!wrong[0]) return notLookedUp(name, answers);
  return {
    status: 'problem',
    code: 'wrong-address',
    message: `${name} should point to ${list(addresses)}, but on ${listDnsServers(wrong)} it points to ${list(wrong[0].values)}.`,
    fix: withNameserverStep(context.site, recordsFix(name, known, placeholder, 'Replace its records')),
    reproduce: digFor(context, wrong[0], name),
  };
}

/** A further address only warns, since the inputs may name just one of a node's interfaces. */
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

/** Without `forward`, the node's name is not known, so any PTR record will do. */
export function checkPtrRecord(
  record: NameRecord,
  address: string,
  reverse: Resolution,
  forward?: Resolution,
): FindingBody | undefined {
  const ownNames = [forward?.name, ...(forward?.answers.flatMap(({ aliases }) => aliases) ?? [])];
  const isOwn = (name: string): boolean => ownNames.includes(name) || name.split('.')[0] === record.name;
  const fix = ptrRecordFix(address, forward?.name ?? (record.name?.includes('.') ? record.name : undefined));
  const wrong = reverse.answers.find(({ values }) => forward && values.length > 0 && !values.some(isOwn));
  if (wrong) {
    const message = `The PTR record of ${address} should name ${forward?.name}, but on ${wrong.nameserver.label} it names ${list(wrong.values)}.`;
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
  if (!hasMiss(misses)) return notLookedUp(address, reverse.answers);
  return {
    ...ptrMissFinding({ addresses: [address], owner: forward?.name, misses, addRecords: fix }),
    consequence:
      'A node that gets no name from DHCP or its own settings calls itself localhost and cannot join.',
    step: 'If DHCP or a boot menu gives the node its name, show that with --site-file or --allow dhcp. If an ISO gives the name, waive this finding.',
  };
}
