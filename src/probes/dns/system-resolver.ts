import { canonicalAddress } from '../../util/addresses.js';
import type { LocalHost } from '../host.js';
import { memoize } from '../memo.js';
import type { Scope } from '../scope.js';
import type { VantageProbes } from '../types.js';
import { createResolver, resolutionOfAddress, type ResolverOptions } from './resolver.js';
import { readHostsFile, readResolverFile } from './resolver-files.js';

/** How long the system waits for one nameserver before it asks the next. */
const FAILOVER_MS = 5000;
const SLOW_MS = 500;
/** After any other outcome the system asks its next nameserver. */
const FINAL = ['answered', 'nxdomain', 'no-data'];

type Found = string[] | 'late' | undefined;

/**
 * The installer's view of names: the system's own lookup. A lost packet, a rate limit or a resolver that
 * never answers for one family delays that by seconds but does not stop the installer. So when it is slow,
 * the system's nameservers are asked directly too.
 */
export function createSystemResolver(
  host: LocalHost,
  scope: Scope,
  options: Pick<ResolverOptions, 'clientFor' | 'knownName'>,
): VantageProbes['resolve'] {
  const hostsFile = memoize(() => readHostsFile(host));
  const file = memoize(() => readResolverFile(host, '/etc/resolv.conf'));
  const direct = memoize(() =>
    createResolver({
      ...options,
      nameservers: file().nameservers.map((address) => ({ address, port: 53, label: address })),
      searchDomains: file().searchDomains,
      families: [4],
      scope,
    }),
  );
  const lookUp = memoize(async (name: string) => {
    const ended = new AbortController();
    const forget = scope.onEnd(() => ended.abort());
    const lookup = host.lookup(name, ended.signal);
    const within = (ms: number, work: Promise<Found>): Promise<Found> =>
      scope.within<Found>(
        ms,
        () => work,
        () => 'late',
      );
    let found = await within(SLOW_MS + scope.roundTripMs, lookup);
    if (found === 'late') {
      const asked = direct().resolve(name, { bothFamilies: true });
      const first = asked.then(
        ({ answers }) => answers.find((answer) => FINAL.includes(answer.outcome))?.values,
      );
      // The system has sources besides DNS, so only an address cuts its lookup short.
      const either = Promise.race([
        lookup,
        first.then((values) => (values?.length && !hostsFile().has(name) ? values : lookup)),
      ]);
      found = await within(scope.timeoutMs - SLOW_MS, either);
      // A dead first nameserver slows the installer but does not stop it.
      const spareServers = file().nameservers.length - 1;
      if (found === 'late' && spareServers > 0 && !(await asked).dnsIsDown)
        found = await within(spareServers * FAILOVER_MS, either);
      if (!Array.isArray(found)) found = await first;
    }
    forget();
    ended.abort();
    const addresses = [...new Set(found?.flatMap((address) => canonicalAddress(address) ?? []))].sort();
    return { name, addresses, answers: [], hostsFile: hostsFile().get(name) ?? [], dnsIsDown: !found };
  });
  return async (name) => resolutionOfAddress(name) ?? lookUp(name.toLowerCase());
}
