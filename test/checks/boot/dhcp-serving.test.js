import { testCases } from '../../support/cases.js';
import {
  edits,
  isUnverified,
  live,
  MACS,
  MASTER1,
  offline,
  only,
  withFile,
} from '../../support/dhcp-sites.js';
import { behindProxy, PROXY, upi } from '../../support/sites.js';

const NOT_SERVING = 'boot.dhcp server not-serving';

const fileAlone = () => ({ ...withFile(), settings: {} });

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
    ...Object.entries({ fail: '198.51.100.30', warn: '192.0.2.31' }).map(([status, proxy]) => ({
      when: `${status}s on a router off the subnet, with a proxy at ${proxy}`,
      on: () => only(withFile(behindProxy(upi()))),
      change(scenario) {
        edits(['192.0.2.1;', '203.0.113.1;'])(scenario);
        scenario.records[PROXY] = proxy;
      },
      finds: [`${status} boot.dhcp routers router-off-subnet`],
    })),
    {
      when: 'fails one host name for all',
      on: fileAlone,
      change: edits(['range', 'option host-name "node"; range']),
      finds: ['fail boot.dhcp host name node duplicate-name'],
    },
    {
      when: 'has no verdict on a reservation that has lost its address',
      change: edits(['fixed-address 192.0.2.102;', '']),
      finds: [`inconclusive boot.dhcp ${MASTER1} no-reservation`],
    },
    {
      when: 'has no verdict on the same names in another subnet',
      change: edits([/192\.0\.2\./g, '198.51.100.']),
      finds: ['inconclusive boot.dhcp leases off-network'],
      says: /at 198\.51\.100\.101, and not at 192\.0\.2\.101/,
    },
    {
      when: 'has no verdict on offers that are all in another subnet',
      on: live,
      change: ({ dhcp }) => MACS.forEach((mac, index) => (dhcp.reservations[mac] = `198.51.100.10${index}`)),
      finds: ['inconclusive boot.dhcp leases off-network'],
    },
    {
      when: 'has no verdict on a file with no subnet',
      change: edits([/subnet.*|range.*|^\}/gm, '']),
      finds: [`inconclusive ${NOT_SERVING}`],
    },
    {
      when: 'has no verdict on a TFTP server with no boot file',
      on: upi,
      change: dnsmasq('enable-tftp'),
      finds: ['inconclusive boot.dhcp boot file no-boot-file'],
    },
    {
      when: 'passes a TFTP server that boots only other hosts',
      on: upi,
      change: dnsmasq(
        'enable-tftp',
        'dhcp-host=00:00:5e:00:53:10,set:lab,192.0.2.30',
        'dhcp-boot=tag:lab,pxelinux.0',
      ),
      finds: [],
    },
    {
      when: 'passes a boot file that only HTTP boot gets',
      change: edits([
        'range',
        'next-server 192.0.2.2; if substring(option vendor-class-identifier, 0, 10) = "HTTPClient" { filename "http://192.0.2.2/a.efi"; } range',
      ]),
      finds: [],
    },
    {
      when: "passes a boot file that only an arm64 cluster's firmware gets",
      change(scenario) {
        edits([
          'range',
          'next-server 192.0.2.2; if option pxe-system-type = 00:0b { filename "a.efi"; } range',
        ])(scenario);
        for (const pool of [scenario.config.controlPlane, ...scenario.config.compute])
          pool.architecture = 'arm64';
      },
      finds: [],
    },
    {
      when: 'passes the same host names in a second cluster',
      on: () => ({ ...offline(), settings: {} }),
      change({ files }) {
        const hosts = [0, 1, 2, 3, 4, 5].map(
          (n) =>
            `host h${n} { hardware ethernet 00:00:5e:00:53:0${n}; fixed-address 192.0.2.10${n}; option host-name "master${n % 3}"; }`,
        );
        files['dhcpd.conf'] =
          `subnet 192.0.2.0 netmask 255.255.255.0 { option routers 192.0.2.1; option domain-name-servers 192.0.2.53; }\n${hosts.join('\n')}`;
      },
      finds: [],
    },
    {
      when: "passes a shell's or iPXE's variable in a string",
      change: edits([
        'range',
        'filename "http://192.0.2.2/${version}.ipxe"; on commit { log("$HOSTNAME"); } range',
      ]),
      finds: [],
    },
    ...['b0', 'b1'].flatMap((octet) =>
      [false, true].map((isListed) => ({
        when: `passes a worker (${octet}) with the bootstrap machine's address${isListed ? ', in the settings' : ''}`,
        on: isListed ? withFile : fileAlone,
        wholeSite: true,
        change(scenario) {
          const address = '192.0.2.100';
          for (const [role, last] of Object.entries({ bootstrap: 'b0', worker: octet })) {
            const name = `${role}0.ocp.example.com`;
            scenario.files['dhcpd.conf'] +=
              `host ${role}0 { hardware ethernet 00:00:5e:00:53:${last}; fixed-address ${address}; }`;
            Object.assign(scenario.records, { [name]: address, [address]: { PTR: name } });
            scenario.settings.nodes?.push({ name, address, role });
          }
        },
        finds: isListed ? ['warn dns.nodes bootstrap0.ocp.example.com wrong-ptr'] : [],
      })),
    ),
    ...[
      ['interface=eth0 no-dhcp-interface=eth0', [`fail ${NOT_SERVING}`]],
      ['interface=eth0 except-interface=eth*', [`fail ${NOT_SERVING}`]],
      ['interface=lo', [`fail ${NOT_SERVING}`]],
      ['listen-address=127.0.0.1', [`fail ${NOT_SERVING}`]],
      ['interface=eth0 interface=eth1 no-dhcp-interface=eth0', []],
      ['interface=lo listen-address=192.0.2.2 dhcp-option=3,192.0.2.1', []],
      ['except-interface=eth0', []],
    ].map(([lines, finds]) => ({
      when: `${finds.length > 0 ? 'fails' : 'passes'} ${lines}`,
      on: upi,
      change: dnsmasq(...lines.split(' ')),
      finds,
    })),
  ]);
});
