import type { Check } from '../src/api.js';
import bmcReach from './bmc/reach.js';
import configAddressClash from './config/address-clash.js';
import configCredentials from './config/credentials.js';
import configFields from './config/fields.js';
import configMachineNetwork from './config/machine-network.js';
import configMachines from './config/machines.js';
import configNames from './config/names.js';
import configNetworks from './config/networks.js';
import configProxy from './config/proxy.js';
import configTrustBundle from './config/trust-bundle.js';
import dirState from './dir/state.js';
import dnsApi from './dns/api.js';
import dnsApiInt from './dns/api-int.js';
import dnsApps from './dns/apps.js';
import dnsNodes from './dns/nodes.js';
import dnsServers from './dns/servers.js';
import dnsWildcard from './dns/wildcard.js';
import dnsZone from './dns/zone.js';
import egressEndpoints from './egress/endpoints.js';
import egressHosts from './egress/hosts.js';
import lbApi from './lb/api.js';
import lbBackends from './lb/backends.js';
import lbIngress from './lb/ingress.js';
import lbMachineConfig from './lb/machine-config.js';
import nutanixPrism from './nutanix/prism.js';
import proxyConnect from './proxy/connect.js';
import proxyManifest from './proxy/manifest.js';
import proxyNoProxy from './proxy/no-proxy.js';
import proxyShell from './proxy/shell.js';
import registryAuth from './registry/auth.js';
import registryMirror from './registry/mirror.js';
import registryRelease from './registry/release.js';
import timeClock from './time/clock.js';
import vipFree from './vip/free.js';
import vsphereConnect from './vsphere/connect.js';
import vsphereDns from './vsphere/dns.js';
import vsphereEsxi from './vsphere/esxi.js';
import vsphereInventory from './vsphere/inventory.js';
import vsphereLogin from './vsphere/login.js';
import vspherePrivileges from './vsphere/privileges.js';
import vsphereVersion from './vsphere/version.js';

/** In the order of the report. */
export const builtInChecks: Check[] = [
  configFields,
  configNames,
  configNetworks,
  configMachineNetwork,
  configAddressClash,
  configProxy,
  configCredentials,
  configTrustBundle,
  configMachines,
  dirState,
  dnsServers,
  dnsApi,
  dnsApiInt,
  dnsApps,
  dnsWildcard,
  dnsNodes,
  dnsZone,
  lbApi,
  lbMachineConfig,
  lbIngress,
  lbBackends,
  vipFree,
  proxyConnect,
  proxyNoProxy,
  proxyShell,
  proxyManifest,
  egressHosts,
  egressEndpoints,
  registryMirror,
  registryAuth,
  registryRelease,
  vsphereDns,
  vsphereConnect,
  vsphereLogin,
  vsphereEsxi,
  vsphereInventory,
  vspherePrivileges,
  vsphereVersion,
  bmcReach,
  nutanixPrism,
  timeClock,
];
