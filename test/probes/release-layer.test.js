import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { readImageList } from '../../src/probes/registry/release-layer.ts';
import { release } from '../support/release.js';

describe("reading a release's top layer", () => {
  for (const code of [
    'ECONNRESET',
    'ERR_SSL_DECRYPTION_FAILED_OR_BAD_RECORD_MAC',
    'HPE_INVALID_CHUNK_SIZE',
  ]) {
    it(`does not blame the image for ${code}`, async () => {
      async function* brokenOff() {
        yield release.blobs.at(-1).bytes.subarray(0, 100);
        throw Object.assign(new Error('broken off'), { code });
      }
      await assert.rejects(readImageList(Readable.from(brokenOff())), { code });
    });
  }

  for (const [what, bytes] of Object.entries({
    'is not gzipped': Buffer.from('<html>'),
    'is not a tar archive': gzipSync('x'.repeat(2000)),
    'ends within a tar header': gzipSync('x'),
  })) {
    it(`blames a layer that ${what}`, async () => {
      await assert.rejects(
        readImageList(Readable.from([bytes])),
        ({ failure }) => failure.kind === 'malformed',
      );
    });
  }
});
