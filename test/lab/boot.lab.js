// One helper node runs throughout, and each test gives it its files.
import assert from 'node:assert/strict';
import { addHelper } from './daemons/sshd.js';
import { ignitionFiles, initramfsOf, KUBEADMIN_HASH, rootfsOf } from './support/boot-files.js';
import { forRootOnly, HelperLab } from './support/helper.js';
import {
  DHCP_FILES,
  HAPROXY_CFG,
  HELPER,
  helperFiles,
  helperSite,
  MENUS,
  NODES,
  OLD_NAMESERVER,
  STATS_PASSWORD,
  WEB,
} from './support/helper-site.js';
import { COMMAND } from './support/lab.js';
import { assertFindings } from './support/scenario.js';
import { API_INT } from './support/sites.js';

const [, MASTER0, MASTER1] = NODES;
const BOOTSTRAP_IGN = '/srv/www/ignition/bootstrap.ign';
const NAMESERVER = /(?<=domain-name-servers |dns-server,)[\d.]+/;
const SWAPPED = [MASTER0, MASTER1].map(({ host }) => `warn boot.dhcp ${host} swapped`);
const OLD_BUILD = '416.94.202406251923-0';
const WRONG_ROOTFS = `fail boot.images ${WEB}/install/rootfs.img wrong-rootfs`;
const FOLLOWED = ['lb.config', 'boot.dhcp', 'boot.pxe', 'boot.ignition', 'boot.images'];
/** ISC dhcpd does not hear a broadcast from its own host. */
const LIVE = { on: 'neighbour', args: ['--allow', 'dhcp'] };

const edits = (path, from, to) => (files) => {
  const edited = files[path].replace(from, to);
  assert.notEqual(edited, files[path]);
  files[path] = edited;
};
const swapsMasters = (path) =>
  edits(path, /192\.0\.2\.2[12]\b/g, (old) => (old === MASTER0.address ? MASTER1 : MASTER0).address);
const removes = (path) => (files) => assert.ok(files[path] && delete files[path]);
const locks = (path) => (files) => (files[path] = forRootOnly(files[path]));

function assertKeepsSecrets(output) {
  const { storage } = JSON.parse(ignitionFiles(API_INT)['bootstrap.ign']);
  const contents = storage.files.map(({ contents: { source } }) => source.split(',')[1].slice(0, 120));
  for (const secret of [KUBEADMIN_HASH, STATS_PASSWORD, 'PRIVATE KEY', ...contents])
    assert.ok(!output.includes(secret), `${secret} was printed`);
}

describe("a helper node's first boot", () => {
  let lab;
  before(() => (lab = new HelperLab()).start());
  after(() => lab.stop());

  /** Runs the command, and holds it to the packets that its flags permit. */
  async function check(files, expected, { on = 'helper', args = [] } = {}) {
    await lab.serve(files);
    lab.runOn(on);
    const logged = lab.dhcpLog.length;
    const outcome = await lab.check(...args);
    assertFindings(outcome, expected);
    assertKeepsSecrets(outcome.stdout + outcome.stderr);
    const log = lab.dhcpLog.slice(logged);
    if (!args.includes('--allow')) assert.doesNotMatch(log, /DHCPDISCOVER/);
    assert.doesNotMatch(log, /DHCPREQUEST|DHCPACK/);
    assert.doesNotMatch(lab.leases, /192\.0\.2\./);
    return { ...outcome, log };
  }

  function assertFollowed({ report }) {
    const passed = (id) => report.results.some(({ check, status }) => check === id && status === 'pass');
    assert.deepEqual(FOLLOWED.filter(passed), FOLLOWED);
  }

  /** `says` is matched against the finding's message, and `shows` against what its command prints. */
  function fault(title, change, finding, { says, shows, line, site, ...how }) {
    it(title, async () => {
      const files = helperFiles(site);
      change(files);
      const findings = [finding].flat();
      const outcome = await check(files, findings, how);
      const { message, reproduce, location } = outcome.problems[outcome.findings.indexOf(findings[0])];
      assert.match(message, says);
      if (line) assert.match(files[location.file].split('\n')[location.line - 1], line);
      assert.equal(Boolean(reproduce), Boolean(shows), reproduce);
      if (!shows) return;
      const { stdout, stderr } = await lab.run(['bash', '--norc', '-c', reproduce.replace(/^sudo /, '')]);
      assert.match(stdout + stderr, shows, `${reproduce}\n${stdout}${stderr}`);
      assertKeepsSecrets(stdout + stderr);
    });
  }

  for (const dhcp of Object.keys(DHCP_FILES))
    for (const menus of Object.keys(MENUS)) {
      it(`passes with ${dhcp} and ${menus}, from the files`, async () =>
        assertFollowed(await check(helperFiles({ dhcp, menus }), [], { args: ['--strict'] })));

      it(`passes with ${dhcp} and ${menus}, from live offers`, async () => {
        const how = { ...LIVE, args: [...LIVE.args, '--strict'] };
        const outcome = await check(helperFiles({ dhcp, menus }), [], how);
        assertFollowed(outcome);
        for (const { address, mac } of NODES)
          assert.match(outcome.log, new RegExp(`DHCPOFFER.* ${address} (to )?${mac}`));
      });
    }

  it("takes no dynamic lease when it asks in this host's own name", async () => {
    await lab.serve(helperFiles());
    lab.runOn('neighbour');
    const { stdout, exitCode } = await lab.run([...COMMAND, ...LIVE.args, '--strict']);
    assert.equal(exitCode, 0, stdout);
    assert.match(lab.dhcpLog, /DHCPOFFER on 192\.0\.2\.2\d\d /);
    assert.doesNotMatch(lab.dhcpLog + lab.leases, /DHCPREQUEST|DHCPACK|^lease /m);
  });

  for (const dhcp of Object.keys(DHCP_FILES)) {
    const [site, file] = [{ dhcp }, DHCP_FILES[dhcp]];

    it(`passes with --allow dhcp on the host of ${dhcp} itself`, async () =>
      assertFollowed(await check(helperFiles(site), [], { args: [...LIVE.args, '--strict'] })));

    for (const [source, how] of Object.entries({ 'its file': {}, 'its offers': LIVE })) {
      fault(
        `a stale nameserver in ${dhcp}, by ${source}`,
        edits(file, NAMESERVER, OLD_NAMESERVER),
        'fail boot.dhcp nameservers wrong-nameserver',
        { site, ...how, says: /192\.0\.2\.53/, line: /192\.0\.2\.53/, shows: /NXDOMAIN/ },
      );
      fault(
        `a mistyped MAC in ${dhcp}, by ${source}`,
        edits(file, MASTER1.mac, '52:54:00:ab:dc:22'),
        `fail boot.pxe ${MASTER1.host} no-menu`,
        { site, ...how, says: /01-52-54-00-ab-dc-22/, line: /ab:dc:22/, shows: /not found/ },
      );
    }

    fault(`swapped leases in ${dhcp}, by its file`, swapsMasters(file), SWAPPED, {
      site,
      says: /master1/,
      line: /cd:21/,
    });
    fault(
      `an unreadable kernel, with ${dhcp}`,
      locks('/srv/tftp/rhcos/kernel'),
      `fail boot.pxe tftp://${HELPER}/rhcos/kernel no-kernel`,
      { site, says: /permission/i, shows: /Permission denied/ },
    );
    fault(
      `a missing loader, with ${dhcp}`,
      removes('/srv/tftp/pxelinux.0'),
      `fail boot.pxe tftp://${HELPER}/pxelinux.0 no-loader`,
      { site, says: /not found/i, shows: /not found/ },
    );
  }

  for (const [source, how] of Object.entries({ 'its file': {}, 'its offers': LIVE }))
    fault(
      `a shim that dnsmasq sends to the TFTP root, by ${source}`,
      edits(DHCP_FILES.dnsmasq, 'dhcp-no-override', ''),
      `fail boot.pxe tftp://${HELPER}/grubx64.efi no-loader`,
      { site: { dhcp: 'dnsmasq', menus: 'grub' }, ...how, says: /option 67/, shows: /not found/ },
    );

  fault('swapped leases in the offers', swapsMasters(DHCP_FILES.dhcpd), SWAPPED, {
    ...LIVE,
    says: /master1/,
    shows: /IP Offered: 192\.0\.2\.22/,
  });
  it("tells a master's and a worker's traded names from their traded addresses", async () => {
    const pair = [MASTER0, NODES[4]];
    for (const [field, status] of Object.entries({ host: 'warn', address: 'fail' })) {
      const files = helperFiles();
      const [one, other] = pair.map((node) => node[field]);
      edits(DHCP_FILES.dhcpd, new RegExp(`${one}|${other}`, 'g'), (old) => (old === one ? other : one))(
        files,
      );
      await lab.serve(files);
      lab.runOn('helper');
      const { findings } = await lab.check();
      assert.deepEqual(
        findings.filter((each) => !each.startsWith('blocked')).sort(),
        pair.map(({ host }) => `${status} boot.dhcp ${host} swapped`),
      );
    }
  });
  it('has no verdict while the DHCP server is down', async () => {
    await lab.serve(helperFiles());
    await lab.daemons.dhcpd.stop();
    lab.runOn('helper');
    const outcome = await lab.check('--only', 'boot.dhcp');
    await lab.serve({});
    assertFindings(outcome, ['inconclusive boot.dhcp server not-serving']);
  });
  it("fails dnsmasq's default router, where the helper does not forward", async () => {
    const files = helperFiles({ dhcp: 'dnsmasq' });
    edits(DHCP_FILES.dnsmasq, /.*option:router.*/, `listen-address=${HELPER}`)(files);
    lab.helper.shell('echo 0 >/proc/sys/net/ipv4/ip_forward');
    await check(files, [`fail net.addresses ${HELPER} dead-gateway`]);
  });
  fault(
    'a nameserver that is gone',
    edits(DHCP_FILES.dhcpd, NAMESERVER, '192.0.2.1'),
    'fail boot.dhcp nameservers dead-nameserver',
    { says: /192\.0\.2\.1\b/, line: /192\.0\.2\.1;/, shows: /refused/ },
  );
  fault(
    'a MAC that lacks an octet',
    edits(DHCP_FILES.dhcpd, MASTER1.mac, '52:54:00:ab:22'),
    `fail boot.dhcp ${MASTER1.host} bad-mac`,
    { says: /52:54:00:ab:22/, line: /master1/ },
  );

  it('finds a stale nameserver in the offers of a server that was not restarted', async () => {
    const files = helperFiles();
    const corrected = files[DHCP_FILES.dhcpd];
    edits(DHCP_FILES.dhcpd, NAMESERVER, OLD_NAMESERVER)(files);
    await lab.serve(files);
    lab.helper.shell(`cat >${DHCP_FILES.dhcpd}`, corrected);
    const { problems } = await check(files, ['fail boot.dhcp nameservers wrong-nameserver'], LIVE);
    assert.match(problems.find(({ status }) => status === 'fail').fix, /says 192\.0\.2\.77\. Restart/);
  });

  for (const [menus, { pathOf }] of Object.entries(MENUS)) {
    const site = { menus };
    fault(`a missing ${menus} menu`, removes(pathOf(MASTER1)), `fail boot.pxe ${MASTER1.host} no-menu`, {
      site,
      says: /52-54-00-ab-cd-22/,
      shows: /not found/i,
    });
    fault(
      `a master sent to worker.ign by ${menus}`,
      edits(pathOf(MASTER1), 'master.ign', 'worker.ign'),
      `fail boot.pxe ${MASTER1.host} wrong-role`,
      { site, says: /worker\.ign/, shows: /worker\.ign/ },
    );
  }

  fault(
    'a missing rootfs',
    removes('/srv/www/install/rootfs.img'),
    `fail boot.images ${WEB}/install/rootfs.img missing`,
    { says: /404/, shows: /404/ },
  );
  it('finds a stale rootfs by its own build', async () => {
    const files = { ...helperFiles(), '/srv/www/install/rootfs.img': rootfsOf(OLD_BUILD) };
    await check(files, [WRONG_ROOTFS]);
  });
  // More than 65,535 of dnsmasq's blocks, so that their numbers start again.
  for (const dhcp of Object.keys(DHCP_FILES))
    it(`finds a stale initramfs of 100 MB over TFTP, with ${dhcp}`, async () => {
      const initramfs = initramfsOf(OLD_BUILD, Buffer.alloc(100e6));
      await check({ ...helperFiles({ dhcp }), '/srv/tftp/rhcos/initramfs.img': initramfs }, [WRONG_ROOTFS], {
        args: ['--timeout', '20s'],
      });
    });
  fault(
    'a bootstrap.ign that the web server may not read',
    locks(BOOTSTRAP_IGN),
    `fail boot.ignition ${WEB}/ignition/bootstrap.ign forbidden`,
    { says: /403/, shows: /403/ },
  );
  fault(
    "an earlier run's bootstrap.ign",
    (files) => (files[BOOTSTRAP_IGN] = ignitionFiles(API_INT, 'earlier-installer')['bootstrap.ign']),
    `fail boot.ignition ${WEB}/ignition/bootstrap.ign stale`,
    { says: /bootstrap\.ign/, shows: /differ/ },
  );

  fault(
    'a pool with a wrong port',
    edits(HAPROXY_CFG, `${MASTER1.address}:22623`, `${MASTER1.address}:22632`),
    'warn lb.config machine-config-server/master1 wrong-port',
    { says: /22632/, line: /:22632/, shows: /:22632/ },
  );
  fault(
    'a pool with a wrong address',
    edits(HAPROXY_CFG, `${MASTER1.address}:6443`, '192.0.2.122:6443'),
    'warn lb.config openshift-api-server/master1 wrong-address',
    { says: /192\.0\.2\.122/, line: /192\.0\.2\.122/, shows: /192\.0\.2\.122/ },
  );
  fault(
    'pools without the bootstrap machine',
    edits(HAPROXY_CFG, /server bootstrap/g, '# $&'),
    ['openshift-api-server', 'machine-config-server'].map((pool) => `fail lb.config ${pool} no-bootstrap`),
    { says: /bootstrap/, line: /openshift-api-server/, shows: /openshift-api-server/ },
  );

  // Silence is inconclusive: TFTP answers from another port, which the asking host's own firewall may drop.
  for (const [verdict, finding] of [
    ['drop', `inconclusive boot.pxe tftp://${HELPER} tftp-silent`],
    ['reject with icmpx admin-prohibited', `fail boot.pxe tftp://${HELPER} no-server`],
  ])
    it(`reports a TFTP server once, behind a firewall's "${verdict}"`, async () => {
      lab.filter([`udp dport 69 ${verdict}`], lab.helper);
      try {
        await check(helperFiles(), [finding], { on: 'neighbour' });
      } finally {
        lab.helper.shell('nft flush ruleset');
      }
    });

  it('fails a next-server that nobody holds', async () => {
    const files = helperFiles();
    edits(DHCP_FILES.dhcpd, /(?<=next-server )[\d.]+/, '192.0.2.78')(files);
    await check(files, ['fail boot.pxe tftp://192.0.2.78 no-server']);
  });

  it("prints nothing of a stale bootstrap.ign's content, in any format", async () => {
    const stale = ignitionFiles(API_INT, 'earlier-installer')['bootstrap.ign'];
    await lab.serve({ ...helperFiles(), [BOOTSTRAP_IGN]: stale });
    const outputs = ['json', 'junit', 'html', 'markdown'].flatMap((format) => [
      '--output',
      `${format}=out.${format}`,
    ]);
    const { stdout, stderr } = await lab.run([...COMMAND, ...lab.description.args, '--verbose', ...outputs]);
    assert.match(stdout, /FAIL boot\.ignition/);
    assertKeepsSecrets(stdout + stderr + lab.host.shell('cat out.*'));
  });

  it('follows the boot chain under --via', async () => {
    lab.runOn('neighbour');
    await addHelper(lab, { name: 'jump', nameservers: [HELPER] });
    const how = { on: 'neighbour', args: ['--via', 'root@helper'] };
    const files = helperFiles();
    assertFollowed(await check(files, [], how));
    removes('/srv/www/ignition/master.ign')(files);
    await check(files, [`fail boot.ignition ${WEB}/ignition/master.ign missing`], how);
  });

  it('offers the command, on the helper and without site files', async () => {
    await lab.serve(helperFiles());
    lab.runOn('helper');
    const { stdout, exitCode } = await lab.run([...COMMAND, '--strict']);
    assert.equal(exitCode, 0, stdout);
    for (const flag of [`haproxy=${HAPROXY_CFG}`, `dhcpd=${DHCP_FILES.dhcpd}`])
      assert.ok(stdout.includes(flag), stdout);
  });
});

describe('a helper node that is 200 ms away', () => {
  let lab;
  before(() => (lab = new HelperLab({ ...helperSite(), link: { delayMs: 100 } })).start());
  after(() => lab.stop());

  it('reads all of a PXELINUX that outlasts the timeout, and finds the rootfs missing', async () => {
    const files = helperFiles();
    // Version 4 has no module, which only its whole file tells.
    files['/srv/tftp/pxelinux.0'] = 'PXELINUX 4.05'.padStart(42_000);
    removes('/srv/tftp/ldlinux.c32')(files);
    removes('/srv/www/install/rootfs.img')(files);
    await lab.serve(files);
    lab.runOn('neighbour');
    assertFindings(await lab.check('--only', 'boot', '--timeout', '3s'), [
      `fail boot.images ${WEB}/install/rootfs.img missing`,
    ]);
  });
});
