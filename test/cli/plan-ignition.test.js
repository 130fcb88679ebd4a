import assert from 'node:assert/strict';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { check } from '../support/scenario.js';
import { agent, behindProxy, installConfig, upi } from '../support/sites.js';

const KEY = installConfig().sshKey;
const BARE = KEY.replace(/ \S+$/, '');
const OTHER = `${BARE.slice(0, -4)}AAAA second key`;
const PRIVATE =
  '-----BEGIN OPENSSH PRIVATE KEY-----\naW52ZW50ZWQgZm9yIGEgdGVzdA==\n-----END OPENSSH PRIVATE KEY-----\n';
const ARGV = ['plan', '--format', 'ignition'];

const liveConfig = (...sshAuthorizedKeys) => ({
  ignition: { version: '3.2.0' },
  passwd: { users: [{ name: 'core', sshAuthorizedKeys }] },
});

async function ignition(scenario) {
  const { exitCode, stdout, stderr, log } = await check({ ...scenario, argv: ARGV });
  assert.deepEqual([exitCode, stderr, log.dials], [0, '', []]);
  return JSON.parse(stdout);
}

describe('plan --format ignition', () => {
  it("has the config's key for core, and nothing else of the site", async () => {
    for (const scenario of [behindProxy(upi()), agent()])
      assert.deepEqual(await ignition(scenario), liveConfig(KEY));
  });

  for (const [title, sshKey, keys] of [
    ['several keys', `${KEY}\n\n# the team's\n  ${OTHER}\n`, [KEY, OTHER]],
    ['CRLF and tabs', `${BARE}\tadmin@example.com\r\n${OTHER}\r\n`, [KEY, OTHER]],
    ['a key without a comment', `${BARE}\n`, [BARE]],
    ['a key that is given twice', `${KEY}\n${KEY}`, [KEY]],
    ["a key's options", `from="192.0.2.5" ${KEY}`, [`from="192.0.2.5" ${KEY}`]],
    ['quotes and commands in a comment', `${BARE} "a" \\ ##[error]`, [`${BARE} "a" \\ ##[error]`]],
    ['a terminal escape in a comment', `${BARE} \u009b2J`, [`${BARE} \\u009b2J`]],
  ])
    it(`takes ${title}`, async () =>
      assert.deepEqual(await ignition({ config: installConfig({ sshKey }) }), liveConfig(...keys)));

  it('masks a password in a comment, but never a part of the key', async () => {
    const password = BARE.slice(-12);
    const proxy = { httpProxy: `http://user:${password}@proxy.example.com:3128` };
    const config = installConfig({ proxy, sshKey: `${BARE} ${password}` });
    assert.deepEqual(await ignition({ config }), liveConfig(`${BARE} [redacted]`));
  });

  for (const [title, sshKey, why] of [
    ['no key', undefined, /sshKey is missing, empty or a placeholder/],
    ['a placeholder', '<ssh_pub_key>', /sshKey is missing, empty or a placeholder/],
    ['a key that is cut short', `${KEY}\n${BARE.slice(0, -8)}`, /key 2 of sshKey is not a complete/],
    ['a private key', PRIVATE, /sshKey contains a private key/],
    ['a private key after the public one', `${KEY} ${PRIVATE.replaceAll('\n', ' ')}`, /a private key/],
    ["a private key's body", PRIVATE.split('\n')[1], /key 1 of sshKey is not a complete/],
  ])
    it(`refuses ${title}, which the other formats do not need`, async () => {
      const config = stringify(installConfig({ sshKey }));
      const { exitCode, stdout, stderr } = await check({ config, argv: ARGV });
      assert.deepEqual([exitCode, stdout], [2, '']);
      assert.match(stderr, /^ocp-preflight: install-config\.yaml(:\d+)?: The Ignition config needs/);
      assert.match(stderr, why);
      assert.doesNotMatch(stderr, /aW52|AAAA/);
      assert.equal((await check({ config, argv: ['plan'] })).exitCode, 0);
    });

  describe('with --output', () => {
    let directory;
    beforeEach(() => (directory = mkdtempSync(join(tmpdir(), 'ocp-preflight-'))));
    afterEach(() => rmSync(directory, { recursive: true }));
    const argv = () => ['plan', `--output=csv=${directory}/a.csv`, `--output=ignition=${directory}/live.ign`];

    it('writes the file, and prints the plan', async () => {
      const { stdout } = await check({ config: installConfig(), argv: argv() });
      assert.match(stdout, /DNS records/);
      assert.deepEqual(JSON.parse(readFileSync(join(directory, 'live.ign'), 'utf8')), liveConfig(KEY));
    });

    it('writes nothing without a key', async () => {
      const { exitCode, stdout } = await check({ config: installConfig({ sshKey: '' }), argv: argv() });
      const written = ['a.csv', 'live.ign'].filter((name) => existsSync(join(directory, name)));
      assert.deepEqual([exitCode, stdout, written], [2, '', []]);
    });
  });
});
