import { execFile } from 'node:child_process';
import { tmpdir } from 'node:os';
import type { Environment } from '../../model/proxy-rules.js';

const TIMEOUT_MS = 20_000;

export type InstallerAnswer =
  { openshiftVersion?: string; releaseImage: string } | { problem: string; isMissing: boolean };

/** What `openshift-install version` says. */
export function askInstaller(
  program: string,
  env: Environment,
  signal?: AbortSignal,
): Promise<InstallerAnswer> {
  // An empty PATH would be taken to mean the working directory, which here anyone can write to.
  if (!env.PATH && !program.includes('/'))
    return Promise.resolve({ problem: 'is on no PATH', isMissing: true });
  return new Promise((resolve) => {
    // Elsewhere than the install directory, in case it writes a log.
    const options = { env: { PATH: '', ...env }, cwd: tmpdir(), timeout: TIMEOUT_MS, signal };
    execFile(program, ['version'], options, (error, stdout) => {
      const releaseImage = /^release image (\S+)/m.exec(stdout)?.[1];
      if (releaseImage)
        return resolve({ releaseImage, openshiftVersion: /^\S+ v?(\d+\.\d+)\./.exec(stdout)?.[1] });
      const problem = error ? `cannot be run (${error.code ?? error.signal})` : 'prints no release image';
      resolve({ problem, isMissing: error?.code === 'ENOENT' });
    });
  });
}
