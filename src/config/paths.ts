// The syntax of a path in a config file, and the one function that follows it.
//
// A path names one field, as `platform.vsphere.apiVIPs[0]` does. A pattern is a path in which `[]` stands for
// every item of a list.

/** Matches one step: `[]`, an index such as `[0]`, or a key with the dot before it. */
const STEP = /\[(\d*)\]|\.?([^.[\]]+)/g;

/** How to go one level down in a tree whose nodes have the type `Node`. */
export interface TreeAccess<Node> {
  field(map: Node, key: string): Node | undefined;
  items(list: Node): Node[];
}

/** Each item of a list, with its path. */
export function itemsAt<T>(list: T[] | undefined, path: string): [item: T, path: string][] {
  return (list ?? []).map((item, index) => [item, `${path}[${index}]`]);
}

/** The fields that a pattern names. An absent field has a path and no value, and an absent list has no items. */
export function walk<Node>(
  root: Node,
  pattern: string,
  access: TreeAccess<Node>,
): { path: string; value?: Node }[] {
  let fields: { path: string; value?: Node }[] = [{ path: '', value: root }];
  for (const [step, index, key] of pattern.matchAll(STEP)) {
    fields = fields.flatMap(({ path, value }) => {
      if (value === undefined) return step === '[]' ? [] : { path: path + step };
      if (key !== undefined) return { path: path + step, value: access.field(value, key) };
      const items = access.items(value);
      if (step !== '[]') return { path: path + step, value: items[Number(index)] };
      return itemsAt(items, path).map(([item, itemPath]) => ({ path: itemPath, value: item }));
    });
  }
  return fields;
}

/** For plain objects and arrays, such as a document's `value`. */
export const PLAIN_VALUES: TreeAccess<unknown> = {
  field: (map, key): unknown => (typeof map === 'object' && map !== null ? Reflect.get(map, key) : undefined),
  items: (list): unknown[] => (Array.isArray(list) ? list : []),
};

/** `a.b[0]` gives `a.b`, `a.b` gives `a`, and `a` gives the empty path, which names the whole file. */
export function parentPath(path: string): string {
  return path.replace(/(^|[.[])[^.[]*$/, '');
}

/** True for the ancestor itself too. */
export function isWithin(path: string, ancestor: string): boolean {
  return path === ancestor || path.startsWith(`${ancestor}.`) || path.startsWith(`${ancestor}[`);
}

/** The path itself, then its parent, and so on up to a top-level key. */
export function pathAndAncestors(path: string): string[] {
  return path === '' ? [] : [path, ...pathAndAncestors(parentPath(path))];
}
