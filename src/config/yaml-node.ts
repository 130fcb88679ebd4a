// Walks what was written, for the parts of a file that another program than the installer reads.
import type { Location } from '../util/location.js';
import type { Document, Tree } from './document.js';

/** A place in a file. It has no `tree` when nothing, or null, is written there. */
export interface YamlNode {
  tree?: Tree;
  at: Location;
}

function spotOf(parent: YamlNode, path: string, line?: number, tree?: Tree): YamlNode {
  const isNull = tree?.kind === 'scalar' && tree.isPlain && /^(|~|null|Null|NULL)$/.test(tree.text);
  // A file without useful lines gets none here either.
  const at = { file: parent.at.file, line: parent.at.line && (line ?? parent.at.line), path };
  return { tree: isNull ? undefined : tree, at };
}

export function keysOf({ tree }: YamlNode): string[] {
  return tree?.kind === 'map' ? tree.entries.map(({ key }) => key) : [];
}

/** Letter case counts. */
export function child(spot: YamlNode, ...keys: string[]): YamlNode {
  return keys.reduce((parent, key) => {
    const entry =
      parent.tree?.kind === 'map' ? parent.tree.entries.find((each) => each.key === key) : undefined;
    return spotOf(parent, `${parent.at.path}.${key}`, entry?.line, entry?.value);
  }, spot);
}

export function itemsOf(spot: YamlNode): YamlNode[] {
  const items = spot.tree?.kind === 'list' ? spot.tree.items : [];
  return items.map((item, index) => spotOf(spot, `${spot.at.path}[${index}]`, item.line, item));
}

/** Empty for a map, a list or nothing. */
export function textOf({ tree }: YamlNode): string {
  return tree?.kind === 'scalar' ? tree.text : '';
}

/** Follows a path of the installer's own fields, whose letter case it ignores. */
export function spotAt({ tree: root, locate }: Document<unknown>, path: string): YamlNode {
  let tree: Tree | undefined = root;
  for (const step of path.toLowerCase().match(/\w+/g) ?? []) {
    if (tree?.kind === 'map') tree = tree.entries.find(({ key }) => key.toLowerCase() === step)?.value;
    else tree = tree?.kind === 'list' ? tree.items[Number(step)] : undefined;
  }
  return spotOf({ at: locate(path) }, path, undefined, tree);
}
