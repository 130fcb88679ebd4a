import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { COMMAND, withLab } from './support/lab.js';
import { API_INT, proxied, upi, vsphereIpi, withProxy } from './support/sites.js';

const BINARY = resolve('build/ocp-preflight');

function broken() {
  const site = upi();
  delete site.balancer.ports[22623];
  return site;
}

describe('the single executable', () => {
  it('matches its checksum', () =>
    assert.match(
      execFileSync('sha256sum', ['-c', 'ocp-preflight.sha256'], { cwd: 'build', encoding: 'utf8' }),
      /OK/,
    ));

  it('does the main job with no node on PATH, and runs a plugin', () => {
    const site = withProxy(vsphereIpi());
    site.env = { HTTPS_PROXY: site.config.proxy.httpsProxy, NO_PROXY: '.example.com' };
    site.settings.plugins = ['./site.mjs'];
    site.files['site.mjs'] = `export default { id: 'site.dns', run: async ({ probes }) =>
      [{ status: 'warn', target: 'dns', message: await probes.node.tcp('192.0.2.53', 53) }] };`;
    return withLab(site, async (lab) => {
      const { exitCode, stdout } = await lab.run(['env', 'PATH=/nonexistent', BINARY, '--format', 'json']);
      const problems = JSON.parse(stdout).results.filter(
        ({ status }) => status !== 'pass' && status !== 'skip',
      );
      assert.deepEqual(
        [exitCode, problems.map(({ check, message }) => `${check} ${message}`)],
        [0, ['site.dns connected']],
      );
    });
  });
});

describe('the Ansible role', () => {
  const play = (lab, ...args) => {
    const variables = {
      ocp_preflight_dir: lab.host.directory,
      ocp_preflight_command: BINARY,
      ansible_python_interpreter: '/usr/bin/python3',
    };
    const command = [
      '/usr/bin/ansible-playbook',
      '-i',
      'localhost,',
      '-c',
      'local',
      '-e',
      JSON.stringify(variables),
      ...args,
      resolve('examples/ansible/playbook.yml'),
    ];
    // Ansible refuses the non-blocking pipes that Node gives it.
    return lab.run(
      ['bash', '--norc', '-o', 'pipefail', '-c', '"$@" </dev/null 2>&1 | cat', 'bash', ...command],
      { HOME: lab.host.directory, ANSIBLE_REMOTE_TEMP: lab.host.directory },
    );
  };

  it('is green and unchanged on a healthy site, in check mode too', () =>
    withLab(proxied(), async (lab) => {
      for (const args of [[], ['--check']]) {
        const { exitCode, stdout } = await play(lab, ...args);
        assert.match(stdout, /Ready, with \d+ passes[^]*changed=0 .*failed=0/);
        assert.equal(exitCode, 0);
      }
    }));

  it('fails the play with the finding on a broken one', () =>
    withLab(broken(), async (lab) => {
      const { exitCode, stdout } = await play(lab);
      assert.match(
        stdout,
        /FAILED.*is not-ready.*\[lb.machine-config\] \S+:22623 must accept connections[^]*changed=0 .*failed=1/,
      );
      assert.equal(exitCode, 2);
    }));
});

describe("the Jenkinsfile's shell steps", () => {
  const steps = [...readFileSync('examples/jenkins/Jenkinsfile', 'utf8').matchAll(/sh '''([^]*?)'''/g)].map(
    ([, script]) => script,
  );
  const READ_JUNIT = `import sys; from junitparser import JUnitXml, Failure
cases = [case for suite in JUnitXml.fromfile(sys.argv[1]) for case in suite]
print(len(cases) > 40, len({(c.classname, c.name) for c in cases}) == len(cases), *[f"{c.classname} {c.name}" for c in cases if any(isinstance(r, Failure) for r in c.result)])`;

  for (const [name, site, failures] of [
    ['a healthy', upi, ''],
    ['a broken', broken, ` lb.machine-config ${API_INT}:22623`],
  ]) {
    it(`gate the install on ${name} site, and leave reports that junitparser reads`, () =>
      withLab(site(), async (lab) => {
        const { directory } = lab.host;
        lab.host.write('bin/ocp-preflight', `#!/bin/sh\nexec ${COMMAND.join(' ')} "$@"`, { mode: 0o755 });
        lab.host.write('bin/openshift-install', '#!/bin/sh\n[ "$1" = version ] || touch installed', {
          mode: 0o755,
        });
        const env = {
          PATH: `${directory}/bin:${process.env.PATH}`,
          BUILD_NUMBER: '7',
          INSTALL_CONFIG: 'install-config.yaml',
        };
        for (const step of steps) if ((await lab.run(['sh', '-ec', step], env)).exitCode !== 0) break;
        assert.equal(existsSync(`${directory}/installed`), failures === '');
        assert.ok(existsSync(`${directory}/preflight/index.html`));
        assert.equal(
          execFileSync('/usr/bin/python3', ['-c', READ_JUNIT, `${directory}/preflight/junit.xml`], {
            encoding: 'utf8',
          }),
          `True True${failures}\n`,
        );
      }));
  }
});

describe('in a terminal', () => {
  it('shows progress, and gives the cursor back after Ctrl-C', () => {
    const site = upi();
    site.firewall.push('tcp dport 22623 drop');
    return withLab(site, async (lab) => {
      const typist = '(until grep -qs Checking screen; do sleep 0.1; done; printf "\\003"; sleep 3)';
      const { exitCode, stdout } = await lab.run(
        [
          'sh',
          '-c',
          `${typist} | script -qefc 'stty cols 80 rows 24; exec ${COMMAND.join(' ')} --timeout 10m' screen`,
        ],
        { TERM: 'xterm' },
      );
      assert.equal(exitCode, 130);
      assert.ok(stdout.lastIndexOf('\u001b[?25h') > stdout.lastIndexOf('\u001b[?25l'));
      assert.match(stdout, /Checking lb/);
    });
  });
});
