// The schemas come from the compiler.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { generatedFiles } from '../../scripts/generated-files.js';

describe('the docs', () => {
  it('and the schemas are as `npm run generate` writes them', async () => {
    for (const [path, content] of Object.entries(await generatedFiles()))
      assert.equal(readFileSync(path, 'utf8'), content, path);
  });
});
