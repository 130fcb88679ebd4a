import { itemsAt } from '../config/paths.js';
import { hostName } from '../util/names.js';
import type { Cluster, FailureDomain, InventoryName, VCenter } from './cluster.js';
import type { Sources } from './sources.js';

const ROOT = 'platform.vsphere';
/** The deprecated flat fields become a domain of this name, and may hold short names. */
export const LEGACY_DOMAIN = 'generated-failure-domain';

/** vCenter stores a slash, backslash or percent sign in a name escaped. */
export function unescapeName(name: string): string {
  return name.replace(/%(2f|5c|25)/gi, decodeURIComponent);
}

export function buildVSphere({
  install: { value, locate },
}: Sources): Pick<Cluster, 'vcenters' | 'failureDomains'> {
  const vsphere = value.platform?.vsphere ?? {};
  const named = (name: string | undefined, path: string): InventoryName | undefined =>
    name ? { name: name.replace(/\/{2,}/g, '/'), location: locate(path) } : undefined;
  const networkNamed = (name: string | undefined, path: string): InventoryName[] =>
    name ? [{ name, location: locate(path) }] : [];

  const listed = itemsAt(vsphere.vcenters, `${ROOT}.vcenters`).map(([each, path]) => ({
    ...each,
    path,
    serverField: 'server',
    userField: 'user',
  }));
  const legacy = {
    server: vsphere.vCenter,
    port: 443,
    user: vsphere.username,
    password: vsphere.password,
    path: ROOT,
    serverField: 'vCenter',
    userField: 'username',
  };
  const vcenters = (listed.length > 0 ? listed : [legacy]).flatMap(
    ({ server: written, port = 443, user, password, path, serverField, userField }): VCenter[] => {
      const server = hostName(written);
      if (server === undefined) return [];
      const locations = {
        location: locate(`${path}.${serverField}`),
        userLocation: locate(`${path}.${userField}`),
        passwordLocation: locate(`${path}.password`),
      };
      return [{ server, port: port > 0 && port < 65536 ? port : 443, user, password, ...locations }];
    },
  );

  const flatDatacenter = named(vsphere.datacenter, `${ROOT}.datacenter`);
  const domains = itemsAt(vsphere.failureDomains, `${ROOT}.failureDomains`).flatMap(
    ([{ name = '', server, region, zone, topology = {} }, path]): FailureDomain[] => {
      const at = (
        field: 'datacenter' | 'computeCluster' | 'datastore' | 'folder' | 'resourcePool' | 'template',
      ): InventoryName | undefined => named(topology[field], `${path}.topology.${field}`);
      const datacenter = at('datacenter') ?? (listed.length === 0 ? flatDatacenter : undefined);
      if (!datacenter) return [];
      const networks = itemsAt(topology.networks, `${path}.topology.networks`).flatMap(([network, where]) =>
        networkNamed(network, where),
      );
      const places = {
        computeCluster: at('computeCluster'),
        datastore: at('datastore'),
        folder: at('folder'),
        resourcePool: at('resourcePool'),
        template: at('template'),
      };
      return [
        {
          name,
          server: hostName(server ?? (listed.length === 0 ? legacy.server : undefined)) ?? '',
          region,
          zone,
          hostGroup: topology.hostGroup,
          datacenter,
          networks,
          ...places,
          location: locate(path),
        },
      ];
    },
  );

  if (vsphere.failureDomains?.length || !flatDatacenter || !vcenters[0])
    return { vcenters, failureDomains: domains };
  const under = (
    folder: string,
    field: 'cluster' | 'defaultDatastore' | 'folder' | 'resourcePool',
  ): InventoryName | undefined => {
    const name = vsphere[field];
    return named(
      !name || name.startsWith('/') ? name : `/${flatDatacenter.name}/${folder}/${name}`,
      `${ROOT}.${field}`,
    );
  };
  const generated: FailureDomain = {
    name: LEGACY_DOMAIN,
    server: vcenters[0].server,
    datacenter: flatDatacenter,
    computeCluster: under('host', 'cluster'),
    datastore: under('datastore', 'defaultDatastore'),
    folder: under('vm', 'folder'),
    resourcePool: under('host', 'resourcePool'),
    networks: networkNamed(vsphere.network, `${ROOT}.network`),
    location: locate(ROOT),
  };
  return { vcenters, failureDomains: [generated] };
}
