// What nodes send each other. `plan` prints it, and listen servers test a sample of it.
import { distinct } from '../../util/lists.js';
import type { ClusterNode } from '../cluster.js';

/** What a listen server knows of a node. */
export type Peer = Pick<ClusterNode, 'addresses' | 'role'>;

/** `control`: the masters and the bootstrap machine. */
type NodeGroup = 'all' | 'control';

interface NodeFlow {
  from: NodeGroup;
  to: NodeGroup;
  protocol: 'tcp' | 'udp';
  ports: string;
  why: string;
}

export const NODE_FLOWS: NodeFlow[] = [
  { from: 'all', to: 'all', protocol: 'tcp', ports: '1936', why: "the routers' metrics" },
  { from: 'all', to: 'all', protocol: 'tcp', ports: '9000-9999', why: 'host services' },
  {
    from: 'all',
    to: 'all',
    protocol: 'tcp',
    ports: '10250-10259',
    why: 'kubelets and Kubernetes components',
  },
  { from: 'all', to: 'all', protocol: 'tcp', ports: '22623', why: 'the machine config server' },
  { from: 'all', to: 'all', protocol: 'tcp', ports: '30000-32767', why: 'node ports' },
  { from: 'all', to: 'all', protocol: 'udp', ports: '6081', why: 'the Geneve overlay' },
  { from: 'all', to: 'all', protocol: 'udp', ports: '9000-9999', why: 'host services' },
  { from: 'all', to: 'all', protocol: 'udp', ports: '30000-32767', why: 'node ports' },
  { from: 'all', to: 'control', protocol: 'tcp', ports: '6443', why: 'the Kubernetes API' },
  { from: 'control', to: 'control', protocol: 'tcp', ports: '2379-2380', why: 'etcd' },
];

export interface NodePort extends NodeFlow {
  port: number;
  /** Such as `2380/tcp`. */
  name: string;
}

/** Both ends of each range. */
export const NODE_PORTS: NodePort[] = NODE_FLOWS.flatMap((flow) =>
  flow.ports.split('-').map((port) => ({ ...flow, port: Number(port), name: `${port}/${flow.protocol}` })),
);

/** Where `check` asks a listen server what it saw. There are two ports, since either may be blocked. */
export const ASKING_PORTS = [1936, 10250];
/** Where `check` asks over UDP, to tell a listen server whose TCP is blocked from a node that is off. */
export const ECHO_PORT = 9000;

const MAX_NODES_IN_FULL_MESH = 8;
const NEIGHBOUR_OFFSETS = [-2, -1, 1, 2];

export function isControlPlane({ role }: Peer): boolean {
  return role === 'master' || role === 'bootstrap';
}

export function portsBetween(from: Peer, to: Peer): NodePort[] {
  const isIn = (group: NodeGroup, node: Peer): boolean => group === 'all' || isControlPlane(node);
  return NODE_PORTS.filter((port) => isIn(port.from, from) && isIn(port.to, to));
}

/**
 * The nodes that `node` tests. In a large cluster these are its neighbours in the list and one control plane node.
 * A control plane node tests all the other control plane nodes.
 */
export function peersOf(node: Peer, nodes: Peer[]): Peer[] {
  if (nodes.length <= MAX_NODES_IN_FULL_MESH) return nodes.filter((each) => each !== node);
  const index = nodes.indexOf(node);
  const control = nodes.filter(isControlPlane);
  const peers = [
    ...(isControlPlane(node) ? control : [control[index % control.length]]),
    ...NEIGHBOUR_OFFSETS.map((offset) => nodes.at((index + offset) % nodes.length)),
  ];
  return distinct(peers).flatMap((each) => (each && each !== node ? [each] : []));
}
