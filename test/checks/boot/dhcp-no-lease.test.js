import assert from 'node:assert/strict';
import { testCases } from '../../support/cases.js';
import {
  edits,
  live,
  MACS,
  MASTER0,
  MASTER1,
  offline,
  only,
  SERVER,
  withFile,
  withMacs,
} from '../../support/dhcp-sites.js';
import { check, SHORT_TIMEOUT } from '../../support/scenario.js';
import { ADDRESS, upi } from '../../support/sites.js';

const RANGE = /range .*/;
const WORKER = { name: 'worker0.ocp.example.com', address: '192.0.2.111', role: 'worker' };

describe('boot.dhcp, on a machine that gets no lease', () => {
  describe('with a file that has no range', () => {
    function reservationsOnly() {
      const scenario = only(offline());
      edits([RANGE, ''])(scenario);
      return scenario;
    }

    testCases(reservationsOnly, [
      { when: 'passes when each node is reserved', finds: [] },
      {
        when: 'gives each unreserved master its finding',
        change: edits([/.*master[01].*/g, '']),
        finds: [MASTER0, MASTER1].map((name) => `fail boot.dhcp ${name} no-reservation`),
        says: /has no range/,
      },
      {
        when: 'still fails when another node is waived',
        change(scenario) {
          edits([/.*master[01].*/g, ''])(scenario);
          scenario.settings.waivers = [{ check: 'boot.dhcp', target: MASTER0, reason: 'Set by an ISO.' }];
        },
        finds: [`fail boot.dhcp ${MASTER1} no-reservation`, `waived boot.dhcp ${MASTER0} no-reservation`],
      },
      {
        when: 'finds a reservation in no subnet of the server',
        on: () => withMacs(reservationsOnly()),
        change: edits(['192.0.2.102', '198.51.100.102']),
        finds: [`fail boot.dhcp ${MASTER1} no-reservation`],
        says: /that the server would offer/,
      },
      {
        when: 'counts the masters where only the file names them',
        change(scenario) {
          scenario.settings = {};
          edits([/.*master1.*/, ''], ['printer', 'bootstrap'])(scenario);
        },
        finds: ['inconclusive boot.dhcp masters no-reservation'],
      },
      {
        when: 'only warns of a spare worker',
        change: ({ settings }) => settings.nodes.push(WORKER),
        finds: [`warn boot.dhcp ${WORKER.name} no-reservation`],
      },
      {
        when: 'has no verdict without a worker that the config asks for',
        change({ settings, config }) {
          settings.nodes.push(WORKER);
          config.compute[0].replicas = 1;
        },
        finds: [`inconclusive boot.dhcp ${WORKER.name} no-reservation`],
      },
    ]);
  });

  describe('live', () => {
    testCases(
      () => only(live()),
      [
        {
          when: 'fails a master that gets no offer, after four tries',
          change: ({ dhcp }) => delete dhcp.reservations[MACS[1]],
          waits: true,
          finds: [`fail boot.dhcp ${MASTER1} no-offer`],
          also: ({ log }) =>
            assert.ok(log.dhcp.filter(({ mac, as }) => mac === MACS[1] && as === 'system').length >= 4),
        },
        {
          when: 'does so although the file has its reservation',
          on: () => only(withFile(live())),
          change: ({ dhcp }) => delete dhcp.reservations[MACS[1]],
          waits: true,
          finds: [`fail boot.dhcp ${MASTER1} no-offer`],
        },
        {
          when: 'only warns of a spare worker',
          change: ({ settings }) => settings.nodes.push({ ...WORKER, mac: '00:00:5e:00:53:b0' }),
          waits: true,
          finds: [`warn boot.dhcp ${WORKER.name} no-offer`],
        },
        {
          when: 'has no verdict on a stopped server with a correct file',
          on: () => only(withFile(live())),
          change: ({ site }) => (site.dhcp = {}),
          waits: true,
          finds: ['inconclusive boot.dhcp offers no-offer'],
        },
      ],
    );

    describe('where the leases have no names, and the nodes no addresses', () => {
      function unmatched() {
        const scenario = only(upi());
        for (const node of scenario.settings.nodes) delete node.address;
        const hosts = MACS.map((mac, index) => `dhcp-host=${mac},192.0.2.10${index + 1}`);
        scenario.files['dhcpd.conf'] = [
          'dhcp-range=192.0.2.200,192.0.2.250,255.255.255.0',
          'dhcp-option=6,192.0.2.53',
          ...hosts,
        ].join('\n');
        scenario.args.push('--site-file', 'dnsmasq=dhcpd.conf');
        return scenario;
      }

      testCases(unmatched, [
        { when: 'matches them by DNS', finds: [] },
        {
          when: 'finds the master that has none',
          change: edits(['200,192.0.2.250', '0,static'], [/.*102/, '']),
          finds: [`fail boot.dhcp ${MASTER1} no-reservation`],
        },
        {
          when: 'asks the running server for each, and finds the master that it ignores',
          change({ site, args }) {
            const reservations = { [MACS[0]]: '192.0.2.101', [MACS[2]]: '192.0.2.103' };
            site.dhcp = {
              '192.0.2.2': { reservations, routers: ['192.0.2.1'], nameservers: ['192.0.2.53'] },
            };
            args.push('--allow', 'dhcp');
          },
          waits: true,
          finds: [`fail boot.dhcp ${MASTER1} no-offer`],
        },
        {
          when: 'has no verdict when the running server ignores them all',
          change({ site, args }) {
            site.dhcp = {};
            args.push('--allow', 'dhcp');
          },
          waits: true,
          finds: ['inconclusive boot.dhcp offers no-offer'],
        },
      ]);
    });

    it('does not end --wait when the server stops after a wrong lease', async () => {
      const scenario = only(live());
      const { reservations } = scenario.dhcp;
      reservations[MACS[1]] = '192.0.2.112';
      // Each node asks as four clients in a round.
      let left = 12;
      scenario.dhcp.reservations = new Proxy(reservations, {
        get: (all, mac) => (left-- > 0 ? all[mac] : undefined),
      });
      scenario.args.push('--wait', '4s', ...SHORT_TIMEOUT);
      const { findings, exitCode } = await check(scenario);
      assert.deepEqual([findings, exitCode], [['inconclusive boot.dhcp offers no-offer'], 2]);
    });
  });

  describe("where the boot menu sets a node's network", () => {
    function withMenus(scenario, argumentsOf) {
      const menus = MACS.map((mac, index) => [
        `pxelinux.cfg/01-${mac.replaceAll(':', '-')}`,
        `DEFAULT a\nLABEL a\nKERNEL kernel\nAPPEND initrd=initramfs coreos.inst.ignition_url=http://192.0.2.2/master.ign ${argumentsOf(index)}\n`,
      ]);
      const loaders = ['pxelinux.0', 'ldlinux.c32', 'kernel', 'initramfs'].map((name) => [name, 'invented']);
      scenario.site.tftp = { [SERVER]: { files: Object.fromEntries([...menus, ...loaders]) } };
      scenario.dhcp.bootFiles = { bios: 'pxelinux.0' };
      return only(scenario);
    }
    const NAMESERVER = `nameserver=${ADDRESS.nameserver}`;
    const allStatic = () =>
      withMenus(live(), (index) => `ip=192.0.2.10${index + 1}::192.0.2.1:24::eno1:none ${NAMESERVER}`);

    testCases(allStatic, [
      {
        when: 'accepts a dynamic lease that only boots it',
        change({ dhcp }) {
          delete dhcp.reservations[MACS[1]];
          dhcp.dynamic = '192.0.2.200';
        },
        finds: [],
      },
      {
        when: 'accepts a server that answers only firmware',
        change: ({ dhcp }) => (dhcp.bootsOnly = true),
        waits: true,
        finds: [],
      },
      {
        when: 'needs no DNS server from DHCP',
        on: () => withMenus(live(), () => `ip=dhcp ${NAMESERVER}`),
        change: ({ dhcp }) => (dhcp.nameservers = []),
        finds: [],
      },
      {
        when: 'needs one for the node whose menu has none',
        on: () => withMenus(live(), (index) => `ip=dhcp ${index === 1 ? '' : NAMESERVER}`),
        change: ({ dhcp }) => (dhcp.nameservers = []),
        finds: ['fail boot.dhcp nameservers no-nameserver'],
        says: /no DNS server to master1.ocp.example.com\./,
      },
    ]);
  });
});
