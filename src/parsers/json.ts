/** What lies at a path in parsed JSON of unknown shape. */
export function pick(value: unknown, ...path: string[]): unknown {
  return path.reduce(
    (parent, key) => (parent instanceof Object ? (parent as Record<string, unknown>)[key] : undefined),
    value,
  );
}

export function pickText(value: unknown, ...path: string[]): string {
  const found = pick(value, ...path);
  return typeof found === 'string' ? found : '';
}

export function pickList(value: unknown, ...path: string[]): unknown[] {
  const found = pick(value, ...path);
  return Array.isArray(found) ? found : [];
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
