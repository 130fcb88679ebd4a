// What the rules of node.network get for one node.
import type { Context, Finding, LiveNode } from '../../../../src/built-in.js';
import type { ConfiguredHost } from '../../../../src/cluster/nodes/host-networks.js';
import type { LiveInterface, NodeNetwork } from '../../../../src/probes/node/network.js';
import { list } from '../../../shared/words.js';

const MOST_NICS_NAMED = 8;

export type Fault = Omit<Finding, 'status' | 'target'>;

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
export function problem({ node }: SeenNode, subject: string, finding: Fault): Finding {
  return { status: 'problem', target: `${node.label} ${subject}`, location: node.location, ...finding };
}

export function nicsOf({ network }: SeenNode): LiveInterface[] {
  return network.interfaces.filter(({ isStacked, macs }) => !isStacked && macs.length > 0);
}

/** A bond's ports all use one MAC, so a NIC's permanent MAC counts first. */
export function nicWithMac(seen: SeenNode, mac: string): LiveInterface | undefined {
  return (
    nicsOf(seen).find(({ macs }) => macs[0] === mac) ??
    seen.network.interfaces.find(({ macs }) => macs.includes(mac))
  );
}

export function nicProblem(seen: SeenNode, subject: string, finding: Fault): Finding {
  const nics = nicsOf(seen).map(
    ({ name, macs, lacksLink }) => `${name} (${macs[0]}${lacksLink ? ', no link' : ''})`,
  );
  const message = `${finding.message} It has ${list(nics, MOST_NICS_NAMED)}.`;
  return problem(seen, subject, { ...finding, message, reproduce: 'ip link' });
}
