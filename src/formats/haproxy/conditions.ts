// The conditions of rules. Each gives true, false, or undefined where only the daemon could tell.
import { canonicalAddress, parseRange } from '../../util/addresses.js';
import type { ClientConnection } from './types.js';
import { hasVariable } from './words.js';

type Truth = boolean | undefined;
export type AclTest = (client: ClientConnection) => Truth;

/** The value of `req.ssl_hello_type` for a client's first message. */
const CLIENT_HELLO = '1';

const unknown: AclTest = () => undefined;

const PREDEFINED = new Map<string, AclTest>([
  ['TRUE', () => true],
  ['FALSE', () => false],
  ['LOCALHOST', ({ source }) => matchesAddress(source, '127.0.0.0/8')],
]);

function some(truths: Truth[]): Truth {
  return truths.includes(true) || (truths.includes(undefined) ? undefined : false);
}

function not(truth: Truth): Truth {
  return truth === undefined ? undefined : !truth;
}

function every(truths: Truth[]): Truth {
  return not(some(truths.map(not)));
}

/** Runs only a simple pattern, which cannot take long and means the same in JavaScript as in PCRE. */
function matchesExpression(name: string, pattern: string): Truth {
  const isPlain = /^\^?([\w-]|\\?\.|\.[*+]){1,200}\$?$/.test(pattern) && pattern.split(/[*+]/).length <= 3;
  return isPlain ? new RegExp(pattern).test(name) : undefined;
}

const NAME_MATCHES = new Map<string, (name: string, pattern: string) => Truth>([
  ['str', (name, pattern) => name === pattern],
  ['beg', (name, pattern) => name.startsWith(pattern)],
  ['end', (name, pattern) => name.endsWith(pattern)],
  ['sub', (name, pattern) => name.includes(pattern)],
  ['dom', (name, pattern) => `.${name}.`.includes(`.${pattern.replace(/^\.|\.$/g, '')}.`)],
  ['reg', matchesExpression],
]);

const NAME_FETCH = /^(?:req[._]ssl_sni|ssl_fc_sni(?:_(\w+))?|(?:req\.)?hdr(?:_(\w+))?\(host\))(?:,lower)?$/i;

function matchesPort(port: number, pattern: string): Truth {
  const [, first, last = first] = /^(\d+)(?:[:-](\d+))?$/.exec(pattern) ?? [];
  return first === undefined ? undefined : port >= Number(first) && port <= Number(last);
}

function matchesAddress(address: string | undefined, pattern: string): Truth {
  if (address === undefined) return undefined;
  const exact = canonicalAddress(pattern);
  return exact ? exact === address : parseRange(pattern)?.contains(address);
}

interface AclArguments {
  /** The value of `-m`. */
  method?: string;
  ignoresCase: boolean;
  patterns: string[];
}

/** Undefined for a flag that we cannot evaluate, such as `-f`, which reads a file. */
function parseAclArguments(words: string[]): AclArguments | undefined {
  const patterns = [...words];
  let method: string | undefined;
  let ignoresCase = false;
  while (patterns[0]?.startsWith('-')) {
    const flag = patterns.shift();
    if (flag === '-i') ignoresCase = true;
    else if (flag === '-m') method = patterns.shift();
    else if (flag !== '--') return undefined;
  }
  if (patterns[0] === 'eq') patterns.shift();
  return { method, ignoresCase, patterns };
}

function portCondition(patterns: string[]): AclTest {
  const isComparison = patterns.some((pattern) => /^[a-z]/.test(pattern));
  return isComparison ? unknown : ({ port }) => some(patterns.map((pattern) => matchesPort(port, pattern)));
}

/** `ssl_fc_sni` needs a listener that terminates TLS, `req.ssl_sni` one that passes it on, and a header needs plain HTTP. */
function canFetchName(fetch: string, { tls }: ClientConnection): boolean {
  if (fetch.startsWith('ssl_fc')) return tls === 'ended';
  return fetch.includes('sni') ? tls === 'passed' : tls !== 'passed';
}

function nameCondition(fetch: string, { method, ignoresCase, patterns }: AclArguments): AclTest {
  const parts = NAME_FETCH.exec(fetch);
  if (!parts) return unknown;
  // A fetch may end in its method, as in ssl_fc_sni_end and hdr_end(host).
  const [, sniMethod, headerMethod] = parts;
  const matches = NAME_MATCHES.get(method ?? sniMethod ?? headerMethod ?? 'str');
  if (!matches) return unknown;
  const wanted = patterns.map((pattern) => (ignoresCase ? pattern.toLowerCase() : pattern));
  return (client) =>
    canFetchName(fetch, client) && some(wanted.map((pattern) => matches(client.name, pattern)));
}

/** Takes the words after an ACL's name, or the words between braces. */
export function parseAcl([fetch = '', ...words]: string[]): AclTest {
  const acl = parseAclArguments(words);
  if (!acl || acl.patterns.some(hasVariable)) return unknown;
  const { patterns } = acl;
  if (fetch === 'dst_port') return portCondition(patterns);
  if (fetch === 'dst') return ({ address }) => some(patterns.map((each) => matchesAddress(address, each)));
  if (fetch === 'src') return ({ source }) => some(patterns.map((each) => matchesAddress(source, each)));
  if (/^req[._]ssl_hello_type$/.test(fetch))
    return ({ tls }) => tls === 'passed' && patterns.includes(CLIENT_HELLO);
  return nameCondition(fetch, acl);
}

/** The terms between each `or` and the next. Undefined when a brace is never closed. */
function parseAlternatives(words: string[], acls: Map<string, AclTest[]>): AclTest[][] | undefined {
  let terms: AclTest[] = [];
  const alternatives = [terms];
  let isNegated = false;
  for (let at = 0; at < words.length; at++) {
    const written = words[at] ?? '';
    const word = written.replace(/^!+/, '');
    const negations = written.length - word.length;
    if (negations % 2 === 1) isNegated = !isNegated;
    if (word === 'or' || word === '||') {
      terms = [];
      alternatives.push(terms);
    } else if (word !== '') {
      const end = word === '{' ? words.indexOf('}', at) : at;
      if (end < 0) return undefined;
      const lines =
        word === '{'
          ? [parseAcl(words.slice(at + 1, end))]
          : (acls.get(word) ?? [PREDEFINED.get(word) ?? unknown]);
      const holds: AclTest = (client) => some(lines.map((line) => line(client)));
      terms.push(isNegated ? (client) => not(holds(client)) : holds);
      isNegated = false;
      at = end;
    }
  }
  return alternatives;
}

/** Whether a condition names an ACL that no line above defines. HAProxy's own are in capitals. */
export function namesUndefinedAcl([, ...words]: string[], acls: Map<string, AclTest[]>): boolean {
  const names = words
    .join(' ')
    .replace(/\{ .*? \}|!/g, ' ')
    .split(' ');
  return (
    !words.some(hasVariable) &&
    names.some((name) => /^[a-z]/.test(name) && !/^or$/i.test(name) && !acls.has(name))
  );
}

/** Takes the words from `if` or `unless` on. `acls` has every line of each ACL, and any one line may match. */
export function parseCondition([keyword, ...words]: string[], acls: Map<string, AclTest[]>): AclTest {
  if (keyword === undefined) return () => true;
  if (keyword !== 'if' && keyword !== 'unless') return unknown;
  const alternatives = parseAlternatives(words, acls);
  if (!alternatives) return unknown;
  return (client) => {
    const truth = some(alternatives.map((terms) => every(terms.map((term) => term(client)))));
    return keyword === 'if' ? truth : not(truth);
  };
}
