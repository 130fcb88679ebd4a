// Checks take addresses and nameservers from DHCP, and so stumble over wrong ones. These name the cause.
import type { Cause, Context, KnownNode, Location } from '../../../src/built-in.js';

/** For a finding that follows from a node's wrong or missing lease. A MAC that two nodes have is a target of its own. */
function nodeLeaseCauses({ label, mac }: KnownNode): Cause[] {
  return [label, ...(mac ? [mac] : [])].map((target) => ({ check: 'boot.dhcp', target }));
}

/** For a finding that rests on the address of the node named at this place, where only a lease gives it. */
export function leaseCauses({ nodes, siteFiles }: Context, place: Location | undefined): Cause[] {
  if (!place || !siteFiles.dhcp) return [];
  const node = nodes.find(({ sources }) =>
    sources.some(({ location }) => location.line === place.line && location.file === place.file),
  );
  const source = node?.sources.find(({ address }) => address);
  return node && source?.kind === 'dhcp' ? nodeLeaseCauses(node) : [];
}

/** For a lookup that went wrong at nameservers that DHCP may have named. */
export function nameserverCauses({ settings, cluster }: Context, code: string): Cause[] {
  const areNamed = settings.nameservers ?? cluster.staticDns.nameservers[0];
  return areNamed ? [] : [{ check: 'boot.dhcp', target: 'nameservers', code }];
}
