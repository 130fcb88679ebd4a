import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { startHaproxy } from './daemons/balancer.js';
import { COMMAND, withLab } from './support/lab.js';
import { assertFindings } from './support/scenario.js';
import { API, API_INT, APPS, DOMAIN, ipv6Only, publicRecords, upi } from './support/sites.js';

const NODES = ['bootstrap', 'master', 'master', 'master', 'worker', 'worker'].map((role, index) => ({
  name: `${role}${index}.${DOMAIN}`,
  address: `192.0.2.${100 + index}`,
  role,
}));
const RUNNING = 'warn lb.backends listen stand-in-running';

/** No record of the cluster's and no balancer: only addresses for them. */
function bareSite(daemon = 'bind') {
  const site = upi();
  site.nameservers[0].daemon = daemon;
  const settings = { nodes: NODES, loadBalancer: { api: ['192.0.2.10'], ingress: ['192.0.2.11'] } };
  return Object.assign(site, {
    records: publicRecords(),
    pointers: {},
    balancer: undefined,
    addresses: ['192.0.2.10', '192.0.2.11'],
    settings,
  });
}

async function buildFromPlan(lab, editBalancer = (config) => config) {
  const fragment = async (format) => (await lab.run([...COMMAND, 'plan', '--format', format])).stdout;
  const [nameserver] = lab.description.nameservers;
  nameserver.lines = (await fragment(nameserver.daemon)).split('\n');
  await lab.restartNameservers();
  await startHaproxy(lab.site, editBalancer(await fragment('haproxy')));
}

describe("a site built only from plan's fragments", () => {
  for (const daemon of ['bind', 'dnsmasq']) {
    it(`passes, with ${daemon} and HAProxy`, () =>
      withLab(bareSite(daemon), async (lab) => {
        assert.equal((await lab.check()).exitCode, 1);
        await buildFromPlan(lab);
        assertFindings(await lab.check('--strict'), []);
      }));
  }

  it('loads even when no address is known', () =>
    withLab({ ...bareSite(), settings: {}, web: [] }, async (lab) => {
      await buildFromPlan(lab);
      assert.match(lab.site.shell('ss -Hlnt'), /:22623/);
      assert.doesNotMatch(lab.nameservers[0].log, /not loaded/);
    }));
});

describe("plan's HAProxy fragment with no address", () => {
  it('serves an IPv6 site', () => {
    const site = ipv6Only();
    Object.assign(site, { addresses: site.balancer.addresses, balancer: undefined, web: [] });
    return withLab(site, async (lab) => {
      await startHaproxy(lab.site, (await lab.run([...COMMAND, 'plan', '--format', 'haproxy'])).stdout);
      assertFindings(await lab.check('--only', 'lb'), []);
    });
  });
});

describe('listen behind HAProxy', () => {
  const rehearse = (title, edit, expected, says, args = []) =>
    it(title, () =>
      withLab(bareSite(), async (lab) => {
        const nodes = await lab.addMachine('nodes', {
          addresses: NODES.map(({ address }) => address),
          nameservers: [],
        });
        const listenServer = await nodes.daemon([...COMMAND, 'listen'], /Listening on/);
        await buildFromPlan(lab, (config) => edit(config).replaceAll('inter 5s', 'inter 1s'));
        while (
          NODES.some(
            ({ address }) =>
              !new RegExp(`${address}:(6443|1936): (health check|other request)`).test(listenServer.log),
          )
        )
          await setTimeout(100);
        await setTimeout(1000);
        const outcome = await lab.check(...args);
        assertFindings(outcome, [...expected, RUNNING]);
        assert.match(
          outcome.report.results
            .filter(({ check }) => check === 'lb.backends')
            .map(({ message }) => message)
            .join('\n'),
          says,
        );
        assert.match(listenServer.log, /^192\.0\.2\.\d+ -> 192\.0\.2\.101:6443: ocp-preflight$/m);
      }),
    );

  rehearse(
    'passes a healthy pool',
    (config) => config,
    [],
    /port 22623 of 192.0.2.100, 192.0.2.101, 192.0.2.102 and 192.0.2.103\./,
  );
  rehearse(
    'settles lb.config, so that --require lb is met without the file',
    (config) => config.replace(/balance \w+/g, 'balance roundrobin'),
    [],
    /port 443 of 192.0.2.104 and 192.0.2.105\./,
    ['--require', 'lb'],
  );
  rehearse(
    'names a master left out of the 22623 pool',
    (config) => config.replace(/.*192.0.2.102:22623.*/, ''),
    [`warn lb.backends ${API_INT}:22623 member-missing`],
    /never leads to master2.ocp.example.com/,
  );
  rehearse(
    'names 443 wired to port 80',
    (config) => config.replace(/(server .*):443/g, '$1:80'),
    [`fail lb.backends ${APPS}:443 wrong-port`],
    /but leads to port 80/,
  );

  rehearse(
    'does not accuse a backup bootstrap machine that has no HTTP health check',
    (config) =>
      config
        .replace(/option httpchk GET \/healthz\n/, '\n')
        .replace(/(:22623 check) check-ssl verify none/g, '$1')
        .replace('192.0.2.100:22623', '$& backup'),
    [],
    /never leads to bootstrap0.*a backup server would look the same/,
  );
  rehearse(
    'names a bootstrap machine left out of a pool with health checks',
    (config) => config.replace(/.*192.0.2.100:22623.*/, ''),
    [`fail lb.backends ${API_INT}:22623 member-missing`],
    /Persistence hides worker/,
  );

  const allDown = (title, from, to, target) =>
    rehearse(
      `fails ${title}, which marks every node down`,
      (config) => config.replace(from, to),
      [`fail lb.backends ${target} member-missing`],
      /never leads to/,
    );
  allDown('a plain HTTP check on 6443', /(:6443 check) check-ssl verify none/g, '$1', `${API}:6443`);
  allDown('the default method, OPTIONS, on 6443', 'GET /readyz', '/readyz', `${API}:6443`);
  allDown('/readyz on 22623', /GET \/healthz$/m, 'GET /readyz', `${API_INT}:22623`);
  allDown(
    "a check of the routers' own port 443",
    /(:443 check) port 1936/g,
    '$1 check-ssl verify none',
    `${APPS}:443`,
  );
  rehearse(
    'passes other health checks that a node would pass',
    (config) =>
      config
        .replace(/GET \/healthz$/m, 'HEAD /healthz')
        .replace(/GET \/readyz.*/, 'GET /healthz HTTP/1.0\n  http-check expect string ok')
        .replaceAll('GET /healthz/ready', '/healthz'),
    [],
    /port 22623 of 192.0.2.100, 192.0.2.101, 192.0.2.102 and 192.0.2.103\./,
  );

  /** As ocp4-helpernode writes it: persistence on every port, and checks that only knock. */
  const persistent = (title, listenArgs, edit, expected) =>
    it(`with balance source and plain checks, ${title}`, () =>
      withLab(bareSite(), async (lab) => {
        const addresses = NODES.map(({ address }) => address);
        const nodes = await lab.addMachine('nodes', { addresses, nameservers: [] });
        await nodes.daemon([...COMMAND, 'listen', ...listenArgs], /Listening on/);
        await buildFromPlan(lab, (config) =>
          edit(config)
            .replace(/^\s*(option httpchk|http-check) .*$/gm, '')
            .replace(/balance \w+/g, 'balance source')
            .replace(/(server \S+ \S+) .*/g, '$1 check inter 200ms'),
        );
        await setTimeout(1500);
        assertFindings(await lab.check('--only', 'lb'), [...expected, RUNNING]);
      }));
  const ALONE = ['--address', '192.0.2.102'];
  persistent('fails nothing', [], (config) => config, []);
  persistent('proves a node that alone runs listen', ALONE, (config) => config, []);
  persistent(
    'names that member when it is left out',
    ALONE,
    (config) => config.replace(/.*192.0.2.102:22623.*/, ''),
    [`fail lb.backends ${API_INT}:22623 member-missing`],
  );
  persistent(
    'names its wrong port',
    ALONE,
    (config) => config.replace('192.0.2.102:22623', '192.0.2.102:6443'),
    [`fail lb.backends ${API_INT}:22623 wrong-port`],
  );

  it('stops by itself, and names a port that is taken', () =>
    withLab(upi(), async (lab) => {
      const brief = await lab.host.run([...COMMAND, 'listen', '--duration', '100ms']);
      assert.deepEqual([brief.exitCode, brief.stdout.endsWith('Stopped.\n')], [0, true]);
      const taken = await lab.site.run([...COMMAND, 'listen']);
      assert.deepEqual(
        [taken.exitCode, taken.stderr],
        [2, 'ocp-preflight: Cannot listen on port 6443: another program is using it.\n'],
      );
    }));
});
