// What the stand-ins saw of each other, and where on those paths a fault lies.
import type { ClusterNode, Context, PeerPath } from '../../../src/built-in.js';
import { distinct, groupBy } from '../../../src/util/lists.js';
import { findEchoes, findListenServers, nodeLabel, type ListenServer } from '../../shared/listen/servers.js';
import { list } from '../../shared/words.js';

export interface PeerSurvey {
  up: ListenServer[];
  absent: ClusterNode[];
  /** Where a stand-in answered this host over UDP. */
  echoes: string[];
  /** Between stand-ins alone, without the ports that are taken at the far end. */
  paths: PeerPath[];
  label(this: void, address: string): string;
}

export function hasPeers({ cluster }: Context): boolean {
  return !cluster.singleNode && cluster.nodes.length > 1;
}

function isUdp(port: string): boolean {
  return port.endsWith('/udp');
}

/** Stand-ins probe only once all have been found, so that one that is still starting is not blamed. */
export async function surveyPaths(context: Context): Promise<PeerSurvey> {
  const [{ up, absent }, echoes] = await Promise.all([findListenServers(context), findEchoes(context)]);
  const holders = new Map(
    up.flatMap((each) =>
      each.node.addresses.filter((own) => each.holds.includes(own)).map((own) => [own, each] as const),
    ),
  );
  const pathsOf = async (standIn: ListenServer): Promise<PeerPath[]> =>
    (await context.probes.peerPaths(standIn.address, standIn.port)).filter(
      ({ from }) => holders.get(from) === standIn,
    );
  const reported = (await Promise.all(distinct([...holders.values()]).map(pathsOf))).flat();
  // Only a stand-in gives a receipt, and it opens its TCP ports first.
  const echoing = new Set([
    ...echoes,
    ...reported.filter(({ open }) => open.some(isUdp)).map(({ to }) => to),
  ]);
  const absentAt = new Map(absent.flatMap((node) => node.addresses.map((address) => [address, node])));
  const paths = reported.flatMap((path) => {
    const target = holders.get(path.to);
    if (!target && !(absentAt.has(path.to) && echoing.has(path.to))) return [];
    // One that cannot be asked may have left a UDP port to another program, which gives no receipt.
    const served = (ports: string[]): string[] =>
      ports.filter((port) => (target ? !target.skipped.includes(port) : !isUdp(port)));
    const { open, silent, rejected } = path;
    return [{ ...path, open: served(open), silent: served(silent), rejected: served(rejected) }];
  });
  const label = (address: string): string => {
    const node = holders.get(address)?.node ?? absentAt.get(address);
    return node ? nodeLabel(node, address) : address;
  };
  return { up, absent, echoes, paths, label };
}

/** The shortest account of the failed paths among those tried, such as `from other nodes to master1`. */
export function whereItFails(failed: PeerPath[], tried: PeerPath[], { label }: PeerSurvey): string {
  if (failed.length === tried.length && failed.length > 1)
    return 'between any two nodes, in either direction';
  const isFailed = new Set(failed);
  const alwaysAt = (end: 'from' | 'to'): string[] =>
    [...groupBy(tried, (path) => path[end])]
      .filter(([, paths]) => paths.length > 1 && paths.every((path) => isFailed.has(path)))
      .map(([address]) => address);
  const [into, outOf] = [alwaysAt('to'), alwaysAt('from')];
  const both = into.filter((address) => outOf.includes(address));
  const phrase = (direction: string, addresses: string[]): string[] =>
    addresses.length > 0 ? [`${direction} ${list(addresses.map(label))}`] : [];
  const others = failed.filter(({ from, to }) => !into.includes(to) && !outOf.includes(from));
  const oneWay = (addresses: string[]): string[] => addresses.filter((each) => !both.includes(each));
  return list(
    [
      ...phrase('to or from', both),
      ...phrase('from other nodes to', oneWay(into)),
      ...phrase('to other nodes from', oneWay(outOf)),
      ...others.map(({ from, to }) => `from ${label(from)} to ${label(to)}`),
    ],
    4,
  );
}
