import {
  defineBuiltIn,
  type Context,
  type Finding,
  type InventoryMatch,
  type InventoryName,
  type InventoryObject,
  type DomainTopology,
  type TopologyField,
} from '../../src/built-in.js';
import { groupBy } from '../../src/util/lists.js';
import { eachSurvey, unlessIpi, whyNoFailureDomain, type VCenterView } from '../shared/vsphere/vcenter.js';
import { step } from '../shared/words.js';
import { parentOfNewFolder } from './lib/folder.js';
import { absent, misspelt, present, targetOfName, unsearched } from './lib/names.js';
import { checkNetwork } from './lib/networks.js';
import { checkTemplate } from './lib/template.js';
import { hostGroup, prepareForTags, zoneTags } from './lib/zone-tags.js';

const NOUNS = {
  datacenter: 'datacenter',
  computeCluster: 'cluster',
  datastore: 'datastore',
  folder: 'folder',
  resourcePool: 'resource pool',
};
const GB_PER_MACHINE = 120;
const GB_FOR_TEMPLATE = 16;

function lowSpace(
  { cluster, install }: Context,
  { name, location }: InventoryName,
  { freeBytes }: InventoryObject,
): Finding | undefined {
  const machines = 1 + cluster.replicas.controlPlane + cluster.replicas.workers;
  const sharing = cluster.failureDomains.filter(({ datastore }) => datastore?.name === name).length;
  const neededGb =
    Math.ceil((machines * GB_PER_MACHINE * sharing) / cluster.failureDomains.length) + GB_FOR_TEMPLATE;
  const freeGb = Math.floor((freeBytes ?? Infinity) / 2 ** 30);
  if (cluster.method !== 'ipi' || freeGb >= neededGb) return undefined;
  const isThick = /thick/i.test(install.value.platform?.vsphere?.diskType ?? '');
  return {
    status: 'problem',
    target: name,
    location,
    code: 'low-space',
    message: `The datastore ${name} has ${freeGb} GB free, and its machines can grow to ${neededGb} GB.`,
    consequence: `The disks cannot be created, unless they are smaller than the usual ${GB_PER_MACHINE} GB.`,
    survivable:
      isThick || freeGb < GB_FOR_TEMPLATE
        ? undefined
        : 'Thin disks start small, so the install usually finishes. The machines stop when the datastore is full.',
    fix: 'Free some space, or pick another datastore.',
  };
}

/** The installer takes one datastore, not a cluster of them. */
async function datastoreCluster(
  context: Context,
  { vcenter }: VCenterView,
  wanted: InventoryName,
  { path }: InventoryObject,
): Promise<Finding> {
  const { value } = await context.probes.vcenter(vcenter.server).list(['Datastore', 'StoragePod']);
  const members = value?.objects.map((each) => each.path).filter((each) => each.startsWith(`${path}/`));
  return {
    ...absent(wanted, 'datastore', []),
    message: `${wanted.name} is a datastore cluster, and the installer takes only a datastore.`,
    fix: step(
      'Name one of its datastores:',
      ...(members?.length ? members.slice(0, 5) : [`${path}/<datastore>`]),
    ),
  };
}

function checkFound(
  context: Context,
  field: TopologyField,
  wanted: InventoryName,
  { object, isExact }: InventoryMatch,
): Finding {
  const noun = NOUNS[field];
  if (!isExact) return misspelt(wanted, noun, spelling(field, object), unlessIpi(context));
  if (object.type !== 'VirtualApp') return lowSpace(context, wanted, object) ?? present(wanted, noun);
  return {
    ...absent(wanted, noun, []),
    survivable: unlessIpi(context),
    message: `${wanted.name} is a vApp, and the installer looks only for a resource pool.`,
    fix: 'Name a resource pool, or leave the field out.',
  };
}

function spelling(field: TopologyField, { path }: InventoryObject): string {
  return field === 'datacenter' ? path.slice(1) : path;
}

function checkMissing(
  context: Context,
  { survey }: VCenterView,
  topology: DomainTopology,
  field: TopologyField,
  wanted: InventoryName,
): Finding {
  if (!survey.isComplete && !wanted.name.startsWith('/')) return unsearched(wanted, NOUNS[field]);
  const choices = (topology.choices[field] ?? []).map((object) => spelling(field, object));
  const finding = absent(wanted, NOUNS[field], choices);
  if (field !== 'folder') return finding;
  // Under UPI the folder is often made once the Ignition files give its name.
  if (!parentOfNewFolder(context, survey, topology)) return { ...finding, survivable: unlessIpi(context) };
  if (context.cluster.openshiftVersion)
    return { ...targetOfName(wanted), status: 'pass', message: 'The installer will make the folder.' };
  return {
    ...finding,
    survivable: 'From 4.16 the installer makes it. Only an older one needs it to exist.',
    fix: `Name your release with --openshift-version. ${finding.fix}`,
  };
}

async function checkPlace(
  context: Context,
  surveyed: VCenterView,
  topology: DomainTopology,
): Promise<Finding[]> {
  const { domain, cluster } = topology;
  const judge = async (field: TopologyField): Promise<Finding[]> => {
    const [wanted, found] = [domain[field], topology.found[field]];
    if (!wanted) return [];
    // A path that the installer refuses as it is written is one mistake, not two.
    const dependsOn = [wanted, domain.datacenter].map(({ location }) => ({
      check: 'config.platform' as const,
      target: location.path,
    }));
    if (!found) return [{ ...checkMissing(context, surveyed, topology, field, wanted), dependsOn }];
    if (found.object.type === 'StoragePod')
      return [await datastoreCluster(context, surveyed, wanted, found.object)];
    return [{ ...checkFound(context, field, wanted, found), dependsOn }];
  };
  if (!topology.found.datacenter) return judge('datacenter');
  const findings = await Promise.all([
    ...(['datacenter', 'computeCluster', 'datastore', 'folder'] as const).map(judge),
    // These two lie in the cluster, so they are looked for only once that is found.
    cluster ? judge('resourcePool') : Promise.resolve([]),
    Promise.resolve(
      cluster ? domain.networks.map((network) => checkNetwork(context, topology, network)) : [],
    ),
    checkTemplate(context, surveyed, topology),
    hostGroup(context, surveyed, topology),
    zoneTags(context, surveyed, topology),
  ]);
  return findings.flat();
}

/** The installer ignores a datacenter that no failure domain uses, but the cloud provider searches each. */
async function spareDatacenters(
  { install, probes }: Context,
  { vcenter, survey }: VCenterView,
): Promise<Finding[]> {
  const entries = install.value.platform?.vsphere?.vcenters ?? [];
  const index = entries.findIndex((each) => each?.server === vcenter.server);
  const spare = (entries[index]?.datacenters ?? []).flatMap((name, position) =>
    name && !survey.topologies.some(({ domain }) => domain.datacenter.name === name)
      ? { name, location: install.locate(`platform.vsphere.vcenters[${index}].datacenters[${position}]`) }
      : [],
  );
  const { value } =
    spare.length > 0 && survey.topologies.every(({ found }) => found.datacenter)
      ? await probes.vcenter(vcenter.server).list([])
      : {};
  if (!value?.isComplete) return [];
  const paths = value.objects.filter(({ type }) => type === 'Datacenter').map(({ path }) => path);
  return spare
    .filter(({ name }) => !paths.some((path) => path === name || path.endsWith(`/${name}`)))
    .map((wanted) => ({
      ...absent(wanted, 'datacenter', []),
      survivable: 'The cloud provider logs an error for it, and finds the nodes in the other datacenters.',
    }));
}

export default defineBuiltIn({
  id: 'vsphere.inventory',
  title: 'What the failure domains name exists in vCenter',
  consequence: 'The installer stops, or machines and volumes cannot be created.',
  drawing: { place: 'vCenter' },
  codes: {
    'no-datacenter': 'fail',
    'no-cluster': 'fail',
    'no-datastore': 'fail',
    'no-folder': 'fail',
    'no-resource-pool': 'fail',
    'no-network': 'fail',
    'no-template': 'fail',
    'no-host-group': 'fail',
    'no-tag': 'fail',
    'misplaced-tag': 'fail',
    'ambiguous-name': 'fail',
    'inexact-name': 'fail',
    'low-space': 'inconclusive',
    'vcenter-unreadable': 'inconclusive',
  },
  explain: {
    does: 'Looks for the datacenter, cluster, datastore, networks, folder, resource pool, template and host group of each failure domain, spelt as the installer needs them, and with several domains for their region and zone tags. From 4.16, IPI makes a missing folder. Offers the nearest name. What only the making of machines needs warns for UPI and agent installs. For IPI, too little free space is inconclusive with thick disks, and warns otherwise.',
    fix: 'Correct the path, create the object, or give the account read access to it.',
    waive: 'When you create the object later, before the install.',
  },
  skip: whyNoFailureDomain,
  run(context) {
    prepareForTags(context);
    return eachSurvey(context, async (surveyed) => {
      const findings = (
        await Promise.all([
          ...surveyed.survey.topologies.map((topology) => checkPlace(context, surveyed, topology)),
          spareDatacenters(context, surveyed),
        ])
      ).flat();
      // Domains often share a datacenter or a datastore, and a vCenter that cannot be read is one cause.
      const alike = groupBy(findings, ({ target, message, code, survivable }) =>
        [target, code === 'vcenter-unreadable' ? survivable : message].join(' '),
      );
      return [...alike.values()].map(([first]) => first);
    });
  },
});
