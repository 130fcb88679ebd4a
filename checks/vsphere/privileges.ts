import {
  defineBuiltIn,
  type Context,
  type FailureDomain,
  type Finding,
  type Inventory,
  type InventoryObject,
} from '../../src/built-in.js';
import { distinct } from '../../src/model/lists.js';
import { quote } from '../shared/commands.js';
import { findNetwork, findObject } from './lib/inventory.js';
import {
  eachInventory,
  failForIpi,
  unreadVCenter,
  whyNoFailureDomain,
  type VCenterView,
} from './lib/vcenter.js';
import { step } from '../shared/words.js';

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

type Demand = [object: InventoryObject | undefined, privileges: string[]];

function demandsOf(inventory: Inventory, domain: FailureDomain): Demand[] {
  const find = (field: Parameters<typeof findObject>[2]): InventoryObject | undefined =>
    findObject(inventory, domain, field);
  const cluster = find('computeCluster');
  const ownPool = inventory.objects.find(({ path }) => path === `${cluster?.path}/Resources`);
  const compute = domain.resourcePool ? [find('resourcePool')] : [cluster, ownPool];
  return [
    [inventory.root, ROOT],
    domain.folder
      ? [find('folder'), MACHINES]
      : [find('datacenter'), [...MACHINES, 'Folder.Create', 'Folder.Delete']],
    ...compute.map((object): Demand => [object, COMPUTE]),
    [find('datastore'), DATASTORE],
    ...domain.networks.map(({ name }): Demand => [findNetwork(inventory, domain, name), ['Network.Assign']]),
  ];
}

async function judge(context: Context, { vcenter, inventory, domains }: VCenterView): Promise<Finding[]> {
  const demands = domains.flatMap((domain) => demandsOf(inventory, domain));
  const objects = distinct(demands.flatMap(([object]) => object ?? []));
  const { value, problem } = await context.probes.vcenter(vcenter.server).privileges(objects);
  if (problem) return [{ ...unreadVCenter(context, vcenter, problem), status: 'warn' }];
  const exists = (id: string): boolean => value.defined.length === 0 || value.defined.includes(id);
  return objects.map((object): Finding => {
    const base = {
      target: object === inventory.root ? `${vcenter.server}/` : object.path,
      location: vcenter.userLocation,
      vantage: 'installer',
    } as const;
    const held = value.held.get(object.id);
    if (!held)
      return {
        ...base,
        status: 'skip',
        unverified: true,
        message: 'vCenter did not say which privileges the account has.',
      };
    const needed = distinct(demands.flatMap(([each, ids]) => (each === object ? ids : [])));
    const missing = needed.filter((id) => exists(id) && !held.includes(id));
    if (missing.length === 0)
      return { ...base, status: 'pass', message: 'The account has every privilege that it needs here.' };
    return {
      ...base,
      status: failForIpi(context),
      code: 'missing-privileges',
      message: `On ${object === inventory.root ? object.name : object.path}, the account lacks ${missing.join(', ')}.`,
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
  consequence: 'The installer stops at the first operation that is denied, and reports only that one.',
  drawing: { place: 'vCenter' },
  codes: ['missing-privileges', 'vcenter-unreadable'],
  explain: {
    does: "Reads the account's effective privileges on the root folder and on each object of each failure domain, and lists all that are missing at once. Fails for IPI, and warns otherwise.",
    fix: 'Add the privileges to the role, and let it propagate on clusters, pools, folders and datacenters.',
    waive: 'Under UPI or the agent installer, when the cluster will create no machines.',
  },
  symptoms: [
    {
      pattern: /Permission to perform this operation was denied/,
      cause: 'The vCenter account lacks a privilege.',
      likelihood: 'likely',
    },
  ],
  skip: whyNoFailureDomain,
  run: (context) => eachInventory(context, (view) => judge(context, view)),
});
