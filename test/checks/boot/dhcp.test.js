import assert from 'node:assert/strict';
import { WORKSTATION_MAC } from '../../site/dhcp.ts';
import { NEED_DNS } from '../../support/blocked.js';
import { testCases } from '../../support/cases.js';
import {
  edits,
  gives,
  hasStep,
  isUnverified,
  live,
  MACS,
  MASTER0,
  MASTER1,
  offline,
  SERVER,
  withFile,
  withMacs,
} from '../../support/dhcp-sites.js';
import { editsHaproxy, withHaproxy } from '../../support/haproxy.js';
import { ADDRESS, agent, awsIpi, outside, upi, userManagedIpi, vsphereIpi } from '../../support/sites.js';

const OLD_NAMESERVER = '192.0.2.153';

function fileAlone() {
  return { ...withFile(), settings: {} };
}

const swaps = edits(
  ['a0; fixed-address 192.0.2.101', 'a0; fixed-address 192.0.2.102'],
  ['a1; fixed-address 192.0.2.102', 'a1; fixed-address 192.0.2.101'],
);

function handsOutOld(nameserver) {
  return (scenario) => {
    if (scenario.dhcp) scenario.dhcp.nameservers = [OLD_NAMESERVER];
    else edits(['192.0.2.53', OLD_NAMESERVER])(scenario);
    if (nameserver) scenario.site.nameservers[OLD_NAMESERVER] = nameserver(scenario);
    else scenario.site.datagrams = { [OLD_NAMESERVER]: { 53: 'refused' } };
    if (!nameserver) scenario.servers[OLD_NAMESERVER] = { 53: 'refused' };
  };
}

function withoutTheCluster({ records }) {
  return {
    records: Object.fromEntries(
      Object.entries(records).filter(([name]) => !/ocp\.example|^192\.0\.2/.test(name)),
    ),
  };
}

describe('boot.dhcp', () => {
  describe('with nothing to go by', () => {
    testCases(upi, [
      {
        when: 'names the flags on a UPI site',
        wholeSite: true,
        finds: [],
        also: hasStep(/--site-file .*--allow dhcp/),
      },
      ...[agent, awsIpi].map((site) => ({
        when: `asks nothing for ${site.name}, whose hosts use no DHCP of the site`,
        on: site,
        change: ({ args }) => args.push('--allow', 'dhcp'),
        finds: [],
        also: gives('skip cluster'),
      })),
    ]);
  });

  describe('with a wrong reservation, beside the HAProxy file', () => {
    const WRONG = 'fail boot.dhcp master1 wrong-address';
    function misaddressed() {
      const scenario = withFile(withHaproxy());
      edits(
        ['printer', 'bootstrap'],
        ['192.0.2.30', '192.0.2.100'],
        ['192.0.2.102', '192.0.2.112'],
      )(scenario);
      return scenario;
    }

    const cases = [
      { when: 'gives one failure', wholeSite: true, finds: [WRONG] },
      {
        when: 'does not hide another node outside the machine network',
        change({ files, records }) {
          const [name, address] = ['worker0.ocp.example.com', '198.51.100.9'];
          files['haproxy.cfg'] = files['haproxy.cfg'].replace(
            /^.*master2.*:(443|80) .*$/gm,
            `$&\n  server worker0 ${address}:$1 check`,
          );
          Object.assign(records, { [name]: address, [address]: { PTR: name } });
        },
        finds: [
          WRONG,
          'warn boot.dhcp worker0 no-reservation',
          'warn config.machine-network 198.51.100.9 node-outside',
        ],
      },
      {
        when: 'does not hide another master that a backend lacks',
        change: editsHaproxy(/.*master2.*22623.*\n/, ''),
        finds: [WRONG, 'warn lb.config mcs member-missing'],
      },
      {
        when: "does not hide another master's wrong server line",
        change: editsHaproxy('103:22623', '130:22623'),
        finds: [WRONG, 'warn lb.config mcs/master2 wrong-address'],
      },
    ];
    testCases(
      misaddressed,
      cases.map((each) => ({ ...each, blocks: ['dns.nodes'] })),
    );
  });

  describe('from the file', () => {
    testCases(withFile, [
      { when: 'passes a healthy one', finds: [], also: gives('pass leases') },
      { when: 'passes with no settings', on: fileAlone, finds: [], also: gives('pass leases') },
      {
        when: 'gives each node of a swap its finding and line, offline too',
        on: offline,
        change: swaps,
        finds: [`fail boot.dhcp ${MASTER0} swapped`, `fail boot.dhcp ${MASTER1} swapped`],
        says: [/dhcpd.conf:5 gives master0.* of master1/, /dhcpd.conf:6 gives master1.* of master0/],
      },
      {
        when: 'only warns of a swap between masters that DNS alone shows',
        on: fileAlone,
        change: swaps,
        finds: ['warn boot.dhcp master0 swapped', 'warn boot.dhcp master1 swapped'],
        says: /DNS says 192.0.2.101/,
      },
      {
        when: 'finds an address that DNS does not have',
        on: fileAlone,
        change: edits(['192.0.2.102', '192.0.2.112']),
        finds: ['fail boot.dhcp master1 wrong-address'],
        blocks: ['dns.nodes'],
      },
      {
        when: "finds a MAC that is not the settings'",
        on: () => withMacs(offline()),
        change: edits([':a1', ':1a']),
        finds: [`fail boot.dhcp ${MASTER1} wrong-mac`],
        says: /MAC 00:00:5e:00:53:a1, but its reservation \(dhcpd.conf:6\) is for 00:00:5e:00:53:1a/,
      },
      {
        when: 'finds a MAC that lacks an octet',
        on: offline,
        change: edits(['53:a1', 'a1']),
        finds: [`fail boot.dhcp ${MASTER1} bad-mac`],
      },
      {
        when: "finds one in dnsmasq's file, and none in a wildcard",
        on: () => ({ ...upi(), site: undefined, args: ['--site-file', 'dnsmasq=dnsmasq.conf'] }),
        change({ files }) {
          const hosts = [MACS[0], '00:00:5e:00:a1', '00:00:5e:00:54:*'].map(
            (mac, index) => `dhcp-host=${mac},192.0.2.10${index + 1},master${index}`,
          );
          files['dnsmasq.conf'] = ['dhcp-range=192.0.2.200,192.0.2.250', ...hosts].join('\n');
        },
        finds: [`fail boot.dhcp ${MASTER1} bad-mac`],
      },
      {
        when: 'finds a MAC that was pasted twice',
        on: offline,
        change: edits([':a1', ':a0']),
        finds: [`fail boot.dhcp ${MACS[0]} duplicate-mac`],
        says: /master0 \(dhcpd.conf:5\) and master1 \(dhcpd.conf:6\)/,
      },
      {
        when: 'has no verdict on a master that is left to the range',
        on: offline,
        change: edits([/.*master1.*/, '']),
        finds: [`inconclusive boot.dhcp ${MASTER1} no-reservation`],
      },
      {
        when: 'takes the nodes for static when none has one',
        on: offline,
        change: edits([/.*master.*/g, '']),
        finds: [],
        also: isUnverified(/reserves no node's address/),
      },
      {
        when: 'finds that no DNS server is handed out',
        on: offline,
        change: edits([/.*name-servers.*/, '']),
        finds: ['fail boot.dhcp nameservers no-nameserver'],
      },
      {
        when: 'has no verdict on that where the settings name one, as an ISO may',
        on: offline,
        change(scenario) {
          edits([/.*name-servers.*/, ''])(scenario);
          scenario.settings.nameservers = [ADDRESS.nameserver];
        },
        finds: ['inconclusive boot.dhcp nameservers no-nameserver'],
      },
      ...['127.0.0.1', '127.0.0.53', '0.0.0.0', '192.0.2.101'].map((address) => ({
        when: `finds that a node would ask itself at ${address}`,
        on: offline,
        change: edits(['192.0.2.53', address]),
        finds: ['fail boot.dhcp nameservers dead-nameserver'],
        says: /would ask itself/,
      })),
      {
        when: 'only warns of that beside a DNS server that works',
        change: edits(['192.0.2.53', '127.0.0.1, 192.0.2.53']),
        finds: ['warn boot.dhcp nameservers dead-nameserver'],
      },
      {
        when: "takes dnsmasq's 0.0.0.0 for the server",
        on: () => ({ ...upi(), site: undefined, args: ['--site-file', 'dnsmasq=dnsmasq.conf'] }),
        change({ files }) {
          const hosts = MACS.map((mac, index) => `dhcp-host=${mac},192.0.2.10${index + 1},master${index}`);
          files['dnsmasq.conf'] = [
            'dhcp-range=192.0.2.0,static,255.255.255.0',
            'dhcp-option=6,0.0.0.0',
            ...hosts,
          ].join('\n');
        },
        finds: [],
      },
      {
        when: "leaves the router and the DNS server alone where it gives no node's address",
        change: edits([/.*master.*/g, ''], ['192.0.2.1;', '198.51.100.1;'], ['192.0.2.53', '127.0.0.1']),
        finds: [],
      },
      {
        when: 'only warns of a second router off the subnet',
        on: offline,
        change: edits(['192.0.2.1;', '192.0.2.1, 198.51.100.1;']),
        finds: ['warn boot.dhcp routers router-off-subnet'],
      },
      {
        when: 'finds a router off the subnet',
        on: offline,
        change: edits(['192.0.2.1;', '198.51.100.1;']),
        finds: ['fail boot.dhcp routers router-off-subnet'],
      },
      {
        when: 'finds a VIP in the dynamic range',
        on: () => ({ ...withFile(vsphereIpi()), site: undefined }),
        change: edits(['192.0.2.200 192.0.2.250', '192.0.2.11 192.0.2.20']),
        finds: [`fail boot.dhcp ${ADDRESS.ingress} in-dynamic-range`],
      },
      {
        when: "warns of the load balancer's address there",
        change: edits(['192.0.2.200 192.0.2.250', '192.0.2.8 192.0.2.10']),
        finds: [`warn boot.dhcp ${ADDRESS.api} in-dynamic-range`],
      },
      {
        when: 'leaves a DNS server that only the daemon can work out unverified',
        on: offline,
        change: edits(['servers 192.0.2.53', 'servers = config-option site.dns']),
        finds: [],
        also: isUnverified(/dhcpd.conf:3/),
      },
    ]);
  });

  for (const [source, on, who] of [
    ['the file', withFile, /dhcpd.conf:3 gives/],
    ['the offer', live, /server 192.0.2.2 gives/],
  ]) {
    describe(`with a stale DNS server in ${source}`, () => {
      const named = () =>
        Object.assign(on(), { settings: { ...on().settings, nameservers: [ADDRESS.nameserver] } });
      testCases(on, [
        {
          when: 'that is dead',
          change: handsOutOld(),
          finds: ['fail boot.dhcp nameservers dead-nameserver'],
          blocks: ['dns.servers', ...NEED_DNS],
          says: who,
        },
        {
          when: 'that does not know the cluster',
          change: handsOutOld(withoutTheCluster),
          finds: ['fail boot.dhcp nameservers wrong-nameserver'],
          blocks: NEED_DNS.filter((id) => /^(dns\.(?!wild)|lb)/.test(id)),
          says: [who, /dig @192.0.2.153/],
        },
        {
          when: 'where the settings name a good one',
          on: named,
          change: handsOutOld(),
          finds: ['fail boot.dhcp nameservers dead-nameserver'],
          says: /other checks asked 192.0.2.53/,
        },
        {
          when: 'where both work',
          on: named,
          change: handsOutOld(({ records }) => ({ records })),
          finds: ['warn boot.dhcp nameservers other-nameservers'],
        },
      ]);
    });
  }

  describe('live', () => {
    testCases(live, [
      {
        when: 'sends one DISCOVER for each node and client, and takes DNS from the offers',
        wholeSite: true,
        change: ({ dhcp }) => (dhcp.domain = 'ocp.example.com'),
        finds: [],
        also({ log, report }) {
          assert.deepEqual([...new Set(log.dhcp.map(({ type }) => type))], [1]);
          assert.equal(new Set(log.dhcp.map(({ mac, as }) => mac + as)).size, 12);
          assert.match(report.assumptions.join('\n'), /192.0.2.53, as the DHCP server 192.0.2.2 offers/);
        },
      },
      {
        when: 'resends after a loss',
        change: ({ dhcp }) => (dhcp.loses = 2),
        finds: [],
        also: gives('pass leases'),
      },
      {
        when: "asks for this host's MAC where no node's is known",
        on: () => live(userManagedIpi()),
        change: ({ dhcp }) => (dhcp.dynamic = '192.0.2.200'),
        finds: [],
        also: ({ log }) => assert.deepEqual(log.dhcp[0], { type: 1, mac: WORKSTATION_MAC, as: 'system' }),
      },
      {
        when: 'sends nothing offline',
        wholeSite: true,
        change: ({ args }) => args.push('--offline'),
        finds: [],
        also: ({ log }) => assert.deepEqual(log.dhcp, []),
      },
      {
        when: 'needs root',
        change: ({ site }) => (site.dhcp = 'EACCES'),
        finds: [],
        also: isUnverified(/only root can use/),
      },
      {
        when: 'needs an address in the machine network',
        on: () => outside(live()),
        finds: [],
        also: isUnverified(/no IPv4 address in the machine network/),
      },
      {
        when: 'has no verdict when nobody answers',
        change: ({ site }) => (site.dhcp = {}),
        waits: true,
        finds: ['inconclusive boot.dhcp offers no-offer'],
      },
      {
        when: 'expects silence of a server on this host',
        change({ site, workstation }) {
          site.dhcp = {};
          workstation.files = {
            '/proc/net/udp': '  sl  local_address\n  67: 00000000:0043 00000000:0000 07\n',
          };
        },
        waits: true,
        finds: [],
        also: isUnverified(/offers do not reach the host/),
      },
      {
        when: 'finds a MAC that gets a dynamic address',
        change({ dhcp }) {
          delete dhcp.reservations[MACS[1]];
          dhcp.dynamic = '192.0.2.200';
        },
        finds: [`fail boot.dhcp ${MASTER1} wrong-address`],
        says: /no reservation has this MAC/,
      },
      {
        when: 'only warns of a second server that offers the same address',
        change: ({ site, dhcp }) => (site.dhcp['192.0.2.3'] = { ...dhcp, routers: ['192.0.2.254'] }),
        finds: ['warn boot.dhcp offers two-servers'],
      },
      {
        when: "does not take an offered 127.0.0.1 for this host's",
        change: ({ dhcp }) => (dhcp.nameservers = ['127.0.0.1']),
        finds: ['fail boot.dhcp nameservers dead-nameserver'],
      },
      {
        when: 'accepts a failover pair and a proxy',
        change: ({ site, dhcp }) =>
          Object.assign(site.dhcp, { '192.0.2.3': dhcp, '192.0.2.4': { dynamic: '0.0.0.0' } }),
        finds: [],
      },
      {
        when: "sends boot.pxe to the proxy's boot file",
        change({ site }) {
          site.dhcp['192.0.2.4'] = { dynamic: '0.0.0.0', bootFiles: { bios: 'pxelinux.0' } };
          site.tftp = { '192.0.2.4': { files: {} } };
        },
        finds: ['fail boot.pxe tftp://192.0.2.4/pxelinux.0 no-loader'],
      },
      {
        when: 'warns of an address outside the machine network',
        on: () =>
          live(
            Object.assign(upi(), {
              settings: { nodes: [{ role: 'master', name: 'spare.ocp.example.com' }] },
            }),
          ),
        change({ dhcp, args }) {
          dhcp.reservations[MACS[0]] = '198.51.100.101';
          dhcp.routers = ['198.51.100.1'];
          args.push('--only', 'boot.dhcp');
        },
        finds: ['warn boot.dhcp spare.ocp.example.com off-network'],
      },
      {
        when: 'blames a second server, even one that answers first',
        change({ site, dhcp }) {
          site.dhcp = {
            '192.0.2.3': { dynamic: '192.0.2.200', nameservers: [OLD_NAMESERVER] },
            [SERVER]: dhcp,
          };
        },
        finds: ['inconclusive boot.dhcp offers two-servers'],
        says: /192.0.2.2 offers address 192.0.2.101.*; 192.0.2.3 offers address 192.0.2.200/,
      },
      {
        when: "shows no login or token of a boot file's URL",
        wholeSite: true,
        on: () => withFile(live()),
        change: edits(['range', 'filename "http://admin:invented@192.0.2.2/boot.ipxe?key=invented"; range']),
        finds: ['warn boot.dhcp offers file-differs'],
        says: /says boot file http:\/\/192.0.2.2\/boot.ipxe, but/,
        also: ({ report }) => assert.doesNotMatch(JSON.stringify(report.results), /invented/),
      },
      {
        when: 'warns when the server has not read its file',
        on: () => withFile(live()),
        change: edits(['192.0.2.1;', '192.0.2.254;']),
        finds: ['warn boot.dhcp offers file-differs'],
        says: /dhcpd.conf:2 says router 192.0.2.254, but 192.0.2.2 offers 192.0.2.1/,
      },
    ]);
  });
});
