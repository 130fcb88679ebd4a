// What a node fetches at first boot. Each binary starts as the real one does, and is otherwise filler.
import { readFileSync } from 'node:fs';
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
export const INITRAMFS = binary(3072, [[0, '070701']]);
export const ROOTFS = binary(4096, [[0, '070701']]);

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
