import { resultsOf, testCases } from '../../support/cases.js';
import assert from 'node:assert/strict';
import { ADDRESS, API, API_INT, APPS, outside, upi } from '../../support/sites.js';
import { addStandIns } from '../../support/stand-ins.js';

const MEMBERS = ['192.0.2.101', '192.0.2.102', '192.0.2.103'];
const RUNNING = 'warn lb.backends listen stand-in-running';

/** A port that leads to these members in turn. The lab does the same with HAProxy and the real stand-in. */
function leadsTo(members, port, { healthChecked = [], servedOn = port } = {}) {
  let turn = 0;
  const handler = (_, response) =>
    response.end(
      JSON.stringify({
        standIn: 'ocp-preflight',
        address: members[turn++ % members.length],
        port,
        healthChecked,
      }),
    );
  return {
    type: 'web',
    handler,
    certificate: servedOn === 80 ? undefined : { names: ['ocp-preflight listen'] },
  };
}

function rehearsal() {
  const scenario = upi();
  const ports = (members, ...numbers) =>
    Object.fromEntries(numbers.map((port) => [port, leadsTo(members, port)]));
  Object.assign(scenario.servers, {
    [ADDRESS.api]: ports(MEMBERS, 6443, 22623),
    [ADDRESS.ingress]: ports(MEMBERS, 443, 80),
  });
  for (const member of MEMBERS) scenario.servers[member] = ports([member], 6443, 22623, 443, 80);
  return scenario;
}

/** Stand-ins that say this of themselves, behind a balancer that closes every connection. */
function unreached(when, about, finds) {
  return { when, on: upi, change: (scenario) => addStandIns(scenario, { about: () => about }), finds };
}

const leavesHidden =
  (...targets) =>
  ({ report }) =>
    assert.deepEqual(
      report.unverified
        .filter(({ reason }) => /persistence by source would look the same/.test(reason))
        .map(({ target }) => target),
      targets,
    );

/** With the bootstrap machine too, so that every member is accounted for. */
function wholeRehearsal() {
  const scenario = rehearsal();
  const [name, address] = ['bootstrap.ocp.example.com', '192.0.2.100'];
  scenario.settings.nodes.push({ name, address, role: 'bootstrap' });
  for (const port of [6443, 22623])
    scenario.servers[ADDRESS.api][port] = leadsTo([address, ...MEMBERS], port);
  scenario.args.push('--only', 'lb', '--require', 'lb');
  return scenario;
}

describe('lb.backends', () => {
  testCases(rehearsal, [
    {
      when: 'is skipped without a stand-in',
      wholeSite: true,
      on: upi,
      finds: [],
      also: (outcome) => assert.deepEqual(resultsOf(outcome, 'lb.backends'), ['skip cluster']),
    },
    unreached('fails a balancer that reaches no stand-in', { upMs: 60_000 }, [
      'fail lb.backends cluster none-reached',
    ]),
    unreached('gives its health checks time', { upMs: 20_000 }, []),
    unreached('is inconclusive when the stand-ins do not say their age', { upMs: undefined }, [
      'inconclusive lb.backends cluster none-reached',
    ]),
    unreached(
      'does not blame it for ports that are taken',
      { upMs: 60_000, skipped: ['6443/tcp', '22623/tcp', '1936/tcp'] },
      [],
    ),
    { when: 'passes full pools, and warns that the stand-in must stop', finds: [RUNNING] },
    {
      when: 'settles lb.config, and so satisfies --require lb',
      on: wholeRehearsal,
      finds: [RUNNING],
      also: (outcome) => assert.deepEqual(resultsOf(outcome, 'lb.config'), ['pass cluster']),
    },
    {
      when: 'does not settle lb.config while a member is unaccounted for',
      finds: [RUNNING],
      also: (outcome) => assert.deepEqual(resultsOf(outcome, 'lb.config'), ['skip cluster']),
    },
    {
      when: 'does not fail the pool behind a port that is closed to outsiders',
      on: () => outside(rehearsal()),
      change: ({ servers }) => (servers[ADDRESS.api][22623] = 'refused'),
      finds: [
        `inconclusive lb.machine-config ${API_INT}:22623 refused`,
        `blocked lb.backends ${API_INT}:22623`,
        RUNNING,
      ],
    },
    {
      when: 'names a member that is never reached',
      change: ({ servers }) => (servers[ADDRESS.api][22623] = leadsTo(MEMBERS.slice(0, 2), 22623)),
      finds: [`fail lb.backends ${API_INT}:22623 member-missing`, RUNNING],
      says: /master2\.ocp\.example\.com \(192\.0\.2\.103\)/,
    },
    {
      when: 'does not expect a router on a worker that only the DHCP file names',
      change({ files, args, servers }) {
        files['dhcpd.conf'] = `subnet 192.0.2.0 netmask 255.255.255.0 {}
host worker0.ocp.example.com { hardware ethernet 00:00:5e:00:53:01; fixed-address 192.0.2.111; }\n`;
        args.push('--site-file', 'dhcpd=dhcpd.conf', '--only', 'lb.backends');
        servers['192.0.2.111'] = { 443: leadsTo(['192.0.2.111'], 443), 80: leadsTo(['192.0.2.111'], 80) };
      },
      finds: [RUNNING],
      also: ({ report }) => assert.match(report.assumptions.join(), /come from dhcpd\.conf: worker0/),
    },
    {
      when: 'names a port that leads to another',
      change: ({ servers }) => (servers[ADDRESS.ingress][443] = leadsTo(MEMBERS, 80, { servedOn: 443 })),
      finds: [`fail lb.backends ${APPS}:443 wrong-port`, RUNNING],
    },
    {
      when: 'leaves a member unverified where persistence would look the same',
      change: ({ servers }) => (servers[ADDRESS.ingress][443] = leadsTo([MEMBERS[0]], 443)),
      finds: [RUNNING],
      also: leavesHidden(`${APPS}:443`),
    },
    {
      when: 'does not fail the API ports behind persistence and plain checks',
      change({ servers }) {
        for (const port of [6443, 22623]) servers[ADDRESS.api][port] = leadsTo([MEMBERS[0]], port);
      },
      finds: [RUNNING],
      also: leavesHidden(`${API}:6443`, `${API_INT}:22623`),
    },
    {
      when: 'fails behind persistence where only the member that it leads to gets health checks',
      wholeSite: true,
      change: ({ servers }) =>
        (servers[ADDRESS.api][6443] = leadsTo([MEMBERS[0]], 6443, { healthChecked: [6443] })),
      finds: [`fail lb.backends ${API}:6443 member-missing`, RUNNING],
    },
    {
      when: 'leaves a member without a stand-in unverified',
      change({ servers }) {
        for (const ports of [servers[ADDRESS.api], servers[ADDRESS.ingress]])
          for (const port of Object.keys(ports).map(Number)) ports[port] = leadsTo(MEMBERS.slice(1), port);
        servers[MEMBERS[0]] = { '*': 'refused' };
      },
      finds: [RUNNING],
      also: ({ report }) =>
        assert.match(
          report.unverified.find(({ check }) => check === 'lb.backends').reason,
          /No stand-in answers on master0/,
        ),
    },
    {
      when: 'names a member that stands in, but has one port shut',
      change({ servers }) {
        servers[ADDRESS.api][22623] = leadsTo(MEMBERS.slice(1), 22623);
        servers[MEMBERS[0]][22623] = 'refused';
      },
      finds: [`fail lb.backends ${API_INT}:22623 member-missing`, RUNNING],
    },
    {
      when: "tests port 6443 on api-int's own address",
      change({ servers, records }) {
        Object.assign(records, { [API_INT]: ADDRESS.spare, [ADDRESS.spare]: { PTR: API_INT } });
        servers[ADDRESS.spare] = { 6443: leadsTo(MEMBERS, 22623), 22623: leadsTo(MEMBERS, 22623) };
      },
      finds: [`fail lb.backends ${API_INT}:6443 wrong-port`, RUNNING],
    },
  ]);
});
