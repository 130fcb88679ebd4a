import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { UserError } from '../../model/user-error.js';
import type { Host, RemoteStation } from '../host.js';
import { outcomeOfError } from '../tcp.js';
import { Mux } from './mux.js';

const MARK = '@ocp-preflight ';
const FILES = ['/etc/resolv.conf', '/run/systemd/resolve/resolv.conf'];
const MAX_OUTPUT = 1024 * 1024;
/** Long enough to type a passphrase. */
const LOGIN_MS = 120_000;
/** Nothing listens there, so a refusal proves that forwarding is allowed. */
const PROOF = { address: '127.0.0.1', port: 1 };

// The shell then waits for more input, so the connection ends with this process however that ends.
const SCRIPT = [
  ...FILES.map((path) => `echo; echo '${MARK}${path}'; cat ${path} 2>/dev/null`),
  `echo; echo '${MARK}addresses'; PATH="$PATH:/sbin:/usr/sbin" ip -o address 2>/dev/null`,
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

export async function connectVia(
  destination: string,
  host: Host,
  { timeoutMs = 5000, signal }: { timeoutMs?: number; signal?: AbortSignal },
): Promise<RemoteStation> {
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
  const stop = AbortSignal.any([AbortSignal.timeout(LOGIN_MS), ...(signal ? [signal] : [])]);
  try {
    await new Promise<void>((resolve, reject) => {
      ssh.stdin.on('error', () => {}).write(SCRIPT);
      ssh.stderr.on('data', (chunk: Buffer) => (complaints = (complaints + chunk.toString()).slice(-2000)));
      ssh.stdout.on(
        'data',
        (chunk: Buffer) =>
          (output = (output + chunk.toString()).slice(-MAX_OUTPUT)).includes(`${MARK}end`) && resolve(),
      );
      ssh.once('error', () => reject(failure('ssh cannot be run. Is it on PATH?')));
      ssh.once('close', () =>
        reject(
          failure(
            complaints.trim().split(/\r?\n/).slice(-2).join(' ') || 'ssh ended without running a shell.',
          ),
        ),
      );
      stop.addEventListener('abort', () =>
        reject(signal?.aborted ? (signal.reason as Error) : failure('ssh did not log in in time.')),
      );
    });
    const sections = new Map(
      output
        .split(MARK)
        .map((section) => [section.split('\n', 1)[0], section.slice(section.indexOf('\n') + 1)]),
    );
    const aheadMs = Number(sections.get('time')) * 1000 - host.now();
    const tunnel = (mux = new Mux(controlPath));
    await tunnel.open(PROOF).then(
      (socket) => socket.destroy(),
      (error: Error) => outcomeOfError(error) ?? Promise.reject(failure(`${error.message}.`)),
    );
    return {
      name: destination,
      // An attempt that is given up cannot be withdrawn; whoever asked closes it if it succeeds.
      dialer: { tcp: (endpoint) => tunnel.open(endpoint) },
      addresses: [...(sections.get('addresses') ?? '').matchAll(/inet6? (\S+\/\d+)/g)].map(
        ([, address = '']) => address,
      ),
      systemFile: (path) => sections.get(path),
      now: () => host.now() + aheadMs,
      assertIntact() {
        if (tunnel.fault) throw failure(`${tunnel.fault}.`);
      },
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
