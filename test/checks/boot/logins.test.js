import assert from 'node:assert/strict';
import { ignitionOf, WEB, withWebServer } from '../../support/boot-files.js';
import { check, SHORT_TIMEOUT } from '../../support/scenario.js';
import { ADDRESS, upi } from '../../support/sites.js';

const RIGHT = 'boot:invented-right';
const WRONG = 'boot:invented-wrong';
const NAMES = ['bootstrap.ign', 'master.ign', 'worker.ign'];
/** Enough for a second round after a first that met no silence. */
const WAIT = ['--wait', '3s'];

const basic = (login) => `Basic ${btoa(login)}`;
const webWith = (login) => WEB.replace('//', `//${login}@`);
const timesSent = ({ log }, login) =>
  log.web.filter(({ headers }) => headers.authorization === basic(login)).length;
const wordsOf = ({ report }, status) =>
  JSON.stringify(report.results.filter((result) => result.status === status));

function assertEachHas(outcome, status, names = NAMES) {
  assert.deepEqual(
    names.filter((name) => !wordsOf(outcome, status).includes(name)),
    [],
  );
}

/** A web server that wants a login for every file but `public.img`, which tells the rounds apart. */
function site(refuse = (response) => response.writeHead(401).end()) {
  const args = (login) =>
    `ip=dhcp coreos.inst.install_dev=vda coreos.live.rootfs_url=${webWith(login)}/rootfs.img coreos.inst.ignition_url=${webWith(login)}/master.ign`;
  const script = (login) =>
    `#!ipxe\nkernel ${webWith(login)}/kernel ${args(login)}\ninitrd ${webWith(login)}/initramfs.img\nboot\n`;
  const files = {
    ...ignitionOf('today'),
    'rootfs.img': '070701',
    'initramfs.img': '070701',
    kernel: 'MZ',
    'boot.ipxe': script(RIGHT),
  };
  const scenario = withWebServer(upi(), { 'public.img': '070701', 'public.ipxe': script(WRONG) });
  for (const [name, file] of Object.entries(files))
    scenario.served[name] = ({ headers }, response) =>
      headers.authorization === basic(RIGHT)
        ? response.end(typeof file === 'string' ? file : JSON.stringify(file))
        : refuse(response);
  for (const [name, config] of Object.entries(ignitionOf('today')))
    scenario.files[name] = JSON.stringify(config);
  scenario.args.push('--only', 'boot.pxe,boot.ignition,boot.images');
  return scenario;
}

function inDhcp(filename) {
  const scenario = site();
  const hosts = scenario.settings.nodes.map(
    ({ name, address }, index) =>
      `host ${name} { hardware ethernet 00:00:5e:00:53:a${index}; fixed-address ${address}; }`,
  );
  scenario.site.tftp = { [ADDRESS.spare]: { files: { 'undionly.kpxe': 'x' } } };
  scenario.files['dhcpd.conf'] = `subnet 192.0.2.0 netmask 255.255.255.0 { next-server ${ADDRESS.spare};
if exists user-class and option user-class = "iPXE" { filename "${filename}"; } else { filename "undionly.kpxe"; } }
${hosts.join('\n')}`;
  scenario.settings.siteFiles = { dhcpd: 'dhcpd.conf' };
  return scenario;
}

function pointingTo(references, refuse) {
  const scenario = site(refuse);
  references.forEach((reference, index) => {
    const ignition = { version: '3.2.0', config: { merge: [reference] } };
    scenario.files[`pointer-${index}.ign`] = JSON.stringify({ ignition });
  });
  return scenario;
}

const inUrl = (login) => (name) => ({ source: `${webWith(login)}/${name}` });
const inHeader = (name, value) => (file) => ({ source: `${WEB}/${file}`, httpHeaders: [{ name, value }] });
const inPointers = (login, refuse) => pointingTo(NAMES.map(inUrl(login)), refuse);

async function waitingOn(scenario, wait = WAIT) {
  scenario.settings.bootUrls = [`${WEB}/public.img`];
  scenario.args.push(...wait);
  const outcome = await check(scenario);
  assert.ok(outcome.log.web.filter(({ path }) => path === '/public.img').length > 1, 'one round');
  return outcome;
}

describe('a login in a boot URL', () => {
  const places = {
    "DHCP's filename": [(login) => inDhcp(`${webWith(login)}/boot.ipxe`), []],
    'a menu': [(login) => inDhcp(login === RIGHT ? `${webWith(login)}/boot.ipxe` : `${WEB}/public.ipxe`), []],
    "pointer files' URLs": [inPointers, NAMES],
    "pointer files' headers": [
      (login) => pointingTo(NAMES.map(inHeader('Authorization', basic(login)))),
      NAMES,
    ],
  };
  for (const [place, [siteWith, names]] of Object.entries(places)) {
    it(`is sent once in all rounds when it is wrong in ${place}, and fails each file`, async () => {
      const outcome = await waitingOn(siteWith(WRONG));
      assert.deepEqual([timesSent(outcome, WRONG), outcome.exitCode], [1, 1]);
      assert.match(wordsOf(outcome, 'fail'), /answers 401/);
      assertEachHas(outcome, 'fail', names);
      assert.doesNotMatch(outcome.stdout + outcome.stderr, /invented-wrong/);
    });

    it(`fetches each file when it is right in ${place}`, async () => {
      const outcome = await check(siteWith(RIGHT));
      assert.deepEqual([outcome.findings, outcome.exitCode], [[], 0]);
      assertEachHas(outcome, 'pass', names.length > 0 ? names : ['master.ign', 'rootfs.img']);
    });
  }

  it('is sent once when it is a key in another header', async () => {
    const { log } = await waitingOn(pointingTo(NAMES.map(inHeader('X-Key', 'invented-key'))));
    assert.equal(log.web.filter(({ headers }) => headers['x-key']).length, 1);
  });

  it('is not taken for right because an open file was served with it', async () => {
    const scenario = inPointers(WRONG);
    scenario.served['bootstrap.ign'] = ignitionOf('today')['bootstrap.ign'];
    const { log } = await check(scenario);
    assert.equal(log.web.filter(({ path }) => /master|worker/.test(path)).length, 1);
  });

  it('does not keep a right login from the same server', async () => {
    const { findings } = await check(pointingTo([inUrl(WRONG)(NAMES[0]), ...NAMES.map(inUrl(RIGHT))]));
    assert.deepEqual(findings, [`fail boot.ignition ${WEB}/bootstrap.ign wrong-status`]);
  });

  for (const [what, refuse, wait] of [
    ['hangs up on it', (response) => response.destroy(), WAIT],
    ['is behind a gateway that gives up', (response) => response.writeHead(504).end(), WAIT],
    ['never answers it', () => {}, [...SHORT_TIMEOUT, '--wait', '8s']],
  ]) {
    it(`is sent once in all rounds to a server that ${what}`, async () => {
      const outcome = await waitingOn(inPointers(WRONG, refuse), wait);
      assert.deepEqual([timesSent(outcome, WRONG), outcome.exitCode], [1, 1]);
    });
  }

  for (const status of [403, 404]) {
    it(`is sent again for a file that answered ${status}, so that --wait sees it mended`, async () => {
      const scenario = inPointers(RIGHT);
      const mended = scenario.served['master.ign'];
      scenario.served['master.ign'] = (_, response) => {
        scenario.served['master.ign'] = mended;
        response.writeHead(status).end();
      };
      assert.equal((await waitingOn(scenario)).exitCode, 0);
    });
  }

  it('costs a server that takes no request the connections of one file', async () => {
    const connectionsFor = async (names) => {
      const scenario = pointingTo(
        names.map((name) => ({ source: `https://${RIGHT}@helper.example.com/${name}` })),
      );
      let connections = 0;
      scenario.servers[ADDRESS.spare][443] = (socket) => socket.end(`no TLS ${++connections}\r\n`);
      assert.equal((await check(scenario)).exitCode, 1);
      return connections;
    };
    assert.equal(await connectionsFor(NAMES), await connectionsFor(NAMES.slice(0, 1)));
  });
});
