import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { loadBuiltInChecks } from '../../checks/index.ts';

/** Beside checks/shared and checks/<group>/lib, any checks/<group>/<name>.ts is a check. */
const files = readdirSync('checks', { recursive: true })
  .filter((path) => /^(?!shared\/)[^/]+\/[^/]+\.ts$/.test(path))
  .map((path) => path.replace(/\.ts$/, ''));

describe('each check file', () => {
  it('is listed once in checks/index.ts, and has the id that its path gives', async () => {
    const listed = (await loadBuiltInChecks()).map(({ id }) => id);
    assert.deepEqual(listed.sort(), files.map((path) => path.replace('/', '.')).sort());
  });

  it('has a test file', () => {
    const tests = files.map((path) => `test/checks/${path}.test.js`);
    assert.deepEqual(
      tests.filter((path) => !existsSync(path)),
      [],
    );
  });
});
