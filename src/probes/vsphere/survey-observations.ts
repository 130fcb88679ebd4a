// What only built-in checks see of vCenter.
import type { FailureDomain } from '../../cluster/cluster.js';
import type { HttpObservation } from '../observations.js';
import type {
  ComputeCluster,
  InventoryObject,
  Privileges,
  VCenterProbes,
  VCenterResult,
} from './observations.js';

export type TopologyField = 'datacenter' | 'computeCluster' | 'datastore' | 'folder' | 'resourcePool';

export interface Found {
  object: InventoryObject;
  /** False when the config evidently means this object, but does not spell it as the installer needs. */
  isExact: boolean;
}

export interface ClusterNetwork extends InventoryObject {
  /** As vCenter stores it, which is what the installer compares. */
  storedName: string;
}

/** What one failure domain names. */
export interface Place {
  domain: FailureDomain;
  found: Partial<Record<TopologyField, Found>>;
  cluster?: ComputeCluster;
  /** All that the cluster is attached to. */
  networks: ClusterNetwork[];
  /** For a field with no match: objects of its type. */
  choices: Partial<Record<TopologyField, InventoryObject[]>>;
}

export interface ObjectListing {
  objects: InventoryObject[];
  /** False when there were too many to list. */
  isComplete: boolean;
}

/** Its `objects` are those that the config names, their ancestors, and what was listed after a miss. */
export interface Survey extends ObjectListing {
  root: InventoryObject;
  places: Place[];
}

export interface SurveyProbes extends VCenterProbes {
  /** A GET with no login, and with patience once the connection stands. */
  greet(url: string): Promise<HttpObservation>;
  /** The REST API has a session of its own. */
  restLogin(): Promise<VCenterResult<unknown>>;
  survey(): Promise<VCenterResult<Survey>>;
  /** Objects of these types, with the folders and datacenters. */
  list(types: string[]): Promise<VCenterResult<ObjectListing>>;
  /** The halves of `privileges`. The second is a long reply, which takes several round trips. */
  heldPrivileges(objects: InventoryObject[]): Promise<VCenterResult<Privileges['held']>>;
  definedPrivileges(): Promise<VCenterResult<Privileges['defined']>>;
  hostGroups(cluster: InventoryObject): Promise<VCenterResult<string[]>>;
  hostIdsOn(network: InventoryObject): Promise<VCenterResult<string[]>>;
}
