import type { Exchanged } from './http/client.js';
import type { Outcome } from './http/send.js';
import type { Used } from './login-guard.js';
import type { RedfishProblem } from './redfish/observations.js';
import type { RegistryError } from './registry/requests.js';
import type { VCenterResult } from './vsphere/observations.js';

/** The logins that are not sent again, with what came of each. It outlasts the rounds of `--wait`. */
export class RejectedLogins {
  readonly proxy: Used<Outcome> = new Map();
  readonly registry: Used<RegistryError> = new Map();
  readonly vcenter: Used<VCenterResult<never>> = new Map();
  readonly bmc: Used<RedfishProblem> = new Map();
  readonly download: Used<Exchanged> = new Map();
}
