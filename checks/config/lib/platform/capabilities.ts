// The rules of config.platform for the optional parts of a cluster.
import type { Context } from '../../../../src/built-in.js';
import { holdsFor, isBelow } from '../../../../src/config/releases.js';
import { distinct } from '../../../../src/util/lists.js';
import { methodHint, step } from '../../../shared/words.js';
import { oneOf, required } from '../finders.js';
import { applyRules, type Rule } from '../rules.js';

/** What each release added. The set `v4.N` holds its own row and those above it. */
const ADDED = Object.entries({
  '4.11': ['baremetal', 'marketplace', 'openshift-samples'],
  '4.12': ['Console', 'Insights', 'Storage', 'CSISnapshot'],
  '4.13': ['NodeTuning'],
  '4.14': ['MachineAPI', 'Build', 'DeploymentConfig', 'ImageRegistry'],
  '4.15': ['OperatorLifecycleManager', 'CloudCredential'],
  '4.16': ['Ingress', 'CloudControllerManager'],
  '4.17': [],
  '4.18': ['OperatorLifecycleManagerV1'],
});
const SET = 'capabilities.baselineCapabilitySet';

function addedUpTo(release: string | undefined): typeof ADDED {
  return ADDED.filter(([from]) => holdsFor({ from }, release) !== 'no');
}

function namesUpTo(release: string | undefined): string[] {
  return addedUpTo(release).flatMap(([, names]) => names);
}

function hasCapability({ install }: Context, name: string): boolean {
  const { capabilities } = install.value;
  const set = capabilities?.baselineCapabilitySet || 'vCurrent';
  if (set === 'vCurrent' || capabilities?.additionalEnabledCapabilities?.includes(name)) return true;
  // MachineAPI was put into the older sets too.
  return set !== 'None' && (name === 'MachineAPI' || namesUpTo(set.slice(1)).includes(name));
}

const NAME = {
  code: 'capability',
  source: 'installer: validateCapabilities',
  uncertainty: ({ cluster }: Context) =>
    isBelow('4.22', cluster.openshiftVersion ?? '4.22') && 'A release after 4.22 may have more.',
  when: ({ cluster }: Context) => cluster.config.capabilities !== undefined,
};

const NAME_RULES: Rule[] = [
  { ...NAME, fix: 'Name one, such as vCurrent or None.', find: required(SET) },
  {
    ...NAME,
    find(context) {
      const sets = addedUpTo(context.cluster.openshiftVersion).map(([release]) => `v${release}`);
      return oneOf(SET, ['None', 'vCurrent', ...sets])(context);
    },
  },
  {
    ...NAME,
    find: (context) =>
      oneOf(
        'capabilities.additionalEnabledCapabilities[]',
        namesUpTo(context.cluster.openshiftVersion),
      )(context),
  },
];

function startsEmpty({ install }: Context): boolean {
  return install.value.capabilities?.baselineCapabilitySet === 'None';
}

function needsCloudController({ cluster: { platform }, install }: Context): boolean {
  if (platform === 'external') return install.value.platform?.external?.cloudControllerManager === 'External';
  return !['none', 'baremetal'].includes(platform);
}

const NEEDS: [name: string, from: string, neededBy: string, isNeeded: (context: Context) => boolean][] = [
  ['Ingress', '4.17', 'every cluster', () => true],
  [
    'CloudCredential',
    '4.16',
    'this platform',
    ({ cluster: { platform } }) => !['none', 'baremetal'].includes(platform),
  ],
  ['CloudControllerManager', '4.16', 'this platform', needsCloudController],
  ['baremetal', '4.16', 'this platform', ({ cluster }) => cluster.platform === 'baremetal'],
  [
    'OperatorLifecycleManager',
    '4.15',
    'marketplace',
    (context) => startsEmpty(context) && hasCapability(context, 'marketplace'),
  ],
  ['OperatorLifecycleManager', '4.17', 'marketplace', (context) => hasCapability(context, 'marketplace')],
  ['MachineAPI', '4.14', 'an IPI install', ({ cluster }) => cluster.method === 'ipi'],
];

function lacking(context: Context): typeof NEEDS {
  return NEEDS.filter(
    ([name, from, , isNeeded]) =>
      holdsFor({ from }, context.cluster.openshiftVersion) !== 'no' &&
      isNeeded(context) &&
      !hasCapability(context, name),
  );
}

/** Only the first is reported, and its fix adds them all. */
const NEED_RULES = NEEDS.map((need): Rule => {
  const [name, from, neededBy] = need;
  return {
    code: 'capability-needed',
    source: `installer: ${name === 'MachineAPI' ? 'PlatformProvisionCheck' : 'ValidateInstallConfig'}`,
    releases: { from },
    when: (context) => context.cluster.platform !== 'unknown' && applyRules(NAME_RULES, context).length === 0,
    find(context) {
      const all = lacking(context);
      const hint = name === 'MachineAPI' ? methodHint(context.settings, 'agent') : '';
      return (
        all.includes(need) && {
          at: 'capabilities',
          message: `The capabilities leave out ${name}, which ${neededBy} needs.${hint}`,
          fix: step('Add to additionalEnabledCapabilities:', ...distinct(all.map(([each]) => `- ${each}`))),
        }
      );
    },
  };
});

export const CAPABILITY_RULES: Rule[] = [...NAME_RULES, ...NEED_RULES];
