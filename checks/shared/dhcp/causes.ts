// Other checks use addresses and DNS servers from DHCP. When those are wrong, they name boot.dhcp as the cause.
import type { Cause, Context, KnownNode, Location } from '../../../src/built-in.js';

/** boot.dhcp reports a wrong or missing lease under the node's label, and a duplicate MAC under the MAC. */
function nodeLeaseCauses({ label, mac }: KnownNode): Cause[] {
  return [label, ...(mac ? [mac] : [])].map((target) => ({ check: 'boot.dhcp', target }));
}

/** For a finding about the address of the node named at `place`, if that address comes from the DHCP file. */
export function leaseCauses({ nodes, siteFiles }: Context, place: Location | undefined): Cause[] {
  if (!place || !siteFiles.dhcp) return [];
  const node = nodes.find(({ sources }) =>
    sources.some(({ location }) => location.line === place.line && location.file === place.file),
  );
  const source = node?.sources.find(({ address }) => address);
  return node && source?.kind === 'dhcp' ? nodeLeaseCauses(node) : [];
}

/** For a failed lookup, unless the DNS servers come from the settings or the config. */
export function nameserverCauses({ settings, cluster }: Context, code: string): Cause[] {
  const areConfigured = settings.nameservers ?? cluster.staticDns.nameservers[0];
  return areConfigured ? [] : [{ check: 'boot.dhcp', target: 'nameservers', code }];
}
