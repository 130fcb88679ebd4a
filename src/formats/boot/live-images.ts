// What a live rootfs and initramfs say of their build. From coreos-assembler's buildextend-live, and osbuild's stage of it.
//
// A rootfs is an uncompressed cpio archive that starts with the root file system. An initramfs ends with a small
// gzipped archive, which has the hashes of the one rootfs that the node will accept.
import { inflateRawSync } from 'node:zlib';

export const CPIO_MAGIC = '070701';
const CPIO_HEADER = /^070701[\da-f]{48}([\da-f]{8})[\da-f]{32}([\da-f]{8})[\da-f]{8}([^\0]*)\0/i;
const CPIO_HEADER_BYTES = 110;
/** With no flags, as gzip writes it for a pipe. */
const GZIP_MAGIC = Buffer.from([0x1f, 0x8b, 8, 0]);
const GZIP_HEADER_BYTES = 10;
const MAX_ARCHIVES = 8;
const MAX_UNPACKED_BYTES = 1024 * 1024;
/** The node hashes a rootfs in chunks of this size. */
export const CHUNK_BYTES = 2 * 1024 * 1024;

const aligned = (offset: number): number => Math.ceil(offset / 4) * 4;

/** The first file of a cpio archive, and the offset of the next. */
export function firstMember(start: Buffer): { name: string; end: number } | undefined {
  const [, size = '', nameSize = '', name] = CPIO_HEADER.exec(start.toString('latin1')) ?? [];
  if (name === undefined) return undefined;
  return { name, end: aligned(CPIO_HEADER_BYTES + parseInt(nameSize, 16)) + aligned(parseInt(size, 16)) };
}

/** `archive` is any part of the cpio archive that has the file. */
export function buildIn(archive: Buffer, image: 'rootfs' | 'initramfs'): string | undefined {
  return new RegExp(`etc/coreos-live-${image}\\0{1,4}([\\w.+-]{1,64})\\n`).exec(
    archive.toString('latin1'),
  )?.[1];
}

export interface InitramfsStamp {
  build: string;
  /** The SHA-256 of its rootfs's first chunk. */
  firstHash?: string;
}

function inflateAt(bytes: Buffer, offset: number): Buffer {
  try {
    return inflateRawSync(bytes.subarray(offset + GZIP_HEADER_BYTES), {
      maxOutputLength: MAX_UNPACKED_BYTES,
    });
  } catch {
    return Buffer.alloc(0);
  }
}

/** Searches from the end, where "coreos-installer pxe customize" may have added an archive. */
export function initramfsStamp(tail: Buffer): InitramfsStamp | undefined {
  let offset = tail.length;
  for (let tried = 0; tried < MAX_ARCHIVES; tried++) {
    offset = tail.subarray(0, offset).lastIndexOf(GZIP_MAGIC);
    if (offset < 0) break;
    const archive = inflateAt(tail, offset);
    const build = buildIn(archive, 'initramfs');
    const hashes = new RegExp(`stream-hash sha256 ${CHUNK_BYTES}\\n([\\da-f]{64})`);
    if (build) return { build, firstHash: hashes.exec(archive.toString('latin1'))?.[1] };
  }
  return undefined;
}
