// The reasons why a node may do without its DNS records.
import type { Context, KnownNode, Resolution } from '../../../src/built-in.js';
import { takenOffer } from '../../../src/cluster/nodes/dhcp.js';
import { hasReservation, isOnlyIn } from '../../../src/cluster/nodes/known-nodes.js';
import { shortName } from '../../../src/cluster/nodes/names.js';
import { distinct } from '../../../src/util/lists.js';
import { bootPathsOf } from '../../shared/boot/follow-paths.js';
import { nodesWithOwnNames } from '../../shared/dhcp/own-names.js';

export const MAY_BE_SPARE =
  'The node has no records, and only one site file names it, so it may be a spare. If it is not a spare, list it under nodes in the settings.';

/** Why a node that only the site's files name may be right to have no records. */
export function whyRecordsMayBeAbsent(
  context: Context,
  node: KnownNode,
  mayHaveSpares: boolean,
): string | undefined {
  const { role, sources } = node;
  const isInOneFile = isOnlyIn(node, 'haproxy') || (context.siteFiles.haproxy && isOnlyIn(node, 'dhcp'));
  if (mayHaveSpares && role === 'worker' && isInOneFile) return MAY_BE_SPARE;
  if (distinct(sources.flatMap(({ address }) => address ?? [])).length > 1)
    return "The site files disagree on the node's address.";
  if (isNamedByDhcp(context, node))
    return 'The node has no records yet, but takes its name from DHCP. To require its records, list it under nodes in the settings.';
  return undefined;
}

/** Where the node gets its host name, other than from a PTR record. */
async function hostNameSource(context: Context, node: KnownNode): Promise<string | undefined> {
  const isNamedInConfig = node.sources.some(({ kind, name }) => kind === 'config' && name);
  if (context.cluster.method === 'agent' && isNamedInConfig) return 'its settings';
  if (isNamedByDhcp(context, node)) return 'DHCP';
  return (await isNamedByBootMenu(context, node)) ? 'ip= in its menu' : undefined;
}

/** Why the install finishes although this node has no PTR record. Undefined if it may not. */
export async function whyPtrIsOptional(context: Context, node: KnownNode): Promise<string | undefined> {
  if (node.role === 'bootstrap') return 'The bootstrap machine works under any name.';
  const source = await hostNameSource(context, node);
  return (
    source && `The node takes its name from ${source}, though the documentation asks for the record too.`
  );
}

/** Why the install finishes although `lookup` gave no address, or another. boot.dhcp judges where that one leads HAProxy. */
export async function whyAddressRecordIsOptional(
  context: Context,
  node: KnownNode,
  lookup?: Resolution,
): Promise<string | undefined> {
  const servers = context.siteFiles.haproxy?.sections.flatMap((section) => section.servers);
  if (!servers || !lookup || !hasReservation(node) || !isOnlyIn(node, 'dhcp', 'haproxy')) return undefined;
  const isNeededByHaproxy =
    lookup.addresses.length === 0 &&
    servers.some(({ host }) => [lookup.name, shortName(lookup.name)].includes(host.toLowerCase()));
  return !isNeededByHaproxy && (await nodesWithOwnNames(context)).has(node.label)
    ? 'The node has a name, and the cluster reaches it by address, though the documentation asks for the record too.'
    : undefined;
}

async function isNamedByBootMenu(context: Context, { location }: KnownNode): Promise<boolean> {
  const own = (await bootPathsOf(context)).find(({ node }) => node.location === location);
  const started = own?.paths.filter(({ entry }) => entry) ?? [];
  return (
    started.length > 0 && started.every(({ entry, uncertainty }) => entry?.args.hostName && !uncertainty)
  );
}

function isNamedByDhcp({ siteFiles, dhcp }: Context, { mac, addresses }: KnownNode): boolean {
  if (!mac) return false;
  const exchange = dhcp?.exchanges.find(({ client }) => client.mac === mac && client.as === 'system');
  const offer = exchange && takenOffer(exchange);
  return Boolean((offer?.lease ?? siteFiles.dhcp?.leaseFor({ mac, as: 'system' }, addresses[0]))?.hostName);
}
