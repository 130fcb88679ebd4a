// Finds two nodes with one host name. A menu that was copied from another node's may keep that node's name in ip=.
import type { Context, KnownNode } from '../../../src/built-in.js';
import { domainOf, shortName } from '../../../src/cluster/nodes/names.js';
import { distinct, groupBy } from '../../../src/util/lists.js';
import { showMenuCommand, stopsBoot, type PathFinding } from './path-findings.js';
import type { BootPath, NodePaths } from './path.js';

type NodesByShortName = Map<string, { node: KnownNode; name: string }[]>;

function isSameName(a: string, b: string): boolean {
  return shortName(a) === shortName(b) && (!domainOf(a) || !domainOf(b) || domainOf(a) === domainOf(b));
}

/** Undefined when the node's menu entries give different names, since a person then chooses. */
function nameAtBoot(node: KnownNode, paths: BootPath[]): string | undefined {
  const usable = paths.filter(
    ({ entry, findings, uncertainty }) => entry && !uncertainty && !findings.some(stopsBoot),
  );
  const inMenus = distinct(usable.map(({ entry }) => entry?.args.hostName));
  if (inMenus.length > 1) return undefined;
  return inMenus[0] ?? node.name ?? node.sources.find(({ name }) => name)?.name;
}

function checkHostName(
  { node, label }: NodePaths,
  { entry, uncertainty }: BootPath,
  nodesByName: NodesByShortName,
): PathFinding | undefined {
  const name = entry?.args.hostName;
  if (!name || uncertainty || node.role === 'bootstrap' || isSameName(name, label)) return undefined;
  const other = nodesByName
    .get(shortName(name))
    ?.find((each) => each.node !== node && isSameName(each.name, name));
  if (!other) return undefined;
  return {
    status: 'problem',
    code: 'wrong-host-name',
    target: label,
    location: entry.location,
    message: `ip= sets the host name ${name}, which ${other.node.label} has too.`,
    consequence:
      'Two machines register as one node. The cluster lacks a node, and the shared one is unstable.',
    fix: "Put the node's own name in the fifth field of ip=.",
    reproduce: showMenuCommand(entry.location.file),
  };
}

/** The bootstrap machine is left out, since it never joins the cluster under its name. */
export function withHostNameFindings({ nodes }: Context, followed: NodePaths[]): NodePaths[] {
  const pathsByNode = new Map(followed.map(({ node, paths }) => [node, paths]));
  const named = nodes
    .filter(({ role }) => role !== 'bootstrap')
    .flatMap((node) => {
      const name = nameAtBoot(node, pathsByNode.get(node) ?? []);
      return name ? [{ node, name }] : [];
    });
  const nodesByName = groupBy(named, ({ name }) => shortName(name));
  return followed.map((nodePaths) => ({
    ...nodePaths,
    paths: nodePaths.paths.map((path) => {
      const finding = checkHostName(nodePaths, path, nodesByName);
      return finding ? { ...path, findings: [...path.findings, finding] } : path;
    }),
  }));
}
