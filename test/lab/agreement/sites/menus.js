// Each loader's files, by path: a menu for every node, and the programs.
import * as images from './images.js';
import { DISK } from './plan.js';

export const kernelArguments = ({ web }, { role }) =>
  `rd.neednet=1 ip=dhcp coreos.inst.install_dev=${DISK} coreos.live.rootfs_url=${web}/rhcos/rootfs.img coreos.inst.ignition_url=${web}/ignition/${role}.ign`;

const forEachNode = ({ nodes }, pathOf, menuOf) =>
  Object.fromEntries(nodes.map((node) => [pathOf(node.mac.replaceAll(':', '-')), menuOf(node)]));

const imagesUnder = (root) => ({
  [`${root}/rhcos/kernel`]: images.KERNEL,
  [`${root}/rhcos/initramfs.img`]: images.INITRAMFS.current,
});

export function pxelinuxFiles(site) {
  const modules = ['ldlinux.c32', 'menu.c32', 'libutil.c32'];
  return {
    '/srv/tftp/pxelinux.0': images.PXELINUX,
    ...Object.fromEntries(modules.map((name) => [`/srv/tftp/${name}`, images.syslinuxModule(name)])),
    ...imagesUnder('/srv/tftp'),
    ...forEachNode(
      site,
      (mac) => `/srv/tftp/pxelinux.cfg/01-${mac}`,
      (node) => `DEFAULT install
PROMPT 0
TIMEOUT 10
LABEL install
  KERNEL rhcos/kernel
  APPEND initrd=rhcos/initramfs.img ${kernelArguments(site, node)}
`,
    ),
  };
}

export function grubFiles(site) {
  return {
    '/srv/tftp/grub2/shimx64.efi': images.SHIM,
    '/srv/tftp/grub2/grubx64.efi': images.GRUB,
    ...imagesUnder('/srv/tftp'),
    ...forEachNode(
      site,
      (mac) => `/srv/tftp/grub2/grub.cfg-01-${mac}`,
      (node) => `set default=0
set timeout=1
menuentry 'Install ${node.role}' {
  linux rhcos/kernel ${kernelArguments(site, node)}
  initrd rhcos/initramfs.img
}
`,
    ),
  };
}

export function ipxeFiles(site) {
  return {
    '/srv/tftp/undionly.kpxe': images.ipxe('undionly.kpxe'),
    '/srv/tftp/ipxe.efi': images.ipxe('snponly.efi'),
    '/srv/www/boot.ipxe': '#!ipxe\nchain ipxe/${mac:hexhyp}.ipxe\n',
    ...imagesUnder('/srv/www'),
    ...forEachNode(
      site,
      (mac) => `/srv/www/ipxe/${mac}.ipxe`,
      (node) => `#!ipxe
set base ${site.web}/rhcos
kernel \${base}/kernel initrd=main ${kernelArguments(site, node)}
initrd --name main \${base}/initramfs.img
boot
`,
    ),
  };
}
