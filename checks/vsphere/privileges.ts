import {
  defineBuiltIn,
  type Context,
  type Finding,
  type InventoryObject,
  type DomainTopology,
  type VCenterSurvey,
} from '../../src/built-in.js';
import { distinct } from '../../src/util/lists.js';
import { quote } from '../shared/commands.js';
import { unverified } from '../shared/findings.js';
import { networksMeant } from '../shared/vsphere/esxi-hosts.js';
import {
  eachSurvey,
  unlessIpi,
  unreadVCenter,
  whyNoFailureDomain,
  type VCenterView,
} from '../shared/vsphere/vcenter.js';
import { step } from '../shared/words.js';
import { parentOfNewFolder } from './lib/folder.js';

function under(prefix: string, names: string): string[] {
  return names.split(' ').map((name) => `${prefix}.${name}`);
}

// What the installer's own validation asks for.
const ATTACHABLE = 'InventoryService.Tagging.ObjectAttachable';
const ROOT = [
  'Cns.Searchable',
  ...under(
    'InventoryService.Tagging',
    'AttachTag CreateCategory CreateTag DeleteCategory DeleteTag EditCategory EditTag',
  ),
  'Sessions.ValidateSession',
  ...under('StorageProfile', 'Update View'),
];
const COMPUTE = [
  'Resource.AssignVMToPool',
  'VApp.AssignResourcePool',
  'VApp.Import',
  'VirtualMachine.Config.AddNewDisk',
];
const DATASTORE = [...under('Datastore', 'AllocateSpace Browse FileManagement'), ATTACHABLE];
const MACHINES = [
  ATTACHABLE,
  'Resource.AssignVMToPool',
  'VApp.Import',
  ...under(
    'VirtualMachine.Config',
    'AddExistingDisk AddNewDisk AddRemoveDevice AdvancedConfig Annotation CPUCount DiskExtend DiskLease',
  ),
  ...under(
    'VirtualMachine.Config',
    'EditDevice Memory RemoveDisk Rename ResetGuestInfo Resource Settings UpgradeVirtualHardware',
  ),
  ...under('VirtualMachine.Interact', 'GuestControl PowerOff PowerOn Reset'),
  ...under('VirtualMachine.Inventory', 'Create CreateFromExisting Delete'),
  ...under('VirtualMachine.Provisioning', 'Clone DeployTemplate MarkAsTemplate'),
];

/** What the storage operator needs to make its storage policy, whoever makes the machines. */
const STORAGE = [
  ...under('InventoryService.Tagging', 'AttachTag CreateCategory CreateTag'),
  ...under('StorageProfile', 'Update View'),
];

/** `advised`: the install does not use it there. */
type Demand = [object: InventoryObject | undefined, privileges: string[], kind?: 'advised'];

function demandsOf(context: Context, survey: VCenterSurvey, topology: DomainTopology): Demand[] {
  const { domain, found } = topology;
  const cluster = found.computeCluster?.object;
  const ownPool = survey.objects.find(({ path }) => path === `${cluster?.path}/Resources`);
  return [
    [survey.root, ROOT],
    domain.folder
      ? [found.folder?.object, MACHINES]
      : [found.datacenter?.object, [...MACHINES, 'Folder.Create', 'Folder.Delete']],
    [parentOfNewFolder(context, survey, topology), [...MACHINES, 'Folder.Create']],
    [domain.resourcePool ? undefined : cluster, COMPUTE, 'advised'],
    [domain.resourcePool ? found.resourcePool?.object : ownPool, COMPUTE],
    [found.datastore?.object, DATASTORE],
    ...domain.networks.map(({ name }): Demand => [networksMeant(topology, name)[0], ['Network.Assign']]),
  ];
}

function lowering(
  context: Context,
  { type }: InventoryObject,
  needed: string[],
): Pick<Finding, 'survivable' | 'uncertainty'> {
  if (needed.length === 0)
    return { survivable: "The installer uses the cluster's resource pool, which has its own privileges." };
  if (context.cluster.method === 'ipi') return {};
  return needed.some((id) => STORAGE.includes(id) || (id === ATTACHABLE && type === 'Datastore'))
    ? {
        uncertainty:
          'The storage operator then cannot make its storage policy, which holds up some releases.',
      }
    : { survivable: unlessIpi(context) };
}

async function judge(context: Context, { vcenter, survey }: VCenterView): Promise<Finding[]> {
  const demands = survey.topologies.flatMap((topology) => demandsOf(context, survey, topology));
  const objects = [
    ...new Map(demands.flatMap(([each]) => (each ? [[each.id, each] as const] : []))).values(),
  ];
  const probes = context.probes.vcenter(vcenter.server);
  const { value: heldOn, problem } = await probes.heldPrivileges(objects);
  if (problem) return [unreadVCenter(context, vcenter, problem)];
  // Only a gap raises the question of whether this version has that privilege at all.
  const hasGap = demands.some(
    ([object, ids]) => object && ids.some((id) => heldOn.get(object.id)?.includes(id) === false),
  );
  const { value: defined = [], problem: unlisted } = hasGap ? await probes.definedPrivileges() : {};
  if (unlisted) return [unreadVCenter(context, vcenter, unlisted)];
  const exists = (id: string): boolean => defined.length === 0 || defined.includes(id);
  return objects.map((object): Finding => {
    const base = {
      target: object === survey.root ? `${vcenter.server}/` : object.path,
      location: vcenter.userLocation,
      vantage: 'installer',
    } as const;
    const held = heldOn.get(object.id);
    if (!held) {
      const message = `vCenter did not say which privileges the account has on ${object.path}; compare its role by hand.`;
      return { ...base, ...unverified(base.target, message) };
    }
    const here = demands.filter(([each]) => each?.id === object.id);
    const needed = distinct(here.flatMap(([, ids]) => ids));
    const missing = needed.filter((id) => exists(id) && !held.includes(id));
    if (missing.length === 0)
      return { ...base, status: 'pass', message: 'The account has every privilege that it needs here.' };
    const used = missing.filter((id) => here.some(([, ids, kind]) => !kind && ids.includes(id)));
    return {
      ...base,
      status: 'problem',
      ...lowering(context, object, used),
      code: 'missing-privileges',
      message: `On ${object === survey.root ? object.name : object.path}, the account lacks ${missing.join(', ')}.`,
      fix: step(
        'Add them to the role that the account has there:',
        `govc role.update -a <role> ${missing.join(' ')}`,
      ),
      reproduce: `govc permissions.ls ${quote(object.path)}`,
    };
  });
}

export default defineBuiltIn({
  id: 'vsphere.privileges',
  title: 'The vCenter account has the privileges that an install needs',
  consequence: 'The install stops at the first operation that is denied, and reports only that one.',
  drawing: { place: 'vCenter' },
  codes: { 'missing-privileges': 'fail', 'vcenter-unreadable': 'inconclusive' },
  explain: {
    does: "Reads the account's effective privileges on the root folder and on each object of each failure domain, and lists all that are missing at once. Fails for IPI. Otherwise a gap in what the storage operator needs is inconclusive, and the rest warn. Gaps on the cluster itself only warn.",
    fix: 'Add the privileges to the role, and let it propagate on clusters, pools, folders and datacenters.',
    waive: 'Under UPI or the agent installer, when the cluster will create no machines and no volumes.',
  },
  skip: whyNoFailureDomain,
  run: (context) => eachSurvey(context, (surveyed) => judge(context, surveyed)),
});
