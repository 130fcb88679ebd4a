// Boots a diskless VM in a node's place, as far as its initramfs.
import { stripVTControlCharacters } from 'node:util';

const QEMU = `qemu-system-x86_64 -accel tcg -m 384 -nodefaults -display none -machine graphics=off -no-reboot
  -serial stdio -netdev tap,id=n,ifname=vm,script=no,downscript=no`.split(/\s+/);
/** With BIOS the NIC's ROM is iPXE. UEFI uses the firmware's own PXE. */
const FIRMWARE = {
  bios: (mac) => ['-device', `virtio-net-pci,netdev=n,mac=${mac},bootindex=1`],
  uefi: (mac) => [
    ...['-bios', '/usr/share/ovmf/OVMF.fd'],
    ...['-device', `virtio-net-pci,netdev=n,mac=${mac},bootindex=1,romfile=`],
  ],
};
/** Loaders poll, so this also ends a VM that hangs, however busy the machine is. */
const CPU_SECONDS = 60;
const GAVE_UP =
  /No bootable device|BdsDxe: failed|PXE over IPv6|Boot Manager|Shell>|grub>|Kernel panic|Boot failed|Failed to load|Press any key|failed: No such|(boot:[^]*){3}/;
/** A person would press Enter here. */
const PROMPT = /boot: $|Press enter to boot|Press \[Tab\]/;

function watch(qemu) {
  return new Promise((resolve) => {
    let screen = '';
    const lastWords = () => ({ screen: screen.trim().replaceAll(/\s+/g, ' ').slice(-200) || 'no output' });
    const hung = setTimeout(() => resolve(lastWords()), CPU_SECONDS * 3000).unref();
    qemu.stdin.on('error', () => {});
    qemu.stdout.on('data', (chunk) => {
      screen = stripVTControlCharacters(screen + chunk);
      const booted = /BOOTED (.*) END/.exec(screen);
      if (booted) resolve({ kernelArguments: booted[1] });
      else if (GAVE_UP.test(screen)) resolve(lastWords());
      else if (PROMPT.test(screen)) qemu.stdin.write('\r');
    });
    qemu.once('close', () => {
      clearTimeout(hung);
      resolve(lastWords());
    });
  });
}

/** Gives `kernelArguments`, or else the end of the `screen`. The node itself is unplugged meanwhile. */
export async function bootVm({ gateway }, { host, mac, firmware }) {
  gateway.shell(`ip link set ${host} nomaster; ip tuntap add vm mode tap; ip link set vm master lan up`);
  const qemu = gateway.spawn(['prlimit', `--cpu=${CPU_SECONDS}`, ...QEMU, ...FIRMWARE[firmware](mac)]);
  const outcome = await watch(qemu);
  await gateway.end(qemu);
  gateway.shell(`ip link delete vm; ip link set ${host} master lan`);
  return outcome;
}
