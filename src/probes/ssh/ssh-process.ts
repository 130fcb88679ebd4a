// Runs the user's ssh, with `sh` at the far end and a control socket at this end.
import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Environment } from '../../cluster/proxy/rules.js';
import type { ShellStreams } from './remote-shell.js';

const MAX_STDERR = 2000;

/** These override only the settings that would break our connection. Host keys are checked as the user's config says. */
const OPTIONS = [
  'ControlMaster=yes',
  'ControlPersist=no',
  'ClearAllForwardings=yes',
  'RemoteCommand=none',
  'ServerAliveInterval=5',
];

export interface SshProcess extends ShellStreams {
  controlPath: string;
  /** Resolves when ssh has ended, with a sentence that says why. */
  whyEnded: Promise<string>;
  stop(): Promise<void>;
}

export function startSsh(destination: string, env: Environment, connectMs: number): SshProcess {
  const directory = mkdtempSync(join(tmpdir(), 'ocp-preflight-'));
  const controlPath = join(directory, 'ssh');
  const options = [...OPTIONS, `ConnectTimeout=${Math.ceil(connectMs / 1000)}`].flatMap((option) => [
    '-o',
    option,
  ]);
  const ssh = spawn('ssh', ['-T', '-x', '-a', '-S', controlPath, ...options, '--', destination, 'sh'], {
    env,
  });
  const exited = new Promise((resolve) => ssh.once('exit', resolve).once('error', resolve));

  let stderr = '';
  ssh.stdin.on('error', () => {});
  ssh.stderr.on('data', (chunk: Buffer) => (stderr = (stderr + chunk.toString()).slice(-MAX_STDERR)));
  const lastErrorLines = (): string => stderr.trim().split(/\r?\n/).slice(-2).join(' ');
  return {
    stdin: ssh.stdin,
    stdout: ssh.stdout,
    controlPath,
    whyEnded: new Promise((resolve) => {
      ssh.once('error', () => resolve('ssh cannot be run. Is it on PATH?'));
      ssh.once('close', () => resolve(lastErrorLines() || 'ssh ended early.'));
    }),
    async stop() {
      ssh.kill();
      await exited;
      rmSync(directory, { recursive: true, force: true });
    },
  };
}
