import type { Context } from '../built-in.js';
import { describeCluster, readFiles } from '../input/load.js';
import { VERSION } from '../input/settings-rules.js';
import type { SettingsFile } from '../input/settings.js';
import { parseEndpoint } from '../model/addresses.js';
import { buildFlows } from '../model/build-flows.js';
import type { Cluster } from '../model/cluster.js';
import type { Flows } from '../model/flows.js';
import { parseImage } from '../model/images.js';
import { shellProxyRules } from '../model/proxy-rules.js';
import type { Report } from '../model/report.js';
import type { Settings } from '../model/settings.js';
import { UserError } from '../model/user-error.js';
import type { LocalHost } from '../probes/host.js';
import type { PreflightOptions } from './options.js';
import { createRedactor, environmentSecrets, type Redact } from './redact.js';
import { findRelease } from './release.js';

export type ProgressEvent =
  | { type: 'round-started'; checks: string[] }
  | { type: 'check-finished'; check: string }
  | { type: 'waiting'; report: Report; pauseMs: number }
  | { type: 'changed'; changes: string[] };

/** What a run takes from its surroundings. */
export interface Runtime {
  host: LocalHost;
  cwd: string;
  readStdin(this: void): Promise<string>;
  onProgress?(event: ProgressEvent): void;
  /** Called once the secrets are known, before any plugin runs. */
  onRedactor?(this: void, redact: Redact): void;
}

export interface Prepared extends Pick<Context, 'install' | 'agent'> {
  cluster: Cluster;
  /** The file's, with the flags applied. */
  settings: Settings;
  settingsFile: SettingsFile;
  /** None for standard input. */
  directory?: string;
  assumptions: string[];
  flows: Flows;
  redact: Redact;
}

function overridesOf(options: PreflightOptions): Settings {
  const { nameservers, method, openshiftVersion, releaseImage } = options;
  // An unset shell variable must not lift the settings' requirement.
  if (options.require?.length === 0) throw new UserError('--require names no check.');
  const bad = nameservers?.find((text) => !parseEndpoint(text, 53));
  if (bad !== undefined)
    throw new UserError(`--nameserver takes IP or IP:PORT, such as 192.0.2.53, not "${bad}".`);
  if (method !== undefined && !['upi', 'ipi', 'agent'].includes(method)) {
    throw new UserError(`--method takes upi, ipi or agent, not "${method}".`);
  }
  const version = openshiftVersion === undefined ? undefined : VERSION[1](openshiftVersion);
  if (openshiftVersion !== undefined && !version) {
    throw new UserError(`--openshift-version takes X.Y, such as 4.18, not "${openshiftVersion}".`);
  }
  const given = {
    nameservers: nameservers?.length ? nameservers : undefined,
    method,
    openshiftVersion: version,
    releaseImage,
    require: options.require,
  };
  return Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
}

/** Reads the inputs and works out the flows, with no network. */
export async function prepare(options: PreflightOptions, runtime: Runtime): Promise<Prepared> {
  const { host, cwd, readStdin } = runtime;
  const overrides = overridesOf(options);
  const files = await readFiles({ path: options.path, cwd, settingsFile: options.config, readStdin });
  const redact = createRedactor([...files.secrets, ...environmentSecrets(host.env)]);
  runtime.onRedactor?.(redact);
  const given = { ...files.settingsFile.value, ...overrides };
  const { additions, assumption } = await findRelease(options, given, runtime, files.configs.directory);
  const settings = { ...given, ...additions };
  if (settings.releaseImage !== undefined && !parseImage(settings.releaseImage)) {
    throw new UserError('The release image must read REGISTRY/PATH@sha256:DIGEST or REGISTRY/PATH:TAG.');
  }
  const { cluster, assumptions } = describeCluster(files, settings);
  return {
    cluster,
    install: files.configs.install,
    agent: files.configs.agent,
    settings,
    settingsFile: files.settingsFile,
    directory: files.configs.directory,
    assumptions: [...assumptions, ...(assumption ? [assumption] : [])],
    flows: buildFlows(cluster, settings, shellProxyRules(host.env)),
    redact,
  };
}
