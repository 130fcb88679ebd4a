// Runs the user's ssh, with a shell at the far end and a control socket at this end.
import { spawn, type ChildProcess } from 'node:child_process';
import { existsSync, mkdtempSync, rmdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Environment } from '../../cluster/proxy/rules.js';
import { UserError } from '../../util/user-error.js';
import type { ShellStreams } from './remote-shell.js';

const MAX_STDERR = 2000;
/** Of one command, or of the shell between two calls of `allowMore`. */
const MAX_STDOUT = 8 * 1024 * 1024;
const HANG_UP_MS = 1000;
export const NO_SSH = 'ssh cannot be run. Is it on PATH?';
/** A socket's whole path may have about 100 bytes, and ssh expands % and $ in it. */
const FITS_A_SOCKET = /^[\w./@+-]{1,60}$/;

/** These override only the settings that would break our connection. */
const OPTIONS = [
  'ControlPersist=no',
  'ClearAllForwardings=yes',
  'RemoteCommand=none',
  'ServerAliveInterval=5',
];
/** If the first connection is gone, ssh must not make another. */
const OVER_THE_FIRST = ['ControlMaster=no', 'ProxyCommand=false'];

export interface SshCommand extends ShellStreams {
  /** Resolves when ssh has ended, with a sentence that says why. */
  whyEnded: Promise<string>;
  allowMore(): void;
  /** Ends the command's input, which every command of ours takes as the sign to exit. */
  stop(): Promise<void>;
}

export interface SshProcess extends SshCommand {
  controlPath: string;
  /** Runs another command over the same connection. */
  run(command: string): SshCommand;
}

export interface SshLogin {
  destination: string;
  env: Environment;
  connectMs: number;
  /** What runs at the far end: a shell that reads its commands from standard input. */
  shell: string;
  /** Further `-o` options. Without any, host keys are checked as the user's config says. */
  options?: string[];
}

/** A word for a shell. */
export function quoted(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}

/** Node.js gives a child no pipes when it has run out of file descriptors. */
function withPipes<Child extends ChildProcess>(child: Child): Child {
  if (child.stdin) return child;
  child.once('error', () => {});
  throw new UserError('ssh cannot be run, since too many files are open. Raise the limit with "ulimit -n".');
}

function spawnSsh(args: string[], env: Environment): SshCommand {
  const ssh = withPipes(spawn('ssh', args, { env }));
  const exited = new Promise((resolve) => ssh.once('exit', resolve).once('error', resolve));
  let [stderr, received] = ['', 0];
  ssh.stdin.on('error', () => {});
  ssh.stderr.on('data', (chunk: Buffer) => (stderr = (stderr + chunk.toString()).slice(-MAX_STDERR)));
  const lastErrorLines = (): string => stderr.trim().split(/\r?\n/).slice(-2).join(' ');
  const whyEnded = new Promise<string>((resolve) => {
    ssh.once('error', () => resolve(NO_SSH));
    ssh.once('close', () => resolve(lastErrorLines() || 'ssh ended early.'));
    ssh.stdout.on('data', (chunk: Buffer) => {
      if ((received += chunk.length) <= MAX_STDOUT) return;
      resolve('it sends far more than was asked for.');
      ssh.stdout.destroy();
      ssh.kill();
    });
  });
  return {
    stdin: ssh.stdin,
    stdout: ssh.stdout,
    whyEnded,
    allowMore: () => (received = 0),
    async stop() {
      ssh.stdin.end();
      // Only a command that has answered is there to hear it.
      if (received > 0) await Promise.race([exited, sleep(HANG_UP_MS, undefined, { ref: false })]);
      ssh.kill();
      await exited;
    },
  };
}

/** A directory that is removed when `remove` is called or this process ends, even by SIGKILL. */
function temporaryDirectory(): { path: string; remove(): Promise<unknown> } {
  const parent = FITS_A_SOCKET.test(tmpdir()) && existsSync(tmpdir()) ? tmpdir() : '/tmp';
  const path = mkdtempSync(join(parent, 'ocp-preflight-'));
  const remover = spawn('/bin/sh', ['-c', 'read -r _; rm -rf "$0"', path], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  if (!remover.stdin) rmdirSync(path);
  withPipes(remover);
  const ended = new Promise((resolve) => remover.once('exit', resolve).once('error', resolve));
  return {
    path,
    remove() {
      remover.stdin.end();
      return ended;
    },
  };
}

export function startSsh({ destination, env, connectMs, shell, options = [] }: SshLogin): SshProcess {
  const directory = temporaryDirectory();
  const controlPath = join(directory.path, 'ssh');
  const start = (more: string[], command: string): SshCommand => {
    const flags = [...more, ...OPTIONS, ...options].flatMap((option) => ['-o', option]);
    return spawnSsh(['-T', '-x', '-a', '-S', controlPath, ...flags, '--', destination, command], env);
  };
  let first: SshCommand;
  try {
    first = start(['ControlMaster=yes', `ConnectTimeout=${Math.ceil(connectMs / 1000)}`], shell);
  } catch (error) {
    void directory.remove();
    throw error;
  }
  return {
    ...first,
    controlPath,
    run: (command) => start(OVER_THE_FIRST, command),
    async stop() {
      await first.stop();
      await directory.remove();
    },
  };
}
