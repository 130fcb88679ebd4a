import { posix } from 'node:path';
import { escapeXml, reference } from './soap.js';

export const ROOT_FOLDER = { type: 'Folder', id: 'group-d1', name: 'Datacenters' };

const ID_PREFIXES = {
  Folder: 'group-',
  Datacenter: 'datacenter-',
  ClusterComputeResource: 'domain-c',
  ResourcePool: 'resgroup-',
  Datastore: 'datastore-',
  Network: 'network-',
  HostSystem: 'host-',
  VirtualMachine: 'vm-',
};
const SUPERTYPES = { ClusterComputeResource: 'ComputeResource' };
const REFERENCE_TYPE = ' xsi:type="ManagedObjectReference"';

function typedValue(type, value) {
  return `<val xsi:type="${type}">${escapeXml(value)}</val>`;
}

/** Without names, all of that type. */
function references(objects, wanted, names) {
  const chosen = objects.filter(({ type, name }) => type === wanted && (names?.includes(name) ?? true));
  const items = chosen.map((each) => reference('ManagedObjectReference', each, REFERENCE_TYPE));
  return `<val xsi:type="ArrayOfManagedObjectReference">${items.join('')}</val>`;
}

const PROPERTIES = {
  name: ({ name }) => typedValue('xsd:string', name),
  parent: ({ parent }) => reference('val', parent, REFERENCE_TYPE),
  datastore: ({ datastores }, objects) => references(objects, 'Datastore', datastores),
  network: ({ networks }, objects) => references(objects, 'Network', networks),
  'summary.freeSpace': ({ freeGb = 4096 }) => typedValue('xsd:long', freeGb * 2 ** 30),
  'config.product.version': ({ version = '8.0.3' }) => typedValue('xsd:string', version),
  'runtime.connectionState': ({ connectionState = 'connected' }) =>
    typedValue('HostSystemConnectionState', connectionState),
  'runtime.powerState': ({ powerState = 'poweredOn' }) => typedValue('HostSystemPowerState', powerState),
  'runtime.inMaintenanceMode': ({ inMaintenanceMode = false }) =>
    typedValue('xsd:boolean', inMaintenanceMode),
};

/** One datacenter, `dc1`, whose `cluster1` has these hosts. */
export function smallInventory(hostNames) {
  const host = (name) => [`/dc1/host/cluster1/${name}`, { type: 'HostSystem', datastores: ['datastore1'] }];
  return {
    '/dc1': { type: 'Datacenter' },
    '/dc1/vm': { type: 'Folder' },
    '/dc1/datastore/datastore1': { type: 'Datastore' },
    '/dc1/network/VM Network': { type: 'Network' },
    '/dc1/host/cluster1': { type: 'ClusterComputeResource' },
    '/dc1/host/cluster1/Resources': { type: 'ResourcePool' },
    ...Object.fromEntries(hostNames.map(host)),
  };
}

/** From a map of inventory paths to `{ type, ...properties }`. An ancestor that is left out is a folder. */
export function managedObjects(inventory) {
  const byPath = new Map();
  function objectAt(path) {
    if (path === '/') return ROOT_FOLDER;
    if (!byPath.has(path)) {
      const parent = objectAt(posix.dirname(path));
      const { type = 'Folder', ...properties } = inventory[path] ?? {};
      const id = `${ID_PREFIXES[type]}${1001 + byPath.size}`;
      byPath.set(path, { type, id, path, name: posix.basename(path), parent, ...properties });
    }
    return byPath.get(path);
  }
  Object.keys(inventory).forEach(objectAt);
  return [...byPath.values()];
}

export function isOfType(object, type) {
  return [object.type, SUPERTYPES[object.type], 'ManagedEntity'].includes(type);
}

/** The `objects` element for one object, with the properties that the specification asks of its type. */
export function objectContent(object, propertySpecs, objects) {
  const paths = propertySpecs.filter(({ type }) => isOfType(object, type)).flatMap(({ pathSet }) => pathSet);
  const properties = [...new Set(paths)]
    .sort()
    .map((path) => `<propSet><name>${path}</name>${PROPERTIES[path](object, objects)}</propSet>`);
  return `<objects>${reference('obj', object)}${properties.join('')}</objects>`;
}
