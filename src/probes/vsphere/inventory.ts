import { unescapeName } from '../../cluster/vsphere.js';
import type { ComputeCluster, EsxiHost, InventoryObject } from './observations.js';
import { VCenterError, type Session } from './session.js';
import {
  childElement,
  children,
  element,
  referenceIn,
  text,
  type ManagedObjectReference,
  type Xml,
} from './soap.js';

const PAGE_SIZE = 1000;
const MAX_PAGES = 400;
const MAX_DEPTH = 64;

/** What is read of each type, besides its name and parent. */
export const PROPERTIES: Record<string, string[]> = {
  Folder: [],
  Datacenter: [],
  ComputeResource: ['network'],
  ResourcePool: [],
  Datastore: ['summary.freeSpace'],
  Network: [],
  HostSystem: [
    'datastore',
    'runtime.connectionState',
    'runtime.powerState',
    'runtime.inMaintenanceMode',
    'config.product.version',
  ],
};

interface Inventory {
  root: InventoryObject;
  objects: InventoryObject[];
  clusters: ComputeCluster[];
}

export interface Retrieved extends ManagedObjectReference {
  properties: Map<string, Xml | undefined>;
}

export async function retrieve(
  session: Session,
  specification: string,
  most = Infinity,
): Promise<Retrieved[]> {
  const collector = session.manager('propertyCollector');
  const options = `<options>${element('maxObjects', String(PAGE_SIZE))}</options>`;
  let [page] = await session.call(
    'RetrievePropertiesEx',
    collector,
    `<specSet>${specification}</specSet>${options}`,
  );
  const retrieved: Retrieved[] = [];
  for (let count = 1; count <= MAX_PAGES; count++) {
    for (const object of children(page, 'objects')) {
      const properties = children(object, 'propSet').map(
        (each) => [text(each, 'name'), childElement(each, 'val')] as const,
      );
      retrieved.push({ ...referenceIn(childElement(object, 'obj')), properties: new Map(properties) });
    }
    const token = text(page, 'token');
    if (token === '' || retrieved.length >= most) return retrieved;
    [page] = await session.call('ContinueRetrievePropertiesEx', collector, element('token', token));
  }
  throw new VCenterError({ kind: 'fault', detail: `its inventory did not end within ${MAX_PAGES} pages` });
}

export function propertySet(type: string, paths: string[]): string {
  return `<propSet>${element('type', type)}${paths.map((path) => element('pathSet', path)).join('')}</propSet>`;
}

/** Every object of these types, with its name, its parent and the properties given. */
export async function retrieveView(
  session: Session,
  properties: Record<string, string[]>,
  most?: number,
): Promise<Retrieved[]> {
  const types = Object.keys(properties).map((type) => element('type', type));
  const scope =
    element('container', session.manager('rootFolder')) + types.join('') + element('recursive', 'true');
  // The view belongs to the session, and ends with the logout.
  const [view] = await session.call('CreateContainerView', session.manager('viewManager'), scope);
  const sets = Object.entries(properties).map(([type, paths]) =>
    propertySet(type, ['name', 'parent', ...paths]),
  );
  const traversal = `<selectSet xsi:type="TraversalSpec">${element('type', 'ContainerView')}${element('path', 'view')}</selectSet>`;
  const start = `<objectSet>${element('obj', referenceIn(view))}${element('skip', 'true')}${traversal}</objectSet>`;
  return retrieve(session, sets.join('') + start, most);
}

export function idsIn(list: Xml | undefined): string[] {
  return children(list, 'ManagedObjectReference').map((reference) => text(reference));
}

/** Of an object that was read twice, the later reading counts. */
export function describeAll(session: Session, retrieved: Retrieved[]): Inventory {
  const byId = new Map(retrieved.map((object) => [object.id, object]));
  byId.delete(session.manager('rootFolder').id);
  const all = [...byId.values()];
  const value = (object: Retrieved, property: string): string => text(object.properties.get(property));
  const pathOf = (object: Retrieved | undefined, depth = 0): string =>
    object && depth < MAX_DEPTH
      ? `${pathOf(byId.get(value(object, 'parent')), depth + 1)}/${value(object, 'name')}`
      : '';
  const describe = (object: Retrieved): InventoryObject => ({
    type: object.type,
    id: object.id,
    name: unescapeName(value(object, 'name')),
    path: pathOf(object),
    ...(object.properties.has('summary.freeSpace') && {
      freeBytes: Number(value(object, 'summary.freeSpace')),
    }),
  });
  const describeHost = (host: Retrieved): EsxiHost => ({
    ...describe(host),
    usable:
      value(host, 'runtime.connectionState') === 'connected' &&
      value(host, 'runtime.inMaintenanceMode') !== 'true' &&
      !['poweredOff', 'standBy'].includes(value(host, 'runtime.powerState')),
    version: value(host, 'config.product.version'),
    datastoreIds: idsIn(host.properties.get('datastore')),
  });
  const byPath = (a: InventoryObject, b: InventoryObject): number => (a.path < b.path ? -1 : 1);

  const hosts = all.filter(({ type }) => type === 'HostSystem');
  const clusters = all
    .filter(({ type }) => type === 'ClusterComputeResource')
    .map((cluster) => ({
      ...describe(cluster),
      networkIds: idsIn(cluster.properties.get('network')),
      hosts: hosts
        .filter((host) => value(host, 'parent') === cluster.id)
        .map(describeHost)
        .sort(byPath),
    }));
  const objects = all.filter(({ type }) => type !== 'HostSystem').map(describe);
  const root = { ...session.manager('rootFolder'), name: 'the root folder', path: '/' };
  return { root, objects: objects.sort(byPath), clusters: clusters.sort(byPath) };
}
