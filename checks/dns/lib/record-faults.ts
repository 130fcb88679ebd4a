// The ways in which one of the cluster's own records is wrong. Each judge gives at most one finding.
import type { FindingBody } from '../../../src/built-in.js';
import { isClusterFamily } from '../../../src/cluster/families.js';
import { STEPS } from '../../../src/results/steps.js';
import { familyOf, leadsToSelf } from '../../../src/util/addresses.js';
import { distinct } from '../../../src/util/lists.js';
import { getent, quote } from '../../shared/commands.js';
import { nameserverCauses } from '../../shared/dhcp/causes.js';
import {
  contradicts,
  digFor,
  isUnanswered,
  listDnsServers,
  missesIn,
  notLookedUp,
  recordsFix,
} from '../../shared/dns.js';
import { addressMissFinding, describeInstallerMiss, hasMiss } from '../../shared/dns-miss.js';
import { unverified } from '../../shared/findings.js';
import { list, methodHint, withNameserverStep } from '../../shared/words.js';
import { findNearMiss, type RecordViews, type View } from './record-views.js';

export type Judge = (seen: RecordViews) => FindingBody | undefined | Promise<FindingBody | undefined>;

/** Why the install finishes although the nodes' nameservers get this record wrong, if it does. */
function whyNotNeeded({ context, record }: RecordViews): string | undefined {
  if (record.need.node === 'required') return undefined;
  if (context.cluster.method !== 'agent')
    return 'It can be put right while the install runs, but is needed before it ends.';
  return record.kind === 'apps'
    ? 'The nodes answer for it themselves, but users cannot open the console or log in.'
    : 'The nodes answer for it themselves, but other clients cannot use the name.';
}

function addRecordsFix(seen: RecordViews, guess: string[], verb?: string): string {
  const { record, target, context } = seen;
  const addresses =
    record.addresses.length > 0
      ? record.addresses
      : guess.filter((address) => !leadsToSelf(address) && isClusterFamily(context.cluster, address));
  const unknown = record.kind === 'apps' ? 'ingress address' : 'API address';
  return recordsFix(target, distinct(addresses), unknown, verb);
}

function fixFor(seen: RecordViews, guess: string[], verb: string): string {
  return withNameserverStep(seen.context.site, addRecordsFix(seen, guess, verb));
}

function addressesIn(views: View[]): string[] {
  return distinct(views.flatMap(({ usable }) => usable));
}

function isPartial({ views }: RecordViews, some: View[]): boolean {
  return distinct(some.map(({ name }) => name)).length < distinct(views.map(({ name }) => name)).length;
}

/** The finding for the misses, before any advice. */
function describeMissing(seen: RecordViews, misses: [View, ...View[]], guess: string[]): FindingBody {
  const { context, target, views, system } = seen;
  const [first] = misses;
  const isPartly = isPartial(seen, misses);
  const isOnlyInHostsFile = addressesIn(views).length === 0 && system.hostsFile.length > 0;
  const finding = addressMissFinding(context, {
    name: isPartly && isUnanswered(first) ? first.name : target,
    queried: first.name,
    misses,
    hostsFileName: isOnlyInHostsFile ? system.name : undefined,
    addRecords: addRecordsFix(seen, guess),
  });
  if (!isPartly || isUnanswered(first) || isOnlyInHostsFile) return finding;
  const message = `${target} must be a wildcard, but only some names under it resolve. ${finding.message}`;
  return { ...finding, code: 'not-a-wildcard', message };
}

export const missing: Judge = async (seen) => {
  const { context, record, views, system } = seen;
  const misses = missesIn(views, ({ usable }) => usable);
  if (!hasMiss(misses)) return notLookedUp(seen.target, views);
  const found = addressesIn(views);
  const isAbsent = found.length === 0 && ['nxdomain', 'no-data', 'refused'].includes(misses[0].outcome);
  const nearMiss = isAbsent && !context.cluster.isCloud ? await findNearMiss(seen) : undefined;
  const sibling =
    record.kind === 'api-int'
      ? (await context.probes.node.resolve(`api.${context.cluster.domain}`)).addresses
      : [];
  const guess =
    [found, system.addresses, nearMiss?.addresses ?? [], sibling].find((each) => each.length > 0) ?? [];

  const others = views.filter(
    (view) =>
      view.usable.length > 0 && !misses.some(({ nameserver }) => nameserver.label === view.nameserver.label),
  );
  const finding = describeMissing(seen, misses, guess);
  const contrast =
    others.length > 0
      ? ` It resolves on ${listDnsServers(others)}, but nodes may ask any of their DNS servers.`
      : '';
  const message = `${finding.message}${contrast}${nearMiss?.sentence ?? ''}`;
  if (isAbsent && context.cluster.isCloud) {
    const later = `On a cloud that is expected until you create the load balancers.${methodHint(context.settings, 'ipi')}`;
    return unverified(seen.target, `${message} ${later}`, STEPS.cloud);
  }
  // The installer needs the name too, even where the nodes can do without.
  const installerMisses = system.addresses.length === 0 && record.need.installer === 'required';
  return {
    ...finding,
    message,
    survivable: installerMisses ? undefined : whyNotNeeded(seen),
    unverified: found.length === 0,
    dependsOn: nameserverCauses(context, 'wrong-nameserver'),
  };
};

function wrongAnswer(
  seen: RecordViews,
  isWrong: (address: string) => boolean,
  code: string,
  expectation: string,
): FindingBody | undefined {
  const wrong = seen.views.filter(({ usable }) => usable.some(isWrong));
  const [first] = wrong;
  if (!first) return undefined;
  const name = isPartial(seen, wrong) ? first.name.replace(seen.context.site.randomLabel, '*') : seen.target;
  return {
    status: 'problem',
    code,
    vantage: 'node',
    message: `${name} ${expectation}, but on ${listDnsServers(wrong)} it points to ${list(addressesIn(wrong).filter(isWrong))}.`,
    fix: fixFor(
      { ...seen, target: name },
      addressesIn(seen.views).filter((address) => !isWrong(address)),
      'Replace its records',
    ),
    reproduce: digFor(seen.context, first, name.replace('*', 'any-name')),
  };
}

export const loopback: Judge = (seen) =>
  wrongAnswer(seen, leadsToSelf, 'loopback', 'must be reachable from every node');

export const notExpected: Judge = (seen) => {
  const { addresses } = seen.record;
  const { cluster } = seen.context;
  const isWrong = (address: string): boolean => contradicts(addresses, address);
  const finding = wrongAnswer(seen, isWrong, 'wrong-address', `should point to ${list(addresses)}`);
  // A lone node is often reached through an address that is translated to its own.
  const mayBeTranslated = (cluster.singleNode && seen.record.kind !== 'api-int') || cluster.isCloud;
  if (!finding || !mayBeTranslated) return finding;
  return {
    ...finding,
    uncertainty: 'That address may be translated to the right one.',
    step: 'If it is, name it under loadBalancer in the settings.',
  };
};

export const disagreement: Judge = async (seen) => {
  const { context, record, target, views } = seen;
  const all = addressesIn(views);
  const isShared = (address: string): boolean => views.every(({ usable }) => usable.includes(address));
  const isAgreed = (family: number): boolean =>
    all.some((address) => familyOf(address) === family && isShared(address));
  const disputed = all.filter(
    (address) => !isAgreed(familyOf(address)) && !record.addresses.includes(address),
  );
  const [first] = views;
  if (!first || disputed.length < 2) return undefined;
  const outcomes = await Promise.all(
    disputed.map((address) => context.probes.node.tcp(address, record.kind === 'apps' ? 443 : 6443)),
  );
  const dead = disputed.filter((_, index) => !['connected', 'untried'].includes(outcomes[index] ?? ''));
  const alive = disputed.filter((_, index) => outcomes[index] === 'connected');
  const answers = distinct(
    views.map(({ nameserver, usable }) => `${nameserver.label} gives ${list(usable)}`),
  );
  const tried = dead.length > 0 ? ` No balancer answers on ${list(dead)}.` : '';
  const verdict = alive.length === disputed.length ? ' A balancer answers on each address.' : tried;
  return {
    status: 'problem',
    survivable:
      alive.length === disputed.length
        ? 'The install works while both lead to the same nodes.'
        : whyNotNeeded(seen),
    uncertainty:
      dead.length === 0 && alive.length < disputed.length
        ? 'Not every address was tried for a balancer.'
        : undefined,
    code: 'servers-disagree',
    vantage: 'node',
    message: `The answers for ${target} share no address: ${answers.join('; ')}.${verdict}`,
    fix: fixFor(seen, alive, 'Give every nameserver the same records, and raise the zone serial'),
    reproduce: distinct(views.map((view) => digFor(context, view, first.name))).join('; '),
  };
};

export const installerDiffers: Judge = (seen) => {
  const { context, record, views, system } = seen;
  const inDns = distinct(views.flatMap(({ values }) => values));
  // The shell's proxy resolves the name in place of this host.
  if (
    !record.need.installer ||
    context.probes.installer.route(`https://${system.name}:${record.kind === 'apps' ? 443 : 6443}`).via !==
      'direct'
  )
    return undefined;
  const base = { vantage: 'installer', reproduce: getent(system.name) } as const;
  if (system.hostsFile.length > 0 && !system.hostsFile.some((address) => inDns.includes(address))) {
    return {
      ...base,
      status: 'problem',
      code: 'hosts-file-override',
      message: `This host's /etc/hosts gives ${list(system.hostsFile)} for ${system.name}, but DNS gives ${list(inDns)}.`,
      consequence:
        'This host and the nodes reach different servers under one name, so the install seems to hang.',
      fix: `Remove ${system.name} from /etc/hosts, or correct DNS if the file is right.`,
      reproduce: `grep -iF ${quote(system.name)} /etc/hosts`,
    };
  }
  if (system.addresses.some((address) => !leadsToSelf(address))) return undefined;
  return {
    ...base,
    status: 'problem',
    code: 'installer-cannot-resolve',
    message: describeInstallerMiss(system, inDns),
    consequence: 'The installer never sees the API come up, and gives up.',
    survivable: record.kind === 'apps' ? 'You cannot open the console or log in from this host.' : undefined,
    fix: `Point this host's /etc/resolv.conf at ${listDnsServers(views)}, or have its own nameserver forward the zone there.`,
  };
};
