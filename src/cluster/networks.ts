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
const VIP_PLATFORMS = ['baremetal', 'nutanix', 'openstack', 'powervc', 'vsphere'] as const;

export function buildNetworks({ install, problems, isFromState }: Sources): Cluster['networks'] {
  const { networking = {} } = install.value;
  type Written = [cidr: string | undefined, path: string][];
  const cidrs = (list: { cidr?: string }[] | undefined, field: string): Written =>
    itemsAt(list, `networking.${field}`).map(([{ cidr }, path]) => [cidr, `${path}.cidr`]);
  const single = (cidr: string | undefined, field: string): Written =>
    cidr === undefined ? [] : [[cidr, `networking.${field}`]];
  const choose = (
    field: string,
    fallback: string,
    ...written: Written[]
  ): [Network[], isDefault: boolean] => {
    const given = written.find((list) => list.length > 0);
    const isUnreadable = problems.some(({ location, meant }) =>
      ['networking', `networking.${field}`].includes(meant ?? location.path),
    );
    const networks = (given ?? (isUnreadable ? [] : single(fallback, field))).flatMap(([cidr = '', path]) => {
      const range = parseRange(cidr);
      return range ? [{ ...range, location: install.locate(path) }] : [];
    });
    return [networks, !given && !isUnreadable];
  };
  const [machine, isDefault] = choose(
    'machineNetwork',
    DEFAULTS.machine,
    cidrs(networking.machineNetwork, 'machineNetwork'),
    single(networking.machineCIDR, 'machineCIDR'),
  );
  const [service] = choose(
    'serviceNetwork',
    DEFAULTS.service,
    itemsAt(networking.serviceNetwork, 'networking.serviceNetwork'),
    single(networking.serviceCIDR, 'serviceCIDR'),
  );
  const [pod] = choose(
    'clusterNetwork',
    DEFAULTS.pod,
    cidrs(networking.clusterNetwork, 'clusterNetwork'),
    cidrs(networking.clusterNetworks, 'clusterNetworks'),
  );
  const families = [...new Set(service.map(({ family }) => family))];
  const machineIsDefault =
    isDefault || (isFromState && machine.every(({ cidr }) => cidr === DEFAULTS.machine));
  return { machine, service, pod, machineIsDefault, families: families.length > 0 ? families : [4] };
}

export function buildProvisioning({ install }: Pick<Sources, 'install'>): Network | undefined {
  const { baremetal } = install.value.platform ?? {};
  if (!baremetal || baremetal.provisioningNetwork === 'Disabled') return undefined;
  const range = parseRange(baremetal.provisioningNetworkCIDR ?? DEFAULTS.provisioning);
  return range && { ...range, location: install.locate('platform.baremetal.provisioningNetworkCIDR') };
}

export function vipSection(
  { install }: Sources,
  platform: Platform,
): NonNullable<InstallConfig['platform']>['openstack'] {
  const name = VIP_PLATFORMS.find((each) => each === platform);
  return name && install.value.platform?.[name];
}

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
  const vips = (side: 'api' | 'ingress', defaultHost: number): LocatedAddress[] => {
    const listed = itemsAt(section[`${side}VIPs`], `${side}VIPs`);
    if (listed.length > 0) return listed.flatMap(([text, field]) => at(text, field));
    const hasDefault =
      platform === 'openstack' && section.loadBalancer?.type !== 'UserManaged' && !section[`${side}VIP`];
    if (!hasDefault || !machine[0]) return at(section[`${side}VIP`], `${side}VIP`);
    return at(hostIn(machine[0], defaultHost), `${side}VIPs[0]`);
  };
  return {
    vips: { api: vips('api', 5), ingress: vips('ingress', 7) },
    floatingIps: {
      api: section.apiFloatingIP
        ? at(section.apiFloatingIP, 'apiFloatingIP')
        : at(section.lbFloatingIP, 'lbFloatingIP'),
      ingress: at(section.ingressFloatingIP, 'ingressFloatingIP'),
    },
  };
}
