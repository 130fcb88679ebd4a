// The expressions with which a dhcpd.conf tells clients apart.
import { hexBytes, MAX_DEPTH, OPTION, optionIn, type Request } from '../server-files.js';
import { wordOf, type Token } from './syntax.js';

/** Bytes or a truth. Undefined is dhcpd's own null, as of an option that was not sent; null is "cannot be known". */
export type ExpressionValue = string | boolean | undefined | null;
export type Expression = (request: Request) => ExpressionValue;

class Unreadable extends Error {}

function compare(sign: string, left: ExpressionValue, right: ExpressionValue): ExpressionValue {
  if (left === null || right === null) return null;
  if (sign === '=' || sign === '!=') return (left === right) === (sign === '=');
  if (typeof left !== 'string' || typeof right !== 'string') return false;
  // Only a pattern that is plain text is matched: running a file's own pattern could take any time.
  if (!/^[\w :-]+$/.test(right)) return null;
  return sign === '~~' ? left.toLowerCase().includes(right.toLowerCase()) : left.includes(right);
}

function join(sign: string, values: ExpressionValue[]): ExpressionValue {
  const decisive = sign === 'or';
  if (values.includes(decisive)) return decisive;
  return values.includes(null) ? null : !decisive;
}

class Reader {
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
    if (!this.#take(word)) throw new Unreadable();
  }

  #option(): Expression {
    const name = wordOf(this.#tokens[this.#at++]);
    const code = name.startsWith('ipxe.') ? OPTION.ipxe : this.#codes.get(name);
    return (request) => (code === undefined ? null : optionIn(request, code));
  }

  #number(): number {
    this.#expect(',');
    const word = wordOf(this.#tokens[this.#at++]);
    if (!/^(0|[1-9]\d*)$/.test(word)) throw new Unreadable();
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

  #nested(read = (): Expression => this.#junction()): Expression {
    if (++this.#depth > MAX_DEPTH) throw new Unreadable();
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
    if (bytes === undefined) throw new Unreadable();
    return () => bytes;
  }

  #comparison(): Expression {
    const left = this.#term();
    const sign = this.#take('=', '!=', '~=', '~~');
    if (!sign) return left;
    const right = this.#term();
    return (request) => compare(sign, left(request), right(request));
  }

  /** `and` and `or` together, without brackets, are left unread: dhcpd does not rank them as people expect. */
  #junction(): Expression {
    const first = this.#comparison();
    const sign = this.#take('and', 'or');
    if (!sign) return first;
    const parts = [first, this.#comparison()];
    while (this.#take(sign)) parts.push(this.#comparison());
    return (request) =>
      join(
        sign,
        parts.map((part) => part(request)),
      );
  }

  whole(): Expression {
    const expression = this.#junction();
    if (this.#at < this.#tokens.length) throw new Unreadable();
    return expression;
  }
}

/** `codes` has the options' names. An expression that we cannot read has a value that cannot be known. */
export function expressionOf(tokens: Token[], codes: Map<string, number>): Expression {
  try {
    return new Reader(tokens, codes).whole();
  } catch (error) {
    if (error instanceof Unreadable) return () => null;
    throw error;
  }
}
