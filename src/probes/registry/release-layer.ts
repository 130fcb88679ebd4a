// Unpacks a release's top layer as it downloads, to find the list of component images.
import { Transform, type Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { extract } from 'tar-stream';
import { ProbeFailure } from '../http/failures.js';

const LIST_PATH = 'release-manifests/image-references';
const MEBIBYTE = 1024 * 1024;
/** A real top layer unpacks to some 15 MiB, and its list has 200 KiB. */
const MAX_LAYER_BYTES = 256 * MEBIBYTE;
const MAX_LIST_BYTES = 8 * MEBIBYTE;

function tooLarge(what: string, limit: number): ProbeFailure {
  return new ProbeFailure({
    kind: 'too-large',
    at: 'server',
    detail: `${what} is larger than ${limit / MEBIBYTE} MiB`,
  });
}

function sizeLimit(what: string): Transform {
  let size = 0;
  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      size += chunk.length;
      if (size > MAX_LAYER_BYTES) done(tooLarge(what, MAX_LAYER_BYTES));
      else done(null, chunk);
    },
  });
}

/** Reads no further than the list of images, and gives an empty buffer when the layer has none. */
export async function readImageList(body: Readable): Promise<Buffer> {
  const archive = extract();
  // A failure here also destroys `archive`, so the loop below throws it. Leaving that loop ends the download.
  pipeline(
    body,
    sizeLimit("the release's top layer"),
    // Each chunk is a trip to another thread. On a busy host, chunks of the default size use up the timeout.
    createGunzip({ chunkSize: MEBIBYTE }),
    sizeLimit("the release's top layer, unpacked,"),
    archive,
  ).catch(() => {});
  try {
    for await (const entry of archive) {
      if (entry.header.name.replace(/^\.?\//, '') !== LIST_PATH) entry.resume();
      else if ((entry.header.size ?? 0) > MAX_LIST_BYTES) throw tooLarge(LIST_PATH, MAX_LIST_BYTES);
      else return await buffer(entry);
    }
    return Buffer.alloc(0);
  } catch (error) {
    // gunzip's codes start with Z_, and tar's errors have none. Any other error is the connection's.
    const { code } = error as NodeJS.ErrnoException;
    const isFromUnpacking = code === undefined || /^Z_/.test(code);
    if (error instanceof ProbeFailure || !isFromUnpacking) throw error;
    throw new ProbeFailure({
      kind: 'malformed',
      at: 'server',
      detail: "the release's top layer is not a gzipped tar archive",
    });
  }
}
