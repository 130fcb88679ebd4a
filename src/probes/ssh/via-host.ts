import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../../util/user-error.js';
import type { Dialer, LocalHost, ViaHost } from '../host.js';
import { segmentTools, type Shell } from '../net/segment-tools.js';
import { outcomeOfError } from '../net/tcp.js';
import { Mux } from './mux.js';

const MARK = '@ocp-preflight ';
const FILES = ['/etc/resolv.conf', '/run/systemd/resolve/resolv.conf'];
const MAX_OUTPUT = 1024 * 1024;
/** Long enough to type a passphrase. */
const LOGIN_MS = 120_000;
const LEAST_ANSWER_MS = 5000;
const STALLED = 'the SSH connection stopped answering.';
/** Nothing listens there, so a refusal proves that forwarding is allowed. */
const PROOF = { address: '127.0.0.1', port: 1 };

/** Takes an address, a port, escaped bytes and seconds. `dd` makes one packet of what bash writes line by line. */
const EXCHANGE = `exec 3<>"/dev/udp/$0/$1" || { echo closed; exit; }
printf "$2" | dd bs=4096 iflag=fullblock >&3
timeout "$3" dd bs=1024 count=1 <&3 | od -An -v -tx1 | tr -d " \\n"
[ "\${PIPESTATUS[0]}" != 1 ] || echo closed`;

/** A command that succeeds where the relay can work. */
const CAN_RELAY = `bash -c 'type od timeout tr && dd iflag=fullblock' </dev/null >/dev/null 2>&1`;

function createUdpRelay(shell: { stdin: Writable; stdout: Readable }): Required<Dialer>['relay'] {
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
    const words = [EXCHANGE, address, port, bytes, Math.ceil(ms / 1000)].map((word) => `'${word}'`);
    shell.stdin.write(`echo "${label} $(bash -c ${words.join(' ')} 2>/dev/null)" &\n`);
  };
}

// The shell then waits for more input, so the connection ends with this process however that ends.
const SCRIPT = [
  ...FILES.map((path) => `echo; echo '${MARK}${path}'; cat ${path} 2>/dev/null`),
  `echo; echo '${MARK}addresses'; PATH="$PATH:/sbin:/usr/sbin" ip -o address 2>/dev/null`,
  `echo; ${CAN_RELAY} && echo '${MARK}relay'`,
  `echo; echo '${MARK}time'; date +%s; echo '${MARK}end'\n`,
].join('\n');

/** They override only what would break the one connection. Host keys are checked as the user's config says. */
const OPTIONS = [
  'ControlMaster=yes',
  'ControlPersist=no',
  'ClearAllForwardings=yes',
  'RemoteCommand=none',
  'ServerAliveInterval=5',
];

function createRemoteShell({ stdin, stdout }: { stdin: Writable; stdout: Readable }): Shell {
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

export async function connectVia(
  destination: string,
  host: LocalHost,
  { timeoutMs = 5000, signal }: { timeoutMs?: number; signal?: AbortSignal },
): Promise<ViaHost> {
  if (!/^[\w[][^\s]*$/.test(destination)) throw new UserError('--via takes [USER@]HOST.');
  const failure = (cause: string): UserError => new UserError(`--via ${destination}: ${cause}`);
  const directory = mkdtempSync(join(tmpdir(), 'ocp-preflight-'));
  const controlPath = join(directory, 'ssh');
  const options = [...OPTIONS, `ConnectTimeout=${Math.ceil((2 * timeoutMs) / 1000)}`].flatMap((option) => [
    '-o',
    option,
  ]);
  const ssh = spawn('ssh', ['-T', '-x', '-a', '-S', controlPath, ...options, '--', destination, 'sh'], {
    env: host.env,
  });
  const ended = new Promise((resolve) => ssh.once('exit', resolve).once('error', resolve));
  let mux: Mux | undefined;
  const close = async (): Promise<void> => {
    mux?.close();
    ssh.kill();
    await ended;
    rmSync(directory, { recursive: true, force: true });
  };

  let [output, complaints] = ['', ''];
  ssh.stdin.on('error', () => {});
  ssh.stderr.on('data', (chunk: Buffer) => (complaints = (complaints + chunk.toString()).slice(-2000)));
  ssh.stdout.on('data', (chunk: Buffer) => (output = (output + chunk.toString()).slice(-MAX_OUTPUT)));
  const endCause = new Promise<string>((resolve) => {
    ssh.once('error', () => resolve('ssh cannot be run. Is it on PATH?'));
    ssh.once('close', () =>
      resolve(complaints.trim().split(/\r?\n/).slice(-2).join(' ') || 'ssh ended early.'),
    );
  });
  const within = async (ms: number, ifLate: string, work: Promise<unknown>): Promise<void> => {
    const done = new AbortController();
    const late = sleep(ms, ifLate, { signal: AbortSignal.any([done.signal, ...(signal ? [signal] : [])]) });
    const cause = await Promise.race([work.then(() => undefined), endCause, late])
      .catch((error: unknown) => Promise.reject((signal?.reason ?? error) as Error))
      .finally(() => done.abort());
    if (cause !== undefined) throw failure(cause);
  };
  const runScript = async (): Promise<void> => {
    output = '';
    ssh.stdin.write(SCRIPT);
    while (!output.includes(`${MARK}end`)) await once(ssh.stdout, 'data');
  };

  let [sections, aheadMs] = [new Map<string | undefined, string>(), 0];
  const read = async (ms: number, ifLate: string): Promise<void> => {
    await within(ms, ifLate, runScript());
    // A probe that was given up may still print its labelled lines.
    const parts = output.replace(/@(run|udp)-\d+.*\n/g, '').split(MARK);
    sections = new Map(parts.map((part) => [part.split('\n', 1)[0], part.slice(part.indexOf('\n') + 1)]));
    aheadMs = Number.parseInt(sections.get('time') ?? '') * 1000 - host.now();
  };
  const answerMs = Math.max(2 * timeoutMs, LEAST_ANSWER_MS);
  try {
    await read(LOGIN_MS, 'ssh did not log in in time.');
    const tunnel = (mux = new Mux(controlPath));
    const proof = tunnel.open(PROOF).then(
      (socket) => socket.destroy(),
      (error: Error) => outcomeOfError(error) ?? Promise.reject(failure(`${error.message}.`)),
    );
    await within(answerMs, STALLED, proof);
    const tools = segmentTools(createRemoteShell(ssh));
    return {
      name: destination,
      // An attempt that is given up cannot be withdrawn; whoever asked closes it if it succeeds.
      dialer: {
        tcp: (endpoint) => tunnel.open(endpoint),
        relay: sections.has('relay') ? createUdpRelay(ssh) : undefined,
      },
      get addresses() {
        const found = (sections.get('addresses') ?? '').matchAll(/inet6? (\S+\/\d+)/g);
        return [...found].map(([, address = '']) => address);
      },
      systemFile: (path) => sections.get(path),
      now: () => host.now() + aheadMs,
      segmentTools: () => Promise.resolve(tools),
      async refresh() {
        if (tunnel.breakdown) throw failure(`${tunnel.breakdown}.`);
        await read(answerMs, STALLED);
      },
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
