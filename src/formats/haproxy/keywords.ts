// What each keyword inside a section does to that section.
import { canonicalAddress, leadsToSelf } from '../../util/addresses.js';
import type { Location } from '../../util/location.js';
import type { Unresolved } from '../site-files.js';
import { namesUndefinedAcl, parseAcl, parseCondition, type AclTest } from './conditions.js';
import type { HaproxyFile, HaproxySection } from './types.js';
import { FOREIGN_CHECKS } from './vocabulary.js';
import {
  hasVariable,
  healthCheckWords,
  isNotTcp,
  milliseconds,
  serverOptions,
  splitAddress,
  type ServerOptions,
} from './words.js';

/** Limits a section's unresolved lines and `http-check` words, since every section copies those of its `defaults`. */
const MAX_KEPT = 100;

/** A section that is still being read. */
export interface SectionDraft {
  section: HaproxySection;
  serverDefaults: ServerOptions;
  acls: Map<string, AclTest[]>;
  /** From a named `defaults` section, or in an `.if` block. */
  mayHaveOtherAcls: boolean;
}

export interface KeywordLine {
  config: HaproxyFile;
  draft: SectionDraft;
  /** The words after the keyword. */
  words: string[];
  location: Location;
}

/** Records a line that only HAProxy can evaluate. */
export function markUnresolved({ config, location }: KeywordLine, list: Unresolved[], what: string): void {
  if (list.length < MAX_KEPT) list.push({ what, location });
  config.unresolved.push({ what, location });
}

export function markUnknown(list: Location[], location: Location): void {
  if (list.length < MAX_KEPT) list.push(location);
}

function readBind(line: KeywordLine): void {
  const { config, draft, words, location } = line;
  // HAProxy warns, and does not listen.
  if (draft.section.kind === 'backend') return;
  const [addresses = '', ...options] = words;
  for (const word of addresses.split(',').filter((each) => !isNotTcp(each))) {
    const { host = '?', port } = splitAddress(word);
    const address = canonicalAddress(host);
    const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(port) ?? [];
    if (first === undefined || (host !== '' && !address)) {
      markUnresolved(line, config.unresolvedBinds, 'a bind line without a plain address and port');
    } else {
      const endsTls = options.includes('ssl');
      draft.section.binds.push({
        address,
        firstPort: Number(first),
        lastPort: Number(last),
        endsTls,
        expectsProxy: options.includes('accept-proxy'),
        location,
      });
    }
  }
}

function readServer(line: KeywordLine): void {
  const { section, serverDefaults } = line.draft;
  const [label = '', address = '', ...options] = line.words;
  const { host, port } = splitAddress(address);
  const { isDrained, ...stated } = serverOptions(serverDefaults, options);
  if (host === undefined && /^(<|[\d.]+(:|$))/.test(address) && !stated.mayStayUnresolved) {
    const cause = "the server's address is neither an address nor a host name";
    line.config.refusals.push({ cause, location: line.location });
  }
  if (!host || leadsToSelf(host) || host === 'localhost' || !/^([+-]?\d+)?$/.test(port)) {
    return markUnresolved(
      line,
      section.unresolvedServers,
      "a server without another machine's plain address",
    );
  }
  // No port, port 0, +N and -N all count from the port that the client connected to.
  const isRelative = !/^\d/.test(port) || Number(port) === 0;
  section.servers.push({
    ...stated,
    isDisabled: stated.isDisabled || isDrained === true,
    label,
    host,
    port: isRelative ? undefined : Number(port),
    portOffset: isRelative ? Number(port) : 0,
    location: { ...line.location, path: `${section.name}/${label}` },
  });
}

function readCondition({ config, draft, location }: KeywordLine, words: string[]): AclTest {
  if (!draft.mayHaveOtherAcls && namesUndefinedAcl(words, draft.acls))
    config.refusals.push({ cause: 'no acl line above defines a name in the condition', location });
  return parseCondition(words, draft.acls);
}

function readBackendRule(line: KeywordLine): void {
  const { config, draft, words, location } = line;
  const [backend = '', ...condition] = words;
  const test = readCondition(line, condition);
  const isComputed = backend.includes('%') || hasVariable(backend);
  if (isComputed) config.unresolved.push({ what: 'a backend chosen by a map or a variable', location });
  // When a rule with a computed backend matches, we cannot tell where it leads.
  const falseOrUnknown: AclTest = (client) => (test(client) === false ? false : undefined);
  draft.section.backendRules.push({ backend, applies: isComputed ? falseOrUnknown : test, location });
}

function readAcl({ draft: { acls }, words: [name = '', ...rest] }: KeywordLine): void {
  const tests = acls.get(name) ?? [];
  tests.push(parseAcl(rest));
  acls.set(name, tests);
}

const REJECTS = /^(reject|deny|silent-drop|tarpit)$/;
const HARMLESS_ACTION =
  /^(inspect-delay|redirect|return|capture|(add|del|set)-header|set-var\(.*|track-sc\d)$/;

/** `keyword [connection|session|content] ACTION ... [if|unless CONDITION]`. */
function readAction(line: KeywordLine, keyword: string): void {
  const { words, location } = line;
  const { section } = line.draft;
  const [phase, action = ''] = /^(connection|session|content)$/.test(words[0] ?? '') ? words : ['', ...words];
  const conditionAt = words.findIndex((word) => word === 'if' || word === 'unless');
  const applies = readCondition(line, conditionAt < 0 ? [] : words.slice(conditionAt));
  const rejects = REJECTS.test(action);
  if (rejects || action === 'accept' || action === 'allow')
    section.accessRules.push({ stage: `${keyword} ${phase}`, rejects, applies, location });
  else if (!HARMLESS_ACTION.test(action)) markUnknown(section.unknownLines, location);
  if (line.words.some((word) => /^(lua\.|set-dst)/.test(word)))
    markUnresolved(line, section.unresolved, 'a Lua or set-dst rule');
  if (line.words[0] === 'redirect' || line.words[0] === 'return') section.answersItself = true;
  if (line.words[0] === 'inspect-delay') section.waitsForHello = true;
}

function readLimit({ draft: { section }, words, location }: KeywordLine, keyword: string): void {
  const [name, value = ''] = keyword === 'timeout' ? words : [keyword, ...words];
  section.limits[name ?? ''] = { value: milliseconds(value) ?? 0, location };
}

function readOtherCheck({ draft: { section }, location }: KeywordLine, keyword: string): void {
  section.httpCheck = undefined;
  section.otherCheck = { value: keyword.replace('option ', ''), location };
}

type KeywordReader = (line: KeywordLine, keyword: string) => unknown;

const KEYWORDS = new Map<string, KeywordReader>([
  ['bind', readBind],
  ['server', readServer],
  ['use_backend', readBackendRule],
  ['acl', readAcl],
  ['tcp-request', readAction],
  ['tcp-response', readAction],
  ['http-request', readAction],
  ['timeout', readLimit],
  ['maxconn', readLimit],
  ['balance', ({ draft, words }) => (draft.section.balance = words[0])],
  ['redirect', ({ draft }) => (draft.section.answersItself = true)],
  ['disabled', ({ draft }) => (draft.section.isDisabled = true)],
  ['enabled', ({ draft }) => (draft.section.isDisabled = false)],
  ['mode', ({ draft, words: [value = ''], location }) => (draft.section.mode = { value, location })],
  [
    'default_backend',
    ({ draft, words: [value = ''], location }) => (draft.section.defaultBackend = { value, location }),
  ],
  [
    'default-server',
    ({ draft, words }) => (draft.serverDefaults = serverOptions(draft.serverDefaults, words)),
  ],
  [
    'option httpchk',
    ({ draft, words, location }) => (draft.section.httpCheck = { value: healthCheckWords(words), location }),
  ],
  ...['tcp-check', 'ssl-hello-chk', ...FOREIGN_CHECKS].map((name): [string, KeywordReader] => [
    `option ${name}`,
    readOtherCheck,
  ]),
  [
    'http-check',
    ({ draft: { section }, words }) =>
      (section.httpCheckRules = [...section.httpCheckRules, ...healthCheckWords(words)].slice(0, MAX_KEPT)),
  ],
  [
    'server-template',
    (line) => markUnresolved(line, line.draft.section.unresolvedServers, 'a server template'),
  ],
  ['use-server', (line) => markUnresolved(line, line.draft.section.unresolved, 'a use-server rule')],
  ['dispatch', (line) => markUnresolved(line, line.draft.section.unresolved, 'a dispatch address')],
]);

/** In other lines, a variable either changes nothing that we read, or is noticed when the rule is evaluated. */
const UNREADABLE_WITH_VARIABLE = ['bind', 'server', 'mode', 'default_backend', 'default-server'];

/** `isConditional`: the line is in an `.if` block. */
export function readKeyword(keyword: string, line: KeywordLine, isConditional: boolean): void {
  const read = KEYWORDS.get(keyword);
  if (!read) return;
  // These change no route, so a doubtful one is not worth a doubt about the whole section.
  if (isConditional && /^(timeout|maxconn|balance)$/.test(keyword)) return;
  if (isConditional && keyword === 'acl') line.draft.mayHaveOtherAcls = true;
  const { section } = line.draft;
  const isVariable = UNREADABLE_WITH_VARIABLE.includes(keyword) && line.words.some(hasVariable);
  if (!isConditional && !isVariable) return void read(line, keyword);
  const ofSection = keyword.startsWith('server') ? section.unresolvedServers : section.unresolved;
  const list = keyword === 'bind' ? line.config.unresolvedBinds : ofSection;
  markUnresolved(line, list, isConditional ? 'a line in an .if block' : 'an environment variable');
}
