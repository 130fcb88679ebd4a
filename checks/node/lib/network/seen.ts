// What the rules of node.network get for one node.
import type { Context, Finding, LiveNode } from '../../../../src/built-in.js';
import type { ConfiguredHost } from '../../../../src/cluster/nodes/host-networks.js';
import type { NodeNetwork } from '../../../../src/probes/node/network.js';

export interface SeenNode extends LiveNode {
  network: NodeNetwork;
  /** Its entry in agent-config.yaml or install-config.yaml. */
  host?: ConfiguredHost;
  /** That entry sets up its main interface, so the installed system will not have the live one's settings. */
  isConfigured: boolean;
}

export interface NodeContext extends Context {
  seen: SeenNode;
  /** Every node whose network was read, this one included. */
  all: SeenNode[];
}

/** The target is the node's label and the subject, so that each subject can be waived alone. */
export function problem(
  { node }: SeenNode,
  subject: string,
  finding: Omit<Finding, 'status' | 'target'>,
): Finding {
  return { status: 'problem', target: `${node.label} ${subject}`, location: node.location, ...finding };
}
