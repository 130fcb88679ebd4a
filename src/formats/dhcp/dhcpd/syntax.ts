// Splits a dhcpd.conf into statements.
import type { Location } from '../../../util/location.js';
import type { UserError } from '../../../util/user-error.js';
import { daemonFileError, MAX_DEPTH, tooDeep } from '../server-files.js';

export interface Token {
  text: string;
  quoted: boolean;
}

export interface Statement {
  /** In lower case, since dhcpd ignores a keyword's. */
  keyword: string;
  args: Token[];
  block?: Statement[];
  location: Location;
}

const TOKEN = /\s+|#.*|"[^"\\]*(?:\\[^][^"\\]*){0,4096}"|!=|~[=~]|[^\s{};,()="#!~]+|[^]/g;
const ESCAPES: Record<string, string> = { t: '\t', r: '\r', n: '\n', b: '\b' };

export const dhcpdError = (location: Location, cause: string): UserError =>
  daemonFileError('dhcpd', location, cause);

/** A token as a keyword or a sign, which a string never is. */
export function wordOf(token: Token | undefined): string {
  return token && !token.quoted ? token.text.toLowerCase() : '';
}

function unquote(text: string): string {
  return text.slice(1, -1).replace(/\\([0-3][0-7]{2}|x[\da-f]{2}|[^])/gi, (_, escape: string) => {
    if (escape.length === 1) return ESCAPES[escape] ?? escape;
    return String.fromCharCode(/^x/i.test(escape) ? parseInt(escape.slice(1), 16) : parseInt(escape, 8));
  });
}

export function statementsIn(text: string, file: string): Statement[] {
  const top: Statement[] = [];
  const open: Statement[] = [];
  let current: Statement | undefined;
  let line = 1;
  for (const [raw] of text.matchAll(TOKEN)) {
    const location = { file, line, path: '' };
    line += raw.split('\n').length - 1;
    if (/^[\s#]/.test(raw)) continue;
    if (raw === '"') throw dhcpdError(location, 'a quote is never closed');
    // The braces in an option's definition hold its types.
    const isSign = current?.keyword !== 'option' || wordOf(current.args[1]) !== 'code';
    if (raw === '}' && isSign) {
      if (current) throw dhcpdError(current.location, 'a semicolon is missing');
      if (!open.pop()) throw dhcpdError(location, 'this } closes nothing');
    } else if (raw === ';') {
      const mayFollow = /^(key|failover)$/.test((open.at(-1)?.block ?? top).at(-1)?.keyword ?? '');
      if (!current && !mayFollow)
        throw dhcpdError(location, 'this semicolon ends no statement; none follows a }');
      current = undefined;
    } else if (raw === '{' && isSign) {
      if (!current) throw dhcpdError(location, 'this { follows no declaration');
      current.block = [];
      if (open.push(current) > MAX_DEPTH) throw tooDeep(location);
      current = undefined;
    } else if (current) {
      const quoted = raw.startsWith('"');
      current.args.push({ text: quoted ? unquote(raw) : raw, quoted });
    } else {
      if (!/^[a-z][\w.:-]*$/i.test(raw)) throw dhcpdError(location, 'a statement must start with a keyword');
      current = { keyword: raw.toLowerCase(), args: [], location };
      (open.at(-1)?.block ?? top).push(current);
    }
  }
  if (current) throw dhcpdError(current.location, 'a semicolon is missing');
  const unclosed = open.at(-1);
  if (unclosed) throw dhcpdError(unclosed.location, 'the { of this declaration is never closed');
  return top;
}

/** The values of `a, b, c`. */
export function listIn(args: Token[], location: Location): Token[] {
  if (args.length % 2 === 0 || args.some((token, index) => (wordOf(token) === ',') !== (index % 2 === 1))) {
    throw dhcpdError(location, 'a value, a comma or the semicolon is missing');
  }
  return args.filter((_, index) => index % 2 === 0);
}

const NEEDS_BLOCK = /^(shared-network|subnet|pool|group|host|class|if|elsif|else)$/;
const MAY_HAVE_BLOCK = /^(subclass|key|zone|on|switch|failover|vendor-class|user-class|.*6)$/;
const ONE_VALUE = /^(.*-lease-time|ddns-update-style|log-facility)$/;
const TAKES_KEYWORDS = /^(match|spawn|host-identifier|default|supersede|append|prepend)$/;
const STARTS =
  /^(option|range|filename|next-server|fixed-address|hardware|subnet|host|include|.*-lease-time)$/;

/** A lost semicolon joins two statements. */
export function checkEnding({ keyword, args, block, location }: Statement): void {
  if (NEEDS_BLOCK.test(keyword)) {
    if (!block) throw dhcpdError(location, `${keyword} needs a block in { }`);
    return;
  }
  const words = args.map(wordOf);
  const isExpression = words.includes('=') || words.includes('(') || TAKES_KEYWORDS.test(keyword);
  const rest = words.slice(keyword === 'option' ? 1 : 0, -1);
  const runsOn =
    (keyword === 'authoritative' && words.length > 0) ||
    (!isExpression &&
      (rest.some((word) => STARTS.test(word)) || (ONE_VALUE.test(keyword) && rest.length > 0)));
  if (runsOn || (block && !MAY_HAVE_BLOCK.test(keyword)))
    throw dhcpdError(location, 'a semicolon is missing');
}
