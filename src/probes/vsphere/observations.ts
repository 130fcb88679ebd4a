import type { HttpFailure } from '../observations.js';

export interface InventoryObject {
  /** The managed object's type and id. */
  type: string;
  id: string;
  /** Unescaped. */
  name: string;
  /** As vSphere writes it, with `/`, `\` and `%` in names escaped. */
  path: string;
}

export interface EsxiHost extends InventoryObject {
  /** Connected, powered on and not in maintenance. */
  usable: boolean;
  datastoreIds: string[];
}

export interface ComputeCluster extends InventoryObject {
  hosts: EsxiHost[];
}

export interface Inventory {
  /** Folders, datacenters, clusters, pools, datastores and networks. */
  objects: InventoryObject[];
  clusters: ComputeCluster[];
}

export type VCenterProblem =
  | { kind: 'no-credentials' }
  | { kind: 'http'; failure: HttpFailure }
  | { kind: 'rejected'; detail: string }
  | { kind: 'not-vcenter'; detail: string }
  | { kind: 'fault'; detail: string };

export type VCenterResult<T> =
  { value: T; problem?: undefined } | { value?: undefined; problem: VCenterProblem };

/** All calls share one login, which is made on first use and ended with the run. */
export interface VCenterProbes {
  login(): Promise<VCenterResult<{ userName: string; version: string; build: string }>>;
  inventory(): Promise<VCenterResult<Inventory>>;
}
