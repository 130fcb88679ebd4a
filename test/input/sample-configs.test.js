import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { check } from '../support/scenario.js';

const SAMPLES = fileURLToPath(new URL('../../examples/configs/', import.meta.url));

describe('the sample configs', () => {
  for (const sample of readdirSync(SAMPLES)) {
    it(`${sample} is clean offline`, async () => {
      const { exitCode, findings } = await check({ args: [SAMPLES + sample] });
      assert.deepEqual(findings, []);
      assert.equal(exitCode, 0);
    });
  }
});
