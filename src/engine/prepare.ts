import { loadInputs, type Inputs } from '../input/load.js';
import { parseEndpoint } from '../model/addresses.js';
import { buildFlows } from '../model/build-flows.js';
import type { Flows } from '../model/flows.js';
import { shellProxyRules } from '../model/proxy-rules.js';
import type { Settings } from '../model/settings.js';
import { UserError } from '../model/user-error.js';
import type { Host } from '../probes/host.js';
import type { PreflightOptions } from './options.js';
import { createRedactor, environmentSecrets, type Redact } from './redact.js';

export type ProgressEvent =
  { type: 'round-started'; checks: string[] } | { type: 'check-finished'; check: string };

/** What a run takes from its surroundings. */
export interface Runtime {
  host: Host;
  cwd: string;
  readStdin(this: void): Promise<string>;
  onProgress?(event: ProgressEvent): void;
}

export interface Prepared extends Inputs {
  flows: Flows;
  redact: Redact;
}

function overridesOf({ nameservers, method, openshiftVersion, releaseImage }: PreflightOptions): Settings {
  const bad = nameservers?.find((text) => !parseEndpoint(text, 53));
  if (bad !== undefined)
    throw new UserError(`--nameserver takes IP or IP:PORT, such as 192.0.2.53, not "${bad}".`);
  if (method !== undefined && !['upi', 'ipi', 'agent'].includes(method)) {
    throw new UserError(`--method takes upi, ipi or agent, not "${method}".`);
  }
  const version =
    openshiftVersion === undefined ? undefined : /^v?(\d+\.\d+)(\.\d.*)?$/.exec(openshiftVersion)?.[1];
  if (openshiftVersion !== undefined && !version) {
    throw new UserError(`--openshift-version takes X.Y, such as 4.18, not "${openshiftVersion}".`);
  }
  const given = {
    nameservers: nameservers?.length ? nameservers : undefined,
    method,
    openshiftVersion: version,
    releaseImage,
  };
  return Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
}

/** Reads the inputs and works out the flows, with no network. */
export async function prepare(
  options: PreflightOptions,
  { host, cwd, readStdin }: Runtime,
): Promise<Prepared> {
  const overrides = overridesOf(options);
  const inputs = await loadInputs({
    path: options.path,
    cwd,
    settingsFile: options.config,
    overrides,
    readStdin,
  });
  return {
    ...inputs,
    flows: buildFlows(inputs.cluster, inputs.settings, shellProxyRules(host.env)),
    redact: createRedactor([...inputs.secrets, ...environmentSecrets(host.env)]),
  };
}
