// Reads one log as a stream, and keeps what still counts at its end.
import { stripVTControlCharacters } from 'node:util';
import type { Log } from '../input/logs.js';
import { UserError } from '../util/user-error.js';
import type { LogLine } from './diagnosis.js';
import { messagesIn, TROUBLE } from './symptoms/index.js';
import { isNoise, ROLL_CALL } from './symptoms/noise.js';
import { NEW_RUN, STAGES } from './symptoms/stages.js';
import type { BuiltInSymptom } from './symptoms/symptom.js';
import { either } from './symptoms/words.js';

/** A line that is longer is read in pieces. */
const LONGEST_LINE = 64 * 1024;
/** A pasted fragment may be cut anywhere, so this much is read with no quick look first. */
const READ_CLOSELY = 200;
const MOST_PIECES = 6;
/** Logs repeat themselves, so the rows that a message matched are remembered for this many characters. */
const REMEMBERED = 2_000_000;
const TIME = /\d\d:\d\d:\d\d[.,\d]*/g;
/** A terminal or a ticket breaks a message into lines of about its width, and only the first starts like a log's. */
const WRAPPED_LINE = /^.{50,200}$/;
const NEW_MESSAGE =
  /^\s*(?:$|[[{$#*]|time=|level=|[A-Z]{4,}\b|[IWEF]\d{4} |\w{3} +\d+ \d\d:|\d{4}[-/]\d\d|\S+\[\d+\]:|\S+ {2})/;
/** Go joins its errors with colons, so one of these goes on only from a line that ends in one. */
const GO_ERROR = /^\s*(?:x509:|dial tcp|Get "|[Ee]rror:)/;
const ANY_STAGE = either(
  NEW_RUN,
  ...STAGES.flatMap(({ reachedBy, hintedBy = [], assumedFrom = [] }) =>
    [reachedBy, hintedBy, assumedFrom].flat(),
  ),
);

export interface Wanted {
  rows: BuiltInSymptom[];
  /** Plugins' patterns, which see the text as it is. */
  patterns: RegExp[];
  /** Of these, only whether they occur is noted. */
  words: RegExp[];
}

export interface LogSummary {
  name?: string;
  isEmpty: boolean;
  /** An index into the stages, or -1. */
  stage: number;
  /** The first sighting of a row or a pattern, for each host that a validation names. */
  seen: Map<BuiltInSymptom | RegExp, Map<string, LogLine>>;
  words: Set<RegExp>;
}

/** Blocks of whole lines. */
async function* blocksOf({ name, text }: Log): AsyncIterable<string> {
  let [rest, isFirst] = ['', name === undefined];
  for await (const chunk of text) {
    if (isFirst && chunk.slice(0, 100).includes('\0'))
      throw new UserError(
        'That log is not UTF-8 text. Unpack it or, if PowerShell saved it as UTF-16, convert it first.',
      );
    isFirst = false;
    rest += chunk;
    const end = rest.lastIndexOf('\n') + 1 || (rest.length > LONGEST_LINE ? rest.length : 0);
    if (end > 0) yield rest.slice(0, end);
    rest = rest.slice(end);
  }
  yield rest;
}

/** A copy, since a slice would keep its whole block in memory. */
function quote({ pattern, about }: BuiltInSymptom, message: string): string {
  const matches = [about?.exec(message), pattern.exec(message)].filter((match) => !!match);
  const text = matches.sort((a, b) => a.index - b.index).map(([words]) => words.replace(/\?\S+/, '?...'));
  return structuredClone(text.join(' ... '));
}

interface Match {
  row?: BuiltInSymptom;
  cured: BuiltInSymptom[];
}

function createMatcher(rows: BuiltInSymptom[]): (message: string) => Match {
  const known = new Map<string, Match>();
  let size = 0;
  return (message) => {
    const shape = message.replace(TIME, '');
    let match = known.get(shape);
    if (match) return match;
    match = {
      row: rows.find(({ pattern, about }) => (about?.test(message) ?? true) && pattern.test(message)),
      cured: rows.filter(({ curedBy }) => curedBy?.test(message)),
    };
    size += shape.length + 100;
    if (size > REMEMBERED) {
      known.clear();
      size = 0;
    }
    known.set(structuredClone(shape), match);
    return match;
  };
}

/** Gives each line or, where it goes on from those before, the whole: broken between words, and within one. */
function createUnwrapper(): (line: string) => string[] {
  let pieces: string[] = [];
  return (line) => {
    const before = pieces.at(-1) ?? '';
    const isNew = NEW_MESSAGE.test(line) || (GO_ERROR.test(line) && !before.endsWith(':'));
    const goesOn = WRAPPED_LINE.test(before) && !isNew;
    pieces = goesOn ? [...pieces.slice(-MOST_PIECES), line.trimStart()] : [line];
    return goesOn ? [line, pieces.join(' '), pieces.join('')] : pieces;
  };
}

/** A host that has no name yet. */
const UNNAMED = 'localhost';

const HOST = /Host ([^\s:]{0,253})(?: validation:|: updated status|: validation)/;
const NAME_PASSED = /Hostname \S+ is allowed|'hostname-valid' is now fixed|to known/;
const LOGGED_AT = /^time="[^"]*"/;

class Hosts {
  /** Whether the unnamed host went on under a name. Its validations are then logged afresh. */
  isRenamed = false;
  /** By name: whether it first appeared after the unnamed host's last poll, and so may be that host. */
  private readonly isNewcomer = new Map<string, boolean>();
  private lastPoll?: string;

  /** The host that the line is about, or an empty string. */
  follow(line: string): string {
    const name = HOST.exec(line)?.[1];
    if (name === undefined) return '';
    const poll = LOGGED_AT.exec(line)?.[0];
    if (name === '' || name.startsWith(UNNAMED)) {
      for (const known of this.isNewcomer.keys()) this.isNewcomer.set(known, false);
      this.lastPoll = poll;
      this.isRenamed = false;
      return UNNAMED;
    }
    if (!this.isNewcomer.has(name)) this.isNewcomer.set(name, !poll || poll !== this.lastPoll);
    if (this.isNewcomer.get(name) && NAME_PASSED.test(line)) this.isRenamed = true;
    return name;
  }
}

export async function readLog(log: Log, { rows, patterns, words }: Wanted): Promise<LogSummary> {
  const reading: LogSummary = { name: log.name, isEmpty: true, stage: -1, seen: new Map(), words: new Set() };
  const { seen } = reading;
  const matchOf = createMatcher(rows);
  const unwrap = createUnwrapper();
  const hosts = new Hosts();
  /** The rows that this message's earlier lines matched, which its later ones must not bring back. */
  const inMessage = new Set<BuiltInSymptom>();
  let [line, isNewRun, assumed] = [1, false, -1];

  /** Whether what was logged before this line has stopped counting. */
  const movesOn = (text: string): boolean => {
    if (!ANY_STAGE.test(text)) return false;
    // A run that shows no stage, such as "gather" or "destroy", leaves the one before it standing.
    if (NEW_RUN.test(text)) isNewRun = reading.stage >= 0;
    const reached = STAGES.findLastIndex(({ reachedBy }) => reachedBy.test(text));
    const hinted = STAGES.findLastIndex(({ hintedBy }) => hintedBy?.test(text));
    assumed = Math.max(
      assumed,
      STAGES.findLastIndex(({ assumedFrom }) => assumedFrom?.test(text)),
    );
    if (reached < 0 && hinted < 0) return false;
    const isOver = isNewRun || reached > reading.stage;
    reading.stage = Math.max(reached, hinted, isNewRun ? -1 : reading.stage);
    isNewRun = false;
    return isOver;
  };

  const note = (key: BuiltInSymptom | RegExp, host: string, at: number, text: () => string): void => {
    const byHost = seen.get(key) ?? new Map<string, LogLine>();
    if (!byHost.has(host)) seen.set(key, byHost.set(host, { file: log.name, line: at, text: text() }));
  };

  for await (const block of blocksOf(log)) {
    reading.isEmpty &&= block === '';
    const lines = block.split('\n');
    let from = 0;
    lines.forEach((raw, index) => {
      if (raw === '' && index === lines.length - 1) return;
      const text = (raw.includes('\x1b') ? stripVTControlCharacters(raw) : raw).trimEnd();
      if (movesOn(text.replaceAll('\\"', '"'))) {
        seen.clear();
        from = index;
      }
      const isNearTop = line + index <= READ_CLOSELY;
      if (!isNearTop && !TROUBLE.test(text)) return;
      const forms = isNearTop ? unwrap(text) : [text];
      if (forms.some((form) => isNoise(form, log.name))) return;
      const host = hosts.follow(forms[1] ?? text);
      for (const { cured } of messagesIn(text).map(matchOf))
        for (const row of cured) seen.get(row)?.delete(host);
      if (forms.length === 1) inMessage.clear();
      for (const message of forms.flatMap(messagesIn)) {
        const { row } = matchOf(message);
        if (!row || (inMessage.has(row) && !text.includes(message))) continue;
        inMessage.add(row);
        note(row, row.curedBy ? host : '', line + index, () => quote(row, message));
      }
    });
    for (const pattern of patterns) {
      const match = seen.has(pattern) ? null : pattern.exec(lines.slice(from).join('\n'));
      if (!match) continue;
      const before = match.input.slice(0, match.index).split('\n').length - 1;
      note(pattern, '', line + from + before, () => match[0]);
    }
    for (const word of words.filter((each) => !reading.words.has(each) && each.test(block)))
      if (lines.some((text) => word.test(text) && !ROLL_CALL.test(text))) reading.words.add(word);
    line += lines.length - 1;
  }
  if (hosts.isRenamed) for (const byHost of seen.values()) byHost.delete(UNNAMED);
  return reading.stage < 0 ? { ...reading, stage: assumed } : reading;
}
