import { testCases } from '../../support/cases.js';
import { edits, isUnverified, live, MACS, MASTER1, offline } from '../../support/dhcp-sites.js';
import { upi } from '../../support/sites.js';

const NOT_SERVING = 'boot.dhcp server not-serving';

function dnsmasq(...lines) {
  const hosts = MACS.map((mac, index) => `dhcp-host=${mac},192.0.2.10${index + 1},master${index}`);
  const text = ['dhcp-range=192.0.2.0,static,255.255.255.0', 'dhcp-option=6,192.0.2.53', ...hosts, ...lines];
  return ({ files, args }) => {
    files['dnsmasq.conf'] = text.join('\n');
    args.push('--site-file', 'dnsmasq=dnsmasq.conf');
  };
}

describe('boot.dhcp, on what every lease needs', () => {
  testCases(offline, [
    {
      when: 'fails a file with no router',
      change: edits([/.*routers.*/, '']),
      finds: ['fail boot.dhcp routers no-router'],
    },
    {
      when: 'fails an offer with no router',
      on: live,
      change: ({ dhcp }) => (dhcp.routers = []),
      finds: ['fail boot.dhcp routers no-router'],
    },
    {
      when: "fails dnsmasq's empty router option",
      on: upi,
      change: dnsmasq('dhcp-option=option:router'),
      finds: ['fail boot.dhcp routers no-router'],
    },
    {
      when: 'leaves classless routes unverified',
      change: edits([/.*routers.*/, 'option classless-static-routes 0 192.0.2.1;']),
      finds: [],
      also: isUnverified(/classless static routes/),
    },
    {
      when: 'leaves a large MTU unverified',
      change: edits(['range', 'option interface-mtu 9000; range']),
      finds: [],
      also: isUnverified(/MTU of 9000/),
    },
    {
      when: 'fails a reservation that has lost its MAC',
      change: edits([`hardware ethernet ${MACS[1]};`, '']),
      finds: [`fail boot.dhcp ${MASTER1} bad-mac`],
      says: /has no MAC/,
    },
    ...[
      ['interface=eth0 no-dhcp-interface=eth0', [`fail ${NOT_SERVING}`]],
      ['interface=eth0 except-interface=eth*', [`fail ${NOT_SERVING}`]],
      ['interface=lo', [`fail ${NOT_SERVING}`]],
      ['listen-address=127.0.0.1', [`fail ${NOT_SERVING}`]],
      ['interface=eth0 interface=eth1 no-dhcp-interface=eth0', []],
      ['interface=lo listen-address=192.0.2.2', []],
      ['except-interface=eth0', []],
    ].map(([lines, finds]) => ({
      when: `${finds.length > 0 ? 'fails' : 'passes'} ${lines}`,
      on: upi,
      change: dnsmasq(...lines.split(' ')),
      finds,
    })),
  ]);
});
