// The one warning of config.fields for fields that still work, but have a successor.
import type { Context, Finding } from '../../../src/built-in.js';
import { holdsFor } from '../../../src/model/releases.js';
import { list } from '../../shared/words.js';
import { fieldsAt, isUsersOwnFile } from './finders.js';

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

interface OldField {
  path: string;
  successor: string;
}

function warningOf(fields: OldField[], { install }: Context): Finding | [] {
  if (!fields[0]) return [];
  const isOne = fields.length === 1;
  const successors = fields.map(({ successor }) => successor).join('; ');
  return {
    status: 'warn',
    target: fields[0].path,
    code: 'deprecated',
    message: `${list(fields.map(({ path }) => path))} ${isOne ? 'is' : 'are'} deprecated.`,
    consequence: 'It works for now, with a warning from the installer.',
    fix: isOne ? `Use ${successors}.` : `Use, in that order: ${successors}.`,
    location: install.locate(fields[0].path),
  };
}

export function judgeDeprecations(context: Context): Finding[] {
  if (!isUsersOwnFile(context)) return [];
  const fields = DEPRECATED.filter(
    ([, , from]) => holdsFor({ from }, context.cluster.openshiftVersion) !== 'no',
  )
    .flatMap(([pattern, successor]) => fieldsAt(context, pattern).map((field) => ({ ...field, successor })))
    .filter(({ value }) => value !== undefined);
  // A field that a waiver names stands alone, so that the waiver covers it and no other.
  const isNamed = ({ path }: OldField): boolean =>
    (context.settings.waivers ?? []).some(({ target }) => target === path);
  const groups = [
    ...fields.filter(isNamed).map((field) => [field]),
    fields.filter((field) => !isNamed(field)),
  ];
  return groups.flatMap((group) => warningOf(group, context));
}
