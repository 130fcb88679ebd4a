// What the nodes boot: Debian's loaders and kernel, and an initramfs that prints its kernel's arguments.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { initramfsOf, rootfsOf } from '../../support/boot-files.js';

const INIT = `#!/bin/busybox sh
busybox mount -t proc none /proc
busybox mount -t devtmpfs none /dev
echo "BOOTED $(busybox cat /proc/cmdline) END" >/dev/ttyS0
busybox sleep 60
`;
const GRUB_MODULES = 'efinet tftp http net normal linux configfile echo test gzio sleep search regexp';

const directory = mkdtempSync(join(process.env.LAB_DIRECTORY, 'images-'));
const outputOf = (script) => execFileSync('sh', ['-ec', script], { cwd: directory, maxBuffer: Infinity });

writeFileSync(join(directory, 'init'), INIT, { mode: 0o755 });
const archive = outputOf(`mkdir proc dev
  cp --parents -L /bin/busybox $(ldd /bin/busybox | grep -o '/[^ ]*') .
  find . | cpio --quiet -o -H newc | gzip`);

export const BUILDS = { current: '418.94.202501221327-0', earlier: '417.94.202410090854-0' };
const ofEachBuild = (make) => ({ current: make(BUILDS.current), earlier: make(BUILDS.earlier) });
export const INITRAMFS = ofEachBuild((build) => initramfsOf(build, archive));
export const ROOTFS = ofEachBuild(rootfsOf);

export const KERNEL = readFileSync('/var/lib/ocp-preflight-lab/vmlinuz');
export const SHIM = readFileSync('/var/lib/ocp-preflight-lab/shimx64.efi');
export const GRUB = outputOf(`grub-mkimage -O x86_64-efi -p /grub2 -o grub ${GRUB_MODULES}; cat grub`);
export const PXELINUX = readFileSync('/usr/lib/PXELINUX/pxelinux.0');
export const syslinuxModule = (name) => readFileSync(`/usr/lib/syslinux/modules/bios/${name}`);
export const ipxe = (name) => readFileSync(`/usr/lib/ipxe/${name}`);
