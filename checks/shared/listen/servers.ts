// The nodes on which `listen` runs.
import type { About, ClusterNode, Context } from '../../../src/built-in.js';
import { ASKING_PORTS, isControl } from '../../../src/cluster/flows/between-nodes.js';
import { familyOf, leadsToSelf } from '../../../src/util/addresses.js';
import { nodesWithAddresses } from '../known-addresses.js';

/** Most runs find no stand-in, and end with these few. */
const FIRST_BATCH = 8;
const LATER_BATCH = 32;

export interface ListenServer extends About {
  node: ClusterNode;
  /** Where it answered. */
  address: string;
  port: number;
}

export function nodeLabel({ name, addresses }: ClusterNode, address = addresses[0]): string {
  return name && address ? `${name} (${address})` : (name ?? address ?? '');
}

function askableAddress({ site }: Context, { addresses }: ClusterNode): string | undefined {
  return addresses.find((each) => site.families.includes(familyOf(each)) && !leadsToSelf(each));
}

function mastersFirst(nodes: ClusterNode[]): ClusterNode[] {
  return nodes
    .filter(({ addresses }) => addresses.length > 0)
    .sort((a, b) => Number(isControl(b)) - Number(isControl(a)));
}

async function knock(context: Context, node: ClusterNode): Promise<ListenServer | undefined> {
  const address = askableAddress(context, node);
  if (!address) return undefined;
  const askAt = async (port: number): Promise<ListenServer | undefined> => {
    const about = await context.probes.standIn(address, port);
    return about && { ...about, node, address, port };
  };
  return (await Promise.all(ASKING_PORTS.map(askAt))).find(Boolean);
}

/** The addresses, among those of the first few nodes, at which a stand-in answers over UDP. */
export async function findEchoes(context: Context): Promise<string[]> {
  const addresses = mastersFirst(await nodesWithAddresses(context))
    .slice(0, FIRST_BATCH)
    .flatMap((node) => askableAddress(context, node) ?? []);
  const answers = await Promise.all(addresses.map((address) => context.probes.standInEchoes(address)));
  return addresses.filter((_, index) => answers[index]);
}

/** Masters are asked first, and the search ends with the first batch that has no stand-in. */
export async function findListenServers(
  context: Context,
): Promise<{ up: ListenServer[]; absent: ClusterNode[] }> {
  const nodes = await nodesWithAddresses(context);
  const queue = mastersFirst(nodes);
  const up: ListenServer[] = [];
  for (let size = FIRST_BATCH; queue.length > 0; size = LATER_BATCH) {
    const found = await Promise.all(queue.splice(0, size).map((node) => knock(context, node)));
    if (!found.some(Boolean)) break;
    up.push(...found.filter((each) => each !== undefined));
  }
  const answered = new Set(up.map(({ node }) => node));
  return { up, absent: nodes.filter((node) => !answered.has(node)) };
}
