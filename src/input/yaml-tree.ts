// YAML text to a small tree with lines.
import {
  Composer,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  Parser,
  type CST,
  type Document,
} from 'yaml';
import type { Entry, Tree } from '../config/document.js';
import { fileError, MAX_FILE_BYTES } from './files.js';
import { explainSyntaxError, TEMPLATE } from './syntax-errors.js';
const MAX_DEPTH = 100;
const MAX_VALUES = 500_000;
const MAX_TOKENS = 1_500_000;

/** Go's parser lets a quoted value go on at the margin, as templates often leave it. This one does not. */
function indentQuotedLines(text: string): string {
  const quoted = /^( *(?:- )?[\w-]+: +)('(?:[^']|'')*'|"(?:[^"\\]|\\[^])*")(?=[ \t]*(?:#.*)?\r?$)/gm;
  return text.replace(
    quoted,
    (_all, key: string, value: string) => key + value.replaceAll('\n', `\n${' '.repeat(key.length)}`),
  );
}

function firstDocument(
  text: string,
  file: string,
): { document?: Document.Parsed; lineOf(offset?: number): number } {
  const lines = new LineCounter();
  lines.addNewLine(0);
  const parser = new Parser(lines.addNewLine);
  function* tokens(): Generator<CST.Token> {
    let count = 0;
    for (const lexeme of new Lexer().lex(text)) {
      yield* parser.next(lexeme);
      if (parser.stack.length > MAX_DEPTH)
        throw fileError(file, lines.lineStarts.length, `nested more than ${MAX_DEPTH} deep.`);
      if (++count > MAX_TOKENS)
        throw fileError(file, undefined, 'it holds far more values than any real config.');
    }
    yield* parser.end();
  }
  const [document] = new Composer({ schema: 'failsafe', uniqueKeys: false }).compose(tokens());
  return { document, lineOf: (offset = 0) => lines.linePos(offset).line };
}

export function parseTree(source: string, file: string): Tree | undefined {
  if (source.length > MAX_FILE_BYTES)
    throw fileError(file, undefined, `larger than ${MAX_FILE_BYTES / 2 ** 20} MiB, which no real config is.`);
  if (source.includes('\0'))
    throw fileError(
      file,
      undefined,
      'not UTF-8 text. If an editor saved it as UTF-16, save it again as UTF-8.',
    );
  const oddIndent = /^ *(- )?([\w-]+:|-)?\u00a0/m.exec(source);
  if (oddIndent)
    throw fileError(
      file,
      source.slice(0, oddIndent.index).split('\n').length,
      'it has a no-break space, as text copied from a web page often does. Use plain spaces.',
    );
  let text = source.replace(/^\ufeff/, '').replace(/\r(?!\n)/g, '\n');
  let parsed = firstDocument(text, file);
  const [error] = parsed.document?.errors ?? [];
  if (error) {
    const cause = fileError(file, ...explainSyntaxError(text, error.code, parsed.lineOf(error.pos[0])));
    text = indentQuotedLines(text);
    parsed = firstDocument(text, file);
    if (parsed.document?.errors.length !== 0) throw cause;
  }

  const anchors = new Map<string, { tree: Tree; size: number }>();
  const allLines = text.split('\n');
  let values = 0;
  const convert = (node: unknown, parentLine: number): Tree => {
    if (!isAlias(node) && !isMap(node) && !isSeq(node) && !isScalar(node)) {
      return { kind: 'scalar', line: parentLine, text: '', isPlain: true, isCutShort: false };
    }
    const line = parsed.lineOf(node.range?.[0]);
    const before = values++;
    if (isAlias(node)) {
      const anchor = anchors.get(node.source);
      if (!anchor)
        throw fileError(file, line, 'a value that begins with * is read as an alias. Put it in quotes.');
      if ((values += anchor.size) > MAX_VALUES)
        throw fileError(file, line, `its aliases expand to more than ${MAX_VALUES} values.`);
      return anchor.tree;
    }
    let tree: Tree;
    if (isSeq(node)) tree = { kind: 'list', line, items: node.items.map((item) => convert(item, line)) };
    else if (isMap(node)) tree = { kind: 'map', line, entries: entriesOf(node.items, line) };
    else {
      const [isPlain, value] = [node.type === 'PLAIN', node.source ?? ''];
      const isTagged =
        (node.tag !== undefined && !node.tag.startsWith('tag:yaml.org')) ||
        (node.anchor !== undefined && value === '');
      const touchesComment = /^ #\S/.test(text.slice(node.range?.[1], (node.range?.[1] ?? 0) + 3));
      tree = {
        kind: 'scalar',
        line,
        text: value,
        isPlain: isPlain && !node.tag?.endsWith(':str'),
        isCutShort: isPlain && (isTagged || touchesComment),
      };
    }
    if (node.anchor) anchors.set(node.anchor, { tree, size: values - before });
    return tree;
  };
  const entriesOf = (pairs: { key: unknown; value: unknown }[], mapLine: number): Entry[] => {
    const entries = new Map<string, Entry>();
    for (const pair of pairs) {
      const key = convert(pair.key, mapLine);
      if (key.kind !== 'scalar')
        throw fileError(
          file,
          key.line,
          allLines[key.line - 1]?.includes('{{') ? TEMPLATE : 'a key must be plain text.',
        );
      const value = convert(pair.value, key.line);
      const merged = key.text === '<<' ? (value.kind === 'list' ? value.items : [value]) : undefined;
      for (const entry of merged?.flatMap((each) => (each.kind === 'map' ? each.entries : [])) ?? [
        { key: key.text, line: key.line, value },
      ]) {
        const earlier = entries.get(entry.key);
        if (earlier)
          throw fileError(
            file,
            key.line,
            `the key ${showKey(entry.key)} is already set, on line ${earlier.line}. Keep one of them.`,
          );
        entries.set(entry.key, entry);
      }
    }
    return [...entries.values()];
  };
  return parsed.document?.contents ? convert(parsed.document.contents, 1) : undefined;
}

/** A stray line of a secret can end up as a key. */
export function showKey(key: string): string {
  return /^[A-Za-z_$][\w.-]{0,39}$/.test(key) ? key : '(not shown)';
}
