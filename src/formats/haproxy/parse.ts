// Reads the sections of an HAProxy configuration, as far as they decide where a connection goes.
import { distinct } from '../../util/lists.js';
import type { Location } from '../../util/location.js';
import { UserError } from '../../util/user-error.js';
import { markUnknown, markUnresolved, readKeyword, type SectionDraft } from './keywords.js';
import { refusalsAcrossLines } from './refusals.js';
import { objectionTo } from './syntax.js';
import type { HaproxyFile, HaproxySection } from './types.js';
import { OTHER_SECTIONS, PROXY_SECTIONS } from './vocabulary.js';
import { secretsInLine, splitHaproxyLine } from './words.js';

const MAX_LINES = 50_000;
const MAX_LINE_LENGTH = 8192;

interface SourceFile {
  file: string;
  text: string;
}

interface SourceLine {
  words: string[];
  file: string;
  line: number;
}

function newDraft(
  kind: HaproxySection['kind'],
  name: string,
  location: Location,
  defaults?: SectionDraft,
): SectionDraft {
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
    backendRules: [],
    accessRules: [],
    limits: { ...inherited?.limits },
    // Rules in defaults apply in ways that we do not follow.
    unknownLines: inherited
      ? [...inherited.unknownLines, ...inherited.accessRules.slice(0, 1).map((rule) => rule.location)]
      : [],
    servers: [],
    unresolvedServers: [],
    unresolved: [...(inherited?.unresolved ?? [])],
    location,
  };
  const plain = { isBackup: false, isDisabled: false, isChecked: false, checksOverTls: false };
  const mayHaveOtherAcls = defaults !== undefined && (defaults.mayHaveOtherAcls || defaults.acls.size > 0);
  return { section, serverDefaults: defaults?.serverDefaults ?? plain, acls: new Map(), mayHaveOtherAcls };
}

function linesOf({ text, file }: SourceFile): SourceLine[] {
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

/** Takes the lines in order, and adds each section to `config`. */
class SectionReader {
  readonly #defaultsByName = new Map<string, SectionDraft>();
  #lastDefaults?: SectionDraft;
  /** Undefined in a section that has no effect on routing, such as `global`. */
  #current?: SectionDraft;
  /** The word that opened the section. */
  #opening?: string;
  #openIfBlocks = 0;

  constructor(readonly config: HaproxyFile) {}

  read({ words, file, line }: SourceLine): void {
    const [first, ...rest] = words;
    if (first === undefined) return;
    const at = (path: string): Location => ({ file, line, path });
    const isOtherSection = first === 'global' || OTHER_SECTIONS.includes(first);
    if (isOtherSection || PROXY_SECTIONS.includes(first)) this.#opening = first;
    else this.#checkWords(words, at);
    if (first === '.if') this.#openIfBlocks++;
    else if (first === '.endif') this.#openIfBlocks = Math.max(this.#openIfBlocks - 1, 0);
    else if (isOtherSection) this.#current = undefined;
    else if (first === 'defaults') this.#startDefaults(rest, at);
    else if (first === 'frontend' || first === 'backend' || first === 'listen')
      this.#startProxy(first, rest, at);
    else if (this.#current) {
      const draft = this.#current;
      const keyword = first === 'option' ? `option ${rest.shift()}` : first;
      const location = at(draft.section.name);
      readKeyword(keyword, { config: this.config, draft, words: rest, location }, this.#openIfBlocks > 0);
    } else if (this.#opening === 'global') this.#readGlobal(words, at('global'));
  }

  #readGlobal([keyword, value]: string[], location: Location): void {
    if (keyword === 'ssl-server-verify') this.config.skipsVerify = value !== 'required';
    if (keyword === 'maxconn') this.config.maxconn = { value: Number(value), location };
  }

  #checkWords(words: string[], at: (path: string) => Location): void {
    const location = at(this.#current?.section.name ?? 'global');
    const objection = OTHER_SECTIONS.includes(this.#opening ?? '')
      ? undefined
      : objectionTo(words, this.#opening);
    // HAProxy may skip an .if block.
    if (objection?.refusal && this.#openIfBlocks === 0)
      this.config.refusals.push({ cause: objection.refusal, location });
    else if (objection) markUnknown((this.#current?.section ?? this.config).unknownLines, location);
  }

  /** `defaults [NAME] [from NAME]`. It is read like a `listen` section, but is not added to the config. */
  #startDefaults(words: string[], at: (path: string) => Location): void {
    const [name = 'defaults', ...options] = words[0] === 'from' ? ['defaults', ...words] : words;
    this.#lastDefaults = this.#start('listen', at(name), options, undefined);
    this.#defaultsByName.set(name, this.#lastDefaults);
  }

  /** `frontend|backend|listen NAME [from NAME]`. */
  #startProxy(kind: HaproxySection['kind'], words: string[], at: (path: string) => Location): void {
    const [name = kind, ...options] = words;
    this.config.sections.push(this.#start(kind, at(name), options, this.#lastDefaults).section);
  }

  /** The location's path is the section's name. `implied` applies unless the options name other defaults. */
  #start(
    kind: HaproxySection['kind'],
    location: Location,
    options: string[],
    implied?: SectionDraft,
  ): SectionDraft {
    const [option = '', defaultsName = ''] = options;
    const defaults = option === 'from' ? this.#defaultsByName.get(defaultsName) : implied;
    const draft = newDraft(kind, location.path, location, defaults);
    const line = { config: this.config, draft, words: options, location };
    const isConditional = this.#openIfBlocks > 0;
    if (isConditional) markUnresolved(line, draft.section.unresolved, 'a section in an .if block');
    if (option === 'from' && !defaults)
      markUnresolved(line, draft.section.unresolved, 'defaults from another file');
    if (option.includes(':') && !isConditional) {
      this.config.refusals.push({
        cause: 'an address belongs on a "bind" line of its own',
        location,
        since: '1.6',
      });
      readKeyword('bind', line, false);
    }
    this.#current = draft;
    return draft;
  }
}

/** `source` is a file's text, or the files of a directory. */
export function parseHaproxy(source: string | SourceFile[], file: string): HaproxyFile {
  const files = typeof source === 'string' ? [{ file, text: source }] : source;
  const lines = files.flatMap(linesOf);
  const secrets = distinct(lines.flatMap(({ words }) => secretsInLine(words)));
  const config: HaproxyFile = {
    file,
    sections: [],
    unresolvedBinds: [],
    unresolved: [],
    refusals: [],
    unknownLines: [],
    secrets,
  };
  const reader = new SectionReader(config);
  for (const line of lines) reader.read(line);
  if (config.sections.length === 0)
    throw new UserError(
      `${file} has no frontend, backend or listen section, so it is not an HAProxy configuration.`,
    );
  config.refusals = config.refusals.concat(refusalsAcrossLines(config));
  const unended = files.find(({ text }) => text !== '' && !text.endsWith('\n'));
  if (unended)
    config.unendedLine = { file: unended.file, line: unended.text.split('\n').length, path: 'last-line' };
  return config;
}
