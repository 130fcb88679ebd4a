import { canonicalAddress } from '../../model/addresses.js';
import type { LocalHost } from '../host.js';
import { memoize } from '../memo.js';
import type { Scope } from '../scope.js';
import type { DnsProbes, VantageProbes } from '../types.js';
import { readHostsFile, readResolverFile } from './resolver-files.js';
import { resolutionOfAddress } from './resolver.js';

/** How long the system waits for one nameserver before it asks the next. */
const FAILOVER_MS = 5000;

/** The installer's view of names: the system's own lookup. */
export function createSystemResolver(
  host: LocalHost,
  scope: Scope,
  health: DnsProbes['health'],
): VantageProbes['resolve'] {
  const hostsFile = memoize(() => readHostsFile(host));
  const spareServers = memoize(() => readResolverFile(host, '/etc/resolv.conf').nameservers.length - 1);
  const lookUp = memoize(async (name: string) => {
    const ended = new AbortController();
    const forget = scope.onEnd(() => ended.abort());
    const lookup = host.lookup(name, ended.signal);
    const within = (ms: number): Promise<string[] | 'late' | undefined> =>
      scope.within<string[] | 'late' | undefined>(
        ms,
        () => lookup,
        () => 'late',
      );
    let found = await within(scope.timeoutMs);
    // A dead first nameserver slows the installer but does not stop it.
    if (found === 'late' && spareServers() > 0 && (await health()).some(({ state }) => state === 'answers')) {
      found = await within(spareServers() * FAILOVER_MS);
    }
    forget();
    ended.abort();
    const addresses = [
      ...new Set(Array.isArray(found) ? found.flatMap((address) => canonicalAddress(address) ?? []) : []),
    ].sort();
    return {
      name,
      addresses,
      answers: [],
      hostsFile: hostsFile().get(name) ?? [],
      dnsIsDown: !Array.isArray(found),
    };
  });
  return async (name) => resolutionOfAddress(name) ?? lookUp(name.toLowerCase());
}
