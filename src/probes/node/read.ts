// Runs commands on a node, beside its shell, and gives what they print.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ReadNode } from '../host.js';
import { LAST_LINE, scriptOf, sectionsOf } from '../ssh/sections.js';
import { quoted, type SshProcess } from '../ssh/ssh-process.js';
import { Throttle } from '../throttle.js';

/** sshd allows ten sessions on a connection. */
const READS_AT_ONCE = 6;

/** `prefix` is empty, or makes the commands run as root. */
export function createNodeReader(ssh: SshProcess, prefix: string, limitMs: number): ReadNode {
  const throttle = new Throttle(READS_AT_ONCE);
  const read: ReadNode = async (commands) => {
    // The end of the input, however it comes, ends whatever is still running.
    const script = `(${scriptOf(commands)}) & read -r _; kill 0`;
    const command = ssh.run(`exec ${prefix} sh -c ${quoted(script)}`);
    let output = '';
    command.stdout.setEncoding('utf8').on('data', (text: string) => (output += text));
    const whole = async (): Promise<string> => {
      while (!output.endsWith(`${LAST_LINE}\n`)) await once(command.stdout, 'data');
      return output;
    };
    await Promise.race([whole(), command.whyEnded, sleep(limitMs, undefined, { ref: false })]);
    await command.stop();
    return output.includes(LAST_LINE) ? sectionsOf(commands, output) : undefined;
  };
  return (commands) =>
    throttle.run(
      () => read(commands),
      (sections) => sections === undefined,
    );
}
