// What `check --on-nodes` and the listen server that it starts tell each other.
import type { Peer } from '../../cluster/flows/between-nodes.js';

export const PROGRAM_FILE = 'ocp-preflight-listen.cjs';
export const READY = '@ocp-preflight listening';

/** All that a node is told, as one line of JSON. */
export interface NodeListenSetup {
  nodes: Peer[];
  /** This node's addresses. */
  addresses: string[];
  /** In PEM, made for this run. Nothing trusts it. */
  certificate: { key: string; cert: string };
}
