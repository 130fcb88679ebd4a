// Runs commands in the one shell on the far host. They run side by side, so each labels its lines of output.
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import type { Dialer } from '../host.js';
import type { Shell } from '../net/segment-tools.js';

export interface ShellStreams {
  stdin: Writable;
  stdout: Readable;
}

/**
 * A bash script that sends one datagram and prints the reply in hex. Its arguments are an address, a port, the
 * escaped bytes and the seconds to wait. `dd` makes one packet of what bash writes line by line, and
 * `--foreground` keeps `timeout` in the shell's process group, so that it ends with the shell.
 */
export const UDP_EXCHANGE = `exec 3<>"/dev/udp/$0/$1" || { echo closed; exit; }
printf "$2" | dd bs=4096 iflag=fullblock >&3
timeout --foreground "$3" dd bs=1024 count=1 <&3 | od -An -v -tx1 | tr -d " \\n"
[ "\${PIPESTATUS[0]}" != 1 ] || echo closed`;

/** A command that succeeds if the host has the programs that UDP_EXCHANGE needs. */
export const CAN_RELAY = `bash -c 'type od tr && timeout --foreground 1 true && dd iflag=fullblock' </dev/null >/dev/null 2>&1`;

export function withoutLabelledLines(output: string): string {
  return output.replace(/@(run|udp)-\d+.*\n/g, '');
}

/** SSH forwards only TCP, so the shell sends the datagrams. */
export function createUdpRelay(shell: ShellStreams): Required<Dialer>['relay'] {
  const waiting = new Map<string, (reply: Buffer | 'closed') => void>();
  let sent = 0;
  createInterface({ input: shell.stdout }).on('line', (line) => {
    const [label = '', reply] = line.split(' ');
    if (reply) waiting.get(label)?.(reply === 'closed' ? reply : Buffer.from(reply, 'hex'));
    waiting.delete(label);
  });
  return ({ address, port }, message, ms, receive) => {
    const label = `@udp-${sent++}`;
    waiting.set(label, receive);
    const bytes = message.toString('hex').replace(/../g, '\\x$&');
    // Addresses are canonical, so none of these words holds a quote.
    const words = [UDP_EXCHANGE, address, port, bytes, Math.ceil(ms / 1000)].map((word) => `'${word}'`);
    shell.stdin.write(`echo "${label} $(bash -c ${words.join(' ')} 2>/dev/null)" &\n`);
  };
}

export function createRemoteShell({ stdin, stdout }: ShellStreams): Shell {
  const running = new Map<string, { lines: string[]; resolve(output: string): void }>();
  let started = 0;
  createInterface({ input: stdout }).on('line', (line) => {
    const [, label = '', text] = /^(@run-\d+)(?: (.*))?$/.exec(line) ?? [];
    const script = running.get(label);
    if (text !== undefined) {
      script?.lines.push(text);
      return;
    }
    // A label alone on its line ends that script's output.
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
