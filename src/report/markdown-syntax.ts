/** Text that no renderer takes for emphasis, a link, a mention, HTML or the edge of a cell. */
export function escapeMarkdown(text: string): string {
  return text.replace(/[\\`*_[\]<>|&~#@$]|:(?=\/\/)/g, '\\$&');
}

/** The fence is longer than any run of backticks inside it. */
export function codeBlock(lines: string[]): string {
  const longest = (lines.join('\n').match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return [fence, ...lines, fence].join('\n');
}

export function bullets(items: string[]): string {
  return items.map((item) => `- ${escapeMarkdown(item)}`).join('\n');
}

export function table(head: string[], rows: string[][]): string {
  return [head.map(escapeMarkdown), head.map(() => '---'), ...rows.map((row) => row.map(escapeMarkdown))]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}
