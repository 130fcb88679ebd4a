export interface Challenge {
  /** In lower case, as the parameters' names are. */
  scheme: string;
  parameters: Record<string, string>;
}

const TOKEN = "[\\w!#$%&'*+.^`|~-]+";
const SCHEME = new RegExp(`^(${TOKEN})?\\s*`);
const PARAMETER = new RegExp(`(?:^|\\s*,\\s*)(${TOKEN})=(?:(${TOKEN})|"((?:[^"\\\\]|\\\\.)+)")`, 'gy');

/** One WWW-Authenticate line, as containers/image reads it: one challenge, up to the first malformed parameter. */
export function parseChallenge(line: string): Challenge {
  const [start = '', scheme = ''] = SCHEME.exec(line) ?? [];
  const parameters = [...line.slice(start.length).matchAll(PARAMETER)].map(
    ([, name = '', token, quoted = '']) =>
      [name.toLowerCase(), token ?? quoted.replace(/\\(.)/g, '$1')] as const,
  );
  return { scheme: scheme.toLowerCase(), parameters: Object.fromEntries(parameters) };
}
