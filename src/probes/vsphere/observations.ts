import type { HttpFailure } from '../observations.js';

export interface InventoryObject {
  /** The managed object's type and id. */
  type: string;
  id: string;
  /** Unescaped. */
  name: string;
  /** As vSphere writes it, with `/`, `\` and `%` in names escaped. */
  path: string;
  /** Of a datastore. */
  freeBytes?: number;
}

export interface EsxiHost extends InventoryObject {
  /** Connected, powered on and not in maintenance. */
  usable: boolean;
  datastoreIds: string[];
  version: string;
}

export interface ComputeCluster extends InventoryObject {
  hosts: EsxiHost[];
  networkIds: string[];
}

export interface Tag {
  objectId: string;
  category: string;
  name: string;
}

export interface Privileges {
  /** The login's privilege ids, by object id. */
  held: Map<string, string[]>;
  /** Those that this version of vCenter has at all. Empty when it does not say. */
  defined: string[];
}

export interface Inventory {
  root: InventoryObject;
  /** Folders, datacenters, clusters, pools, datastores and networks. */
  objects: InventoryObject[];
  clusters: ComputeCluster[];
}

export type VCenterProblem =
  | { kind: 'no-credentials' }
  | { kind: 'http'; failure: HttpFailure }
  /** It has answered as a vCenter, but a later call ran out of time. */
  | { kind: 'slow'; detail: string }
  | { kind: 'rejected'; detail: string }
  | { kind: 'not-vcenter'; detail: string }
  | { kind: 'fault'; detail: string };

export type VCenterResult<T> =
  { value: T; problem?: undefined } | { value?: undefined; problem: VCenterProblem };

/** All calls share one login, which is made on first use and ended with the run. */
export interface VCenterProbes {
  login(): Promise<VCenterResult<{ userName: string; version: string; build: string }>>;
  inventory(): Promise<VCenterResult<Inventory>>;
  /** Whether anything, such as a template, has this inventory path. */
  exists(path: string): Promise<VCenterResult<boolean>>;
  privileges(objects: InventoryObject[]): Promise<VCenterResult<Privileges>>;
  tags(objects: InventoryObject[]): Promise<VCenterResult<Tag[]>>;
  /** How far its clock is ahead of this host's, in milliseconds. */
  clock(): Promise<VCenterResult<number>>;
}
