// What a node fetches at first boot. Each binary starts as the real one does, and is otherwise filler.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { authority } from './certificates.js';

/** Lies in every bootstrap.ign, as the cluster's credentials do. */
export const KUBEADMIN_HASH = 'Invented-kubeadmin-hash-5f2c';

function binary(kilobytes, parts) {
  const bytes = Buffer.alloc(kilobytes * 1024, '\x00\xff\x80\r\n', 'latin1');
  for (const [offset, text] of parts) bytes.write(text, offset, 'latin1');
  return bytes;
}

export const BIOS_LOADER = binary(42, [[0, '\xea\x05\x7c\x00\x00']]);
export const SYSLINUX_MODULE = binary(116, [[0, '\x7fELF']]);
export const EFI_LOADER = binary(900, [[0, 'MZ']]);
export const KERNEL = binary(2048, [
  [0, 'MZ'],
  [0x1fe, '\x55\xaa\xeb\x6aHdrS\x0f\x02'],
  [0x20e, '\x00\x38'],
  [0x3a00, '5.14.0-427.50.1.el9_4.x86_64 (builder@example.com) #1 SMP\x00'],
]);

const MIB = 1024 * 1024;
const padded = (bytes, unit) => Buffer.concat([bytes, Buffer.alloc((unit - (bytes.length % unit)) % unit)]);
/** The same bytes for the same seed, which do not compress. */
const noise = (seed, outputLength) => createHash('shake128', { outputLength }).update(seed).digest();

/** What `cpio -o -H newc` writes. A name whose content is null is a directory. */
export function cpioOf(files) {
  const entries = [...Object.entries(files), ['TRAILER!!!', '']].flatMap(([name, content], inode) => {
    const data = Buffer.from(content ?? '');
    const mode = content === null ? 0o40755 : 0o100755;
    const numbers = [inode, mode, 0, 0, 1, 0, data.length, 0, 0, 0, 0, name.length + 1, 0];
    const header = numbers.map((number) => number.toString(16).toUpperCase().padStart(8, '0')).join('');
    return [padded(Buffer.from(`070701${header}${name}\0`), 4), padded(data, 4)];
  });
  return padded(Buffer.concat(entries), 512);
}

/** The live rootfs of one build, laid out as coreos-assembler does. */
export function rootfsOf(version) {
  return cpioOf({
    'root.squashfs': Buffer.concat([Buffer.from('hsqs'), noise(version, 3 * MIB - 4)]),
    etc: null,
    'etc/coreos-live-rootfs': `${version}\n`,
    [`rhcos-${version}-metal.x86_64.raw.osmet`]: noise('osmet', MIB / 4),
  });
}

/** Microcode, dracut's compressed `archive`, and last the build's version and the hashes of its rootfs. */
export function initramfsOf(version, archive = gzipSync(cpioOf({ filler: noise('dracut', 2 * MIB) }))) {
  const rootfs = rootfsOf(version);
  const hashes = [rootfs.subarray(0, 2 * MIB), rootfs.subarray(2 * MIB)].map((chunk) =>
    createHash('sha256').update(chunk).digest('hex'),
  );
  const stamps = cpioOf({
    etc: null,
    'etc/coreos-live-initramfs': `${version}\n`,
    'etc/coreos-live-want-rootfs': [`stream-hash sha256 ${2 * MIB}`, ...hashes, ''].join('\n'),
  });
  return padded(Buffer.concat([cpioOf({ early_cpio: '1\n' }), archive, gzipSync(stamps)]), 4);
}

/** What `openshift-install coreos print-stream-json` says of the PXE files. */
export function streamJsonOf(version) {
  const at = (name) => ({ location: `https://images.example.com/rhcos-${version}-live-${name}` });
  const pxe = {
    kernel: at('kernel-x86_64'),
    initramfs: at('initramfs.x86_64.img'),
    rootfs: at('rootfs.x86_64.img'),
  };
  const metal = { release: version, formats: { pxe } };
  return JSON.stringify({ architectures: { x86_64: { artifacts: { metal } } } });
}

export const BUILD = '416.94.202501270445-0';
export const INITRAMFS = initramfsOf(BUILD);
export const ROOTFS = rootfsOf(BUILD);

const dataUrl = (text) => `data:text/plain;charset=utf-8;base64,${btoa(text)}`;

/** What one run of `openshift-install create ignition-configs` leaves, by file name. */
export function ignitionFiles(apiInt, run = 'installer') {
  const { pem, key } = authority(run);
  const files = Object.entries({
    '/opt/openshift/tls/root-ca.crt': pem,
    '/opt/openshift/tls/root-ca.key': readFileSync(key, 'utf8'),
    '/opt/openshift/tls/kubeadmin-password.hash': KUBEADMIN_HASH,
    '/usr/local/bin/bootkube.sh': '#!/usr/bin/env bash\n'.padEnd(200_000, '# filler\n'),
  }).map(([path, text]) => ({ overwrite: true, path, contents: { source: dataUrl(text) }, mode: 0o600 }));
  const pointer = (role) => ({
    ignition: {
      config: { merge: [{ source: `https://${apiInt}:22623/config/${role}` }] },
      security: { tls: { certificateAuthorities: [{ source: dataUrl(pem) }] } },
      version: '3.2.0',
    },
  });
  const passwd = { users: [{ name: 'core', passwordHash: KUBEADMIN_HASH }] };
  return {
    'bootstrap.ign': JSON.stringify({ ignition: { version: '3.2.0' }, passwd, storage: { files } }),
    'master.ign': JSON.stringify(pointer('master')),
    'worker.ign': JSON.stringify(pointer('worker')),
  };
}
