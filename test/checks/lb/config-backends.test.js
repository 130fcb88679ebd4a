import assert from 'node:assert/strict';
import { resultsOf, testCases } from '../../support/cases.js';
import { editsHaproxy as edits, withHaproxy } from '../../support/haproxy.js';
import { singleNode, upi } from '../../support/sites.js';

const INGRESS = ['https', 'http'];

function offline(scenario = withHaproxy()) {
  return { ...scenario, site: undefined, args: ['--only', 'lb.config'] };
}

function checks(backend, line, options = '') {
  return edits(`\nbackend ${backend}\n`, `$&  option httpchk ${line}\n  default-server ${options}\n`);
}

/** Both ingress backends hold this server alone. */
function routesTo(label, address) {
  return edits(/(.*master\d.*:(443|80) check\n)+/g, `  server ${label} ${address}:$2 check\n`);
}

function asksForWorkers() {
  const scenario = offline();
  scenario.config.compute[0].replicas = 2;
  return scenario;
}

describe('lb.config', () => {
  describe('on health checks', () => {
    const TLS = 'check-ssl verify none';
    const harmful = (when, backend, line, options, says) => ({
      when: `fails ${when}`,
      change: checks(backend, line, options),
      finds: [`fail lb.config ${backend} harmful-health-check`],
      says,
    });
    const plainOn = (label) => (scenario) => {
      checks('api', 'GET /readyz', TLS)(scenario);
      edits(new RegExp(`${label} .*:6443 check`), '$& no-check-ssl')(scenario);
    };

    testCases(offline, [
      { when: 'passes /readyz on 6443', change: checks('api', 'GET /readyz', TLS), finds: [] },
      { when: 'passes /healthz on 22623', change: checks('mcs', 'GET /healthz', TLS), finds: [] },
      {
        when: 'passes /readyz of 6443 for 22623',
        change: checks('mcs', 'GET /readyz', `${TLS} port 6443`),
        finds: [],
      },
      {
        when: "passes the routers' own port",
        change: checks('https', 'GET /healthz/ready', 'port 1936'),
        finds: [],
      },
      {
        when: "passes servers that track another backend's",
        change(scenario) {
          checks('mcs', 'GET /readyz')(scenario);
          edits(/(\w+) (\S+:22623) check/g, '$1 $2 track api/$1')(scenario);
        },
        finds: [],
      },
      harmful('plain HTTP on 6443', 'api', 'GET /readyz', '', /every backend server down.*plain HTTP/),
      harmful('plain HTTP on 443', 'https', 'GET /', '', /plain HTTP/),
      harmful("plain HTTP on another backend's TLS port", 'mcs', 'GET /readyz', 'port 6443', /plain HTTP/),
      harmful(
        'a path that needs a login',
        'api',
        'GET /?key=invented',
        TLS,
        /asks for \/, which needs a login/,
      ),
      harmful('/readyz on 22623', 'mcs', 'GET /readyz', TLS, /has only \/healthz/),
      harmful('OPTIONS, the default method, on 22623', 'mcs', '/healthz', TLS, /does not use GET/),
      {
        when: 'fails when the bootstrap machine alone would be down',
        change: plainOn('bootstrap'),
        finds: ['fail lb.config api harmful-health-check'],
      },
      {
        when: 'warns when one master alone would be down',
        change: plainOn('master1'),
        finds: ['warn lb.config api harmful-health-check'],
        says: /would mark master1 down/,
      },
      {
        when: 'warns of none',
        change: edits(/:6443 check/g, ':6443'),
        finds: ['warn lb.config api no-health-check'],
      },
      {
        when: 'fails a backup bootstrap machine beside masters that have no check',
        change: edits(/:6443 check/g, ':6443', /bootstrap \S+/g, '$& backup'),
        finds: ['fail lb.config api no-bootstrap'],
        says: /counts master0, master1 and master2 as up/,
      },
    ]);
  });

  describe('on the ingress backends', () => {
    const lacksRouters = (status) =>
      INGRESS.map((backend) => `${status} lb.config ${backend} member-missing`);

    testCases(offline, [
      {
        when: 'fails the bootstrap machine alone',
        change: routesTo('bootstrap', '192.0.2.100'),
        finds: lacksRouters('fail'),
        says: /has only the bootstrap machine/,
      },
      {
        when: 'passes its address under the name of a worker',
        change: routesTo('worker0', '192.0.2.100'),
        finds: [],
      },
      { when: 'fails masters alone beside two workers', on: asksForWorkers, finds: lacksRouters('fail') },
      {
        when: 'passes a worker that a copied line calls a master',
        on: asksForWorkers,
        change: routesTo('master0', '192.0.2.111'),
        finds: [],
      },
      {
        when: 'has no verdict on masters alone, where only the settings have a worker',
        change: ({ settings }) =>
          (settings.nodes = [...upi().settings.nodes, { address: '192.0.2.111', role: 'worker' }]),
        finds: lacksRouters('inconclusive'),
      },
      {
        when: 'spares a compact cluster whose later workers have reservations',
        change({ files, settings }) {
          files['dhcpd.conf'] = `subnet 192.0.2.0 netmask 255.255.255.0 {}
host worker0.ocp.example.com { hardware ethernet 00:00:5e:00:53:01; fixed-address 192.0.2.111; }\n`;
          settings.siteFiles.dhcpd = 'dhcpd.conf';
        },
        finds: [],
      },
    ]);
  });

  describe('on a lease that alone gives an address', () => {
    function misleased() {
      const scenario = withHaproxy();
      const host = (name, last) =>
        `host ${name}.ocp.example.com { hardware ethernet 00:00:5e:00:53:${(last % 100) + 10}; fixed-address 192.0.2.${last}; }\n`;
      const hosts = Object.entries({ bootstrap: 100, master0: 101, master1: 112, master2: 103 });
      scenario.files['dhcpd.conf'] = `subnet 192.0.2.0 netmask 255.255.255.0 {
  option routers 192.0.2.1;
  option domain-name-servers 192.0.2.53;
}\n${hosts.map(([name, last]) => host(name, last)).join('')}`;
      scenario.settings.siteFiles.dhcpd = 'dhcpd.conf';
      scenario.args.push('--only', 'lb.config,boot.dhcp');
      return scenario;
    }

    testCases(misleased, [
      {
        when: 'waits on it for a master that seems to be missing',
        change: edits(/server master/g, 'server n'),
        finds: ['fail boot.dhcp master1.ocp.example.com wrong-address'],
        blocks: ['lb.config'],
      },
    ]);
  });

  testCases(offline, [
    {
      when: "leaves one master's backends without its bootstrap machine unverified",
      on: () => offline(withHaproxy(singleNode())),
      change(scenario) {
        delete scenario.config.bootstrapInPlace;
        edits(/.*(bootstrap|master[12]).*\n/g, '')(scenario);
      },
      finds: [],
      also: (outcome) => assert.equal(resultsOf(outcome, 'lb.config')[0], 'skip cluster'),
    },
    {
      when: 'lets the waiver of one backend cover no other',
      change(scenario) {
        edits(/server bootstrap/g, '# $&')(scenario);
        scenario.settings.waivers = [{ check: 'lb.config', target: 'api', reason: 'added at run time' }];
      },
      finds: ['waived lb.config api no-bootstrap', 'fail lb.config mcs no-bootstrap'],
    },
  ]);
});
