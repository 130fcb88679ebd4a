// --on-nodes may be pointed at the wrong machine, and may be cut short: what it leaves, and what a node can learn.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { addHelper } from './daemons/sshd.js';
import { COMMAND } from './support/lab.js';
import { replaceProgram, withLiveLab, withLiveNodes } from './support/live-nodes.js';
import { assertFindings } from './support/scenario.js';
import { DOMAIN, PROXY_PASSWORD, proxied, REGISTRY_AUTH, upi } from './support/sites.js';

const PEERS = ['--on-nodes', '--only', 'net.peers,node.ssh'];
const REQUIRED = [...PEERS, '--require', 'net.peers'];
const compact = (base = upi()) => withLiveNodes(base, 0);

/** The command lines of the processes in a machine's network namespace. */
function processesOn({ pid }) {
  const own = readlinkSync(`/proc/${pid}/ns/net`);
  return readdirSync('/proc').flatMap((each) => {
    try {
      return readlinkSync(`/proc/${each}/ns/net`) === own
        ? [readFileSync(`/proc/${each}/cmdline`, 'utf8')]
        : [];
    } catch {
      return [];
    }
  });
}

/** What is on the machines: their processes, each node's /tmp and /run, and this host's temporary files and known hosts. */
function stateOf(lab) {
  const nodes = Object.values(lab.nodes);
  const filesOn = ({ sshd }) => ['tmp', 'run'].map((name) => readdirSync(`/proc/${sshd.pid}/root/${name}`));
  return {
    processes: [lab.host, ...nodes].flatMap(processesOn).filter((line) => !line.includes('sshd_config')),
    // sudo keeps a directory of its own.
    files: nodes
      .flatMap(filesOn)
      .flat()
      .filter((name) => name !== 'sudo'),
    local: readdirSync(lab.description.env.TMPDIR),
    knownHosts: readFileSync(join(lab.directory, 'known_hosts'), 'utf8'),
  };
}

function watchedLab(title, use, site = compact()) {
  it(title, () =>
    withLiveLab(site, {}, async (lab) => {
      site.env.TMPDIR = join(lab.directory, 'tmp');
      mkdirSync(site.env.TMPDIR);
      lab.writeInputs();
      const before = stateOf(lab);
      await use(lab);
      await until(() => JSON.stringify(stateOf(lab)) === JSON.stringify(before));
      assert.deepEqual(stateOf(lab), before);
    }),
  );
}

async function until(isDone, seconds = 40) {
  for (let tries = 0; tries < seconds * 10 && !isDone(); tries++) await sleep(100);
}

const listens = (machine) => machine.shell('ss -Hltn sport 2380') !== '';

/** Starts a run that waits for a load balancer that will never lead to the nodes, and resolves once they listen. */
async function startLongRun(lab) {
  lab.filter(['tcp dport 22623 reject']);
  const child = lab.host.spawn([...COMMAND, '--on-nodes'], { env: lab.description.env });
  await until(() => Object.values(lab.nodes).every(listens));
  assert.ok(Object.values(lab.nodes).every(listens));
  return child;
}

describe('--on-nodes leaves no process and no file', () => {
  watchedLab('after a run', async (lab) => assertFindings(await lab.check(...REQUIRED), []));

  watchedLab('after SIGINT', async (lab) => {
    const child = await startLongRun(lab);
    child.kill('SIGINT');
    assert.deepEqual(await once(child, 'exit'), [130, null]);
  });

  watchedLab('after SIGKILL of the command', async (lab) => void (await startLongRun(lab)).kill('SIGKILL'));

  watchedLab('after SIGKILL of its whole process group', async (lab) =>
    lab.host.end(await startLongRun(lab)),
  );

  watchedLab('after SIGKILL while a command hangs on a node', async (lab) => {
    replaceProgram(lab.nodes.master1, 'lsblk', 'exec sleep 600');
    const child = lab.host.spawn([...COMMAND, '--on-nodes', '--only', 'node'], { env: lab.description.env });
    const hangs = () => processesOn(lab.nodes.master1).includes('sleep\x00600\0');
    await until(hangs);
    assert.ok(hangs());
    child.kill('SIGKILL');
  });

  watchedLab("after the library's signal, which ends a slow copy", async (lab) => {
    lab.host.shell('tc qdisc add dev eth0 root tbf rate 8mbit burst 64k latency 200ms');
    const options = "{ onNodes: true, only: ['net.peers'], signal: AbortSignal.timeout(5000) }";
    const script = `import('${resolve('dist/index.js')}').then(({ preflight }) => preflight(${options})).catch(({ name }) => console.log(name))`;
    assert.equal((await lab.run([process.execPath, '-e', script])).stdout, 'TimeoutError\n');
  });

  watchedLab('after a lost link', async (lab) => {
    const child = await startLongRun(lab);
    lab.site.shell('ip link set host down');
    await lab.host.end(child);
  });
});

describe('--on-nodes, on a machine that is not a plain live node', () => {
  for (const [program, occupant] of [
    ['kubelet', 'a kubelet'],
    ['agent', 'an assisted agent'],
  ])
    it(`only reads one that runs ${occupant}`, () =>
      withLiveLab(compact(), {}, async (lab) => {
        const { master1 } = lab.nodes;
        replaceProgram(master1, program, 'echo running; sleep 600');
        await master1.daemon([`/usr/local/bin/${program}`], /running/);
        const outcome = await lab.check(...PEERS);
        assertFindings(outcome, [`inconclusive node.ssh master1.${DOMAIN} in-use`]);
        assert.match(outcome.problems[0].message, new RegExp(`already runs ${occupant}`));
        assert.doesNotMatch(master1.sshd.log, /unshare/);
      }));

  it('says so when a node cannot run what it was sent, or has no root, and still probes from there', () =>
    withLiveLab(compact(), {}, async (lab) => {
      // What a node of another architecture would get.
      replaceProgram(
        lab.nodes.master1,
        'chmod',
        'for file in ld* ocp-preflight; do printf "\\177ELF\\0" >$file; done; exec /bin/chmod "$@"',
      );
      lab.nodes.master2.shell('rm /etc/sudoers.d/core');
      const outcome = await lab.check('--on-nodes', '--only', 'net.peers,dns.api');
      assertFindings(
        outcome,
        [1, 2].map((index) => `inconclusive node.ssh master${index}.${DOMAIN} no-listen`),
      );
      assert.match(outcome.problems[0].message, /cannot run what it was sent: .*Exec format error/);
      assert.match(outcome.problems[1].message, /need root/);
      assert.match(outcome.report.results[0].evidence.at(-1), /master0.*master1.*master2/);
    }));

  it('drops a node that floods it, and shows its words as text', () =>
    withLiveLab(compact(), {}, async (lab) => {
      replaceProgram(lab.nodes.master1, 'date', 'exec yes');
      replaceProgram(lab.nodes.master2, 'bash', String.raw`printf '\033[2Jgone\n' >&2`);
      replaceProgram(lab.nodes.master0, 'date', 'echo soon');
      const { stdout, exitCode } = await lab.run([...COMMAND, ...PEERS]);
      assert.equal(exitCode, 2);
      assert.match(stdout, /master0.*does not print the time/);
      assert.match(stdout, /master1.*sends far more than was asked for/);
      assert.match(stdout, /master2.*gone/);
      assert.ok(!stdout.includes('\x1b'));
    }));

  it('does not blame the site for a node that goes away during the run', () =>
    withLiveLab(compact(), {}, async (lab) => {
      const checked = lab.check(...PEERS);
      await until(() => listens(lab.nodes.master2));
      lab.filter(['ip protocol { tcp, udp } reject'], lab.nodes.master2);
      assertFindings(await checked, [`inconclusive node.ssh master2.${DOMAIN} no-login`]);
    }));
});

describe('--on-nodes and secrets', () => {
  it('lets no node see the pull secret, the Ignition files or an SSH agent', () => {
    const site = compact();
    const ignition = JSON.stringify({
      ignition: { version: '3.2.0' },
      passwd: { users: [{ name: 'core', gecos: REGISTRY_AUTH }] },
    });
    site.settings.bootUrls = ['http://192.0.2.1:8080/master.ign'];
    return withLiveLab(site, {}, async (lab) => {
      const serve = `http.createServer((request, response) => { console.log(request.socket.remoteAddress, request.method); response.end(${JSON.stringify(ignition)}); }).listen(8080, '0.0.0.0', () => console.log('serving'))`;
      const web = await lab.site.daemon([process.execPath, '-e', serve], /serving/);
      const { master0 } = lab.nodes;
      replaceProgram(master0, 'bash', `env >>/tmp/seen; tee -a /tmp/seen | /bin/bash "$@"`);
      const checked = await lab.run([
        'ssh-agent',
        ...COMMAND,
        '--on-nodes',
        '--only',
        'boot.ignition,registry.auth',
      ]);
      assert.equal(checked.exitCode, 0, checked.stdout);
      const seen = readFileSync(`/proc/${master0.sshd.pid}/root/tmp/seen`, 'utf8');
      assert.match(seen, /SSH_CONNECTION/);
      assert.ok(!seen.includes('SSH_AUTH_SOCK') && !seen.includes(REGISTRY_AUTH));
      const ofNodes = web.log.split('\n').filter((line) => /^192\.0\.2\.10/.test(line));
      assert.deepEqual(
        ofNodes.sort(),
        [1, 2, 3].map((last) => `192.0.2.10${last} HEAD`),
      );

      lab.filter(['ip saddr 192.0.2.102 tcp dport 8080 reject']);
      const outcome = await lab.check('--on-nodes', '--only', 'boot.ignition');
      assertFindings(outcome, ['fail boot.ignition 192.0.2.1:8080 refused']);
      assert.equal(outcome.problems[0].node, `master1.${DOMAIN}`);
    });
  });

  it("tries a proxy's wrong login once, for all nodes together", () => {
    const site = compact(proxied());
    site.proxy.login.password = `not-${PROXY_PASSWORD}`;
    return withLiveLab(site, {}, async (lab) => {
      const outcome = await lab.check('--on-nodes', '--only', 'proxy.connect,egress');
      assertFindings(outcome, Array(3).fill('fail proxy.connect proxy.example.com:3128 login-rejected'));
      // Each node also asks once without a login.
      assert.equal(lab.proxy.requests().match(/407/g).length, 3 + 1);
    });
  });
});

describe('--on-nodes, from elsewhere', () => {
  it('works from the single executable', () =>
    withLiveLab(compact(), {}, async (lab) => {
      const { stdout, exitCode } = await lab.run([resolve('build/ocp-preflight'), ...REQUIRED]);
      assert.equal(exitCode, 0, stdout);
    }));

  it('works from the library, by the settings', () => {
    const site = compact();
    Object.assign(site.settings, { onNodes: true, sshUser: 'root', require: ['net.peers'] });
    return withLiveLab(site, {}, async (lab) => {
      const script = `import('${resolve('dist/index.js')}').then(async ({ preflight }) => console.log((await preflight({ only: ['net.peers'] })).verdict))`;
      assert.equal((await lab.run([process.execPath, '-e', script])).stdout, 'ready\n');
    });
  });

  it('bears a long TMPDIR and a ProxyCommand, and names a lack of file descriptors', () =>
    withLiveLab(compact(), { master2: 'off' }, async (lab) => {
      const TMPDIR = join(lab.directory, 'x'.repeat(80));
      mkdirSync(TMPDIR);
      lab.host.shell('echo ProxyCommand nc %h %p >>ssh_config');
      const command = [...COMMAND, '--on-nodes', '--only', 'node.ssh'];
      const { stdout, exitCode } = await lab.run(command, { TMPDIR });
      assert.equal(exitCode, 0, stdout);
      assert.match((await lab.run(['prlimit', '--nofile=28', ...command])).stderr, /ulimit -n/);
    }));

  it('tries again where a jump host drops logins that come at once', () =>
    withLiveLab(compact(), {}, async (lab) => {
      const dropsFirst =
        'mkdir /run/%h 2>/dev/null && echo Connection closed by 192.0.2.99 port 22 >&2 || nc %h %p';
      lab.host.shell('cat >>ssh_config', `ProxyCommand sh -c '${dropsFirst}'\n`);
      assertFindings(await lab.check('--on-nodes', '--only', 'node.ssh', '--require', 'node.ssh'), []);
    }));

  it('jumps through the --via host', () =>
    withLiveLab(compact(), { master2: 'off' }, async (lab) => {
      const client = readFileSync(join(lab.host.directory, 'ssh_config'), 'utf8');
      await addHelper(lab);
      lab.host.shell('cat >>ssh_config', `Host *\n${client}`);
      for (const machine of Object.values(lab.nodes)) lab.filter(['ip saddr 192.0.2.2 drop'], machine);
      // The helper gives up on a node that is off after three seconds, and ssh before or after that.
      for (const timeout of ['2s', '5s']) {
        const outcome = await lab.check(...PEERS, '--via', 'root@helper', '--timeout', timeout);
        assertFindings(outcome, []);
        assert.equal(outcome.report.results.find(({ check }) => check === 'net.peers').status, 'pass');
      }
    }));
});
