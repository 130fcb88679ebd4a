import assert from 'node:assert/strict';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { runCli } from '../../src/cli/main.ts';
import { createWorkstation } from '../site/workstation.ts';
import { testCases, resultsOf } from '../support/cases.js';
import { check } from '../support/scenario.js';
import { ADDRESS, installConfig, upi } from '../support/sites.js';

const MACHINES = { bootstrap: 100, master0: 101, master1: 102, master2: 103 };
const CONTROL = Object.entries(MACHINES).map(([name, host]) => [name, `192.0.2.${host}`]);

function pool(port, members) {
  const check =
    port === 6443 ? '  option httpchk GET /readyz HTTP/1.0\n  default-server check-ssl verify none\n' : '';
  const servers = members.map(([label, host]) => `  server ${label} ${host}:${port} check\n`);
  return `listen port-${port}\n  bind *:${port}\n  mode tcp\n${check}${servers.join('')}`;
}

function haproxy(routers = CONTROL.slice(1), control = CONTROL) {
  return pool(6443, control) + pool(22623, control) + pool(443, routers) + pool(80, routers);
}

function hosts(machines, first = 1) {
  const host = ([name, address], index) =>
    `host ${name} { hardware ethernet 00:00:5e:00:53:${10 * first + index}; fixed-address ${address}; }\n`;
  return machines.map(host).join('');
}

function dhcpd(machines = CONTROL, options = '') {
  return `subnet 192.0.2.0 netmask 255.255.255.0 {\n  option routers 192.0.2.1;\n${options}}\n${hosts(machines)}`;
}

const flagsFor = (files) =>
  Object.keys(files).flatMap((name) =>
    /^(haproxy|dhcpd|dnsmasq)$/.test(name) ? ['--site-file', `${name}=${name}`] : [],
  );

async function planOf(files, { settings, config = installConfig(), args = [] } = {}) {
  const argv = ['plan', '--format', 'json', ...flagsFor(files), ...args];
  const { stdout, stderr } = await check({ config, settings, files, argv });
  assert.equal(stderr, '');
  return JSON.parse(stdout);
}

async function nodesOf(files, more) {
  const { balancer } = await planOf(files, more);
  const members = balancer.flatMap((listener) => listener.members);
  return [
    ...new Set(members.map(({ role, name, address }) => [role, name, address].filter(Boolean).join(' '))),
  ];
}

const BY_ADDRESS = CONTROL.map(([name, address]) => `${name.replace(/\d/, '')} ${address}`);
const OTHER_CLUSTER = CONTROL.map(([name], index) => [`prod-${name}`, `192.0.2.${200 + index}`]);
const STRANGERS = [
  ['printer', '192.0.2.30'],
  ['helper', '192.0.2.5'],
  ['puppet-master', '192.0.2.31'],
];

describe('site files', () => {
  describe('supply nodes', () => {
    const cases = {
      'from the pools, whose labels are no names': { haproxy: haproxy() },
      'from DHCP hosts, and leave other machines alone': { dhcpd: dhcpd([...STRANGERS, ...CONTROL]) },
      'once, from both files': {
        haproxy: haproxy(),
        dhcpd: dhcpd([...CONTROL, ...OTHER_CLUSTER, ...STRANGERS]),
      },
      'by address, where the labels differ': {
        haproxy: haproxy(),
        dhcpd: dhcpd(CONTROL.map(([, address], index) => [`vm${index}`, address])),
      },
      "with DHCP's address, where a pool has a printer's": {
        haproxy: haproxy().replaceAll('.102', '.30'),
        dhcpd: dhcpd([...CONTROL, ...STRANGERS]),
      },
      "with DHCP's address, where a pool has another cluster's": {
        haproxy: haproxy().replaceAll('.102', '.202'),
        dhcpd: dhcpd([...CONTROL, ...OTHER_CLUSTER]),
      },
      'from the pools alone, where DHCP serves only another cluster': {
        haproxy: haproxy(),
        dhcpd: dhcpd([...OTHER_CLUSTER, ['prod-worker0', '192.0.2.210']]),
      },
      'whose role is run into their name': {
        dhcpd: dhcpd([['infra', '192.0.2.5'], ...CONTROL.map(([name, address]) => [`okd${name}`, address])]),
      },
      "from the family that bears the cluster's name": {
        dhcpd: dhcpd([...OTHER_CLUSTER, ...CONTROL.map(([name, address]) => [`ocp-${name}`, address])]),
      },
      "but not from another cluster's domain": {
        dhcpd: dhcpd([
          ...CONTROL.map(([name], index) => [`${name}.prod.example.com`, `192.0.2.${200 + index}`]),
          ...CONTROL,
        ]),
      },
      'from a file with a byte-order mark and CRLF': { dhcpd: `\ufeff${dhcpd().replaceAll('\n', '\r\n')}` },
      'from relative includes, beside one that is missing here': {
        dhcpd: `${dhcpd([])}include "sub/a.conf";\ninclude "/nonexistent/ddns.key";\n`,
        'sub/a.conf': 'include "b.conf";\n',
        'sub/b.conf': hosts(CONTROL),
      },
    };
    for (const [title, files] of Object.entries(cases))
      it(title, async () => assert.deepEqual(await nodesOf(files), BY_ADDRESS));

    it('from a directory of *.cfg', async () => {
      const files = {
        'lb/1.cfg': pool(6443, CONTROL) + pool(22623, CONTROL),
        'lb/2.cfg': pool(443, CONTROL.slice(1)) + pool(80, CONTROL.slice(1)),
        'lb/2.cfg.j2': '{{ pools }}',
      };
      assert.deepEqual(await nodesOf(files, { args: ['--site-file', 'haproxy=lb'] }), BY_ADDRESS);
    });

    it("with dnsmasq's host names, from a conf-dir that also holds a template and a loop", async () => {
      const lines = CONTROL.map(
        ([name, address], index) => `dhcp-host=00:00:5e:00:53:1${index},${name},${address}\n`,
      );
      const files = {
        dnsmasq: 'dhcp-range=192.0.2.0,static\nconf-dir=d,*.conf\ndhcp-boot=http://192.0.2.5/${mac:hexhyp}\n',
        'd/hosts.conf': `${lines.join('')}conf-file=../dnsmasq\n`,
        'd/hosts.conf.j2': 'dhcp-host={{ host }}\n',
      };
      assert.deepEqual(
        await nodesOf(files),
        CONTROL.map(([name, address]) => `${name.replace(/\d/, '')} ${name} ${address}`),
      );
    });

    it('that the settings know by MAC, with a path from the settings file', async () => {
      const nodes = [{ name: 'first.ocp.example.com', mac: '00-00-5E-00-53-11', role: 'master' }];
      const files = {
        'site/settings.yaml': { nodes, siteFiles: { dhcpd: 'dhcpd.conf' } },
        'site/dhcpd.conf': dhcpd(),
      };
      assert.deepEqual(await nodesOf(files, { args: ['--config', 'site/settings.yaml'] }), [
        'master first.ocp.example.com 192.0.2.101',
        ...BY_ADDRESS.toSpliced(1, 1),
      ]);
    });

    it('not by a guess between two clusters', async () => {
      const { balancer, assumptions } = await planOf({ dhcpd: dhcpd([...CONTROL, ...OTHER_CLUSTER]) });
      assert.deepEqual(
        balancer.flatMap(({ members }) => members),
        [],
      );
      assert.match(assumptions.join('\n'), /No host in dhcpd is clearly this cluster's/);
    });
  });

  it('supply the servers that the settings do not, and say so', async () => {
    const options =
      'option domain-name-servers 192.0.2.54; option domain-search "example.com"; option ntp-servers 192.0.2.123;';
    const files = { dhcpd: dhcpd(CONTROL, options) };
    const supplied = await planOf(files);
    assert.deepEqual(
      supplied.assumptions.filter((each) => each.includes('dhcpd')),
      [
        'These nodes come from dhcpd: bootstrap, master0, master1, master2.',
        'dhcpd gives the nodes their DNS servers (192.0.2.54).',
        'dhcpd gives the nodes their search domains (example.com), NTP servers (192.0.2.123).',
      ],
    );
    assert.match(
      JSON.stringify(supplied.firewall),
      /192\.0\.2\.54.*192\.0\.2\.123|192\.0\.2\.123.*192\.0\.2\.54/,
    );
    const overruled = await planOf(files, {
      settings: { ntpServers: [] },
      args: ['--nameserver', '192.0.2.53'],
    });
    assert.doesNotMatch(JSON.stringify(overruled), /192\.0\.2\.(54|123)/);
  });

  it('put a node outside the machine network into the noProxy line', async () => {
    const config = installConfig({ proxy: { httpsProxy: 'http://proxy.example.com:3128' } });
    const { proxy } = await planOf({ haproxy: haproxy([['worker0', '198.51.100.7']]) }, { config });
    assert.match(proxy.noProxyLine, /198\.51\.100\.7/);
  });

  describe('feed dns.nodes', () => {
    function withoutList(files) {
      const scenario = upi();
      delete scenario.settings.nodes;
      const name = 'bootstrap.ocp.example.com';
      Object.assign(scenario.records, { [name]: '192.0.2.100', '192.0.2.100': { PTR: name } });
      return { ...scenario, files, args: ['--only', 'dns', ...flagsFor(files)] };
    }
    const labelled = CONTROL.map(([name, address]) => [`${name}-be.okd.example.net`, address]);
    const spares = [
      ['worker8', '192.0.2.118'],
      ['worker9', 'worker9.ocp.example.com'],
    ];
    testCases(
      () => withoutList({ haproxy: haproxy([...labelled.slice(1), ...spares], labelled) }),
      [
        {
          when: 'with no alarm over labels or spare workers',
          finds: [],
          also: (outcome) =>
            assert.deepEqual(resultsOf(outcome, 'dns.nodes'), [
              ...CONTROL.map(([, address]) => `pass ${address}`),
              'skip 192.0.2.118',
              'skip worker9.ocp.example.com',
            ]),
        },
        {
          when: "and fail a master's missing A record",
          change: ({ records }) => delete records['master1.ocp.example.com'],
          finds: ['fail dns.nodes 192.0.2.102 nxdomain'],
        },
        {
          when: "and give no verdict for a master's missing PTR record",
          change: ({ records }) => delete records['192.0.2.102'],
          finds: ['inconclusive dns.nodes 192.0.2.102 no-ptr'],
        },
        {
          when: 'with no alarm over a name that dnsmasq serves only once it is leased',
          on: () =>
            withoutList({
              dnsmasq: 'dhcp-range=192.0.2.0,static\ndhcp-host=00:00:5e:00:53:11,bootstrap,192.0.2.120\n',
            }),
          change: ({ args }) => args.push('--nameserver', ADDRESS.nameserver),
          finds: [],
          also: (outcome) => assert.deepEqual(resultsOf(outcome, 'dns.nodes'), ['skip bootstrap']),
        },
        {
          when: "on the DHCP file's nameserver",
          on: () =>
            withoutList({ dhcpd: dhcpd(CONTROL, `option domain-name-servers ${ADDRESS.nameserver};`) }),
          change: ({ workstation }) => (workstation.hostsFile['api.ocp.example.com'] = ADDRESS.api),
          finds: [],
          also: ({ report }) =>
            assert.match(report.assumptions.join('\n'), /DNS servers 192\.0\.2\.53, as dhcpd gives them/),
        },
      ],
    );
  });

  describe('are refused', () => {
    const cases = [
      [
        { haproxy: 'global\n# {{ managed }}\nlisten a\n  bind {{ vip }}:80\n' },
        /haproxy:4: this is an unrendered template \(Jinja/,
      ],
      [
        { haproxy: 'listen a\n{% for m in masters %}\n' },
        /haproxy:2: this is an unrendered template \(Jinja\)/,
      ],
      [{ dhcpd: 'option routers <%= @router %>;\n' }, /dhcpd:1: this is an unrendered template \(ERB\)/],
      [{ dnsmasq: 'domain=example.com\ndhcp-range=${first},${last}\n' }, /dnsmasq:2: .*envsubst/],
      [{ dhcpd: 'include "a";\n', a: 'option routers $ROUTER;\n' }, / a:1: .*envsubst/],
      [{ dhcpd: 'include "dhcpd";\n' }, /dhcpd:1: /],
      [{ dnsmasq: dhcpd() }, /this is a file for dhcpd, not dnsmasq/],
      [{ dhcpd: haproxy() }, /this is a file for haproxy, not dhcpd/],
      [{ haproxy: 'apiVersion: v1\n' }, /this is not a file for haproxy/],
      [{ dhcpd: '# see dhcpd.conf(5)\n' }, /it is empty, or all comments/],
      [{ haproxy: Buffer.from(haproxy(), 'utf16le') }, /not UTF-8 text/],
      [{ haproxy: undefined }, /Cannot read haproxy: no such file/],
      [{}, /KIND is one of haproxy, dhcpd, dnsmasq/, ['--site-file', 'nginx=a']],
      [{ dhcpd: dhcpd() }, /Give dhcpd once/, ['--site-file', 'dhcpd=a']],
      [{}, /--allow takes one of dhcp, bmc-login, not "arp"/, ['--allow', 'dhcp,arp']],
    ];
    for (const [files, says, args = []] of cases) {
      it(`with ${says.source}`, async () => {
        const { exitCode, stderr } = await check({
          config: installConfig(),
          files,
          args: [...flagsFor(files), ...args],
        });
        assert.equal(exitCode, 2);
        assert.match(stderr, says);
      });
    }
  });

  it('are offered, and not read, where this host is the balancer and has them', async () => {
    async function reasons(address) {
      const scenario = upi();
      scenario.workstation.addresses.push(`${address}/24`);
      scenario.workstation.files = { '/etc/haproxy/haproxy.cfg': '{{ unread }}', '/etc/dnsmasq.conf': '' };
      const { report } = await check({ ...scenario, args: ['--only', 'lb.config,boot.dhcp'] });
      return report.unverified.map(({ step }) => step).join('\n');
    }
    assert.match(
      await reasons(ADDRESS.api),
      /haproxy=\/etc\/haproxy\/haproxy\.cfg.*dnsmasq=\/etc\/dnsmasq\.conf/s,
    );
    assert.match(await reasons(ADDRESS.spare), /haproxy=PATH.*dhcpd=PATH or dnsmasq=PATH/s);
  });

  it('have their passwords masked', async () => {
    const text = `${haproxy().replace('master1', 'invented-stats-pass')}listen stats\n  stats auth admin:invented-stats-pass\n`;
    const plan = JSON.stringify(await planOf({ haproxy: text }));
    assert.match(plan, /master0, \[redacted\]/);
    assert.doesNotMatch(plan, /invented-stats-pass/);
  });

  describe('are never overwritten', () => {
    const files = { main: `${dhcpd([])}include "hosts";\n`, hosts: hosts(CONTROL) };
    const ways = [
      { args: ['--site-file', 'dhcpd=main', '--output', 'json=main'] },
      { args: ['--output', 'json=hosts'], settings: { siteFiles: { dhcpd: 'main' } } },
      { argv: ['plan', '--site-file', 'dhcpd=main', '--output', 'haproxy=hosts'] },
      { args: ['--output', 'json=hosts', '--misspelt'], settings: { siteFiles: { dhcpd: 'main' } } },
    ];
    for (const way of ways) {
      it(`by ${(way.args ?? way.argv).join(' ')}`, async () => {
        const cwd = await mkdtemp(join(tmpdir(), 'ocp-preflight-'));
        const all = {
          ...files,
          'install-config.yaml': JSON.stringify(installConfig()),
          '.ocp-preflightrc': JSON.stringify(way.settings ?? {}),
        };
        for (const [name, text] of Object.entries(all)) await writeFile(join(cwd, name), text);
        const output = new PassThrough();
        const exitCode = await runCli(way.argv ?? ['--offline', ...way.args], {
          cwd,
          stdout: output,
          stderr: output,
        });
        const after = await Promise.all(Object.keys(files).map((name) => readFile(join(cwd, name), 'utf8')));
        await rm(cwd, { recursive: true });
        assert.deepEqual([exitCode, after], [2, Object.values(files)]);
        assert.match(String(output.read()), /would overwrite the input|unknown option/);
      });
    }
  });

  describe('tell listen', () => {
    async function firstLines(addresses, text = haproxy()) {
      const cwd = await mkdtemp(join(tmpdir(), 'ocp-preflight-'));
      await writeFile(join(cwd, 'lb.cfg'), text);
      const output = new PassThrough();
      const host = createWorkstation({ addresses, nameservers: [] });
      const io = {
        cwd,
        host,
        stdout: output,
        stderr: output,
        bind: (server) => server.listen(0, '127.0.0.1'),
      };
      assert.equal(await runCli(['listen', '--site-file', 'haproxy=lb.cfg', '--duration', '1ms'], io), 0);
      await rm(cwd, { recursive: true });
      return String(output.read()).split('Listening on every address')[0];
    }

    it('which nodes it answers for', async () => {
      const lines = await firstLines(['192.0.2.5/24', '192.0.2.100/24', '192.0.2.102/24']);
      assert.equal(lines, 'This host answers for bootstrap (192.0.2.100), master1 (192.0.2.102).\n');
    });

    it("that it is on the balancer, or on no node's address", async () => {
      assert.match(
        await firstLines(['192.0.2.5/24']),
        /^This host listens on none of the nodes' addresses in lb\.cfg/,
      );
      assert.match(
        await firstLines(['192.0.2.10/24'], haproxy().replaceAll('*', '192.0.2.10')),
        /^This host is the load balancer itself/,
      );
    });
  });
});
