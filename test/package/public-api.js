// What a release has promised. A name may be added to the snapshot, and never taken from it.
import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import ts from 'typescript';
import manifest from '../../package.json' with { type: 'json' };
import { snapshot, SNAPSHOT_PATH } from '../../scripts/api-snapshot.js';
import { publicDeclarations, typesFile } from '../../scripts/public-types.js';

const PLUGIN = `
import { defineCheck, preflight, type CheckContext, type Finding, type Report } from 'ocp-preflight';
// @ts-expect-error The exports need this type, but it is not one of them.
import type { Shaped } from 'ocp-preflight';

async function run({ cluster, probes }: CheckContext): Promise<Finding[]> {
  const baseDomain: string | undefined = cluster.config.baseDomain;
  // @ts-expect-error The config has no such field.
  cluster.config.baseDomian;
  return [{ status: 'pass', target: baseDomain ?? cluster.domain, message: await probes.node.tcp('192.0.2.1', 1) }];
}
export default defineCheck({ id: 'site.rule', title: 'A rule', run });
// @ts-expect-error A finding has no such status.
defineCheck({ id: 'site.bad', title: '', run: () => [{ status: 'fine', target: '', message: '' }] });
export const report: Promise<Report> = preflight({ offline: true, signal: AbortSignal.abort() });
`;

describe('the public API', () => {
  let declarations;
  const project = mkdtempSync(join(tmpdir(), 'plugin-'));
  before(() => (declarations = publicDeclarations()));
  after(() => rmSync(project, { recursive: true }));

  it('keeps every check id, code, command, flag and setting', async () => {
    const present = new Set((await snapshot(declarations)).split('\n'));
    const accepted = readFileSync(SNAPSHOT_PATH, 'utf8').match(/^(check|command|setting) .*/gm);
    assert.deepEqual(
      accepted.filter((name) => !present.has(name)),
      [],
    );
  });

  it('changes only when `npm run api:accept` announces it', async () => {
    assert.equal(await snapshot(declarations), readFileSync(SNAPSHOT_PATH, 'utf8'));
  });

  it('compiles a plugin that has no other package installed', () => {
    const files = {
      'plugin.mts': PLUGIN,
      'node_modules/ocp-preflight/package.json': JSON.stringify(manifest),
      [`node_modules/ocp-preflight/${manifest.types}`]: typesFile(declarations),
    };
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(project, name)), { recursive: true });
      writeFileSync(join(project, name), text);
    }
    const program = ts.createProgram([join(project, 'plugin.mts')], {
      strict: true,
      module: ts.ModuleKind.NodeNext,
      target: ts.ScriptTarget.ES2022,
      types: [],
      skipDefaultLibCheck: true,
    });
    assert.equal(ts.formatDiagnostics(ts.getPreEmitDiagnostics(program), ts.createCompilerHost({})), '');
  });
});
