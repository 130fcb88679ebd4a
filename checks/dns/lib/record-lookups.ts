// Looks up one of the cluster's own records (api, api-int or *.apps), as the nodes and as this host.
import type { Context, DnsAnswer, NameRecord, Resolution } from '../../../src/built-in.js';
import { isClusterFamily } from '../../../src/cluster/families.js';
import { distinct } from '../../../src/util/lists.js';

const OPERATOR_ROUTES = ['oauth-openshift', 'console-openshift-console', 'canary-openshift-ingress-canary'];

/** One DNS server's answer for one name. */
export interface NamedAnswer extends DnsAnswer {
  name: string;
  /** The addresses of the IP families that the cluster has. */
  usable: string[];
}

export interface RecordLookups {
  context: Context;
  record: NameRecord;
  /** The record's name, which may be a wildcard. */
  target: string;
  /** The nodes' lookups: one for an API name, and several under the wildcard. */
  resolutions: Resolution[];
  /** The answers of all those lookups. */
  answers: NamedAnswer[];
  /** This host's own lookup. */
  forInstaller: Resolution;
}

/** Undefined when no DNS server answers. */
export async function lookUpRecord(
  context: Context,
  record: NameRecord,
  target: string,
): Promise<RecordLookups | undefined> {
  const { probes, site } = context;
  const under = (label: string): string => target.replace('*', label);
  const realNames = record.kind === 'apps' ? OPERATOR_ROUTES.map(under) : [target];
  const names = record.kind === 'apps' ? [...realNames, under(site.randomLabel)] : realNames;
  const ownLookups = realNames.map((name) => probes.installer.resolve(name));
  const resolutions = await Promise.all(
    names.map((name) => probes.node.resolve(name, { bothFamilies: true })),
  );
  if (resolutions.some(({ dnsIsDown }) => dnsIsDown)) return undefined;
  const answers = resolutions.flatMap((resolution) =>
    resolution.answers.map((answer) => ({
      ...answer,
      name: resolution.name,
      usable: answer.values.filter((address) => isClusterFamily(context.cluster, address)),
    })),
  );
  const inHostsFile = (await Promise.all(ownLookups)).find(({ hostsFile }) => hostsFile.length > 0);
  const forInstaller = inHostsFile ?? (await probes.installer.resolve(names[0] ?? target));
  return { context, record, target, resolutions, answers, forInstaller };
}

export function usableAddresses(answers: NamedAnswer[]): string[] {
  return distinct(answers.flatMap(({ usable }) => usable));
}

/** Whether `some` of the answers leave out one of the names that were tried under the wildcard. */
export function coversOnlySomeNames({ answers }: RecordLookups, some: NamedAnswer[]): boolean {
  const countNames = (each: NamedAnswer[]): number => distinct(each.map(({ name }) => name)).length;
  return countNames(some) < countNames(answers);
}

/** Where the API's outside name points, if this is the internal name. The two usually point to one address. */
export async function outsideApiAddresses({ context, record }: RecordLookups): Promise<string[]> {
  if (record.kind !== 'api-int') return [];
  return (await context.probes.node.resolve(`api.${context.cluster.domain}`)).addresses;
}
