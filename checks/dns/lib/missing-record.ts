// The finding for one of the cluster's own records that a DNS server lacks, with a guess at the mistake.
import type { FindingBody } from '../../../src/built-in.js';
import { STEPS } from '../../../src/results/steps.js';
import { nameserverCauses } from '../../shared/dhcp/causes.js';
import { isUnanswered, listDnsServers, missesIn, skipIfNotLookedUp } from '../../shared/dns.js';
import { addressMissFinding, hasMiss, type Misses } from '../../shared/dns-miss.js';
import { unverified } from '../../shared/findings.js';
import { methodHint } from '../../shared/words.js';
import { clusterRecordFix, whyInstallSurvives } from './record-advice.js';
import {
  coversOnlySomeNames,
  outsideApiAddresses,
  usableAddresses,
  type NamedAnswer,
  type RecordLookups,
} from './record-lookups.js';

/** A record that was probably meant to be the missing one. */
interface NearMiss {
  sentence: string;
  addresses: string[];
}

async function findNearMiss({ context, target }: RecordLookups): Promise<NearMiss | undefined> {
  const { cluster, probes, site } = context;
  const { domain, baseDomain } = cluster;
  const lacksDot = 'so its name in the zone file probably lacks the final dot';
  const guesses = [
    { name: `${target}.${baseDomain}`, under: baseDomain, why: lacksDot },
    { name: `${target}.${domain}`, under: domain, why: lacksDot },
    {
      name: `${target.slice(0, -domain.length)}${baseDomain}`,
      under: baseDomain,
      why: 'which lacks the cluster name',
    },
    ...(target.startsWith('*.')
      ? [{ name: target.slice(2), under: domain, why: 'but it is not a wildcard' }]
      : []),
  ];
  const addressesOf = async (name: string): Promise<string[]> =>
    (await probes.node.resolve(name.replace('*', site.randomLabel))).addresses;
  const found = await Promise.all(
    guesses.map(async ({ name, under, why }) => {
      // Under a wildcard every guess resolves, which says nothing.
      const [addresses, wildcard] = await Promise.all([addressesOf(name), addressesOf(`*.${under}`)]);
      return addresses.length > 0 && wildcard.length === 0
        ? { sentence: ` There is a record for ${name}, ${why}.`, addresses }
        : undefined;
    }),
  );
  return found.find(Boolean);
}

/** Where the missing record should probably point: the best of the sources that have an address. */
async function guessAddresses(lookups: RecordLookups, nearMiss: NearMiss | undefined): Promise<string[]> {
  const sources = [
    usableAddresses(lookups.answers),
    lookups.forInstaller.addresses,
    nearMiss?.addresses ?? [],
    await outsideApiAddresses(lookups),
  ];
  return sources.find((addresses) => addresses.length > 0) ?? [];
}

function missFinding(lookups: RecordLookups, misses: Misses<NamedAnswer>, guess: string[]): FindingBody {
  const { context, target, answers, forInstaller } = lookups;
  const [first] = misses;
  const isPartial = coversOnlySomeNames(lookups, misses);
  const isOnlyInHostsFile = usableAddresses(answers).length === 0 && forInstaller.hostsFile.length > 0;
  const finding = addressMissFinding(context, {
    name: isPartial && isUnanswered(first) ? first.name : target,
    queried: first.name,
    misses,
    hostsFileName: isOnlyInHostsFile ? forInstaller.name : undefined,
    addRecords: clusterRecordFix(lookups, guess),
  });
  if (!isPartial || isUnanswered(first) || isOnlyInHostsFile) return finding;
  const message = `${target} must be a wildcard, but only some names under it resolve. ${finding.message}`;
  return { ...finding, code: 'not-a-wildcard', message };
}

/** A sentence on the DNS servers that do have the record, or nothing. */
function describeOtherServers(answers: NamedAnswer[], misses: NamedAnswer[]): string {
  const failing = misses.map(({ nameserver }) => nameserver.label);
  const others = answers.filter(
    ({ usable, nameserver }) => usable.length > 0 && !failing.includes(nameserver.label),
  );
  return others.length > 0
    ? ` It resolves on ${listDnsServers(others)}, but nodes may ask any of their DNS servers.`
    : '';
}

export async function checkMissing(lookups: RecordLookups): Promise<FindingBody | undefined> {
  const { context, record, target, answers, forInstaller } = lookups;
  const misses = missesIn(answers, ({ usable }) => usable);
  if (!hasMiss(misses)) return skipIfNotLookedUp(target, answers);
  const hasNoAddress = usableAddresses(answers).length === 0;
  const isAbsent = hasNoAddress && ['nxdomain', 'no-data', 'refused'].includes(misses[0].outcome);
  const nearMiss = isAbsent && !context.cluster.isCloud ? await findNearMiss(lookups) : undefined;
  const finding = missFinding(lookups, misses, await guessAddresses(lookups, nearMiss));
  const message = `${finding.message}${describeOtherServers(answers, misses)}${nearMiss?.sentence ?? ''}`;
  if (isAbsent && context.cluster.isCloud) {
    const later = `On a cloud that is expected until you create the load balancers.${methodHint(context.settings, 'ipi')}`;
    return unverified(target, `${message} ${later}`, STEPS.cloud);
  }
  // The installer needs the name too, even where the nodes can do without.
  const stopsInstaller = forInstaller.addresses.length === 0 && record.need.installer === 'required';
  return {
    ...finding,
    message,
    survivable: stopsInstaller ? undefined : whyInstallSurvives(lookups),
    unverified: hasNoAddress,
    dependsOn: nameserverCauses(context, 'wrong-nameserver'),
  };
}
