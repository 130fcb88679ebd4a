// Judges a served rootfs. A node refuses any but its initramfs's own, while an older set that matches usually installs.
import { createHash } from 'node:crypto';
import type { Context, Download, FindingBody } from '../../../../src/built-in.js';
import {
  buildIn,
  CHUNK_BYTES,
  CPIO_MAGIC,
  firstMember,
  initramfsStamp,
  type InitramfsStamp,
} from '../../../../src/formats/boot/live-images.js';
import { fileNameOf } from '../../../../src/util/urls.js';
import { fetchBootFile, fetchBootFileEnd, shownBootUrl } from '../../../shared/boot/boot-files.js';
import type { BootImage } from './config-images.js';
import { fetchPart } from './fetching.js';
import { isOfBuild, pinnedBuild, SERVE_PINNED } from './pinned-kernel.js';

/** The build's name usually comes right after the root file system. */
const BUILD_WINDOW_BYTES = 2048;
/** The hashes take 20 KB, and a customized initramfs has an Ignition config behind them. */
const TAIL_BYTES = 1024 * 1024;
/** A longer initramfs has the rootfs in it, and may have to be read whole. */
const MAX_INITRAMFS_BYTES = 300e6;
const REFUSED = 'The node refuses the rootfs, and stops in its initramfs.';

/** What the server sends, if that is not a whole rootfs. */
export function whyNotRootfs({ bytes, size = Infinity }: Download): string | undefined {
  if (!bytes.toString('latin1').startsWith(CPIO_MAGIC)) return 'a file that is no live rootfs';
  const member = firstMember(bytes);
  if (!member) return undefined;
  if (!/^root\.(squashfs|erofs)$/.test(member.name)) return 'another archive, such as an initramfs';
  return size <= member.end ? `only ${size} bytes of a rootfs that has more than ${member.end}` : undefined;
}

async function buildOfRootfs(context: Context, image: BootImage, from: number): Promise<string | undefined> {
  return buildIn((await fetchPart(context, image, { first: BUILD_WINDOW_BYTES, from })).bytes, 'rootfs');
}

async function stampOf(context: Context, url: string): Promise<InitramfsStamp | undefined> {
  const { size = Infinity } = (await fetchBootFile(context, url)).file ?? {};
  if (size > MAX_INITRAMFS_BYTES) return undefined;
  const tail = await fetchBootFileEnd(context, url, TAIL_BYTES);
  return tail && initramfsStamp(tail);
}

/** The node's own test, on the first chunk. It needs no ranges of the server. */
async function hasFirstHash(context: Context, image: BootImage, hash?: string): Promise<boolean | undefined> {
  const bytes = hash ? (await fetchPart(context, image, { first: CHUNK_BYTES })).bytes : undefined;
  return bytes?.length === CHUNK_BYTES
    ? createHash('sha256').update(bytes).digest('hex') === hash
    : undefined;
}

function wrongRootfs(message: string, uncertainty?: string): FindingBody {
  return {
    status: 'problem',
    code: 'wrong-rootfs',
    message,
    uncertainty,
    consequence: REFUSED,
    ...SERVE_PINNED,
  };
}

/** `isPaired`: the initramfs is known to be of the rootfs's build. */
async function compareWithPinned(
  context: Context,
  build?: string,
  isPaired = false,
): Promise<FindingBody | undefined> {
  const pinned = build && (await pinnedBuild(context));
  if (!pinned || pinned === build) return undefined;
  const message = `The rootfs is of build ${build}, but the installer pins ${pinned}.`;
  // The installer builds an agent image, and so its initramfs, from the release's own boot image.
  if (!isPaired && context.cluster.method === 'agent')
    return wrongRootfs(message, 'The agent image may be of that build too.');
  return {
    status: 'problem',
    code: 'other-rootfs',
    message: isPaired ? message : `${message} It was not compared with the initramfs.`,
    consequence:
      "With the kernel and initramfs of its own build, the nodes usually update to the release's system. Only the pinned build was tested.",
    ...SERVE_PINNED,
    dependsOn: [{ check: 'boot.images', code: 'other-kernel' }],
  };
}

/** For an initramfs whose contents did not tell. */
async function compareByName(context: Context, initramfs: string, build?: string): Promise<FindingBody> {
  const name = fileNameOf(initramfs);
  const isSame = build ? isOfBuild(name, build) : undefined;
  const unread = `The build of ${shownBootUrl(initramfs)} could not be read.`;
  if (isSame === false)
    return wrongRootfs(`The rootfs is of build ${build}, but the initramfs is named ${name}.`, unread);
  const message = 'The rootfs is served, but could not be compared with its initramfs.';
  return (await compareWithPinned(context, build, isSame)) ?? { status: 'pass', unverified: true, message };
}

/** `start` is the first block of the rootfs. Undefined when there is nothing to add to its being served. */
export async function checkBuild(
  context: Context,
  image: BootImage,
  start: Buffer,
): Promise<FindingBody | undefined> {
  const { initramfs } = image;
  const member = firstMember(start);
  const [build, stamp] = await Promise.all([
    member && buildOfRootfs(context, image, member.end),
    member && initramfs ? stampOf(context, initramfs) : undefined,
  ]);
  if (!initramfs) return compareWithPinned(context, build);
  const isSame =
    stamp && (build ? build === stamp.build : await hasFirstHash(context, image, stamp.firstHash));
  if (!stamp || isSame === undefined) return compareByName(context, initramfs, build);
  if (!isSame)
    return wrongRootfs(
      `The rootfs is of ${build ? `build ${build}` : 'another build'}, but the initramfs ${shownBootUrl(initramfs)} accepts only that of ${stamp.build}.`,
    );
  const message = `The rootfs is served, and is of build ${stamp.build}, as its initramfs is.`;
  return (await compareWithPinned(context, stamp.build, true)) ?? { status: 'pass', message };
}
