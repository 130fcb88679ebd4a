import type { BuiltInCheck } from '../src/built-in.js';

/** In the order of the report. Lazy imports let the ids be a type that the checks themselves can use. */
const CHECKS = {
  'config.fields': () => import('./config/fields.js'),
  'config.names': () => import('./config/names.js'),
  'config.networks': () => import('./config/networks.js'),
  'config.machine-network': () => import('./config/machine-network.js'),
  'config.address-clash': () => import('./config/address-clash.js'),
  'config.proxy': () => import('./config/proxy.js'),
  'config.credentials': () => import('./config/credentials.js'),
  'config.trust-bundle': () => import('./config/trust-bundle.js'),
  'config.machines': () => import('./config/machines.js'),
  'config.platform': () => import('./config/platform.js'),
  'config.hosts': () => import('./config/hosts.js'),
  'config.nmstate': () => import('./config/nmstate.js'),
  'dir.state': () => import('./dir/state.js'),
  'host.tools': () => import('./host/tools.js'),
  'dns.servers': () => import('./dns/servers.js'),
  'dns.api': () => import('./dns/api.js'),
  'dns.api-int': () => import('./dns/api-int.js'),
  'dns.apps': () => import('./dns/apps.js'),
  'dns.wildcard': () => import('./dns/wildcard.js'),
  'dns.nodes': () => import('./dns/nodes.js'),
  'dns.zone': () => import('./dns/zone.js'),
  'lb.config': () => import('./lb/config.js'),
  'lb.api': () => import('./lb/api.js'),
  'lb.machine-config': () => import('./lb/machine-config.js'),
  'lb.ingress': () => import('./lb/ingress.js'),
  'lb.backends': () => import('./lb/backends.js'),
  'boot.dhcp': () => import('./boot/dhcp.js'),
  'boot.pxe': () => import('./boot/pxe.js'),
  'boot.ignition': () => import('./boot/ignition.js'),
  'boot.images': () => import('./boot/images.js'),
  'vip.free': () => import('./vip/free.js'),
  'net.addresses': () => import('./net/addresses.js'),
  'net.peers': () => import('./net/peers.js'),
  'net.mtu': () => import('./net/mtu.js'),
  'proxy.connect': () => import('./proxy/connect.js'),
  'proxy.no-proxy': () => import('./proxy/no-proxy.js'),
  'proxy.shell': () => import('./proxy/shell.js'),
  'proxy.manifest': () => import('./proxy/manifest.js'),
  'egress.hosts': () => import('./egress/hosts.js'),
  'egress.endpoints': () => import('./egress/endpoints.js'),
  'registry.oc-mirror': () => import('./registry/oc-mirror.js'),
  'registry.mirror': () => import('./registry/mirror.js'),
  'registry.auth': () => import('./registry/auth.js'),
  'registry.release': () => import('./registry/release.js'),
  'vsphere.dns': () => import('./vsphere/dns.js'),
  'vsphere.connect': () => import('./vsphere/connect.js'),
  'vsphere.login': () => import('./vsphere/login.js'),
  'vsphere.esxi': () => import('./vsphere/esxi.js'),
  'vsphere.inventory': () => import('./vsphere/inventory.js'),
  'vsphere.privileges': () => import('./vsphere/privileges.js'),
  'vsphere.version': () => import('./vsphere/version.js'),
  'bmc.reach': () => import('./bmc/reach.js'),
  'bmc.login': () => import('./bmc/login.js'),
  'bmc.system': () => import('./bmc/system.js'),
  'nutanix.prism': () => import('./nutanix/prism.js'),
  'time.clock': () => import('./time/clock.js'),
};

export type CheckId = keyof typeof CHECKS;

let loaded: Promise<BuiltInCheck[]> | undefined;

export function loadBuiltInChecks(): Promise<BuiltInCheck[]> {
  return (loaded ??= Promise.all(Object.values(CHECKS).map(async (load) => (await load()).default)));
}
