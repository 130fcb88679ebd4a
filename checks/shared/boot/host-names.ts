// A menu that was copied from another node's may keep that node's host name in ip=.
import type { Context, KnownNode } from '../../../src/built-in.js';
import { domainOf, shortName } from '../../../src/cluster/nodes/names.js';
import { distinct, groupBy } from '../../../src/util/lists.js';
import { curlUrl } from '../commands.js';
import { isStop } from './boot-files.js';
import type { BootPath, NodePaths } from './path.js';

function isSameName(a: string, b: string): boolean {
  return shortName(a) === shortName(b) && (!domainOf(a) || !domainOf(b) || domainOf(a) === domainOf(b));
}

/** Undefined where its entries differ, since a person then chooses. */
function nameAtBoot(node: KnownNode, paths: BootPath[]): string | undefined {
  const open = paths.filter(
    ({ entry, findings, uncertainty }) => entry && !uncertainty && !findings.some(isStop),
  );
  const given = distinct(open.map(({ entry }) => entry?.args.hostName));
  return given.length > 1
    ? undefined
    : (given[0] ?? node.name ?? node.sources.find(({ name }) => name)?.name);
}

/** The bootstrap machine is left out, since it never joins under its name. */
export function withHostNamesJudged({ nodes }: Context, followed: NodePaths[]): NodePaths[] {
  const pathsOf = new Map(followed.map(({ node, paths }) => [node, paths]));
  const named = nodes
    .filter(({ role }) => role !== 'bootstrap')
    .flatMap((node) => {
      const name = nameAtBoot(node, pathsOf.get(node) ?? []);
      return name ? [{ node, name }] : [];
    });
  const byName = groupBy(named, ({ name }) => shortName(name));

  const judge = ({ node, label }: NodePaths, path: BootPath): BootPath => {
    const name = path.entry?.args.hostName;
    if (!path.entry || !name || path.uncertainty || node.role === 'bootstrap' || isSameName(name, label))
      return path;
    const twin = byName
      .get(shortName(name))
      ?.find((each) => each.node !== node && isSameName(each.name, name));
    if (!twin) return path;
    const { location } = path.entry;
    const finding = {
      status: 'problem',
      code: 'wrong-host-name',
      target: label,
      location,
      message: `ip= gives it the host name ${name}, which ${twin.node.label} has too.`,
      consequence:
        'Two machines register as one node, so the cluster lacks one, and the other comes and goes.',
      fix: "Put the node's own name in the fifth field of ip=.",
      reproduce: `curl -sSk -m 5 --noproxy '*' ${curlUrl(location.file)}`,
    } as const;
    return { ...path, findings: [...path.findings, finding] };
  };
  return followed.map((each) => ({ ...each, paths: each.paths.map((path) => judge(each, path)) }));
}
