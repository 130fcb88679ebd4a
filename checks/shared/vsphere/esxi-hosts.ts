// Finds the ESXi hosts to which the installer may upload the boot image.
import type {
  ClusterNetwork,
  Context,
  EsxiHost,
  FailureDomain,
  DomainTopology,
} from '../../../src/built-in.js';
import { unescapeName } from '../../../src/cluster/vsphere.js';

export interface UploadHost {
  /** In lower case. */
  name: string;
  domain: FailureDomain;
}

/** The hosts that the installer may pick for its upload. */
export async function eligibleHosts({ probes }: Context, topology: DomainTopology): Promise<EsxiHost[]> {
  const { domain, found, cluster } = topology;
  const datastore = found.datastore?.object;
  const [network] = domain.networks[0] ? matchingNetworks(topology, domain.networks[0].name) : [];
  // The installer requires the network on the host only if it is a standard port group.
  const { value: onNetwork } =
    network?.type === 'Network' ? await probes.vcenter(domain.server).hostIdsOn(network) : {};
  return (cluster?.hosts ?? []).filter(
    ({ id, usable, datastoreIds }) =>
      usable &&
      (datastore?.type !== 'Datastore' || datastoreIds.includes(datastore.id)) &&
      (!onNetwork?.length || onNetwork.includes(id)),
  );
}

/** The eligible hosts of every vCenter that can be read, each once. */
export async function uploadHosts(context: Context): Promise<UploadHost[]> {
  const { cluster, probes, offline } = context;
  const servers = cluster.vcenters
    .map(({ server }) => server)
    .filter((server) => !offline && cluster.failureDomains.some((domain) => domain.server === server));
  const surveys = await Promise.all(servers.map((server) => probes.vcenter(server).survey()));
  const lists = await Promise.all(
    surveys
      .flatMap(({ value }) => value?.topologies ?? [])
      .map(async (topology) =>
        (await eligibleHosts(context, topology)).map(({ name }) => ({
          name: name.toLowerCase(),
          domain: topology.domain,
        })),
      ),
  );
  // Where two domains share a host, the one that needs an upload counts.
  const byName = new Map<string, UploadHost>();
  for (const host of lists.flat())
    if (!byName.has(host.name) || !host.domain.template) byName.set(host.name, host);
  return [...byName.values()];
}

/** The cluster's networks with exactly this name. Failing that, those that match by another spelling, an id or a path. */
export function matchingNetworks({ networks }: DomainTopology, name: string): ClusterNetwork[] {
  const unescaped = unescapeName(name);
  const matchers = [
    ({ storedName }: ClusterNetwork) => storedName === name,
    (network: ClusterNetwork) => network.name === unescaped || network.id === name,
    (network: ClusterNetwork) => unescaped.endsWith(`/${network.name}`),
  ];
  return matchers.map((matches) => networks.filter(matches)).find(({ length }) => length > 0) ?? [];
}
