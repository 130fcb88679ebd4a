import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { XMLParser } from 'fast-xml-parser';
import { quote } from '../../checks/shared/commands.ts';
import { withoutCommands } from '../../src/cli/runner-commands.ts';
import { FORMATS, PLAN_FORMATS } from '../../src/report/formats.ts';
import { check } from '../support/scenario.js';
import { installConfig } from '../support/sites.js';

const OBEYED = /^\s*::[a-z]|##(vso|teamcity)?\[/im;
const COMMANDS = "::error::a ##[error]b ###[group] ##vso[task.complete]c ##teamcity[buildStatus text='d']";
// Wherever a line is wrapped, the next starts with a command.
const TEXT = `${COMMANDS}${' ::add-mask::a'.repeat(20)}`;

function withFinding(more) {
  const finding = { status: 'warn', target: TEXT, message: TEXT, fix: `Paste:\n${TEXT}`, evidence: [TEXT] };
  return {
    config: installConfig(),
    settings: { plugins: ['./a.mjs'], endpoints: [{ url: 'https://a.example.com', why: TEXT }] },
    files: {
      'a.mjs': `export default { id: 'site.a', title: ${JSON.stringify(TEXT)}, offline: true, run: () => [${JSON.stringify(finding)}] };`,
    },
    ...more,
  };
}

describe("a CI runner's commands", () => {
  const lines = [
    ...FORMATS.map((format) => ['--offline', '--verbose', '--format', format]),
    ...PLAN_FORMATS.slice(0, 4).map((format) => ['plan', '--format', format]),
    ['explain', 'site.a'],
    ['route', 'https://a.example.com/##teamcity[a]'],
    ['--only', `a\n${COMMANDS}`],
    [`--a\n ${COMMANDS}`],
  ];
  for (const argv of lines) {
    it(`stay text in ${JSON.stringify(argv.join(' ').slice(0, 40))}`, async () => {
      for (const isTTY of [false, true]) {
        const { stdout, stderr } = await check(withFinding({ argv, isTTY, env: { NO_COLOR: '1' } }));
        assert.match(stdout + stderr, /teamcity/);
        assert.doesNotMatch(`${stdout}\n${stderr}`, OBEYED);
      }
    });
  }

  it('keep their values in JSON and JUnit', async () => {
    const { report } = await check(withFinding());
    assert.equal(report.results.at(-1).message, TEXT);
    const { stdout } = await check(withFinding({ format: 'junit' }));
    const parsed = new XMLParser({ ignoreAttributes: false, htmlEntities: true }).parse(stdout);
    assert.ok(JSON.stringify(parsed).includes(COMMANDS));
  });

  it('keep their meaning in a command to paste', () => {
    const command = `printf %s ${quote(COMMANDS)}`;
    assert.doesNotMatch(command, OBEYED);
    assert.equal(execFileSync('sh', ['-c', withoutCommands(command)], { encoding: 'utf8' }), COMMANDS);
  });

  it('are found behind blanks and colours', () => {
    for (const start of ['\t', '\u00a0', '\u0085', 'a\r', '\u001b[36m '])
      assert.equal(withoutCommands(`${start}::debug::a`), `${start}\\::debug::a`);
  });

  it('are not seen in an IPv6 address or a heading', () => {
    const text = '::1 -> [::1]:80\n  ::ffff:192.0.2.1, and\n::/0\n::1.\n::1\n:: is any\n## Assumed [a]\n';
    assert.equal(withoutCommands(text), text);
  });
});
