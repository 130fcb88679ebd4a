import type { HttpExchange } from './http/client.js';
import type { RequestOutcome } from './http/send.js';
import type { SpentLogins } from './login-guard.js';
import type { RedfishProblem } from './redfish/observations.js';
import type { RegistryError } from './registry/requests.js';
import type { VCenterResult } from './vsphere/observations.js';

/** The logins that are not sent again, each with the failure that it met. They are kept across the rounds of `--wait`. */
export class RejectedLogins {
  readonly proxy: SpentLogins<RequestOutcome> = new Map();
  readonly registry: SpentLogins<RegistryError> = new Map();
  readonly vcenter: SpentLogins<VCenterResult<never>> = new Map();
  readonly bmc: SpentLogins<RedfishProblem> = new Map();
  readonly download: SpentLogins<HttpExchange> = new Map();
}
