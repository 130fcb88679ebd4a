// Reads what the failure domains name, and no more: in two steps when all of it is where they say.
import type { FailureDomain } from '../../cluster/cluster.js';
import { distinct } from '../../util/lists.js';
import { FIELDS, find, likelyPath } from './finder.js';
import {
  describeAll,
  idsIn,
  PROPERTIES,
  propertySet,
  retrieve,
  retrieveView,
  type Retrieved,
} from './inventory.js';
import type { Session } from './session.js';
import { children, element, referenceIn, text, type ManagedObjectReference, type Xml } from './soap.js';
import type { ObjectListing, DomainTopology, VCenterSurvey, TopologyField } from './observations.js';

const MOST_LISTED = 20_000;
const FIELD_NAMES = Object.keys(FIELDS) as TopologyField[];

function traversal(name: string, type: string, path: string): string {
  const spec =
    element('name', name) + element('type', type) + element('path', path) + element('skip', 'false');
  return `<selectSet xsi:type="TraversalSpec">${spec}<selectSet>${element('name', 'up')}</selectSet></selectSet>`;
}

export async function findByPath(session: Session, path: string): Promise<ManagedObjectReference[]> {
  const index = session.manager('searchIndex');
  return (await session.call('FindByInventoryPath', index, element('inventoryPath', path))).map(referenceIn);
}

/** These objects, a cluster's hosts, networks and own pool, and the ancestors of all. */
async function readAround(session: Session, objects: ManagedObjectReference[]): Promise<Retrieved[]> {
  if (objects.length === 0) return [];
  const sets = Object.entries({ ManagedEntity: [], ...PROPERTIES }).map(([type, paths]) =>
    propertySet(type, ['name', 'parent', ...paths]),
  );
  const starts = [...new Map(objects.map((each) => [each.id, each])).values()].map((object) => {
    const members = object.type === 'ClusterComputeResource' ? ['host', 'network', 'resourcePool'] : [];
    const down = members.map((path) => traversal(path, 'ComputeResource', path)).join('');
    const up = traversal('up', 'ManagedEntity', 'parent');
    return `<objectSet>${element('obj', object)}${element('skip', 'false')}${up}${down}</objectSet>`;
  });
  return retrieve(session, sets.join('') + starts.join(''));
}

function readNames(session: Session, types: string[]): Promise<Retrieved[]> {
  const containers = ['Folder', 'Datacenter', ...(types.includes('ResourcePool') ? ['ComputeResource'] : [])];
  const nothingMore = Object.fromEntries([...containers, ...types].map((type) => [type, []]));
  return retrieveView(session, nothingMore, MOST_LISTED);
}

export async function listObjects(session: Session, types: string[]): Promise<ObjectListing> {
  const listed = await readNames(session, types);
  return { objects: describeAll(session, listed).objects, isComplete: listed.length < MOST_LISTED };
}

function placesIn(
  session: Session,
  retrieved: Retrieved[],
  domains: FailureDomain[],
): Omit<VCenterSurvey, 'isComplete'> {
  const { root, objects, clusters } = describeAll(session, retrieved);
  const storedNames = new Map(retrieved.map(({ id, properties }) => [id, text(properties.get('name'))]));
  const topologies = domains.map((domain): DomainTopology => {
    const [found, choices]: [DomainTopology['found'], DomainTopology['choices']] = [{}, {}];
    for (const field of FIELD_NAMES.filter((each) => domain[each])) {
      found[field] = find(objects, domain, field);
      if (!found[field]) choices[field] = objects.filter(({ type }) => type === FIELDS[field].types[0]);
    }
    const cluster = clusters.find(({ id }) => id === found.computeCluster?.object.id);
    const attached = new Set(cluster?.networkIds);
    const networks = objects
      .filter(({ id }) => attached.has(id))
      .map((network) => ({ ...network, storedName: storedNames.get(network.id) ?? '' }));
    return { domain, found, choices, cluster, networks };
  });
  return { root, objects, topologies };
}

export async function survey(session: Session, domains: FailureDomain[]): Promise<VCenterSurvey> {
  const paths = domains.flatMap((domain) => FIELD_NAMES.flatMap((field) => likelyPath(domain, field) ?? []));
  const named = await Promise.all(distinct(paths).map((path) => findByPath(session, path)));
  const read = await readAround(session, named.flat());
  const direct = placesIn(session, read, domains);
  const missed = FIELD_NAMES.filter((field) => direct.topologies.some(({ choices }) => choices[field]));
  if (missed.length === 0) return { ...direct, isComplete: true };

  const listed = await readNames(
    session,
    missed.flatMap((field) => FIELDS[field].types),
  );
  const readIds = new Set(read.map(({ id }) => id));
  const late = placesIn(session, [...listed, ...read], domains)
    .topologies.flatMap(({ found }) => Object.values(found))
    .flatMap((found) => (found && !readIds.has(found.object.id) ? found.object : []));
  const all = [...listed, ...read, ...(await readAround(session, late))];
  return { ...placesIn(session, all, domains), isComplete: listed.length < MOST_LISTED };
}

export async function readProperty(
  session: Session,
  object: ManagedObjectReference,
  path: string,
): Promise<Xml | undefined> {
  const start = `<objectSet>${element('obj', object)}</objectSet>`;
  return (await retrieve(session, propertySet(object.type, [path]) + start))[0]?.properties.get(path);
}

export async function readHostGroups(session: Session, cluster: ManagedObjectReference): Promise<string[]> {
  const groups = children(await readProperty(session, cluster, 'configurationEx'), 'group');
  return groups.filter((group) => children(group, 'vm').length === 0).map((group) => text(group, 'name'));
}

export async function readHostIds(session: Session, network: ManagedObjectReference): Promise<string[]> {
  return idsIn(await readProperty(session, network, 'host'));
}
