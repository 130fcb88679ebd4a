import { Packet } from 'dns2';
import { readMessages, writeMessage } from './dns-over-tcp.js';
import { createZone } from './zone.js';

const SOA_TIMES = { serial: 1, refresh: 3600, retry: 600, expiration: 86400, minimum: 60 };
const FIELDS_BY_TYPE = {
  A: (address) => ({ address }),
  AAAA: (address) => ({ address }),
  CNAME: (domain) => ({ domain }),
  PTR: (domain) => ({ domain }),
  NS: (ns) => ({ ns }),
  SOA: (primary) => ({ primary, admin: 'hostmaster.example.com', ...SOA_TIMES }),
};

function toResource({ name, type, value }) {
  return { name, type: Packet.TYPE[type], class: Packet.CLASS.IN, ttl: 60, ...FIELDS_BY_TYPE[type](value) };
}

/**
 * Takes a zone's `records` and `otherwise`, and:
 * - `dropsFirst`: how many UDP packets are lost;
 * - `truncates`: every UDP reply sends the client to TCP;
 * - `udp`, `tcp`: 'refused', 'silent' or 'unreachable' in place of that listener.
 */
export function createNameserver(description, address, log) {
  const query = createZone(description);
  let packetsToDrop = description.dropsFirst ?? 0;

  function replyTo(message, protocol) {
    const { header, questions } = Packet.parse(message);
    const [{ name, type: typeNumber }] = questions;
    const type = Object.keys(Packet.TYPE).find((key) => Packet.TYPE[key] === typeNumber);
    log.dns.push({ nameserver: address, protocol, name, type, recurse: header.rd === 1 });
    const { outcome, answers } = query(name, type);
    if (outcome === 'silent') return undefined;
    const isTruncated = protocol === 'udp' && description.truncates;
    const reply = new Packet(header);
    Object.assign(reply.header, { qr: 1, ra: 1, tc: isTruncated ? 1 : 0, rcode: Packet.RCODE[outcome] });
    reply.questions = questions;
    reply.answers = isTruncated ? [] : answers.map(toResource);
    return reply.toBuffer();
  }

  const overUdp = (message) => (packetsToDrop-- > 0 ? undefined : replyTo(message, 'udp'));
  const overTcp = (socket) =>
    readMessages(socket, (message) => {
      const reply = replyTo(message, 'tcp');
      if (reply) writeMessage(socket, reply);
    });
  return { udp: description.udp ?? overUdp, tcp: description.tcp ?? overTcp };
}
