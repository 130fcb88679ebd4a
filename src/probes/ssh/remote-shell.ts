// Runs scripts side by side in the shell at the far end. Each line comes back under its script's label.
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import type { Shell } from '../segment/tools.js';

export function createRemoteShell({ stdin, stdout }: { stdin: Writable; stdout: Readable }): Shell {
  const running = new Map<string, { lines: string[]; resolve(output: string): void }>();
  let started = 0;
  createInterface({ input: stdout }).on('line', (line) => {
    const [, label = '', text] = /^(@run-\d+)(?: (.*))?$/.exec(line) ?? [];
    const script = running.get(label);
    if (text !== undefined) return void script?.lines.push(text);
    script?.resolve(script.lines.join('\n'));
    running.delete(label);
  });
  return (script) =>
    new Promise((resolve) => {
      const label = `@run-${started++}`;
      running.set(label, { lines: [], resolve });
      const labelled = `while read -r line; do printf '%s %s\\n' ${label} "$line"; done`;
      stdin.write(`{ (${script}) 2>&1 </dev/null | ${labelled}; echo ${label}; } &\n`);
    });
}
