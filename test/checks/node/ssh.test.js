import assert from 'node:assert/strict';
import { testCases, unverifiedBy } from '../../support/cases.js';
import { bootedLive } from '../../support/node-network.js';
import { check } from '../../support/scenario.js';
import { upi, vsphereIpi } from '../../support/sites.js';

const [SECOND, NAME] = ['192.0.2.102', 'master1.ocp.example.com'];
const PROXY_MAC = '00:00:5e:00:53:99';
const isOff = (scenario) => delete scenario.liveNodes[SECOND];
const gives = (login) => (scenario) => (scenario.liveNodes[SECOND] = { login });

describe('node.ssh', () => {
  testCases(bootedLive(upi, 'config'), [
    { when: 'passes nodes that take the login', finds: [], also: unverifiedBy('node.ssh')() },
    {
      when: 'leaves a node that is off unverified',
      change: isOff,
      finds: [],
      also: unverifiedBy('node.ssh')(NAME),
    },
    {
      when: 'is inconclusive on one that answers ARP and not SSH, even if --only leaves the check out',
      change(scenario) {
        isOff(scenario);
        scenario.site.segment = { neighbours: { [SECOND]: { mac: '00:00:5e:00:53:42' } } };
      },
      finds: [`inconclusive node.ssh ${NAME} no-ssh`],
      says: /192.0.2.102\) is up, but does not answer on SSH/,
    },
    {
      when: 'does not take proxy ARP for the node',
      change(scenario) {
        isOff(scenario);
        scenario.site.segment = { proxy: PROXY_MAC };
      },
      finds: [],
    },
    {
      when: 'is inconclusive on a refused login',
      change: gives({ why: 'no-login', detail: `Permission denied (publickey).${'x'.repeat(5000)}` }),
      finds: [`inconclusive node.ssh ${NAME} no-login`],
      says: [/Permission denied \(publickey\)\.x{1,300}\n/, /core@192.0.2.102 true/],
    },
    {
      when: 'reports a machine that is in use',
      change: gives({ why: 'in-use', detail: 'a kubelet' }),
      finds: [`inconclusive node.ssh ${NAME} in-use`],
      says: /already runs a kubelet/,
    },
    {
      when: 'is inconclusive when no node is reached',
      change: (scenario) => (scenario.liveNodes = {}),
      finds: ['inconclusive node.ssh nodes none-reached'],
      says: /plan --format ignition/,
    },
    {
      when: 'is inconclusive when the inputs name no node',
      change: (scenario) => delete scenario.settings.nodes,
      finds: ['inconclusive node.ssh nodes none-reached'],
      says: /the inputs name none/,
    },
  ]);

  for (const [when, site, args, message] of [
    ['--offline', upi, ['--offline'], /cannot go with --offline/],
    ['a user that is an option', upi, ['--ssh-user=-oProxyCommand=x'], /--ssh-user takes a user name/],
    ['machines that the installer creates', vsphereIpi, [], /is for UPI, agent and bare-metal installs/],
  ])
    it(`refuses --on-nodes with ${when}`, async () => {
      const { exitCode, stderr } = await check({ ...site(), args: ['--on-nodes', ...args] });
      assert.equal(exitCode, 2);
      assert.match(stderr, message);
    });

  it('leaves the setting onNodes out of an offline run', async () => {
    const scenario = upi();
    scenario.settings.onNodes = true;
    assert.equal((await check({ ...scenario, args: ['--offline'] })).exitCode, 0);
  });
});
