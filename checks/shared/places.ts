// Where a check's probes leave from: this host, the --via host, or a real node.
import type { Context, LiveNode } from '../../src/built-in.js';

export function contextOn(context: Context, onNode: LiveNode): Context {
  return { ...context, onNode, probes: onNode.probes, site: onNode.site };
}

/** ARP works only on the address's own segment. If this host is not there, a real node may be. */
export function onSegmentOf(context: Context, address: string): Context {
  const isThere = ({ probes }: Pick<Context, 'probes'>): boolean =>
    probes.segment.subnetOf(address) !== undefined;
  const live = context.liveNodes?.reached.find(isThere);
  return live && !isThere(context) ? contextOn(context, live) : context;
}
