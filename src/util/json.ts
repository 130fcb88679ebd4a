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

/** A value of three bytes takes twenty times that in memory, so a limit on bytes is not enough. */
const MAX_REPLY_VALUES = 250_000;
/** For Ignition files and the installer's state. */
export const MAX_FILE_VALUES = 1_000_000;
const MAX_DEPTH = 100;

/** Without building anything. It stops counting beyond `most`. */
export function measureJson(text: string, most: number): { values: number; depth: number } {
  let [values, depth, open, isInString] = [0, 0, 0, false];
  for (let at = 0; at < text.length && values <= most; at++) {
    const character = text[at];
    if (character === '"') isInString = !isInString;
    else if (isInString) at += Number(character === '\\');
    else if (character === ',') values++;
    else if (character === '}' || character === ']') open--;
    else if (character === '{' || character === '[') {
      values++;
      depth = Math.max(depth, ++open);
    }
  }
  return { values, depth };
}

/** The limit that JSON is beyond, as a clause. */
export function jsonExcess(text: string, most: number): string | undefined {
  if (!/^\s*[[{]/.test(text)) return undefined;
  const { values, depth } = measureJson(text, most);
  if (depth > MAX_DEPTH) return `it has more than ${MAX_DEPTH} levels of nesting`;
  return values > most ? `it has more than ${most.toLocaleString('en')} JSON values` : undefined;
}

/** Undefined for what is no JSON, or is beyond the limits. */
export function parseJson(text: string, most = MAX_REPLY_VALUES): unknown {
  if (jsonExcess(text, most)) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
