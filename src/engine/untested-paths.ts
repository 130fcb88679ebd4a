// A probe stands in for a node only if it takes a node's path. This says where one that passed did not.
import type { Context, Finding } from '../built-in.js';
import { STEPS } from '../results/steps.js';
import { unbracket } from '../util/addresses.js';
import { distinct, groupBy } from '../util/lists.js';
import type { AnyCheck } from './any-check.js';
import { isEstablished, type Graded } from './grade.js';

interface Path {
  name: string;
  /** Of the server, where the probe goes straight to it. */
  addresses(): Promise<string[]>;
}

/** Such an entry doubts a path that was seen to be open, and so hides no finding. */
export function isPathDoubt({ target }: { target: string }): boolean {
  return target === 'own-server' || target === 'node-path';
}

/** A path that failed, or is unverified already, needs no further doubt. */
function openPaths({ nodePaths = [] }: AnyCheck, context: Context, findings: Graded[]): Path[] {
  const { flows, probes, site } = context;
  const addressesOf = async (url: string): Promise<string[]> =>
    (await probes.node.resolve(unbracket(URL.parse(url)?.hostname ?? ''))).addresses;
  const nameservers: Path = {
    name: 'nameservers',
    addresses: () => Promise.resolve(site.nameservers.map(({ address }) => address)),
  };
  const connections = flows.connections
    .filter(({ kind, from }) => from === 'node' && nodePaths.includes(kind))
    .map(({ target, route, url }) => ({
      name: target,
      addresses: async () => (route.via === 'direct' ? addressesOf(url) : []),
    }));
  const byTarget = groupBy(findings, ({ target }) => target);
  const declared = nodePaths.includes('nameservers') ? [nameservers, ...connections] : connections;
  const targetUrls = ({ vantage, target }: Graded): string[] =>
    nodePaths.includes('urls') && vantage === 'node' && URL.parse(target)?.host ? [target] : [];
  const urls = findings
    .filter(({ target }) => byTarget.get(target)?.every(isEstablished))
    .flatMap((finding) => finding.fetched ?? targetUrls(finding));
  return [
    ...declared.filter(({ name }) => byTarget.get(name)?.every(isEstablished)),
    ...distinct(urls).map((url) => ({ name: url, addresses: () => addressesOf(url) })),
  ];
}

async function doubtAbout(path: Path, { site }: Context): Promise<Pick<Finding, 'target' | 'message'>[]> {
  if ((await path.addresses()).some(site.isOwnAddress)) {
    const message = `The server is ${site.via?.name ?? 'this host'} itself, so its firewall and ACLs are untested.`;
    return [{ target: 'own-server', message }];
  }
  const message = "Passed from outside the machine network, which is not the nodes' path.";
  return (await site.isOutside()) ? [{ target: 'node-path', message }] : [];
}

/** One entry for each reason to doubt the node paths that a check found open. */
export async function untestedPaths(
  check: AnyCheck,
  context: Context,
  findings: Graded[],
): Promise<Graded[]> {
  if (context.offline) return [];
  const uncertainties = await Promise.all(
    openPaths(check, context, findings).map(async (path) =>
      (await doubtAbout(path, context)).map((uncertainty) => ({ ...uncertainty, path: path.name })),
    ),
  );
  return [...groupBy(uncertainties.flat(), ({ target }) => target)].map(([target, alike]) => ({
    status: 'skip',
    unverified: true,
    vantage: 'node',
    target,
    message: alike[0].message,
    step: STEPS.via,
    evidence: alike.map(({ path }) => path),
  }));
}
