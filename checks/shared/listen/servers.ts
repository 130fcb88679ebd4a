// Finds the nodes on which `ocp-preflight listen` runs.
import type { ClusterNode, Context, ListenReply, TlsObservation } from '../../../src/built-in.js';
import { ASKING_PORTS, isControlPlane } from '../../../src/cluster/flows/between-nodes.js';
import { familyOf, leadsToSelf } from '../../../src/util/addresses.js';
import { nodesWithAddresses } from '../known-addresses.js';
import { list } from '../words.js';

/** The command, as messages name it. */
export const LISTEN = '"ocp-preflight listen"';

/** Most runs find no listen server, and stop after the first batch of nodes. */
const FIRST_BATCH = 8;
const LATER_BATCH = 32;
const NODES_NAMED = 3;

/** `address` and `port` are where this host reached the server. */
export interface ListenServer extends ListenReply {
  node: ClusterNode;
}

/** Whether a TLS handshake ended at a listen server, going by its certificate. */
export function isListenServer(seen: TlsObservation): boolean {
  return seen.outcome === 'handshake' && seen.certificate.subject === 'CN=ocp-preflight listen';
}

export function nodeLabel({ name, addresses }: ClusterNode, address = addresses[0]): string {
  return name && address ? `${name} (${address})` : (name ?? address ?? '');
}

export function listNodes(nodes: ClusterNode[]): string {
  const labels = nodes.map((node) => nodeLabel(node));
  return list(labels, NODES_NAMED);
}

function reachableAddress({ site }: Context, { addresses }: ClusterNode): string | undefined {
  return addresses.find((each) => site.families.includes(familyOf(each)) && !leadsToSelf(each));
}

function mastersFirst(nodes: ClusterNode[]): ClusterNode[] {
  const addressed = nodes.filter(({ addresses }) => addresses.length > 0);
  return [...addressed.filter(isControlPlane), ...addressed.filter((node) => !isControlPlane(node))];
}

async function findOnNode(context: Context, node: ClusterNode): Promise<ListenServer | undefined> {
  const address = reachableAddress(context, node);
  if (!address) return undefined;
  const findAt = async (port: number): Promise<ListenServer | undefined> => {
    const reply = await context.probes.listen.find(address, port);
    return reply && { ...reply, node, address, port };
  };
  return (await Promise.all(ASKING_PORTS.map(findAt))).find(Boolean);
}

/** The addresses, among those of the first batch of nodes, at which a listen server answers over UDP. */
export async function findUdpAnswers(context: Context): Promise<string[]> {
  const addresses = mastersFirst(await nodesWithAddresses(context))
    .slice(0, FIRST_BATCH)
    .flatMap((node) => reachableAddress(context, node) ?? []);
  const answers = await Promise.all(addresses.map((address) => context.probes.listen.answersUdp(address)));
  return addresses.filter((_, index) => answers[index]);
}

/** Masters are asked first, and the search ends with the first batch that has no listen server, unless --on-nodes started them. */
export async function findListenServers(
  context: Context,
): Promise<{ up: ListenServer[]; absent: ClusterNode[] }> {
  const nodes = await nodesWithAddresses(context);
  const queue = mastersFirst(nodes);
  const up: ListenServer[] = [];
  for (let size = FIRST_BATCH; queue.length > 0; size = LATER_BATCH) {
    const found = await Promise.all(queue.splice(0, size).map((node) => findOnNode(context, node)));
    if (!found.some(Boolean) && !context.onNode) break;
    up.push(...found.filter((each) => each !== undefined));
  }
  const answered = new Set(up.map(({ node }) => node));
  return { up, absent: nodes.filter((node) => !answered.has(node)) };
}
