// Parses and evaluates the expressions in a dhcpd.conf's conditions and classes.
import type { Location } from '../../../util/location.js';
import { OPTION } from '../options.js';
import { hexBytes, MAX_DEPTH, optionIn, type Request } from '../server-files.js';
import { checkOptionName, type KnownOptions } from './settings.js';
import { dhcpdError, wordOf, type Token } from './syntax.js';

/** Bytes or a boolean. Undefined is dhcpd's own null, as for an option that was not sent. Null means "cannot be known". */
type ExpressionValue = string | boolean | undefined | null;
export type Expression = (request: Request) => ExpressionValue;

class UnsupportedExpression extends Error {}

function compare(operator: string, left: ExpressionValue, right: ExpressionValue): ExpressionValue {
  if (left === null || right === null) return null;
  if (operator === '=' || operator === '!=') return operator === '=' ? left === right : left !== right;
  if (typeof left !== 'string' || typeof right !== 'string') return false;
  // Only a pattern that is plain text is matched: running a file's own pattern could take any time.
  if (!/^[\w :-]+$/.test(right)) return null;
  return operator === '~~' ? left.toLowerCase().includes(right.toLowerCase()) : left.includes(right);
}

/** One true part decides `or`, and one false part decides `and`, even when other parts are unknown. */
function combine(operator: string, values: ExpressionValue[]): ExpressionValue {
  const decisive = operator === 'or';
  if (values.includes(decisive)) return decisive;
  return values.includes(null) ? null : !decisive;
}

class ExpressionParser {
  #at = 0;
  #depth = 0;
  readonly #tokens: Token[];
  readonly #codes: Map<string, number>;

  constructor(tokens: Token[], codes: Map<string, number>) {
    this.#tokens = tokens;
    this.#codes = codes;
  }

  #take(...words: string[]): string | undefined {
    const word = wordOf(this.#tokens[this.#at]);
    if (!words.includes(word)) return undefined;
    this.#at++;
    return word;
  }

  #expect(word: string): void {
    if (!this.#take(word)) throw new UnsupportedExpression();
  }

  #option(): Expression {
    const name = wordOf(this.#tokens[this.#at++]);
    const code = name.startsWith('ipxe.') ? OPTION.ipxe : this.#codes.get(name);
    return (request) => (code === undefined ? null : optionIn(request, code));
  }

  #number(): number {
    this.#expect(',');
    const word = wordOf(this.#tokens[this.#at++]);
    if (!/^(0|[1-9]\d*)$/.test(word)) throw new UnsupportedExpression();
    return Number(word);
  }

  #slice(kind: string): Expression {
    this.#expect('(');
    const whole = this.#nested();
    const number = this.#number();
    const length = kind === 'substring' ? this.#number() : number;
    this.#expect(')');
    return (request) => {
      const bytes = whole(request);
      if (typeof bytes !== 'string') return bytes;
      const start = kind === 'substring' ? number : Math.max(0, bytes.length - length);
      return bytes.slice(start, start + length);
    };
  }

  #nested(read = (): Expression => this.#andOr()): Expression {
    if (++this.#depth > MAX_DEPTH) throw new UnsupportedExpression();
    const expression = read();
    this.#depth--;
    return expression;
  }

  #term(): Expression {
    const token = this.#tokens[this.#at++];
    const word = wordOf(token);
    if (word === 'option') return this.#option();
    if (word === 'hardware') return ({ mac }) => hexBytes(`1:${mac}`);
    if (word === 'substring' || word === 'suffix') return this.#slice(word);
    if (word === 'exists') {
      const isIpxe = this.#codes.get(wordOf(this.#tokens[this.#at])) === OPTION.ipxe;
      const option = this.#option();
      return (request) => {
        if (isIpxe) return request.options.has(OPTION.ipxe);
        const value = option(request);
        return value === null ? null : value !== undefined;
      };
    }
    if (word === 'not') {
      const operand = this.#nested(() => this.#term());
      return (request) => {
        const value = operand(request);
        return typeof value === 'boolean' ? !value : null;
      };
    }
    if (word === '(') {
      const inner = this.#nested();
      this.#expect(')');
      return inner;
    }
    const bytes = token?.quoted ? token.text : hexBytes(word);
    if (bytes === undefined) throw new UnsupportedExpression();
    return () => bytes;
  }

  #comparison(): Expression {
    const left = this.#term();
    const operator = this.#take('=', '!=', '~=', '~~');
    if (!operator) return left;
    const right = this.#term();
    return (request) => compare(operator, left(request), right(request));
  }

  /** `and` and `or` together, without brackets, are not evaluated: dhcpd's precedence is not the usual one. */
  #andOr(): Expression {
    const first = this.#comparison();
    const operator = this.#take('and', 'or');
    if (!operator) return first;
    const parts = [first, this.#comparison()];
    while (this.#take(operator)) parts.push(this.#comparison());
    return (request) =>
      combine(
        operator,
        parts.map((part) => part(request)),
      );
  }

  parse(): Expression {
    const expression = this.#andOr();
    if (this.#at < this.#tokens.length) throw new UnsupportedExpression();
    return expression;
  }
}

const BEFORE_WORD = /^(option|config-option|exists|not|and|or)$/;
const isWord = (text: string): boolean => /^[a-z][\w.-]*$/.test(text);

/** Any word may be a variable, but two in a row are a misspelt keyword. */
function checkWords(words: string[], known: KnownOptions, location: Location): void {
  for (const [index, word] of words.entries()) {
    const next = words[index + 1] ?? '';
    if (word === 'option' || word === 'exists') checkOptionName(next, known, location);
    else if (isWord(word) && isWord(next) && !BEFORE_WORD.test(word) && next !== 'and' && next !== 'or')
      throw dhcpdError(location, 'a word of this condition is misspelt, or an operator is missing');
  }
}

/** An expression that we cannot parse evaluates to null. */
export function expressionOf(tokens: Token[], known: KnownOptions, location: Location): Expression {
  checkWords(tokens.map(wordOf), known, location);
  try {
    return new ExpressionParser(tokens, known.codes).parse();
  } catch (error) {
    if (error instanceof UnsupportedExpression) return () => null;
    throw error;
  }
}
