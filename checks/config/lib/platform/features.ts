// The rules of config.platform for feature sets, feature gates and the fields behind them.
import type { Cluster, Context } from '../../../../src/built-in.js';
import { holdsFor, type Releases } from '../../../../src/config/releases.js';
import { withLines } from '../../../shared/words.js';
import { inPastReleases } from '../conditions.js';
import { eachField, eachList, eachText, isEmpty, oneOf } from '../finders.js';
import type { Rule } from '../rules.js';
import { inPools } from './pools.js';

const FEATURE_SETS: [string, Releases][] = [
  ['TechPreviewNoUpgrade', {}],
  ['CustomNoUpgrade', {}],
  ['DevPreviewNoUpgrade', { from: '4.16' }],
  ['LatencySensitive', { upTo: '4.15' }],
  ['OKD', { from: '4.22' }],
];
/** Go's spellings of a boolean. */
const GATE_ON = /=(1|t|T|true|True|TRUE)$/;
const GATE = /^[^=]*=([01tTfF]|true|True|TRUE|false|False|FALSE)$/;

function featureSets({ openshiftVersion, distribution }: Cluster): string[] {
  return FEATURE_SETS.filter(([, releases]) => holdsFor(releases, openshiftVersion) !== 'no')
    .map(([name]) => name)
    .filter((name) => name !== 'OKD' || distribution === 'okd');
}

const SET_RULES: Rule[] = [
  {
    code: 'feature-set',
    source: 'installer: ValidateFeatureSet',
    fix: 'Correct it, or remove it for the default set.',
    find: (context) => oneOf('featureSet', featureSets(context.cluster))(context),
  },
  {
    code: 'feature-set',
    source: 'installer: agent validateInstallConfig',
    ...inPastReleases({ from: '4.16', upTo: '4.19' }),
    fix: 'Remove it.',
    find: eachText(
      'featureSet',
      (_, { cluster }) => cluster.method === 'agent' && 'is refused by the agent installer of this release',
    ),
  },
];

const BAD_SET = { check: 'config.platform', code: 'feature-set' } as const;
const GATE_LIST = { code: 'feature-gates', releases: { from: '4.14' } };
const GATE_LIST_RULES: Rule[] = [
  {
    ...GATE_LIST,
    source: 'installer: ValidateFeatureSet',
    fix: 'Remove featureGates, or set featureSet to CustomNoUpgrade. Such a cluster can never be upgraded.',
    dependsOn: [BAD_SET],
    find: eachList(
      'featureGates',
      (gates, { cluster }) =>
        gates.length > 0 &&
        cluster.config.featureSet !== 'CustomNoUpgrade' &&
        'needs "featureSet: CustomNoUpgrade"',
    ),
  },
  {
    ...GATE_LIST,
    source: 'installer: validateCustomFeatureGates',
    find: eachText('featureGates[]', (gate) => !GATE.test(gate) && 'must be NAME=true or NAME=false'),
  },
];

interface GatedFields {
  gate: string;
  fields: string | string[];
  from: string;
  /** The last release that gates it. Default: it is still gated. */
  upTo?: string;
  /** Default: the field is set. */
  isUsed?(this: void, value: unknown): boolean;
  /** The most stable feature set that enables the gate. Default: TechPreviewNoUpgrade. */
  set?: string;
}

const VSPHERE = 'platform.vsphere';
const TOPOLOGY = `${VSPHERE}.failureDomains[].topology`;
const isSeveral = (value: unknown): boolean => Array.isArray(value) && value.length > 1;
const CLUSTER_API = {
  from: '4.22',
  isUsed: (value: unknown) => value === 'ClusterAPI',
  set: 'DevPreviewNoUpgrade',
};

const GATED: GatedFields[] = [
  { gate: 'MultiDiskSetup', fields: ['controlPlane.diskSetup', 'compute[].diskSetup'], from: '4.20' },
  {
    gate: 'OnPremDNSRecords',
    fields: 'platform.*.dnsRecordsType',
    from: '4.21',
    isUsed: (type) => type === 'External',
  },
  { gate: 'OSStreams', fields: 'osImageStream', from: '4.22' },
  { gate: 'ClusterAPIControlPlaneInstall', fields: 'controlPlane.management', ...CLUSTER_API },
  { gate: 'ClusterAPIComputeInstall', fields: 'compute[0].management', ...CLUSTER_API },
  { gate: 'DualReplica', fields: 'controlPlane.fencing', from: '4.19', upTo: '4.21' },
  { gate: 'HighlyAvailableArbiter', fields: 'arbiter', from: '4.19', upTo: '4.19' },
  { gate: 'VSphereStaticIPs', fields: `${VSPHERE}.hosts`, from: '4.14', upTo: '4.14' },
  {
    gate: 'VSphereMultiVCenters',
    fields: `${VSPHERE}.vcenters`,
    from: '4.17',
    upTo: '4.17',
    isUsed: isSeveral,
  },
  {
    gate: 'VSphereMultiNetworks',
    fields: `${TOPOLOGY}.networks`,
    from: '4.18',
    upTo: '4.19',
    isUsed: isSeveral,
  },
  { gate: 'VSphereMultiNetworks', fields: `${VSPHERE}.nodeNetworking`, from: '4.18', upTo: '4.19' },
  { gate: 'VSphereMultiDisk', fields: inPools(`${VSPHERE}.dataDisks`), from: '4.19', upTo: '4.19' },
  { gate: 'VSphereHostVMGroupZonal', fields: `${TOPOLOGY}.hostGroup`, from: '4.19', upTo: '4.21' },
];

function gatedRule({ gate, fields, from, upTo, isUsed, set = 'TechPreviewNoUpgrade' }: GatedFields): Rule {
  const isEnabled = ({ install: { value: config } }: Context): boolean =>
    [set, 'DevPreviewNoUpgrade'].includes(config.featureSet ?? '') ||
    (config.featureGates ?? []).some((each) => each?.replace(GATE_ON, '') === gate);
  const used = eachField(
    fields,
    ({ value }) => (isUsed?.(value) ?? !isEmpty(value)) && `needs the feature gate ${gate} in this release`,
  );
  return {
    code: 'gated',
    source: 'installer: validateGatedFeatures',
    restsOn: ['featureSet', 'featureGates'],
    ...(upTo ? inPastReleases({ from, upTo }) : { releases: { from, upTo: '4.22' } }),
    dependsOn: [BAD_SET, { check: 'config.platform', code: GATE_LIST.code }],
    uncertainty: ({ cluster }) =>
      upTo !== undefined &&
      cluster.openshiftVersion === upTo &&
      `A late update of ${upTo} may have enabled the gate by default.`,
    fix: withLines('Remove it or, for a cluster that will never be upgraded, write:', `featureSet: ${set}`),
    find: (context) => !isEnabled(context) && used(context),
  };
}

export const FEATURE_RULES: Rule[] = [
  ...SET_RULES,
  ...GATE_LIST_RULES,
  ...GATED.map(gatedRule),
  {
    code: 'bad-value',
    source: 'installer: validateOSImageStream',
    releases: { from: '4.22' },
    find: oneOf('osImageStream', ['rhel-9', 'rhel-10']),
  },
];
