// Reads YAML as it was written, for the parts of a file that the installer hands on unread, such as networkConfig.
import type { Location } from '../util/location.js';
import type { Document, Entry, Tree } from './document.js';
import { itemsAt, walk, type TreeAccess } from './paths.js';

/** A place in a file, and what is written there. It has no `tree` when nothing, or null, is written. */
export interface YamlNode {
  tree?: Tree;
  at: Location;
}

/** The installer ignores the letter case of its own keys. */
const INSTALLER_KEYS: TreeAccess<Tree> = {
  field: (map, key) => entriesOf(map).find((entry) => entry.key.toLowerCase() === key.toLowerCase())?.value,
  items: (list) => (list.kind === 'list' ? list.items : []),
};

function entriesOf(tree: Tree | undefined): Entry[] {
  return tree?.kind === 'map' ? tree.entries : [];
}

function unlessNull(tree: Tree | undefined): Tree | undefined {
  const isNull = tree?.kind === 'scalar' && tree.isPlain && /^(|~|null|Null|NULL)$/.test(tree.text);
  return isNull ? undefined : tree;
}

/** An absent node gets its parent's line. In a file without useful lines, no node gets one. */
function nodeBelow({ at }: YamlNode, path: string, line?: number, tree?: Tree): YamlNode {
  return { tree: unlessNull(tree), at: { file: at.file, line: at.line && (line ?? at.line), path } };
}

/** The node at a path of the installer's own fields. Go on from there with `child` and `itemsOf`. */
export function yamlNodeAt({ tree, locate }: Document<unknown>, path: string): YamlNode {
  const [field] = walk(tree, path, INSTALLER_KEYS);
  return { tree: unlessNull(field?.value), at: locate(path) };
}

/** Goes down one level for each key. Letter case counts, and a key may contain dots. */
export function child(node: YamlNode, ...keys: string[]): YamlNode {
  return keys.reduce((parent, key) => {
    const entry = entriesOf(parent.tree).find((each) => each.key === key);
    return nodeBelow(parent, `${parent.at.path}.${key}`, entry?.line, entry?.value);
  }, node);
}

export function itemsOf(node: YamlNode): YamlNode[] {
  const items = node.tree?.kind === 'list' ? node.tree.items : [];
  return itemsAt(items, node.at.path).map(([item, path]) => nodeBelow(node, path, item.line, item));
}

export function keysOf({ tree }: YamlNode): string[] {
  return entriesOf(tree).map(({ key }) => key);
}

/** Empty for a map, a list or nothing. */
export function textOf({ tree }: YamlNode): string {
  return tree?.kind === 'scalar' ? tree.text : '';
}
