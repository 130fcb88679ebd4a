// What a balancer's port does before an install, rightly or wrongly.
import { createWebHost } from './web.js';
import type { Surroundings, TcpServer } from './surroundings.js';

export const BALANCER_PORTS = {
  /** HAProxy in TCP mode with no live member. */
  closes: () => (socket) => socket.resume().end(),
  /** It waits for members that are powered off. */
  'stays-silent': () => (socket) => socket.resume(),
  'plain-http': (_description, surroundings) => createWebHost({ status: 503 }, surroundings),
  'terminates-tls': (_description, surroundings) =>
    createWebHost({ status: 503, certificate: { names: ['lb.example.com'] } }, surroundings),
  'old-cluster': (_description, surroundings) =>
    createWebHost(
      { status: 403, certificate: { names: ['api.ocp.example.com'], issuer: 'kube-apiserver-lb-signer' } },
      surroundings,
    ),
} satisfies Record<string, (description: object, surroundings: Surroundings) => TcpServer>;
