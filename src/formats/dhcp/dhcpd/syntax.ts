// Splits a dhcpd.conf into statements.
import type { Location } from '../../../util/location.js';
import type { UserError } from '../../../util/user-error.js';
import { daemonFileError, MAX_DEPTH, nestingError } from '../server-files.js';

export interface Token {
  text: string;
  quoted: boolean;
}

export interface Statement {
  /** In lower case, since dhcpd ignores the case of keywords. */
  keyword: string;
  args: Token[];
  block?: Statement[];
  location: Location;
}

const TOKEN = /\s+|#.*|"[^"\\]*(?:\\[^][^"\\]*){0,4096}"|!=|~[=~]|[^\s{};,()="#!~]+|[^]/g;
const ESCAPES: Record<string, string> = { t: '\t', r: '\r', n: '\n', b: '\b' };

export const dhcpdError = (location: Location, cause: string): UserError =>
  daemonFileError('dhcpd', location, cause);

/** The token as a keyword or an operator, in lower case. Empty for a quoted string. */
export function wordOf(token: Token | undefined): string {
  return token && !token.quoted ? token.text.toLowerCase() : '';
}

function unquote(text: string): string {
  return text.slice(1, -1).replace(/\\([0-3][0-7]{2}|x[\da-f]{2}|[^])/gi, (_, escape: string) => {
    if (escape.length === 1) return ESCAPES[escape] ?? escape;
    return String.fromCharCode(/^x/i.test(escape) ? parseInt(escape.slice(1), 16) : parseInt(escape, 8));
  });
}

function tokenOf(raw: string): Token {
  const quoted = raw.startsWith('"');
  return { text: quoted ? unquote(raw) : raw, quoted };
}

/** Builds the tree of statements, one token at a time. */
class StatementTree {
  readonly #top: Statement[] = [];
  /** The statements whose `{` is not closed yet, outermost first. */
  readonly #open: Statement[] = [];
  /** The statement that is still taking arguments. */
  #current?: Statement;

  add(token: string, location: Location): void {
    // The braces in an option's definition hold its types, and are not a block.
    const inDefinition = this.#current?.keyword === 'option' && wordOf(this.#current.args[1]) === 'code';
    if (token === ';') this.#endStatement(location);
    else if (token === '{' && !inDefinition) this.#openBlock(location);
    else if (token === '}' && !inDefinition) this.#closeBlock(location);
    else if (this.#current) this.#current.args.push(tokenOf(token));
    else this.#startStatement(token, location);
  }

  finish(): Statement[] {
    this.#requireSemicolon();
    const unclosed = this.#open.at(-1);
    if (unclosed) throw dhcpdError(unclosed.location, 'the { of this declaration is never closed');
    return this.#top;
  }

  get #block(): Statement[] {
    return this.#open.at(-1)?.block ?? this.#top;
  }

  #startStatement(keyword: string, location: Location): void {
    if (!/^[a-z][\w.:-]*$/i.test(keyword))
      throw dhcpdError(location, 'a statement must start with a keyword');
    this.#current = { keyword: keyword.toLowerCase(), args: [], location };
    this.#block.push(this.#current);
  }

  #endStatement(location: Location): void {
    const mayFollowBlock = /^(key|failover)$/.test(this.#block.at(-1)?.keyword ?? '');
    if (!this.#current && !mayFollowBlock)
      throw dhcpdError(location, 'this semicolon ends no statement; a } takes no semicolon');
    this.#current = undefined;
  }

  #openBlock(location: Location): void {
    if (!this.#current) throw dhcpdError(location, 'this { follows no declaration');
    this.#current.block = [];
    this.#open.push(this.#current);
    if (this.#open.length > MAX_DEPTH) throw nestingError(location);
    this.#current = undefined;
  }

  #closeBlock(location: Location): void {
    this.#requireSemicolon();
    if (!this.#open.pop()) throw dhcpdError(location, 'this } closes nothing');
  }

  #requireSemicolon(): void {
    if (this.#current) throw dhcpdError(this.#current.location, 'a semicolon is missing');
  }
}

export function statementsIn(text: string, file: string): Statement[] {
  const tree = new StatementTree();
  let line = 1;
  for (const [token] of text.matchAll(TOKEN)) {
    const location = { file, line, path: '' };
    line += token.split('\n').length - 1;
    if (token === '"') throw dhcpdError(location, 'a quote is never closed');
    const isSpaceOrComment = /^[\s#]/.test(token);
    if (!isSpaceOrComment) tree.add(token, location);
  }
  return tree.finish();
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
const STARTS_STATEMENT =
  /^(option|range|filename|next-server|fixed-address|hardware|subnet|host|include|.*-lease-time)$/;

/** Detects a missing semicolon, which makes two statements look like one. */
export function checkEnding({ keyword, args, block, location }: Statement): void {
  if (NEEDS_BLOCK.test(keyword)) {
    if (!block) throw dhcpdError(location, `${keyword} needs a block in { }`);
    return;
  }
  const words = args.map(wordOf);
  const isExpression = words.includes('=') || words.includes('(') || TAKES_KEYWORDS.test(keyword);
  const rest = words.slice(keyword === 'option' ? 1 : 0, -1);
  const runsIntoNext =
    (keyword === 'authoritative' && words.length > 0) ||
    (!isExpression &&
      (rest.some((word) => STARTS_STATEMENT.test(word)) || (ONE_VALUE.test(keyword) && rest.length > 0)));
  if (runsIntoNext || (block && !MAY_HAVE_BLOCK.test(keyword)))
    throw dhcpdError(location, 'a semicolon is missing');
}
