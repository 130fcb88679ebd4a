// Encodes a DNS query and decodes its reply.
import { Packet } from 'dns2';
import { canonicalAddress } from '../../util/addresses.js';
import type { DnsAnswer } from '../observations.js';

export interface Question {
  name: string;
  type: 'A' | 'AAAA' | 'PTR' | 'NS' | 'SOA';
  recurse: boolean;
}

type Resource = ReturnType<typeof Packet.parse>['answers'][number];

export type DnsReply = Omit<DnsAnswer, 'nameserver'>;

const HEADER_BYTES = 12;
/** Where each field starts in the header. */
const OFFSET = { flags: 2, questions: 4, answers: 6, authorities: 8 };
const RCODE = { noError: 0, nxdomain: 3, refused: 5 };
const IS_REPLY = 0x80;
const IS_TRUNCATED = 0x02;
const SMALLEST_ENTRY_BYTES = 5;

export function emptyReply(outcome: DnsReply['outcome']): DnsReply {
  return { outcome, values: [], aliases: [] };
}

/** Whether the server sent a valid reply, even a negative one. */
export function isAnswer({ outcome }: Pick<DnsReply, 'outcome'>): boolean {
  return ['answered', 'nxdomain', 'no-data', 'servfail', 'refused'].includes(outcome);
}

/** Undefined for a name that DNS cannot carry. */
export function encodeQuery(id: number, { name, type, recurse }: Question): Buffer | undefined {
  if (name.length > 253 || name.split('.').some((label) => label.length > 63)) return undefined;
  const packet = new Packet();
  packet.header.id = id;
  packet.recursive = recurse;
  packet.questions.push(new Packet.Question(name, Packet.TYPE[type], Packet.CLASS.IN));
  return packet.toBuffer();
}

function valueOf(record: Resource): string | undefined {
  if (record.address !== undefined) return canonicalAddress(record.address);
  return (record.domain ?? record.ns ?? record.primary)?.toLowerCase();
}

function followAliases(records: Resource[], question: Question): Pick<DnsReply, 'values' | 'aliases'> {
  const valuesAt = (owner: string, type: number): string[] =>
    records
      .filter((record) => record.type === type && record.name.toLowerCase() === owner)
      .flatMap((record) => valueOf(record) ?? []);
  const aliases: string[] = [];
  let owner = question.name;
  for (;;) {
    const [alias] = valuesAt(owner, Packet.TYPE.CNAME);
    if (alias === undefined || aliases.includes(alias)) break;
    aliases.push(alias);
    owner = alias;
  }
  return { values: [...new Set(valuesAt(owner, Packet.TYPE[question.type]))].sort(), aliases };
}

export function decodeReply(bytes: Buffer, question: Question): DnsReply {
  if (bytes.length < HEADER_BYTES || !(bytes.readUInt8(OFFSET.flags) & IS_REPLY))
    return emptyReply('malformed');
  if (bytes.readUInt8(OFFSET.flags) & IS_TRUNCATED) return emptyReply('truncated');
  // dns2 tries as many entries as the header claims, and drops those that it cannot read.
  const claimed = bytes.readUInt16BE(OFFSET.questions) + bytes.readUInt16BE(OFFSET.answers);
  if (claimed * SMALLEST_ENTRY_BYTES > bytes.length) return emptyReply('malformed');
  // dns2 is slow, so it is told that the authority and additional sections, which nothing uses, are empty.
  const { header, questions, answers } = Packet.parse(
    Buffer.from(bytes).fill(0, OFFSET.authorities, HEADER_BYTES),
  );
  const isForAnotherName = questions.some(({ name }) => name.toLowerCase() !== question.name);
  if (isForAnotherName || questions.length !== header.qdcount || answers.length !== header.ancount) {
    return emptyReply('malformed');
  }
  const { values, aliases } = followAliases(answers, question);
  switch (header.rcode) {
    case RCODE.noError:
      return { outcome: values.length > 0 ? 'answered' : 'no-data', values, aliases };
    case RCODE.nxdomain:
      return { outcome: 'nxdomain', values: [], aliases };
    case RCODE.refused:
      return emptyReply('refused');
    default:
      return { outcome: 'servfail', values: [], aliases };
  }
}
