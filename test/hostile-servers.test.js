import { ADDRESS, behindProxy, PROXY, upi, userManagedIpi, VCENTER } from './support/sites.js';
import { NEED_DNS, NEED_INTERNET, NEED_INVENTORY, NEED_VCENTER } from './support/blocked.js';
import { testCases } from './support/cases.js';

const NO_DNS = ['fail dns.servers nameservers no-answer'];
const answersDns =
  (reply) =>
  ({ nameserver }) =>
    (nameserver.udp = reply);

function withAnswer(query, answer) {
  const reply = Buffer.concat([query, Buffer.from(answer)]);
  reply[2] |= 0x80;
  reply[7] = 1;
  return reply;
}

function pours(stream, chunk) {
  stream.write(chunk, (error) => error || setImmediate(pours, stream, chunk));
}

function soap(answer) {
  return ({ servers, vcenter }) => {
    const handler = ({ url }, response) => (url === '/sdk' ? answer(response) : response.end());
    servers[ADDRESS.vcenter][443] = { type: 'web', certificate: vcenter.certificate, handler };
  };
}

describe('a hostile server gives a finding', () => {
  testCases(upi, [
    {
      when: 'DNS: a compression loop',
      change: answersDns((query) => withAnswer(query, [0xc0, query.length, 0, 1, 0, 1])),
      waits: true,
      finds: NO_DNS,
      blocks: NEED_DNS,
      says: /unreadable/,
    },
    {
      when: 'DNS: wrong ids',
      change: answersDns((query) => withAnswer(query, []).map((byte, at) => (at === 0 ? ~byte : byte))),
      waits: true,
      finds: NO_DNS,
      blocks: NEED_DNS,
    },
    {
      when: 'DNS: counts that promise too much',
      on: () => ({ ...upi(), args: ['--only', 'dns.servers'] }),
      change: answersDns((query) => withAnswer(query, []).fill(0xff, 4, 12)),
      waits: true,
      finds: NO_DNS,
      says: /unreadable/,
    },
    {
      when: 'DNS: an endless stream over TCP',
      change: ({ nameserver }) => (nameserver.tcp = (socket) => pours(socket, Buffer.alloc(4096, 0xff))),
      finds: ['warn dns.servers nameservers no-tcp'],
    },
  ]);

  testCases(
    () => behindProxy(upi()),
    [
      {
        when: 'proxy: garbage',
        change: ({ servers }) =>
          (servers[ADDRESS.proxy][3128] = (socket) => socket.resume().end('SSH-2.0-x\r\n')),
        finds: [`fail proxy.connect ${PROXY}:3128 malformed`],
        blocks: NEED_INTERNET,
      },
      {
        when: 'proxy: endless headers',
        change: ({ servers }) =>
          (servers[ADDRESS.proxy][3128] = (socket) =>
            pours(socket.resume().write('HTTP/1.1 200 OK\r\n') && socket, 'a: b\r\n'.repeat(500))),
        finds: [`fail proxy.connect ${PROXY}:3128 too-large`],
        blocks: NEED_INTERNET,
      },
    ],
  );

  const unreadable = [`inconclusive vsphere.login ${VCENTER} vcenter-unreadable`];
  const entities = Array.from(
    { length: 30 },
    (_, level) => `<!ENTITY e${level + 1} "&e${level};&e${level};">`,
  ).join('');
  testCases(userManagedIpi, [
    {
      when: 'vCenter: an endless body',
      change: soap((response) => pours(response, Buffer.alloc(65536, 32))),
      finds: unreadable,
      blocks: NEED_VCENTER,
      says: /more than \d+ bytes/,
    },
    {
      when: 'vCenter: a reset midway',
      change: soap((response) => response.write('<', () => response.destroy())),
      finds: unreadable,
      blocks: NEED_VCENTER,
      says: /closed the connection/,
    },
    {
      when: 'vCenter: XML entities',
      change: soap((response) =>
        response.end(`<!DOCTYPE a [<!ENTITY e0 "x">${entities}]><Envelope><Body>&e30;</Body></Envelope>`),
      ),
      finds: unreadable,
      blocks: NEED_VCENTER,
      says: /no SOAP reply/,
    },
    {
      when: 'vCenter: endless nesting',
      change: soap((response) => response.end('<a>'.repeat(500_000))),
      finds: unreadable,
      blocks: NEED_VCENTER,
      says: /no SOAP reply/,
    },
    {
      when: 'vCenter: pages without end',
      change({ vcenter }) {
        const page = () => '<returnval><token>again</token></returnval>';
        vcenter.methods = { RetrievePropertiesEx: page, ContinueRetrievePropertiesEx: page };
      },
      finds: [`inconclusive vsphere.inventory ${VCENTER} vcenter-unreadable`],
      blocks: NEED_INVENTORY,
      says: /did not end/,
    },
  ]);
});
