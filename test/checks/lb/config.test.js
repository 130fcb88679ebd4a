import assert from 'node:assert/strict';
import { resultsOf, testCases } from '../../support/cases.js';
import { backendSection, editsHaproxy as edits, withHaproxy } from '../../support/haproxy.js';
import { check } from '../../support/scenario.js';
import { ADDRESS, agent, API, API_INT, APPS, singleNode, upi } from '../../support/sites.js';

const ALL_PASS = [`${API}:6443`, `${API_INT}:6443`, `${API_INT}:22623`, `${APPS}:443`, `${APPS}:80`].map(
  (target) => `pass ${target}`,
);
const BY_SNI = 'use_backend api if { req.ssl_sni -m end .ocp.example.com }\n default_backend theirs';
const THEIRS = backendSection('theirs', 6443, { master0: '192.0.2.201' });

/** With a check that passes, since a run that establishes nothing has no verdict. */
function offline(scenario = withHaproxy()) {
  return { ...scenario, site: undefined, args: ['--only', 'lb.config,config.names'] };
}

function withNodes() {
  const scenario = offline();
  scenario.settings.nodes = upi().settings.nodes;
  return scenario;
}

function passes(when, change, on) {
  return {
    when,
    on,
    change,
    finds: [],
    also: (outcome) => assert.deepEqual(resultsOf(outcome, 'lb.config'), ALL_PASS),
  };
}

function leavesUnverified(when, change, reason, on) {
  const also = ({ report }) =>
    assert.match(
      report.unverified
        .filter((each) => each.check === 'lb.config')
        .map((each) => `${each.reason} ${each.step}`)
        .join('\n'),
      reason,
    );
  return { when, on, change, finds: [], also };
}

function finds(when, change, findings, says, on) {
  return { when, on, change, finds: [findings].flat().map((each) => each.replace(' ', ' lb.config ')), says };
}

const inBackends = (names, finding) => names.split(' ').map((name) => finding.replace('BACKEND', name));

describe('lb.config', () => {
  testCases(offline, [
    passes('passes a sound file, with a plain check'),
    passes(
      'passes a backup bootstrap, servers without a port, and HTTP mode on 80',
      edits(
        /(bootstrap \S+):\d+/g,
        '$1 backup',
        'backend http\n  server',
        'backend http\n  mode http\n  server',
      ),
    ),
    passes(
      'passes labels that are numbered unlike the nodes',
      edits(/master(\d)/g, (_, number) => `master${Number(number) + 1}`),
      withNodes,
    ),
    passes(
      'passes one backend by name and another by address',
      edits(/(master\d|bootstrap) \S+:6443/g, '$1 $1.ocp.example.com:6443'),
    ),
    passes('needs no bootstrap machine for the agent method', edits(/.*bootstrap.*\n/g, ''), () =>
      offline(withHaproxy(agent())),
    ),
    passes(
      'leaves another cluster behind the same listener alone',
      edits('default_backend api', `tcp-request inspect-delay 5s\n ${BY_SNI}`, /$/, THEIRS),
    ),
    leavesUnverified('names the flag when there is no file', undefined, /--site-file haproxy=/, () =>
      offline(upi()),
    ),
    leavesUnverified(
      'does not choose between two clusters',
      edits(
        '*:6443',
        '192.0.2.10:6443',
        /$/,
        `frontend other\n bind 192.0.2.20:6443\n default_backend theirs\n${THEIRS}`,
      ),
      /served by api-in and other/,
    ),
    leavesUnverified(
      "does not take another cluster's ingress, although the API is also bound to that address",
      (scenario) => {
        scenario.settings.loadBalancer = { api: ['192.0.2.10'] };
        edits(
          'bind *:6443',
          'bind 192.0.2.10:6443\n  bind 192.0.2.20:6443',
          /frontend https-in[^]*/,
          `frontend other\n bind 192.0.2.20:6443\n default_backend theirs\n${THEIRS}` +
            'listen their-https\n bind 192.0.2.20:443\n server worker0 192.0.2.211:443\n',
        )(scenario);
      },
      /Port 443 .* another load balancer/,
    ),
    leavesUnverified(
      'takes ingress to be on another load balancer',
      edits(/frontend https-in[^]*/, ''),
      /Port 443 .* another load balancer.*\nPort 80 /,
    ),
    leavesUnverified(
      'does not count servers behind a variable',
      edits('192.0.2.102:6443', '"${M1}:6443"'),
      /environment variable/,
    ),
    leavesUnverified(
      'does not follow a map',
      edits('default_backend api', 'use_backend %[req.ssl_sni,map(/m)]'),
      /only HAProxy can evaluate/,
    ),
    leavesUnverified(
      'does not miss a listener in an .if block',
      edits('  bind *:22623', '.if defined(X)\n bind *:22623\n.endif'),
      /\.if block/,
    ),
    leavesUnverified(
      'lets ingress leave a node out',
      edits(/.*master2.*:(443|80) .*\n/g, ''),
      /lacks master2/,
      withNodes,
    ),
    leavesUnverified('says that the last line is not ended', edits(/\n$/, ''), /no line feed/),
    finds('misses a listener', edits('*:22623', '*:22624'), `fail ${API_INT}:22623 listener-missing`),
    finds(
      'misses a backend',
      edits('default_backend mcs', 'default_backend msc'),
      `fail ${API_INT}:22623 no-backend`,
      /msc is not an enabled backend/,
    ),
    finds(
      'misses a master in one backend',
      edits(/.*master1.*22623.*\n/, ''),
      'warn mcs member-missing',
      /lacks master1 \(192\.0\.2\.102\)[^]*haproxy\.cfg:15/,
    ),
    finds('misses a disabled master', edits('102:22623', '102:22623 disabled'), 'warn mcs member-missing'),
    finds(
      'counts the masters',
      edits(/.*master1.*\n/g, ''),
      inBackends('api mcs', 'warn BACKEND member-missing'),
      /Port 22623 .* 3 masters .* has 2/,
    ),
    finds(
      'misses a bootstrap machine that is commented out',
      edits(/server bootstrap/g, '# $&'),
      inBackends('api mcs', 'fail BACKEND no-bootstrap'),
    ),
    finds(
      'misses a bootstrap machine in one backend',
      edits(/.*bootstrap.*22623.*\n/, ''),
      'fail mcs no-bootstrap',
    ),
    finds('fails an empty ingress backend', edits(/.*:443 check\n/g, ''), 'fail https member-missing'),
    finds(
      'warns of a router node on one port alone',
      edits(/.*master2.*:80 .*\n/, ''),
      'warn http member-missing',
    ),
    finds(
      'warns of a wrong port for one master',
      edits('102:22623', '102:6443'),
      'warn mcs/master1 wrong-port',
      /sed -n '23p' /,
    ),
    finds(
      'compares an address with the other backend',
      edits('102:22623', '120:22623'),
      'warn mcs/master1 wrong-address',
      /haproxy\.cfg:15/,
    ),
    finds(
      'compares an address with the settings',
      edits(/102:(6443|22623)/g, '120:$1'),
      inBackends('api mcs', 'warn BACKEND/master1 wrong-address'),
      /at 192\.0\.2\.102, as \S+\.yaml:\d+ says/,
      withNodes,
    ),
    finds(
      'has no verdict on a file with none of the nodes',
      edits(/192\.0\.2/g, '198.51.100'),
      inBackends('api mcs https http', 'inconclusive BACKEND wrong-address'),
      [],
      withNodes,
    ),
    finds(
      'fails HTTP mode in a backend',
      edits('\nbackend https\n', '$&  mode http\n'),
      `fail ${APPS}:443 http-mode`,
    ),
    finds(
      'fails TLS termination',
      edits('*:443', '*:443 ssl crt /c.pem', /:443 check/g, ':80 check'),
      `fail ${APPS}:443 tls-terminated`,
    ),
    finds(
      'fails ssl on a server',
      edits(/:6443 check/g, '$& ssl verify none'),
      'fail api stream-wrapped',
      /check-ssl/,
    ),
    finds('gives each line with a wrong port its own target', edits(/(10[23]):22623/g, '$1:22624'), [
      'warn mcs/master1 wrong-port',
      'warn mcs/master2 wrong-port',
    ]),
    finds(
      'has no verdict on the PROXY protocol before the routers',
      edits(/:443 check/g, '$& send-proxy'),
      'inconclusive https stream-wrapped',
    ),
    finds(
      'has no verdict on a NodePort',
      edits(/:443 check/g, ':30443 check'),
      'inconclusive https wrong-port',
    ),
    finds(
      'fails an SNI rule that does not wait',
      edits('default_backend api', BY_SNI, /$/, THEIRS),
      'fail api-in no-inspect-delay',
    ),
    finds(
      'checks a load balancer before a single node',
      edits(/.*(bootstrap|master[12]).*\n/g, '', '101:80', '101:22623'),
      'fail http/master0 wrong-port',
      [],
      () => offline(withHaproxy(singleNode())),
    ),
    {
      when: 'compares an address with the DHCP file',
      change(scenario) {
        edits(/\.102:/g, '.120:')(scenario);
        const host = (at) =>
          `host master${at} { hardware ethernet 00:00:5e:00:53:0${at}; fixed-address 192.0.2.10${at + 1}; }\n`;
        scenario.files['dhcpd.conf'] =
          `subnet 192.0.2.0 netmask 255.255.255.0 { }\n${[0, 1, 2].map(host).join('')}`;
        scenario.settings.siteFiles.dhcpd = 'dhcpd.conf';
      },
      finds: inBackends('api mcs https http', 'warn lb.config BACKEND/master1 wrong-address'),
      says: /Port 22623 .* dhcpd\.conf:3 /,
    },
  ]);

  testCases(withHaproxy, [
    passes('passes with the addresses from DNS'),
    {
      when: 'compares an address with DNS',
      wholeSite: true,
      change: edits(/\.100:/g, '.120:'),
      finds: inBackends('api mcs', 'fail lb.config BACKEND/bootstrap wrong-address'),
      blocks: ['dns.nodes'],
      says: /DNS record of bootstrap\.ocp\.example\.com/,
    },
    {
      when: 'stands for the refusal that a missing listener causes',
      change(scenario) {
        edits('*:22623', '*:22624')(scenario);
        scenario.servers[ADDRESS.api][22623] = 'refused';
      },
      finds: [`fail lb.config ${API_INT}:22623 listener-missing`],
      blocks: ['lb.machine-config'],
    },
    {
      when: 'does not hide that refusal once it is waived',
      change(scenario) {
        edits('*:22623', '*:22624')(scenario);
        scenario.servers[ADDRESS.api][22623] = 'refused';
        scenario.settings.waivers = [{ check: 'lb.config', reason: 'the listener is in another file' }];
      },
      finds: [
        `waived lb.config ${API_INT}:22623 listener-missing`,
        `fail lb.machine-config ${API_INT}:22623 refused`,
      ],
    },
    {
      when: 'stands for the refusal that a wrong bind address causes',
      change(scenario) {
        edits('*:6443', `${ADDRESS.spare}:6443`)(scenario);
        scenario.servers[ADDRESS.api][6443] = 'refused';
      },
      finds: [`fail lb.config ${API}:6443 wrong-bind`],
      blocks: ['lb.api'],
    },
    leavesUnverified(
      'allows for address translation',
      edits('*:6443', '10.9.9.9:6443'),
      /address translation/,
    ),
    {
      when: 'reports HTTP mode in the defaults once',
      change(scenario) {
        edits('mode tcp', 'mode http')(scenario);
        const { servers } = scenario;
        servers[ADDRESS.api][6443] =
          servers[ADDRESS.api][22623] =
          servers[ADDRESS.ingress][443] =
            { type: 'web' };
      },
      finds: [`fail lb.config ${API}:6443 http-mode`],
      blocks: ['lb.api', 'lb.config', 'lb.ingress', 'lb.machine-config'],
      says: /Port 6443 .* in defaults/,
    },
    {
      when: 'does not hide a closed port behind a fault of the backend',
      change(scenario) {
        edits('100:22623', '100:6443')(scenario);
        scenario.servers[ADDRESS.api][22623] = 'refused';
      },
      finds: ['fail lb.config mcs/bootstrap wrong-port', `fail lb.machine-config ${API_INT}:22623 refused`],
    },
  ]);

  it('passes what plan prints', async () => {
    const scenario = offline(upi());
    scenario.settings.loadBalancer = { api: [ADDRESS.api], ingress: [ADDRESS.ingress] };
    scenario.settings.nodes.push({ name: 'n0.ocp.example.com', address: '192.0.2.100', role: 'bootstrap' });
    const { stdout } = await check({ ...scenario, argv: ['plan', '--format', 'haproxy'] });
    scenario.files['haproxy.cfg'] = stdout;
    scenario.settings.siteFiles = { haproxy: 'haproxy.cfg' };
    assert.deepEqual(resultsOf(await check(scenario), 'lb.config'), ALL_PASS);
  });
});
