// The conditions of `use_backend`. Each gives true, false, or undefined where only the daemon could tell.
import { canonicalAddress, parseRange } from '../../util/addresses.js';
import type { ClientConnection } from './types.js';
import { hasVariable } from './words.js';

type Truth = boolean | undefined;
export type Test = (visit: ClientConnection) => Truth;

const unknown: Test = () => undefined;

function some(truths: Truth[]): Truth {
  return truths.includes(true) || (truths.includes(undefined) ? undefined : false);
}

function not(truth: Truth): Truth {
  return truth === undefined ? undefined : !truth;
}

function every(truths: Truth[]): Truth {
  return not(some(truths.map(not)));
}

/** Only a pattern that cannot take long, and that means the same to PCRE, is run. */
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

/** An ACL's words after its name, or those between braces. */
export function parseAcl([fetch = '', ...rest]: string[]): Test {
  let method: string | undefined;
  let ignoresCase = false;
  let at = 0;
  for (; rest[at]?.startsWith('-'); at++) {
    if (rest[at] === '-i') ignoresCase = true;
    else if (rest[at] === '-m') method = rest[++at];
    else if (rest[at] !== '--') return unknown;
  }
  const patterns = rest.slice(rest[at] === 'eq' ? at + 1 : at);
  if (patterns.some(hasVariable)) return unknown;
  if (fetch === 'dst_port') {
    const isComparison = patterns.some((pattern) => /^[a-z]/.test(pattern));
    return isComparison ? unknown : ({ port }) => some(patterns.map((pattern) => matchesPort(port, pattern)));
  }
  if (fetch === 'dst') return ({ address }) => some(patterns.map((each) => matchesAddress(address, each)));
  if (/^req[._]ssl_hello_type$/.test(fetch)) return ({ tls }) => tls === 'passed' && patterns.includes('1');

  const named = NAME_FETCH.exec(fetch);
  const matches = named && NAME_MATCHES.get(method ?? named[1] ?? named[2] ?? 'str');
  if (!matches) return unknown;
  const wanted = patterns.map((pattern) => (ignoresCase ? pattern.toLowerCase() : pattern));
  const seenIn = /^ssl_fc/.test(fetch) ? ['ended'] : /sni/.test(fetch) ? ['passed'] : ['ended', 'none'];
  return ({ name, tls }) => seenIn.includes(tls) && some(wanted.map((pattern) => matches(name, pattern)));
}

/** The words from `if` or `unless` on. `acls` has every line of each name, of which any may match. */
export function parseCondition([keyword, ...words]: string[], acls: Map<string, Test[]>): Test {
  if (keyword === undefined) return () => true;
  if (keyword !== 'if' && keyword !== 'unless') return unknown;
  let terms: Test[] = [];
  const alternatives = [terms];
  let isNegated = false;
  for (let at = 0; at < words.length; at++) {
    const written = words[at] ?? '';
    const word = written.replace(/^!+/, '');
    if ((written.length - word.length) % 2 === 1) isNegated = !isNegated;
    if (word === 'or' || word === '||') alternatives.push((terms = []));
    else if (word !== '') {
      const end = word === '{' ? words.indexOf('}', at) : at;
      if (end < 0) return unknown;
      const tests = word === '{' ? [parseAcl(words.slice(at + 1, end))] : (acls.get(word) ?? [unknown]);
      const holds: Test = (visit) => some(tests.map((test) => test(visit)));
      terms.push(isNegated ? (visit) => not(holds(visit)) : holds);
      isNegated = false;
      at = end;
    }
  }
  return (visit) => {
    const truth = some(alternatives.map((all) => every(all.map((term) => term(visit)))));
    return keyword === 'if' ? truth : not(truth);
  };
}
