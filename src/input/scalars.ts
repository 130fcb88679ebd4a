// What an unquoted scalar means to the installer's YAML library, which follows YAML 1.1 in part.
const NULL = /^(|~|null|Null|NULL)$/;
const TRUE = /^(y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const FALSE = /^(n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/;
const FLOAT = /^[-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?$/;

/** Integers are bigints, so that no digit is lost. */
export type ScalarValue = string | number | bigint | boolean;

export function plainValue(text: string): ScalarValue | null {
  if (NULL.test(text)) return null;
  if (TRUE.test(text)) return true;
  if (FALSE.test(text)) return false;
  if (!/^[-+.\d]/.test(text) || text.length > 400) return text;
  const digits = text.replaceAll('_', '');
  const [, sign, whole] = /^([-+]?)(0x[\da-f]+|0o?[0-7]+|0b[01]+|0|[1-9]\d*)$/i.exec(digits) ?? [];
  const integer = whole === undefined ? undefined : BigInt(whole.replace(/^0(?=\d)/, '0o'));
  if (integer !== undefined && integer < 2n ** 64n) return sign === '-' ? -integer : integer;
  return FLOAT.test(digits) && Number.isFinite(Number(digits)) ? Number(digits) : text;
}

/** The text that a string field gets for this value. Fractions pass through a 32-bit float on the way. */
export function spellingOf(value: ScalarValue): string {
  if (typeof value !== 'number') return String(value);
  // The fewest digits that give the same 32-bit float.
  const digits = [1, 2, 3, 4, 5, 6, 7, 8].find(
    (count) => Math.fround(Number(value.toPrecision(count))) === Math.fround(value),
  );
  const short = Number(Math.fround(value).toPrecision(digits ?? 9));
  return String(short);
}

const WHOLE_PLACEHOLDER = /^(<[\w .:@-]+>|\{\{.*\}\}|\$\{\w+(:-.*)?\}|\$\(.+\))$/;
const INNER_PLACEHOLDER =
  /<[a-z][\w -]{0,60}>|\{\{.{0,200}?\}\}|\$\{\w+\}|^\$[A-Z_]+$|\.\.\.[ }]*$|^(CHANGE|REPLACE)_?ME$/i;

/** A password or a text of several lines may hold anything, so there only a whole line counts as a placeholder. */
export function isPlaceholder(text: string, isSecret: boolean): boolean {
  const lines = text.trim().split('\n');
  if (isSecret || lines.length > 1) return lines.some((line) => WHOLE_PLACEHOLDER.test(line.trim()));
  const withoutFreeText = text
    .replace(/"email": ?"[^"]*"/g, '')
    .replace(/^(\S+ AAAA\S+) .*/s, '$1')
    .trim();
  return INNER_PLACEHOLDER.test(withoutFreeText);
}
