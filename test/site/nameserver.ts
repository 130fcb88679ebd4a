import { Packet } from 'dns2';
import { readMessages, writeMessage } from './dns-over-tcp.js';
import { createZone, type ZoneDescription, type ZoneRecord } from './zone.js';
import type { Log, NoServer, TcpServer, UdpServer } from './surroundings.js';

const SOA_TIMES = { serial: 1, refresh: 3600, retry: 600, expiration: 86400, minimum: 60 };
const FIELDS_BY_TYPE: Record<ZoneRecord['type'], (value: string) => object> = {
  A: (address) => ({ address }),
  AAAA: (address) => ({ address }),
  CNAME: (domain) => ({ domain }),
  PTR: (domain) => ({ domain }),
  NS: (ns) => ({ ns }),
  SOA: (primary) => ({ primary, admin: 'hostmaster.example.com', ...SOA_TIMES }),
};

export const RCODES = { NOERROR: 0, SERVFAIL: 2, NXDOMAIN: 3, REFUSED: 5 };

function toResource({ name, type, value }: ZoneRecord): InstanceType<typeof Packet.Resource> {
  const resource = new Packet.Resource(name, Packet.TYPE[type], Packet.CLASS.IN, 60);
  return Object.assign(resource, FIELDS_BY_TYPE[type](value));
}

export interface NameserverDescription extends ZoneDescription {
  port?: number;
  /** How many UDP packets are lost. */
  dropsFirst?: number;
  /** How many UDP queries are answered before a rate limit drops all the rest. */
  answersOnly?: number;
  /** Every UDP reply sends the client to TCP. */
  truncates?: boolean;
  /** In place of that listener. */
  udp?: NoServer | UdpServer;
  tcp?: NoServer | TcpServer;
}

export function createNameserver(
  description: NameserverDescription,
  address: string,
  log: Log,
): Required<Pick<NameserverDescription, 'udp' | 'tcp'>> {
  const query = createZone(description);
  let packetsToDrop = description.dropsFirst ?? 0;
  let answersLeft = description.answersOnly ?? Infinity;

  function replyTo(message: Buffer, protocol: 'udp' | 'tcp'): Buffer | undefined {
    const { header, questions } = Packet.parse(message);
    const [question] = questions;
    if (!question) throw new Error('A DNS query asks nothing.');
    const { name } = question;
    const [type = ''] = Object.entries(Packet.TYPE).find(([, number]) => number === question.type) ?? [];
    log.dns.push({ nameserver: address, protocol, name, type, recurse: header.rd === 1 });
    const { outcome, answers } = query(name, type);
    if (outcome === 'silent') return undefined;
    const isTruncated = protocol === 'udp' && description.truncates;
    const reply = new Packet(header);
    Object.assign(reply.header, { qr: 1, ra: 1, tc: isTruncated ? 1 : 0, rcode: RCODES[outcome] });
    reply.questions = questions;
    reply.answers = isTruncated ? [] : answers.map(toResource);
    return reply.toBuffer();
  }

  const overUdp: UdpServer = (message) =>
    packetsToDrop-- > 0 || answersLeft-- <= 0 ? undefined : replyTo(message, 'udp');
  const overTcp: TcpServer = (socket) =>
    readMessages(socket, (message) => {
      const reply = replyTo(message, 'tcp');
      if (reply) writeMessage(socket, reply);
    });
  return { udp: description.udp ?? overUdp, tcp: description.tcp ?? overTcp };
}
