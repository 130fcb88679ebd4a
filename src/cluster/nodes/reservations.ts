// Which hosts of a DHCP file are this cluster's. The file may also serve other clusters, printers and the helper.
import type { NamedMachine } from '../../formats/site-files.js';
import { groupBy } from '../../util/lists.js';
import type { Cluster } from '../cluster.js';
import { MachineIndex } from './machine-index.js';
import { domainOf, roleInName, shortName, stemOf } from './names.js';

/** Where the machine network is left to default, a /24 stands in for it. */
function segmentOf({ networks }: Cluster, { address }: NamedMachine): string {
  const isInside = !address || networks.machine.some((network) => network.contains(address));
  return isInside && !networks.machineIsDefault ? 'machine' : (address ?? '').replace(/[.:][^.:]*$/, '');
}

function familyOf(cluster: Cluster, host: NamedMachine): string {
  const { name = '' } = host;
  return [stemOf(name), domainOf(name), segmentOf(cluster, host)].join(' ');
}

function isInDomain({ domain }: Cluster, { name = '' }: NamedMachine): boolean {
  return domain !== '' && `.${domainOf(name)}`.endsWith(`.${domain}`);
}

/** The hosts that stand for a machine that another input names. `families` are surely this cluster's. */
function hostsFor(
  cluster: Cluster,
  known: NamedMachine,
  hosts: NamedMachine[],
  families: Set<string>,
): NamedMachine[] {
  const { name = '', address, mac, role } = known;
  const mayBeOwn = (host: NamedMachine): boolean =>
    isInDomain(cluster, host) ||
    (['', cluster.baseDomain, domainOf(name)].includes(domainOf(host.name ?? '')) &&
      (!address || !host.address || segmentOf(cluster, host) === segmentOf(cluster, known)));
  const byAddress = hosts.filter((host) => address && host.address === address);
  const byName = hosts.filter(
    (host) => name && shortName(host.name ?? '') === shortName(name) && mayBeOwn(host),
  );
  const surestFirst = [
    hosts.filter((host) => mac && host.mac === mac),
    byName.filter((host) => byAddress.includes(host)),
    // A mistyped address may be a stranger's, and a label may be another cluster's.
    byName.filter((host) => families.has(familyOf(cluster, host))),
    byAddress.filter((host) => role && roleInName(host.name) === role && mayBeOwn(host)),
    byName.filter((host) => segmentOf(cluster, host) === 'machine'),
    byName,
    byAddress,
  ];
  return surestFirst.find((found) => found.length > 0) ?? [];
}

/** With nothing else to go by: the one family that looks like a cluster, or the one that bears this cluster's name. */
function likeliestFamily(cluster: Cluster, hosts: NamedMachine[]): NamedMachine[] {
  const { baseDomain, networks, replicas } = cluster;
  const candidates = hosts.filter(
    (host) =>
      ['', baseDomain].includes(domainOf(host.name ?? '')) &&
      (networks.machineIsDefault || segmentOf(cluster, host) === 'machine'),
  );
  const families = [...groupBy(candidates, (host) => familyOf(cluster, host)).values()].filter((family) => {
    const roles = family.map(({ name }) => roleInName(name));
    return (
      roles.includes('bootstrap') || roles.filter((role) => role === 'master').length >= replicas.controlPlane
    );
  });
  const named = families.filter(([{ name = '' }]) => `-${stemOf(name)}-`.includes(`-${cluster.name}-`));
  return [named, families].find((found) => found.length === 1)?.[0] ?? [];
}

/** `known` are the machines that the settings, the config and the pools name. */
export function ownReservations(
  cluster: Cluster,
  known: NamedMachine[],
  hosts: NamedMachine[],
): NamedMachine[] {
  const withRole = hosts.filter(({ name }) => roleInName(name));
  const familiesOf = (some: NamedMachine[]): Set<string> =>
    new Set(some.map((host) => familyOf(cluster, host)));
  const keyOf = ({ name = '', address }: NamedMachine): string => `${shortName(name)} ${address}`;
  const keys = new Set(known.map(keyOf));
  const agreed = familiesOf(hosts.filter((host) => host.address && keys.has(keyOf(host))));
  const index = MachineIndex.fromMachines(hosts);
  const sure = new Set([
    ...known.flatMap((machine) => hostsFor(cluster, machine, index.candidatesFor(machine), agreed)),
    ...withRole.filter((host) => isInDomain(cluster, host)),
  ]);
  const isOnlyClue = known.length + sure.size === 0 && cluster.method === 'upi';
  // One stray address does not bring in the whole family of its holder.
  const groups = [...groupBy([...sure], (host) => familyOf(cluster, host)).values()];
  const seeds = groups.filter((group) => group.length > 1 || groups.length === 1).flat();
  const families = familiesOf(isOnlyClue ? likeliestFamily(cluster, withRole) : seeds);
  return hosts.filter(
    (host) => sure.has(host) || (roleInName(host.name) && families.has(familyOf(cluster, host))),
  );
}
