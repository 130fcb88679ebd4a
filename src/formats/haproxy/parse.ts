// Reads what decides where a connection goes. Any other line is left to `haproxy -c`.
import { canonicalAddress, leadsToSelf } from '../../util/addresses.js';
import { distinct } from '../../util/lists.js';
import type { Location } from '../../util/location.js';
import { UserError } from '../../util/user-error.js';
import type { Unresolved } from '../site-files.js';
import { parseAcl, parseCondition, type Test } from './conditions.js';
import type { HaproxyFile, HaproxySection } from './types.js';
import {
  hasVariable,
  healthCheckWords,
  isNotTcp,
  secretsInLine,
  serverOptions,
  splitAddress,
  splitHaproxyLine,
  type ServerOptions,
} from './words.js';

const MAX_LINES = 50_000;
const MAX_LINE_LENGTH = 8192;
/** Of unresolved lines in one section, and of `http-check` words, which every heir of `defaults` copies. */
const MAX_KEPT = 100;

const OTHER_SECTIONS =
  /^(global|userlist|peers|resolvers|mailers|cache|program|ring|http-errors|fcgi-app|log-forward|log-profile|crt-store|traces|acme)$/;

/** A section that is still being read. One for `defaults` is never listed. */
interface Draft {
  section: HaproxySection;
  serverDefaults: ServerOptions;
  acls: Map<string, Test[]>;
}

interface Line {
  config: HaproxyFile;
  draft: Draft;
  /** After the keyword. */
  words: string[];
  location: Location;
}

function leave({ config, location }: Line, list: Unresolved[], what: string): void {
  if (list.length < MAX_KEPT) list.push({ what, location });
  config.unresolved.push({ what, location });
}

function readBind(line: Line): void {
  const { config, draft, words, location } = line;
  const [addresses = '', ...options] = words;
  for (const word of addresses.split(',').filter((each) => !isNotTcp(each))) {
    const { host = '?', port } = splitAddress(word);
    const address = canonicalAddress(host);
    const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(port) ?? [];
    if (first === undefined || (host !== '' && !address)) {
      leave(line, config.unresolvedBinds, 'a bind line without a plain address and port');
    } else {
      const endsTls = options.includes('ssl');
      draft.section.binds.push({
        address,
        firstPort: Number(first),
        lastPort: Number(last),
        endsTls,
        location,
      });
    }
  }
}

function readServer(line: Line): void {
  const { section, serverDefaults } = line.draft;
  const [label = '', address = '', ...options] = line.words;
  const { host, port } = splitAddress(address);
  if (!host || leadsToSelf(host) || host === 'localhost' || !/^([+-]?\d+)?$/.test(port)) {
    return leave(line, section.unresolvedMembers, "a server without another machine's plain address");
  }
  const isRelative = !/^\d/.test(port) || Number(port) === 0;
  section.members.push({
    ...serverOptions(serverDefaults, options),
    label,
    host,
    port: isRelative ? undefined : Number(port),
    portOffset: isRelative ? Number(port) : 0,
    location: { ...line.location, path: `${section.name}/${label}` },
  });
}

function readSwitch(line: Line): void {
  const { config, draft, words, location } = line;
  const [backend = '', ...condition] = words;
  const test = parseCondition(condition, draft.acls);
  const isComputed = backend.includes('%') || hasVariable(backend);
  if (isComputed) config.unresolved.push({ what: 'a backend chosen by a map or a variable', location });
  const applies: Test = isComputed ? (visit) => (test(visit) === false ? false : undefined) : test;
  draft.section.switches.push({ backend, applies, location });
}

function readAcl({ draft: { acls }, words: [name = '', ...rest] }: Line): void {
  const tests = acls.get(name) ?? [];
  tests.push(parseAcl(rest));
  acls.set(name, tests);
}

function readAction(line: Line): void {
  const { section } = line.draft;
  if (line.words.some((word) => /^(lua\.|set-dst)/.test(word)))
    leave(line, section.unresolved, 'a Lua or set-dst rule');
  if (line.words[0] === 'redirect' || line.words[0] === 'return') section.answersItself = true;
  if (line.words[0] === 'inspect-delay') section.waitsForHello = true;
}

const KEYWORDS = new Map<string, (line: Line) => unknown>([
  ['bind', readBind],
  ['server', readServer],
  ['use_backend', readSwitch],
  ['acl', readAcl],
  ['tcp-request', readAction],
  ['http-request', readAction],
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
  ['option tcp-check', ({ draft }) => (draft.section.httpCheck = undefined)],
  ['option ssl-hello-chk', ({ draft }) => (draft.section.httpCheck = undefined)],
  [
    'http-check',
    ({ draft: { section }, words }) =>
      (section.httpCheckRules = [...section.httpCheckRules, ...healthCheckWords(words)].slice(0, MAX_KEPT)),
  ],
  ['server-template', (line) => leave(line, line.draft.section.unresolvedMembers, 'a server template')],
  ['use-server', (line) => leave(line, line.draft.section.unresolved, 'a use-server rule')],
  ['dispatch', (line) => leave(line, line.draft.section.unresolved, 'a dispatch address')],
]);

/** A variable in any other line changes nothing that is read here, or is met when its rule is tried. */
const NEED_PLAIN_WORDS = ['bind', 'server', 'mode', 'default_backend', 'default-server'];

function readLine(keyword: string, line: Line, isConditional: boolean): void {
  const read = KEYWORDS.get(keyword);
  if (!read) return;
  const { section } = line.draft;
  const isVariable = NEED_PLAIN_WORDS.includes(keyword) && line.words.some(hasVariable);
  if (!isConditional && !isVariable) return void read(line);
  const ofSection = keyword.startsWith('server') ? section.unresolvedMembers : section.unresolved;
  const list = keyword === 'bind' ? line.config.unresolvedBinds : ofSection;
  leave(line, list, isConditional ? 'a line in an .if block' : 'an environment variable');
}

function newDraft(kind: HaproxySection['kind'], name: string, location: Location, defaults?: Draft): Draft {
  const inherited = defaults?.section;
  const section: HaproxySection = {
    isDisabled: false,
    answersItself: false,
    waitsForHello: false,
    httpCheckRules: [],
    ...inherited,
    kind,
    name,
    binds: [],
    switches: [],
    members: [],
    unresolvedMembers: [],
    unresolved: [...(inherited?.unresolved ?? [])],
    location,
  };
  const plain = { isBackup: false, isDisabled: false, isChecked: false, checksOverTls: false };
  return { section, serverDefaults: defaults?.serverDefaults ?? plain, acls: new Map() };
}

interface Part {
  file: string;
  text: string;
}

function linesOf({ text, file }: Part): { words: string[]; file: string; line: number }[] {
  const lines = text.split('\n');
  if (lines.length > MAX_LINES) throw new UserError(`${file} has more than ${MAX_LINES} lines.`);
  return lines.map((line, index) => {
    const place = `${file}:${index + 1}`;
    if (line.length > MAX_LINE_LENGTH)
      throw new UserError(`${place} is longer than ${MAX_LINE_LENGTH} characters.`);
    const words = splitHaproxyLine(line);
    if (!words) throw new UserError(`${place} opens a quote and never closes it, which HAProxy refuses.`);
    return { words, file, line: index + 1 };
  });
}

/** `source` is a file's text, or the files of a directory. */
export function parseHaproxy(source: string | Part[], file: string): HaproxyFile {
  const parts = typeof source === 'string' ? [{ file, text: source }] : source;
  const lines = parts.flatMap(linesOf);
  const secrets = distinct(lines.flatMap(({ words }) => secretsInLine(words)));
  const config: HaproxyFile = { file, sections: [], unresolvedBinds: [], unresolved: [], secrets };
  const namedDefaults = new Map<string, Draft>();
  let lastDefaults: Draft | undefined;
  let draft: Draft | undefined;
  let depth = 0;
  for (const {
    words: [first = '', ...rest],
    ...place
  } of lines) {
    const at = (path: string): Location => ({ ...place, path });
    if (first === '.if') depth++;
    else if (first === '.endif') depth = Math.max(depth - 1, 0);
    else if (OTHER_SECTIONS.test(first)) draft = undefined;
    else if (first === 'defaults' || first === 'frontend' || first === 'backend' || first === 'listen') {
      const isDefaults = first === 'defaults';
      const [name = first, ...after] = isDefaults && rest[0] === 'from' ? [first, ...rest] : rest;
      const from = after[0] === 'from' ? (after[1] ?? '') : undefined;
      const implied = isDefaults ? undefined : lastDefaults;
      const defaults = from === undefined ? implied : namedDefaults.get(from);
      draft = newDraft(isDefaults ? 'listen' : first, name, at(name), defaults);
      const line = { config, draft, words: after, location: at(name) };
      if (depth > 0) leave(line, draft.section.unresolved, 'a section in an .if block');
      if (from !== undefined && !defaults)
        leave(line, draft.section.unresolved, 'defaults from another file');
      if (isDefaults) namedDefaults.set(name, (lastDefaults = draft));
      else config.sections.push(draft.section);
      // HAProxy 1.5 takes an address after the name.
      if (after[0]?.includes(':')) readLine('bind', line, depth > 0);
    } else if (draft) {
      const [keyword, words] = first === 'option' ? [`option ${rest[0]}`, rest.slice(1)] : [first, rest];
      readLine(keyword, { config, draft, words, location: at(draft.section.name) }, depth > 0);
    }
  }
  if (config.sections.length === 0)
    throw new UserError(
      `${file} has no frontend, backend or listen section, so it is not an HAProxy configuration.`,
    );
  const unended = parts.find(({ text }) => text !== '' && !text.endsWith('\n'));
  if (unended)
    config.unendedLine = { file: unended.file, line: unended.text.split('\n').length, path: 'last-line' };
  return config;
}
