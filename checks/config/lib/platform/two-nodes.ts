// The rules of config.platform for a control plane of two, with an arbiter or with fencing.
import type { Cluster, Context } from '../../../../src/built-in.js';
import { isBelow } from '../../../../src/config/releases.js';
import { inPastReleases } from '../conditions.js';
import { eachField, eachText, oneOf, repeated, required } from '../finders.js';
import type { Maybe, Rule } from '../rules.js';

const PLATFORMS = ['baremetal', 'none', 'external', 'unknown'];
const FENCING = 'controlPlane.fencing';
const CREDENTIAL = `${FENCING}.credentials[]`;
const releases = { from: '4.19' };

/** Judges a section that is present. config.machines speaks first when the number of masters cannot work. */
function section(path: string, judge: (cluster: Cluster) => Maybe<string>): Rule['find'] {
  return eachField(path, ({ value, subject }, { cluster }) => {
    const complaint = value !== undefined && judge(cluster);
    const dependsOn = [{ check: 'config.machines' as const, target: 'controlPlane.replicas' }];
    return complaint && { message: `${subject} ${complaint}.`, dependsOn };
  });
}

function wrongPlatform({ platform }: Cluster): Maybe<string> {
  return !PLATFORMS.includes(platform) && `works on baremetal, none and external, and not on ${platform}`;
}

const ARBITER = { code: 'arbiter', source: 'installer: validateArbiter', releases };
const ARBITER_RULES: Rule[] = [
  { ...ARBITER, fix: 'Remove it, and use three masters.', find: section('arbiter', wrongPlatform) },
  {
    ...ARBITER,
    ...inPastReleases({ from: '4.19', upTo: '4.21' }),
    fix: 'Use the platform baremetal, or three masters.',
    find: section(
      'arbiter',
      ({ platform }) => platform !== 'baremetal' && 'works only on baremetal in this release',
    ),
  },
  {
    ...ARBITER,
    fix: 'Use two masters, or remove the arbiter.',
    find: section('arbiter', ({ replicas }) => replicas.controlPlane < 2 && 'needs at least two masters'),
  },
  {
    ...ARBITER,
    fix: 'Write "replicas: 1" under arbiter, or remove it.',
    find: section('arbiter', ({ config }) => (config.arbiter?.replicas ?? 0) < 1 && 'has no replicas'),
  },
  {
    ...ARBITER,
    source: 'installer: validateTNAConfiguration',
    releases: { from: '4.22' },
    fix: 'Write "replicas: 1" under arbiter.',
    when: ({ cluster }) => cluster.method === 'agent' && cluster.replicas.controlPlane === 2,
    find: section(
      'arbiter',
      ({ config }) => config.arbiter?.replicas !== 1 && 'must be one machine in an agent install',
    ),
  },
];

const FENCE = {
  code: 'fencing',
  source: 'installer: validateFencingCredentialsAndPlatform',
  releases,
  restsOn: ['controlPlane.replicas'],
};
const FENCING_RULES: Rule[] = [
  { ...FENCE, fix: 'Remove it, and use three masters.', find: section(FENCING, wrongPlatform) },
  {
    ...FENCE,
    source: 'installer: validateCredentialsNumber',
    fix: 'Remove it, or use two masters.',
    when: ({ cluster: { config } }) =>
      !config.arbiter?.replicas && Boolean(config.controlPlane?.fencing?.credentials?.length),
    find: section(
      FENCING,
      ({ replicas }) => replicas.controlPlane !== 2 && 'is only for a control plane of two',
    ),
  },
  {
    ...FENCE,
    source: 'installer: validateControlPlaneConfiguration',
    ...inPastReleases({ from: '4.19', upTo: '4.21' }),
    uncertainty: ({ cluster }) =>
      cluster.openshiftVersion === '4.21' && 'A late update of 4.21 may allow it.',
    fix: 'Use an arbiter, or release 4.22.',
    find: section(
      FENCING,
      ({ method, config }) =>
        method === 'agent' && !config.arbiter && 'is not enough for the agent installer of this release',
    ),
  },
];

/** Later installers take a MAC address in place of the name. */
function credentialFields({ cluster: { openshiftVersion = '4.22' } }: Context): string[] {
  const keys = [
    'username',
    'password',
    'address',
    ...(isBelow('4.22', openshiftVersion) ? [] : ['hostName']),
  ];
  return keys.map((key) => `${CREDENTIAL}.${key}`);
}

const CREDENTIAL_RULES: Rule[] = [
  { ...FENCE, fix: 'Add it.', find: (context) => required(credentialFields(context))(context) },
  { ...FENCE, fix: 'Give each master its own.', find: repeated(`${CREDENTIAL}.hostName`) },
  { ...FENCE, fix: 'Give each master its own.', find: repeated(`${CREDENTIAL}.address`) },
  {
    ...FENCE,
    releases: { from: '4.20' },
    find: oneOf(`${CREDENTIAL}.certificateVerification`, ['Enabled', 'Disabled']),
  },
  {
    ...FENCE,
    source: 'installer: validateFencingCredentialAddress',
    releases: { from: '4.22' },
    fix: 'Write it as redfish+https://HOST/redfish/v1/Systems/ID.',
    find: eachText(
      `${CREDENTIAL}.address`,
      (address) =>
        !(
          address.includes('redfish') &&
          /^[\w+.-]*(http|redfish)[\w+.-]*:|^[\w+.-]+:\/\/[^/]*:\d/i.test(address)
        ) && 'must be a Redfish URL',
    ),
  },
];

export const TWO_NODE_RULES: Rule[] = [
  ...ARBITER_RULES,
  ...FENCING_RULES,
  ...CREDENTIAL_RULES,
  {
    ...FENCE,
    source: 'installer: validateCompute',
    fix: 'Remove it.',
    find: section('compute[].fencing', () => 'belongs only in controlPlane'),
  },
];
