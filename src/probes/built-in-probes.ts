// What only built-in checks may ask of the probes. It is no part of the plugin API.
import type { NtpObservation } from './datagram.js';
import type { PullProbes } from './registry/internal.js';
import type { Probes } from './types.js';
import type { SurveyProbes } from './vsphere/survey-observations.js';

export interface BuiltInProbes extends Probes {
  vcenter(server: string): SurveyProbes;
  registry: PullProbes;
  ntp(address: string): Promise<NtpObservation>;
}
