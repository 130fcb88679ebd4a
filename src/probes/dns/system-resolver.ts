import { canonicalAddress } from '../../util/addresses.js';
import type { LocalHost } from '../host.js';
import { memoize } from '../memo.js';
import type { Scope } from '../scope.js';
import type { VantageProbes } from '../types.js';
import { createResolver, resolutionOfAddress, type ResolverOptions } from './resolver.js';
import { readHostsFile, readResolverFile } from './resolver-files.js';

/** How long the system waits for one DNS server before it asks the next. */
const FAILOVER_MS = 5000;
/** After this long, the system's DNS servers are asked directly too. */
const SLOW_MS = 500;
/** After any other outcome the system asks its next DNS server. */
const FINAL_OUTCOMES = ['answered', 'nxdomain', 'no-data'];

/** The addresses, or undefined when no server answered. */
type LookupResult = string[] | 'late' | undefined;

/**
 * The installer's view of names: the system's own lookup. A lost packet, a rate limit or a resolver that
 * never answers for one family delays that by seconds but does not stop the installer. So when it is slow,
 * the system's DNS servers are asked directly too.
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
  const within = (ms: number, work: Promise<LookupResult>): Promise<LookupResult> =>
    scope.within<LookupResult>(
      ms,
      () => work,
      () => 'late',
    );

  const finishSlowLookup = async (
    name: string,
    lookup: Promise<LookupResult>,
  ): Promise<string[] | undefined> => {
    const resolution = direct().resolve(name, { bothFamilies: true });
    const fromDns = resolution.then(
      ({ answers }) => answers.find(({ outcome }) => FINAL_OUTCOMES.includes(outcome))?.values,
    );
    // The system has sources besides DNS, so only an address cuts its lookup short.
    const either = Promise.race([
      lookup,
      fromDns.then((values) => (values?.length && !hostsFile().has(name) ? values : lookup)),
    ]);
    let found = await within(scope.timeoutMs - SLOW_MS, either);
    // A dead first DNS server slows the installer but does not stop it.
    const spareServers = file().nameservers.length - 1;
    if (found === 'late' && spareServers > 0 && !(await resolution).dnsIsDown)
      found = await within(spareServers * FAILOVER_MS, either);
    return Array.isArray(found) ? found : fromDns;
  };

  const lookUp = memoize(async (name: string) => {
    const ended = new AbortController();
    const forget = scope.onEnd(() => ended.abort());
    const lookup = host.lookup(name, ended.signal);
    const quick = await within(SLOW_MS + scope.roundTripMs, lookup);
    const found = quick === 'late' ? await finishSlowLookup(name, lookup) : quick;
    forget();
    ended.abort();
    const addresses = [...new Set(found?.flatMap((address) => canonicalAddress(address) ?? []))].sort();
    return { name, addresses, answers: [], hostsFile: hostsFile().get(name) ?? [], dnsIsDown: !found };
  });
  return async (name) => resolutionOfAddress(name) ?? lookUp(name.toLowerCase());
}
