// Gathers what each vantage sees of one of the cluster's own records: api, api-int or *.apps.
import type { Context, DnsAnswer, NameRecord, Resolution } from '../../../src/built-in.js';
import { isClusterFamily } from '../../../src/cluster/families.js';

const OPERATOR_ROUTES = ['oauth-openshift', 'console-openshift-console', 'canary-openshift-ingress-canary'];

/** One nameserver's answer for one name. */
export interface View extends DnsAnswer {
  name: string;
  /** Its addresses of the families that the cluster has. */
  usable: string[];
}

export interface RecordViews {
  context: Context;
  record: NameRecord;
  target: string;
  resolutions: Resolution[];
  views: View[];
  /** This host's own lookup. */
  system: Resolution;
}

/** Undefined when no nameserver answers. */
export async function gatherViews(
  context: Context,
  record: NameRecord,
  target: string,
): Promise<RecordViews | undefined> {
  const { probes, site } = context;
  const labels = record.kind === 'apps' ? [...OPERATOR_ROUTES, site.randomLabel] : [''];
  const names = labels.map((label) => target.replace('*', label));
  const lookups = names.slice(0, OPERATOR_ROUTES.length).map((name) => probes.installer.resolve(name));
  const resolutions = await Promise.all(
    names.map((name) => probes.node.resolve(name, { bothFamilies: true })),
  );
  if (resolutions.some(({ dnsIsDown }) => dnsIsDown)) return undefined;
  const views = resolutions.flatMap(({ name, answers }) =>
    answers.map((answer) => ({
      ...answer,
      name,
      usable: answer.values.filter((address) => isClusterFamily(context.cluster, address)),
    })),
  );
  const inHostsFile = (await Promise.all(lookups)).find(({ hostsFile }) => hostsFile.length > 0);
  return {
    context,
    record,
    target,
    resolutions,
    views,
    system: inHostsFile ?? (await probes.installer.resolve(names[0] ?? target)),
  };
}

export interface NearMiss {
  sentence: string;
  addresses: string[];
}

/** A record that was probably meant to be this one. */
export async function findNearMiss({ context, target }: RecordViews): Promise<NearMiss | undefined> {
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
      const [addresses, anything] = await Promise.all([addressesOf(name), addressesOf(`*.${under}`)]);
      return addresses.length > 0 && anything.length === 0
        ? [{ sentence: ` There is a record for ${name}, ${why}.`, addresses }]
        : [];
    }),
  );
  return found.flat()[0];
}
