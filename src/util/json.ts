// Reads JSON that cannot be trusted: it may have any shape and any size.

/** The value at a path in parsed JSON of unknown shape. */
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

/** A value of three bytes takes twenty times that in memory, so a limit on bytes is not enough. */
const MAX_REPLY_VALUES = 250_000;
/** For Ignition files and the installer's state. */
export const MAX_FILE_VALUES = 1_000_000;
const MAX_DEPTH = 100;

/** Counts values and depth without parsing. It stops once there are more than `maxValues`. */
export function measureJson(text: string, maxValues: number): { values: number; depth: number } {
  let values = 0;
  let depth = 0;
  let open = 0;
  let isInString = false;
  for (let at = 0; at < text.length && values <= maxValues; at++) {
    const character = text[at];
    if (character === '"') isInString = !isInString;
    else if (isInString && character === '\\') at++;
    else if (isInString) continue;
    else if (character === ',') values++;
    else if (character === '}' || character === ']') open--;
    else if (character === '{' || character === '[') {
      values++;
      depth = Math.max(depth, ++open);
    }
  }
  return { values, depth };
}

/** Says which limit the JSON exceeds, if any, as a clause for a message. */
export function jsonExcess(text: string, maxValues: number): string | undefined {
  if (!/^\s*[[{]/.test(text)) return undefined;
  const { values, depth } = measureJson(text, maxValues);
  if (depth > MAX_DEPTH) return `it has more than ${MAX_DEPTH} levels of nesting`;
  return values > maxValues ? `it has more than ${maxValues.toLocaleString('en')} JSON values` : undefined;
}

/** Undefined for text that is not JSON, or exceeds the limits. */
export function parseJson(text: string, maxValues = MAX_REPLY_VALUES): unknown {
  if (jsonExcess(text, maxValues)) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
