// From the flags and the process to what the engine takes.
import type { PreflightOptions } from '../engine/options.js';
import type { Runtime } from '../engine/runtime.js';
import { readLimited } from '../input/files.js';
import { importedAndSiteFiles } from '../input/site-files.js';
import { createSystemHost } from '../probes/system/host.js';
import { UserError } from '../util/user-error.js';
import type { InputFlags } from './flags.js';
import type { Io } from './io.js';

export function inputOptions(path: string | undefined, flags: InputFlags): PreflightOptions {
  if (path !== undefined && flags.dir !== undefined) throw new UserError('Give a PATH or --dir, not both.');
  // An unset shell variable must not turn into the current directory.
  if ([path, flags.dir, flags.config].includes('')) throw new UserError('A path is empty.');
  const { config, nameserver: nameservers, method, openshiftVersion, releaseImage, installer } = flags;
  return {
    path: path ?? flags.dir,
    config,
    nameservers,
    method,
    openshiftVersion,
    releaseImage,
    installer,
    siteFiles: flags.siteFile,
  };
}

export function runtimeOf(io: Io): Runtime {
  return {
    host: io.host ?? createSystemHost(process.env),
    cwd: io.cwd,
    onRedactor: io.onRedactor,
    readStdin: () => readLimited(io.openStdin(), 'standard input'),
  };
}

/** What `--output` must not overwrite. */
export async function inputsOf(options: PreflightOptions, cwd: string): Promise<(string | undefined)[]> {
  return [options.path, options.config, ...(await importedAndSiteFiles(cwd, options))];
}
