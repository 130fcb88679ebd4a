import assert from 'node:assert/strict';
import { resultsOf, testCases } from '../../support/cases.js';
import { addListenServers } from '../../support/listen-servers.js';
import { ADDRESS, API, API_INT, APPS, outside, upi } from '../../support/sites.js';

const MASTERS = ['192.0.2.101', '192.0.2.102', '192.0.2.103'];
const RUNNING = 'warn lb.backends listen stand-in-running';

/** A port that leads to these nodes in turn. The lab does the same with HAProxy and the real listen server. */
function leadsTo(nodes, port, { healthChecked = [], servedOn = port } = {}) {
  let turn = 0;
  const handler = (_, response) =>
    response.end(
      JSON.stringify({
        standIn: 'ocp-preflight',
        address: nodes[turn++ % nodes.length],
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

/** The same port, but it never answers its first `count` requests for listen's reply. */
function stalls(count, port) {
  let stalled = 0;
  const handler = (request, response) => {
    if (request.url.startsWith('/ocp-preflight') && stalled < count) stalled++;
    else port.handler(request, response);
  };
  return { ...port, handler };
}

function rehearsal() {
  const scenario = upi();
  const ports = (nodes, ...numbers) =>
    Object.fromEntries(numbers.map((port) => [port, leadsTo(nodes, port)]));
  Object.assign(scenario.servers, {
    [ADDRESS.api]: ports(MASTERS, 6443, 22623),
    [ADDRESS.ingress]: ports(MASTERS, 443, 80),
  });
  for (const node of MASTERS) scenario.servers[node] = ports([node], 6443, 22623, 443, 80);
  return scenario;
}

/** Listen servers that reply with these fields, behind a load balancer that closes every connection. */
function unreached(when, fields, finds) {
  return { when, on: upi, change: (scenario) => addListenServers(scenario, { fields: () => fields }), finds };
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

/** With the bootstrap machine too, so that every node is accounted for. */
function wholeRehearsal() {
  const scenario = rehearsal();
  const [name, address] = ['bootstrap.ocp.example.com', '192.0.2.100'];
  scenario.settings.nodes.push({ name, address, role: 'bootstrap' });
  for (const port of [6443, 22623])
    scenario.servers[ADDRESS.api][port] = leadsTo([address, ...MASTERS], port);
  scenario.args.push('--only', 'lb', '--require', 'lb');
  return scenario;
}

const WORKERS = ['192.0.2.111', '192.0.2.112'];
const INGRESS_MISSING = [80, 443].map((port) => `fail lb.backends ${APPS}:${port} member-missing`);

/** Two workers and a Scheduler manifest, with both ingress ports leading to `members`. */
const routersAre =
  (mastersSchedulable, members) =>
  ({ settings, files, servers, args }) => {
    for (const [index, address] of WORKERS.entries()) {
      settings.nodes.push({ name: `worker${index}.ocp.example.com`, address, role: 'worker' });
      servers[address] = { 443: leadsTo([address], 443), 80: leadsTo([address], 80) };
    }
    for (const port of [443, 80]) servers[ADDRESS.ingress][port] = leadsTo(members, port);
    files['manifests/cluster-scheduler-02-config.yml'] = {
      apiVersion: 'config.openshift.io/v1',
      kind: 'Scheduler',
      metadata: { name: 'cluster' },
      spec: { mastersSchedulable },
    };
    args.push('--only', 'lb.backends');
  };

describe('lb.backends', () => {
  testCases(rehearsal, [
    {
      when: 'is skipped without a listen server',
      wholeSite: true,
      on: upi,
      finds: [],
      also: (outcome) => assert.deepEqual(resultsOf(outcome, 'lb.backends'), ['skip cluster']),
    },
    unreached('fails a load balancer that reaches no listen server', { upMs: 60_000 }, [
      'fail lb.backends cluster none-reached',
    ]),
    unreached('gives its health checks time', { upMs: 20_000 }, []),
    unreached('is inconclusive when the listen servers do not say their age', { upMs: undefined }, [
      'inconclusive lb.backends cluster none-reached',
    ]),
    unreached(
      'does not blame it for ports that are taken',
      { upMs: 60_000, skipped: ['6443/tcp', '22623/tcp', '1936/tcp'] },
      [],
    ),
    { when: 'passes full backends, and warns that the listen server must stop', finds: [RUNNING] },
    {
      when: "sends the cluster's name, by which a shared load balancer chooses the backend",
      change({ servers }) {
        const { handler, certificate } = leadsTo(MASTERS, 6443);
        const bySni = (request, response) =>
          request.socket.servername === API ? handler(request, response) : response.end();
        servers[ADDRESS.api][6443] = { type: 'web', handler: bySni, certificate };
      },
      finds: [RUNNING],
    },
    {
      when: 'asks again when the first requests through a port stall',
      change: ({ servers }) => (servers[ADDRESS.ingress][80] = stalls(3, leadsTo(MASTERS, 80))),
      waits: true,
      finds: [RUNNING],
    },
    {
      when: 'fails a node that no port leads to, although the first requests to that node stall',
      change({ servers }) {
        for (const ports of [servers[ADDRESS.api], servers[ADDRESS.ingress]])
          for (const port of Object.keys(ports).map(Number)) {
            ports[port] = leadsTo(MASTERS.slice(1), port);
            servers[MASTERS[0]][port] = stalls(1, servers[MASTERS[0]][port]);
          }
      },
      waits: true,
      finds: [
        ...[`${API}:6443`, `${API_INT}:22623`, `${APPS}:80`, `${APPS}:443`].map(
          (target) => `fail lb.backends ${target} member-missing`,
        ),
        RUNNING,
      ],
    },
    {
      when: 'settles lb.config, and so satisfies --require lb',
      on: wholeRehearsal,
      finds: [RUNNING],
      also: (outcome) => assert.deepEqual(resultsOf(outcome, 'lb.config'), ['pass cluster']),
    },
    {
      when: 'does not settle lb.config while a node is unaccounted for',
      finds: [RUNNING],
      also: (outcome) => assert.deepEqual(resultsOf(outcome, 'lb.config'), ['skip cluster']),
    },
    {
      when: 'does not fail the backend behind a port that is closed to outsiders',
      on: () => outside(rehearsal()),
      change: ({ servers }) => (servers[ADDRESS.api][22623] = 'refused'),
      finds: [
        `inconclusive lb.machine-config ${API_INT}:22623 refused`,
        `blocked lb.backends ${API_INT}:22623`,
        RUNNING,
      ],
    },
    {
      when: 'names a node that is never reached',
      change: ({ servers }) => (servers[ADDRESS.api][22623] = leadsTo(MASTERS.slice(0, 2), 22623)),
      finds: [`warn lb.backends ${API_INT}:22623 member-missing`, RUNNING],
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
      when: 'passes workers alone while the masters are not schedulable',
      change: routersAre(false, WORKERS),
      finds: [RUNNING],
    },
    {
      when: 'fails masters alone that are not schedulable',
      change: routersAre(false, MASTERS),
      finds: [...INGRESS_MISSING, RUNNING],
      says: /never leads to worker0/,
    },
    {
      when: 'expects schedulable masters beside the workers',
      change: routersAre(true, WORKERS),
      finds: [...INGRESS_MISSING.map((each) => each.replace('fail', 'inconclusive')), RUNNING],
      says: /never leads to master0/,
    },
    {
      when: 'passes schedulable masters and workers',
      change: routersAre(true, [...MASTERS, ...WORKERS]),
      finds: [RUNNING],
    },
    {
      when: 'names a port that leads to another',
      change: ({ servers }) => (servers[ADDRESS.ingress][443] = leadsTo(MASTERS, 80, { servedOn: 443 })),
      finds: [`fail lb.backends ${APPS}:443 wrong-port`, RUNNING],
    },
    {
      when: 'leaves a node unverified where persistence would look the same',
      change: ({ servers }) => (servers[ADDRESS.ingress][443] = leadsTo([MASTERS[0]], 443)),
      finds: [RUNNING],
      also: leavesHidden(`${APPS}:443`),
    },
    {
      when: 'does not fail the API ports behind persistence and plain checks',
      change({ servers }) {
        for (const port of [6443, 22623]) servers[ADDRESS.api][port] = leadsTo([MASTERS[0]], port);
      },
      finds: [RUNNING],
      also: leavesHidden(`${API}:6443`, `${API_INT}:22623`),
    },
    {
      when: 'warns behind persistence where only the node that it leads to gets health checks',
      wholeSite: true,
      change: ({ servers }) =>
        (servers[ADDRESS.api][6443] = leadsTo([MASTERS[0]], 6443, { healthChecked: [6443] })),
      finds: [`warn lb.backends ${API}:6443 member-missing`, RUNNING],
    },
    {
      when: 'leaves a node without a listen server unverified',
      change({ servers }) {
        for (const ports of [servers[ADDRESS.api], servers[ADDRESS.ingress]])
          for (const port of Object.keys(ports).map(Number)) ports[port] = leadsTo(MASTERS.slice(1), port);
        servers[MASTERS[0]] = { '*': 'refused' };
      },
      finds: [RUNNING],
      also: ({ report }) =>
        assert.match(
          report.unverified.find(({ check }) => check === 'lb.backends').reason,
          /"ocp-preflight listen" does not answer on master0/,
        ),
    },
    {
      when: 'names a node that runs listen, but has one port closed',
      change({ servers }) {
        servers[ADDRESS.api][22623] = leadsTo(MASTERS.slice(1), 22623);
        servers[MASTERS[0]][22623] = 'refused';
      },
      finds: [`warn lb.backends ${API_INT}:22623 member-missing`, RUNNING],
    },
    {
      when: "tests port 6443 on api-int's own address",
      change({ servers, records }) {
        Object.assign(records, { [API_INT]: ADDRESS.spare, [ADDRESS.spare]: { PTR: API_INT } });
        servers[ADDRESS.spare] = { 6443: leadsTo(MASTERS, 22623), 22623: leadsTo(MASTERS, 22623) };
      },
      finds: [`fail lb.backends ${API_INT}:6443 wrong-port`, RUNNING],
    },
  ]);
});
