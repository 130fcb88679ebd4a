import { testCases } from '../../support/cases.js';
import { edits, MASTER0, MASTER1, withFile } from '../../support/dhcp-sites.js';
import { editsHaproxy, withHaproxy } from '../../support/haproxy.js';

const BOOTSTRAP = 'bootstrap.ocp.example.com';

function helperNode() {
  const scenario = withFile(withHaproxy());
  const reservation = 'host bootstrap { hardware ethernet 00:00:5e:00:53:b0; fixed-address 192.0.2.100; }';
  edits(['host printer', `${reservation}\n  host printer`])(scenario);
  return scenario;
}

/** HAProxy lists the servers by name. */
function byName() {
  const scenario = helperNode();
  editsHaproxy(/server (\w+) [\d.]+/g, 'server $1 $1.ocp.example.com')(scenario);
  return scenario;
}

const swapped = {
  [BOOTSTRAP]: '192.0.2.102',
  [MASTER1]: '192.0.2.100',
  '192.0.2.102': { PTR: BOOTSTRAP },
  '192.0.2.100': { PTR: MASTER1 },
};

const withHostNames = edits(['subnet', 'use-host-decl-names on;\nsubnet']);

function leases(from, to, ...more) {
  return (scenario) => {
    edits([`fixed-address ${from}`, `fixed-address ${to}`])(scenario);
    more.forEach((change) => change(scenario));
  };
}

describe("a leased node whose records are not the documentation's", () => {
  testCases(helperNode, [
    { when: 'passes a sound site', finds: [], wholeSite: true },
    { when: 'passes it with servers by name', on: byName, finds: [], wholeSite: true },
    {
      when: 'only warns of a missing A record that nothing looks up',
      change: ({ records }) => delete records[MASTER1],
      finds: ['warn dns.nodes 192.0.2.102 nxdomain'],
      wholeSite: true,
    },
    {
      when: 'fails a missing A record that HAProxy needs to start',
      on: byName,
      change: ({ records }) => delete records[MASTER1],
      finds: [`fail dns.nodes ${MASTER1} nxdomain`],
      wholeSite: true,
    },
    {
      when: "fails the bootstrap machine's, though init-addr lets HAProxy start without it",
      on: byName,
      change(scenario) {
        delete scenario.records[BOOTSTRAP];
        editsHaproxy('defaults\n', '$&  default-server init-addr libc,none\n')(scenario);
      },
      finds: [`fail dns.nodes ${BOOTSTRAP} nxdomain`],
      wholeSite: true,
    },
    {
      when: 'only warns of a misspelt PTR record',
      on: byName,
      change: ({ records }) => (records['192.0.2.102'] = { PTR: 'msater1.ocp.example.com' }),
      finds: [`warn dns.nodes ${MASTER1} nxdomain`],
      wholeSite: true,
    },
    {
      when: 'only warns of one with a misspelt domain',
      on: byName,
      change: ({ records }) => (records['192.0.2.100'] = { PTR: 'bootstrap.opc.example.com' }),
      finds: [`warn dns.nodes ${BOOTSTRAP} nxdomain`],
      wholeSite: true,
    },
    {
      when: 'fails a PTR record that gives two masters one name',
      change: ({ records }) => (records['192.0.2.102'] = { PTR: MASTER0 }),
      finds: ['fail dns.nodes 192.0.2.102 wrong-address'],
      wholeSite: true,
    },
    {
      when: "only warns of the bootstrap machine's wrong A record, if HAProxy has its address",
      change: ({ records }) => (records[BOOTSTRAP] = '192.0.2.110'),
      finds: ['warn boot.dhcp bootstrap wrong-address', 'warn dns.nodes 192.0.2.100 wrong-address'],
      wholeSite: true,
    },
    {
      when: 'fails that record, if HAProxy goes by it',
      on: byName,
      change: ({ records }) => (records[BOOTSTRAP] = '192.0.2.110'),
      finds: [`fail boot.dhcp ${BOOTSTRAP} wrong-address`],
      blocks: ['dns.nodes'],
      wholeSite: true,
    },
    {
      when: "only warns of one master's wrong A record, even if HAProxy goes by it",
      on: byName,
      change: ({ records }) => (records[MASTER1] = '192.0.2.120'),
      finds: [`warn boot.dhcp ${MASTER1} wrong-address`, `warn dns.nodes ${MASTER1} wrong-address`],
      wholeSite: true,
    },
    {
      when: 'fails that record, if no health check keeps clients from the dead address',
      on: byName,
      change(scenario) {
        scenario.records[MASTER1] = '192.0.2.120';
        editsHaproxy(/(master1.*22623) check/, '$1')(scenario);
      },
      finds: [`fail boot.dhcp ${MASTER1} wrong-address`],
      blocks: ['dns.nodes'],
      wholeSite: true,
    },
    {
      when: 'only warns of two roles that are swapped in DNS alone',
      change: ({ records }) => Object.assign(records, swapped),
      finds: ['bootstrap', 'master1'].map((name) => `warn boot.dhcp ${name} swapped`),
      wholeSite: true,
    },
    {
      when: 'fails a mistyped reservation that leaves a master with no name',
      change: leases('192.0.2.102', '192.0.2.120'),
      finds: ['fail boot.dhcp master1 wrong-address'],
      blocks: ['dns.nodes'],
      wholeSite: true,
    },
    {
      when: 'only warns of it where DHCP gives the name',
      change: leases('192.0.2.102', '192.0.2.120', withHostNames),
      finds: ['warn boot.dhcp master1 wrong-address'],
      wholeSite: true,
    },
    {
      when: "fails a reservation of another machine's address",
      change: leases('192.0.2.102', '192.0.2.30', withHostNames),
      finds: ['fail boot.dhcp master1 wrong-address'],
      blocks: ['dns.nodes'],
      wholeSite: true,
    },
  ]);
});
