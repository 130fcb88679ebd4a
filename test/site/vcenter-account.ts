// What the account may do, and the tags, which vCenter serves over REST.
import type { IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import type { Reference } from './soap.js';
import type { ManagedObject } from './vcenter-inventory.js';

const PRIVILEGES_BY_GROUP = {
  Cns: 'Searchable',
  Datastore: 'AllocateSpace Browse FileManagement',
  Folder: 'Create Delete',
  'InventoryService.Tagging':
    'AttachTag CreateCategory CreateTag DeleteCategory DeleteTag EditCategory EditTag ObjectAttachable',
  Network: 'Assign',
  Resource: 'AssignVMToPool',
  Sessions: 'ValidateSession',
  StorageProfile: 'Update View',
  VApp: 'AssignResourcePool Import',
  'VirtualMachine.Config':
    'AddExistingDisk AddNewDisk AddRemoveDevice AdvancedConfig Annotation CPUCount DiskExtend DiskLease EditDevice Memory RemoveDisk Rename ResetGuestInfo Resource Settings UpgradeVirtualHardware',
  'VirtualMachine.Interact': 'GuestControl PowerOff PowerOn Reset',
  'VirtualMachine.Inventory': 'Create CreateFromExisting Delete',
  'VirtualMachine.Provisioning': 'Clone DeployTemplate MarkAsTemplate',
};

export const PRIVILEGES = Object.entries(PRIVILEGES_BY_GROUP).flatMap(([group, names]) =>
  names.split(' ').map((name) => `${group}.${name}`),
);

/** An object's `tags` also serve as their ids. */
export async function answerTagging(
  request: IncomingMessage,
  objects: ManagedObject[],
): Promise<object | string> {
  const [, id] = /\/id:(.*)/.exec(request.url ?? '') ?? [];
  if (id) return { name: id.split(':').at(-1), category_id: id.split(':')[0] };
  if (request.url?.endsWith('/session')) return 'invented-session';
  const { object_ids: asked } = (await json(request)) as { object_ids: Reference[] };
  return asked.map((each) => ({
    object_id: each,
    tag_ids: objects.find((object) => object.id === each.id)?.tags ?? [],
  }));
}
