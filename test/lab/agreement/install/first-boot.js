// From power on to the Ignition URL. A VM boots where the site's change could matter to a loader.
import { INITRAMFS, ROOTFS } from '../sites/images.js';
import { kernelArguments } from '../sites/menus.js';
import { DISK } from '../sites/plan.js';
import { DHCPD, DNSMASQ } from '../sites/sites.js';
import { bootVm } from './vm.js';

const RESERVATION = /^[#\s]*(dhcp-host=|host |hardware |fixed-address |option host-name )/;

function isOnBootPath({ nodes, change, shutPort }, node) {
  const isFirstOfItsFirmware = nodes.find(({ firmware }) => firmware === node.firmware).host === node.host;
  if (!change) return isFirstOfItsFirmware;
  if (shutPort) return shutPort.port === 69 && (shutPort.source === node.address || isFirstOfItsFirmware);
  const { path, lines = [] } = change;
  if (/52-54-00/.test(path)) return path.includes(node.mac.replaceAll(':', '-'));
  if ([DHCPD, DNSMASQ].includes(path))
    return isFirstOfItsFirmware && !lines.every((line) => RESERVATION.test(line));
  return isFirstOfItsFirmware && /^\/srv\/(tftp|www)\//.test(path) && !/\.ign$|rootfs/.test(path);
}

/** What CoreOS does with its arguments. The last of a name counts. */
async function install({ files }, node, line) {
  const given = Object.fromEntries(line.split(/\s+/).map((argument) => argument.split(/=(.*)/)));
  const wanted = Object.values(files).includes(INITRAMFS.earlier) ? ROOTFS.earlier : ROOTFS.current;
  if (!wanted.equals(await node.download('rootfs', given['coreos.live.rootfs_url'])))
    throw node.stop('rootfs', 'it is not the one that the initramfs wants');
  const disk = given['coreos.inst.install_dev'];
  if (!disk) throw node.stop('coreos-installer', 'no kernel argument names a disk');
  if (disk !== DISK)
    throw node.stop('coreos-installer', `there is no ${disk}`, /^\/dev\/\w+$/.test(disk) && "a disk's name");
  return given['coreos.inst.ignition_url'];
}

export async function firstBoot(running, node) {
  const { site } = running;
  if (!isOnBootPath(site, node)) return install(site, node, kernelArguments(site, node));
  node.hasBootedVm = true;
  const booted = await bootVm(running, node);
  if (booted.screen) throw node.stop(`${node.firmware} boot`, booted.screen);
  return install(site, node, booted.kernelArguments);
}
