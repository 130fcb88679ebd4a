// Runs several commands in one script, and tells their outputs apart.

/** Starts each section of the script's output. The section's name follows it. */
const MARK = '@ocp-preflight ';
export const LAST_LINE = `${MARK}end`;

export function scriptOf(commands: Record<string, string>): string {
  const sections = Object.entries(commands).map(
    ([name, command]) => `echo '${MARK}${name}'; (${command}\n) </dev/null 2>/dev/null; echo`,
  );
  return ['export LC_ALL=C PATH="$PATH:/sbin:/usr/sbin"', ...sections, `echo '${LAST_LINE}'\n`].join('\n');
}

/** Each command's output, without the white space at its end. */
export function sectionsOf<Name extends string>(
  commands: Record<Name, string>,
  output: string,
): Record<Name, string> {
  const parts = new Map(output.split(MARK).map((part) => [part.split('\n', 1)[0], part]));
  const outputOf = (name: string): string => (parts.get(name) ?? '').slice(name.length + 1).trimEnd();
  const entries = Object.keys(commands).map((name) => [name, outputOf(name)]);
  return Object.fromEntries(entries) as Record<Name, string>;
}
