// The warning of config.fields for fields that still work, but have a successor.
import { holdsFor } from '../../../src/model/releases.js';
import { eachField, isUsersOwnFile } from './finders.js';
import type { Rule } from './rules.js';

/** `from` is the first release with the successor, where that is recent. */
const DEPRECATED: [pattern: string, successor: string, from?: string][] = [
  ['networking.machineCIDR', 'machineNetwork'],
  ['networking.serviceCIDR', 'serviceNetwork'],
  ['networking.clusterNetworks', 'clusterNetwork'],
  ['networking.type', 'networkType'],
  ['imageContentSources', 'imageDigestSources', '4.14'],
  ['platform.*.apiVIP', 'apiVIPs', '4.12'],
  ['platform.*.ingressVIP', 'ingressVIPs', '4.12'],
  ['platform.*.lbFloatingIP', 'apiFloatingIP'],
  ['platform.*.provisioningHostIP', 'clusterProvisioningIP'],
  ['platform.*.provisioningDHCPExternal', 'provisioningNetwork: Unmanaged'],
  ['platform.*.vCenter', 'vcenters and failureDomains', '4.13'],
];

export const DEPRECATION_RULES = DEPRECATED.map(([pattern, successor, from]): Rule => ({
  code: 'deprecated',
  source: 'installer: ConvertInstallConfig',
  severity: 'warn',
  consequence: 'It works for now, with a warning from the installer.',
  fix: 'Write its successor in its place.',
  when: (context) => isUsersOwnFile(context) && holdsFor({ from }, context.cluster.openshiftVersion) !== 'no',
  find: eachField(pattern, ({ value }) => value !== undefined && `is deprecated in favour of ${successor}`),
}));
