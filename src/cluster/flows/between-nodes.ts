// What nodes send each other. `plan` prints it, and stand-ins try a sample of it.
import { distinct } from '../../util/lists.js';
import type { ClusterNode } from '../cluster.js';

/** `control`: the masters and the bootstrap machine. */
type Side = 'all' | 'control';

export interface NodeFlow {
  from: Side;
  to: Side;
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

/** Where `check` asks a stand-in what it saw. There are two, since either may be the one that is shut. */
export const ASKING_PORTS = [1936, 10250];
/** Where it asks over UDP, to tell a stand-in that takes no TCP from a node that is off. */
export const ECHO_PORT = 9000;

const MOST_IN_FULL_MESH = 8;
const NEIGHBOURS = [-2, -1, 1, 2];

export function isControlPlane({ role }: ClusterNode): boolean {
  return role === 'master' || role === 'bootstrap';
}

export function portsBetween(from: ClusterNode, to: ClusterNode): NodePort[] {
  const isOn = (side: Side, node: ClusterNode): boolean => side === 'all' || isControlPlane(node);
  return NODE_PORTS.filter((port) => isOn(port.from, from) && isOn(port.to, to));
}

/** In a large cluster: its neighbours in the list, and one control node, or all of them if it is one. */
export function peersOf(node: ClusterNode, nodes: ClusterNode[]): ClusterNode[] {
  if (nodes.length <= MOST_IN_FULL_MESH) return nodes.filter((each) => each !== node);
  const index = nodes.indexOf(node);
  const control = nodes.filter(isControlPlane);
  const peers = [
    ...(isControlPlane(node) ? control : [control[index % control.length]]),
    ...NEIGHBOURS.map((step) => nodes.at((index + step) % nodes.length)),
  ];
  return distinct(peers).flatMap((each) => (each && each !== node ? [each] : []));
}
