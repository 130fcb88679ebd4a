// Fake listen servers that report what a test tells them to. The lab runs real ones.
import { peersOf, portsBetween } from '../../src/cluster/flows/between-nodes.ts';

/**
 * One on each node of the settings. `isBlocked(from, to, port)` and `largest(from, to)` take the nodes'
 * indexes, and `fields(index)` gives fields that replace those of the reply.
 */
export function addListenServers({ settings, servers }, { isBlocked, largest, fields } = {}) {
  const nodes = settings.nodes.map(({ address, role }) => ({ addresses: [address], role }));
  nodes.forEach((node, index) => {
    const [from] = node.addresses;
    const paths = peersOf(node, nodes).map((peer) => {
      const ports = portsBetween(node, peer).map(({ name }) => name);
      const silent = ports.filter((port) => isBlocked?.(index, nodes.indexOf(peer), port));
      const open = ports.filter((port) => !silent.includes(port));
      const size = { full: 1500, largest: largest?.(index, nodes.indexOf(peer)) ?? 1500 };
      return { from, to: peer.addresses[0], open, silent, size };
    });
    const reply = { standIn: 'ocp-preflight', upMs: 0, holds: [from], paths, ...fields?.(index) };
    // Like a 1.1.0 server, it says no more than the query asks for.
    const replies = { about: { ...reply, paths: [] }, 'about=paths': reply };
    const handler = ({ url }, response) =>
      response.end(JSON.stringify(replies[url.split('?')[1]] ?? { standIn: reply.standIn }));
    servers[from] = { ...servers[from], 1936: { type: 'web', handler } };
  });
}
