// What makes a failure domain a zone in vCenter: its tags, and its host group.
import type {
  Context,
  FailureDomain,
  Finding,
  InventoryObject,
  DomainTopology,
} from '../../../src/built-in.js';
import { holdsFor } from '../../../src/config/releases.js';
import { quote } from '../../shared/commands.js';
import { unlessIpi, unreadVCenter, type VCenterView } from '../../shared/vsphere/vcenter.js';
import { step } from '../../shared/words.js';
import { absent, present } from './names.js';

function isHostGroupZone({ install }: Context, { name }: FailureDomain): boolean {
  const domains = install.value.platform?.vsphere?.failureDomains ?? [];
  return domains.some((each) => each?.name === name && each.zoneType === 'HostGroup');
}

export async function hostGroup(
  context: Context,
  { vcenter }: VCenterView,
  { domain, cluster }: DomainTopology,
): Promise<Finding[]> {
  if (!cluster || !domain.hostGroup || !isHostGroupZone(context, domain)) return [];
  const { value: groups, problem } = await context.probes.vcenter(vcenter.server).hostGroups(cluster);
  if (problem) return [unreadVCenter(context, vcenter, problem, unlessIpi(context))];
  const location = context.install.locate(`${domain.location.path}.topology.hostGroup`);
  const wanted = { name: domain.hostGroup, location };
  if (groups.includes(wanted.name)) return [present(wanted, 'host group')];
  const inCluster = `-cluster ${quote(cluster.path)}`;
  return [
    {
      ...absent(wanted, 'host group', groups, `The cluster ${cluster.name}`),
      survivable: unlessIpi(context),
      fix: step(
        "Correct the name, or create the group with the zone's hosts:",
        `govc cluster.group.create ${inCluster} -name ${quote(wanted.name)} -host <host>...`,
      ),
      reproduce: `govc cluster.group.ls ${inCluster}`,
    },
  ];
}

/** Starts the login that tags need, which would otherwise wait for the survey. */
export function prepareForTags({ cluster: { failureDomains, vcenters }, probes }: Context): void {
  if (failureDomains.length < 2) return;
  for (const { server } of vcenters.filter((each) =>
    failureDomains.some(({ server }) => server === each.server),
  ))
    probes
      .vcenter(server)
      .restLogin()
      .catch(() => {});
}

/** The installer asks for tags only with several failure domains. */
export async function zoneTags(
  context: Context,
  { vcenter, survey }: VCenterView,
  topology: DomainTopology,
): Promise<Finding[]> {
  const { domain, cluster, found } = topology;
  const { failureDomains, method, openshiftVersion } = context.cluster;
  const datacenter = found.datacenter?.object;
  if (failureDomains.length < 2 || !datacenter || !cluster) return [];
  const byHosts = isHostGroupZone(context, domain);
  const lineage = [
    survey.root,
    ...survey.objects.filter(({ path }) => `${cluster.path}/`.startsWith(`${path}/`)),
  ];
  // The cloud provider walks up from a host. The installer walks up from the cluster, until 4.19 fixes the place.
  const searched = byHosts || method !== 'ipi' ? [...lineage, ...cluster.hosts] : lineage;
  const isPlaceFixed = method === 'ipi' ? holdsFor(byHosts ? {} : { from: '4.19' }, openshiftVersion) : 'no';
  const { value: tags, problem } = await context.probes.vcenter(vcenter.server).tags(searched);
  if (problem) return [unreadVCenter(context, vcenter, problem)];

  const judge = (
    category: string,
    name: string,
    holders: InventoryObject[],
    comparesName = false,
  ): Finding => {
    const { path } = holders[0] ?? cluster;
    const base = { target: path, location: domain.location, vantage: 'installer' } as const;
    const seen = tags.filter((tag) => tag.category === category && (!comparesName || tag.name === name));
    const carries = ({ id }: InventoryObject): boolean => seen.some(({ objectId }) => objectId === id);
    const carrier = searched.find(carries);
    if (holders.some(carries) || (carrier && isPlaceFixed === 'no'))
      return { ...base, status: 'pass', message: `Has a tag of the category ${category}.` };
    const need = comparesName
      ? `a host of ${cluster.path} needs the tag ${name} of the category ${category}`
      : `${path} needs a tag of the category ${category}`;
    const attach = `govc tags.attach -c ${category} ${quote(name)} ${comparesName ? '<each host of the zone>' : quote(path)}`;
    return {
      ...base,
      status: 'problem',
      survivable:
        carrier && isPlaceFixed === 'maybe'
          ? 'Releases before 4.19 take it there. Name yours with --openshift-version.'
          : undefined,
      code: carrier ? 'misplaced-tag' : 'no-tag',
      message: carrier
        ? `From 4.19, ${need} itself. The one on ${carrier.path} does not count.`
        : `With several failure domains, ${need}, and has none.`,
      fix: step(
        'Create what is missing, and attach the tag:',
        `govc tags.category.create ${category}`,
        `govc tags.create -c ${category} ${quote(name)}`,
        attach,
      ),
      reproduce: `govc tags.attached.ls -r ${quote(path)}`,
    };
  };
  return [
    judge('openshift-region', domain.region ?? 'NAME', [byHosts ? cluster : datacenter]),
    judge(
      'openshift-zone',
      domain.zone ?? 'NAME',
      byHosts ? cluster.hosts : [cluster],
      byHosts && method === 'ipi',
    ),
  ];
}
