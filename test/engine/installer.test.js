import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { askInstaller } from '../../src/probes/system/installer.ts';

describe('the search for openshift-install', () => {
  it('runs nothing from the temporary directory when there is no PATH', async () => {
    const program = join(tmpdir(), `installer-${randomUUID()}`);
    writeFileSync(program, '#!/bin/sh\necho "release image example.com/planted"\n', { mode: 0o755 });
    try {
      assert.equal((await askInstaller(program, {})).releaseImage, 'example.com/planted');
      assert.equal((await askInstaller(basename(program), {})).isMissing, true);
    } finally {
      rmSync(program);
    }
  });
});
