// The plan's rules are enough for `check`, and each required one is missed when it is gone.
import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { stringify } from 'yaml';
import { startHaproxy } from './daemons/balancer.js';
import { startSquid } from './daemons/squid.js';
import { addHelper } from './daemons/sshd.js';
import { startFileServer } from './daemons/web.js';
import { COMMAND, Lab } from './support/lab.js';
import { nameOf, nftables, squidDirectives } from './support/plan-filters.js';
import { addressBook, agent, upi, vsphereIpi, withOwnAddresses } from './support/plan-sites.js';
import { assertFindings } from './support/scenario.js';
import { API, API_INT, APPS } from './support/sites.js';

/** The check that misses each kind of rule. The first row that matches holds. */
const MISSED_BY = [
  [/^nodes > nameservers/, 'dns.servers'],
  [/its own nameservers/, 'dns.api'],
  [/> api\S+ tcp 6443/, 'lb.api'],
  [/> api-int/, 'lb.machine-config'],
  [/> \*\.apps/, 'lb.ingress'],
  [/^balancer/, 'lb.backends'],
  [/> (nodes|masters)/, 'net.peers'],
  [/^nodes > proxy/, 'proxy.connect'],
  [/> vcenter/, 'vsphere.connect'],
  [/ESXi/, 'vsphere.esxi'],
  [/> mirror/, 'registry.mirror'],
  [/> web/, 'boot'],
  [/./, 'egress.hosts'],
];

// The required rules that `check` cannot test. docs/plan.md gives the reasons.
const ANYWHERE = [
  'installer host > its own nameservers tcp 53',
  'nodes > DHCP server udp 67',
  'DHCP server > nodes udp 68',
  'nodes > nodes icmp',
];
const WITH_VIPS = [
  `nodes > ${API} tcp 6443`,
  `installer host > ${API} tcp 6443`,
  `nodes > ${API_INT} tcp 6443`,
  `nodes > ${API_INT} tcp 22623`,
  `nodes > ${APPS} tcp 443`,
  `nodes > ${APPS} tcp 80`,
  'nodes > nodes vrrp',
];
const WITHOUT_LISTEN = [
  ...['1936', '9000-9999', '10250-10259', '22623', '30000-32767'].map(
    (ports) => `nodes > nodes tcp ${ports}`,
  ),
  ...['6081', '9000-9999', '30000-32767'].map((ports) => `nodes > nodes udp ${ports}`),
  'nodes > masters and bootstrap tcp 6443',
  'masters and bootstrap > masters and bootstrap tcp 2379-2380',
];
const OF_THE_AGENT = [
  'nodes > rendezvous host tcp 8090',
  'installer host > rendezvous host tcp 8090',
  'installer host > mirror.example.com tcp 5000',
];

async function addListenServers(lab) {
  const { config, settings } = lab.description;
  const machines = [];
  for (const { name, address } of settings.nodes ?? []) {
    const machine = await lab.addMachine(name.split('.')[0], { addresses: [address], nameservers: [] });
    machine.shell('mount -t sysfs none /sys');
    machine.write('install-config.yaml', stringify(config));
    machine.write('ocp-preflight.config.yaml', stringify(settings));
    machines.push(machine);
  }
  await Promise.all(machines.map((each) => each.daemon([...COMMAND, 'listen'], /Run ocp-preflight/)));
  return machines;
}

/** A listen server remembers a health check on a backend's own port, which would vouch for a rule that has since gone. */
async function addBalancer(lab) {
  const { records } = lab.description;
  const names = { 6443: [API, API_INT], 22623: [API_INT], 443: [APPS], 80: [APPS] };
  const { stdout } = await lab.run([...COMMAND, 'plan', '--format', 'haproxy']);
  const config = stdout
    .replace(/bind \*:(\d+)/g, (_, port) => `bind ${names[port].map((name) => `${records[name]}:${port}`)}`)
    .replace(/ check check-ssl.*/g, '')
    .replaceAll('inter 5s fall 3 rise 2', 'inter 400ms fall 1 rise 1')
    .replaceAll('mode tcp', 'mode tcp\n    retries 0\n    timeout check 3s');
  await startHaproxy(lab.site, config);
}

function prove(title, describeSite, { baseline = [], untestable }) {
  describe(`a default-deny site built from the plan: ${title}`, () => {
    const site = withOwnAddresses(describeSite());
    const lab = new Lab(site);
    let plan, book, filtered, squidRules;
    let balancerRules = '';

    async function checkWith({ firewall, allow }, verdict, ...args) {
      const ruleset = nftables(firewall, book, verdict);
      for (const machine of filtered) machine.shell('nft -f -', ruleset);
      if (site.proxy && squidRules !== JSON.stringify(allow)) {
        squidRules = JSON.stringify(allow);
        await lab.proxy.stop();
        const directives = squidDirectives(allow, site.proxy.address);
        lab.proxy = await startSquid(lab.site, { ...site.proxy, directives }, site);
      }
      // The routers' health checks must see a change of the balancer's rules.
      const fromBalancer = firewall
        .filter(({ source }) => source === 'balancer')
        .map(nameOf)
        .join();
      if (fromBalancer !== balancerRules) await setTimeout(900);
      balancerRules = fromBalancer;
      return lab.check('--via', 'root@helper', ...args);
    }

    /** Each required rule and allowed host by its name, with the plan that lacks what `isGone` picks. */
    function required() {
      const all = [...plan.firewall, ...(plan.proxy?.allow ?? [])];
      const name = (rule) => (rule.host ? `allow ${rule.host} ${rule.port}` : nameOf(rule));
      const without = (isGone) => ({
        firewall: plan.firewall.filter((rule) => !isGone(name(rule))),
        allow: plan.proxy?.allow.filter((rule) => !isGone(name(rule))),
      });
      return { names: all.filter(({ need }) => need === 'required').map(name), without };
    }

    before(async () => {
      await lab.start();
      // The site has no route out, so this only joins its two subnets.
      lab.site.shell('echo 1 >/proc/sys/net/ipv4/ip_forward');
      plan = JSON.parse((await lab.run([...COMMAND, 'plan', '--format', 'json', ...site.args])).stdout);
      book = addressBook(lab);
      filtered = [lab.site, await addHelper(lab), ...(await addListenServers(lab))];
      for (const [name, content] of Object.entries(site.served ?? {})) lab.site.write(`www/${name}`, content);
      if (site.served) await startFileServer(lab.site, `${lab.site.directory}/www`, 8080);
      if (plan.balancer.length > 0) await addBalancer(lab);
    });
    after(() => lab.stop());

    it('passes', async () => {
      assertFindings(
        await checkWith(
          required().without(() => false),
          'drop',
        ),
        baseline,
      );
    });

    it('draws a finding for each required rule that is gone', async function () {
      this.timeout(180_000);
      const { names, without } = required();
      const unnoticed = [];
      for (const name of names.filter((each) => !untestable.includes(each))) {
        const [, check] = MISSED_BY.find(([pattern]) => pattern.test(name));
        const { problems, findings } = await checkWith(
          without((each) => each === name),
          'reject',
          '--only',
          check,
        );
        const isNew = ({ status }, index) => status !== 'error' && !baseline.includes(findings[index]);
        if (!problems.some(isNew)) unnoticed.push(name);
      }
      assert.deepEqual(unnoticed, []);
    });

    it('passes without those that it cannot test', async () => {
      const { names, without } = required();
      assert.deepEqual(names.filter((name) => untestable.includes(name)).sort(), untestable.toSorted());
      assertFindings(
        await checkWith(
          without((name) => untestable.includes(name)),
          'reject',
        ),
        baseline,
      );
    });
  });
}

prove('UPI', upi, { baseline: ['warn lb.backends listen stand-in-running'], untestable: ANYWHERE });
prove('vSphere IPI behind a proxy', vsphereIpi, {
  untestable: [...ANYWHERE, ...WITH_VIPS, ...WITHOUT_LISTEN],
});
prove('agent, with a mirror', agent, { untestable: [...ANYWHERE, ...WITH_VIPS, ...OF_THE_AGENT] });
