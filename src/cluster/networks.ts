// The cluster's networks and VIPs, with the installer's defaults.
import ipaddr from 'ipaddr.js';
import type { InstallConfig } from '../config/keys/files.js';
import { itemsAt } from '../config/paths.js';
import { parseRange } from '../util/addresses.js';
import type { Cluster, LocatedAddress, Network, Platform } from './cluster.js';
import { addressAt, type Sources } from './sources.js';

const DEFAULTS = {
  machine: '10.0.0.0/16',
  service: '172.30.0.0/16',
  pod: '10.128.0.0/14',
  provisioning: '172.22.0.0/24',
};
const FIELDS = {
  machine: 'networking.machineNetwork',
  service: 'networking.serviceNetwork',
  pod: 'networking.clusterNetwork',
};
type NetworkKind = keyof typeof FIELDS;

const VIP_PLATFORMS = ['baremetal', 'nutanix', 'openstack', 'powervc', 'vsphere'] as const;

interface WrittenCidr {
  cidr?: string;
  path: string;
}

/** Each kind of network has a current field and a deprecated one. The current one wins. */
function writtenNetworks({ networking = {} }: InstallConfig): Record<NetworkKind, WrittenCidr[]> {
  const list = (items: { cidr?: string }[] | undefined, field: string): WrittenCidr[] =>
    itemsAt(items, `networking.${field}`).map(([{ cidr }, path]) => ({ cidr, path: `${path}.cidr` }));
  const single = (cidr: string | undefined, field: string): WrittenCidr[] =>
    cidr === undefined ? [] : [{ cidr, path: `networking.${field}` }];
  const machine = list(networking.machineNetwork, 'machineNetwork');
  const service = itemsAt(networking.serviceNetwork, 'networking.serviceNetwork').map(([cidr, path]) => ({
    cidr,
    path,
  }));
  const pod = list(networking.clusterNetwork, 'clusterNetwork');
  return {
    machine: machine.length > 0 ? machine : single(networking.machineCIDR, 'machineCIDR'),
    service: service.length > 0 ? service : single(networking.serviceCIDR, 'serviceCIDR'),
    pod: pod.length > 0 ? pod : list(networking.clusterNetworks, 'clusterNetworks'),
  };
}

export function buildNetworks({ install, problems, isFromState }: Sources): Cluster['networks'] {
  const written = writtenNetworks(install.value);
  // A field that is misspelt or unreadable gets no default, since the user meant something else.
  const takesDefault = (kind: NetworkKind): boolean =>
    written[kind].length === 0 &&
    !problems.some(({ location, meant }) => ['networking', FIELDS[kind]].includes(meant ?? location.path));
  const networksOf = (kind: NetworkKind): Network[] => {
    const cidrs = takesDefault(kind) ? [{ cidr: DEFAULTS[kind], path: FIELDS[kind] }] : written[kind];
    return cidrs.flatMap(({ cidr = '', path }) => {
      const range = parseRange(cidr);
      return range ? [{ ...range, location: install.locate(path) }] : [];
    });
  };
  const machine = networksOf('machine');
  const service = networksOf('service');
  const families = [...new Set(service.map(({ family }) => family))];
  return {
    machine,
    service,
    pod: networksOf('pod'),
    // The installer's state file has the defaults filled in.
    machineIsDefault:
      takesDefault('machine') || (isFromState && machine.every(({ cidr }) => cidr === DEFAULTS.machine)),
    families: families.length > 0 ? families : [4],
  };
}

export function buildProvisioning({ install }: Pick<Sources, 'install'>): Network | undefined {
  const { baremetal } = install.value.platform ?? {};
  if (!baremetal || baremetal.provisioningNetwork === 'Disabled') return undefined;
  const range = parseRange(baremetal.provisioningNetworkCIDR ?? DEFAULTS.provisioning);
  return range && { ...range, location: install.locate('platform.baremetal.provisioningNetworkCIDR') };
}

/** The platform's section, if the platform has VIPs. OpenStack's type has every field that callers read. */
export function vipSection(
  { install }: Sources,
  platform: Platform,
): NonNullable<InstallConfig['platform']>['openstack'] {
  const name = VIP_PLATFORMS.find((each) => each === platform);
  return name && install.value.platform?.[name];
}

/** On OpenStack, the VIPs default to these hosts of the first machine network. */
const OPENSTACK_VIP_HOSTS = { api: 5, ingress: 7 };

function hostIn({ first }: Network, number: number): string {
  const bytes = ipaddr.parse(first).toByteArray();
  return ipaddr.fromByteArray(bytes.with(-1, ((bytes.at(-1) ?? 0) + number) % 256)).toString();
}

export function buildVips(
  sources: Sources,
  platform: Platform,
  machine: Network[],
): Pick<Cluster, 'vips' | 'floatingIps'> {
  const section = vipSection(sources, platform) ?? {};
  const at = (text: string | undefined, field: string): LocatedAddress[] =>
    addressAt(text, sources.install.locate(`platform.${platform}.${field}`));
  const vips = (side: 'api' | 'ingress'): LocatedAddress[] => {
    const listed = itemsAt(section[`${side}VIPs`], `${side}VIPs`);
    if (listed.length > 0) return listed.flatMap(([text, field]) => at(text, field));
    const hasDefault =
      platform === 'openstack' && section.loadBalancer?.type !== 'UserManaged' && !section[`${side}VIP`];
    if (!hasDefault || !machine[0]) return at(section[`${side}VIP`], `${side}VIP`);
    return at(hostIn(machine[0], OPENSTACK_VIP_HOSTS[side]), `${side}VIPs[0]`);
  };
  return {
    vips: { api: vips('api'), ingress: vips('ingress') },
    floatingIps: {
      api: section.apiFloatingIP
        ? at(section.apiFloatingIP, 'apiFloatingIP')
        : at(section.lbFloatingIP, 'lbFloatingIP'),
      ingress: at(section.ingressFloatingIP, 'ingressFloatingIP'),
    },
  };
}
