// The rules of config.platform for the optional parts of a cluster.
import type { Context } from '../../../../src/built-in.js';
import { holdsFor, isBelow } from '../../../../src/config/releases.js';
import { distinct } from '../../../../src/util/lists.js';
import { methodHint, withLines } from '../../../shared/words.js';
import { unlessBefore } from '../conditions.js';
import { oneOf, required } from '../finders.js';
import { applyRules, type Rule } from '../rules.js';

/** The capabilities that each release added. The baseline set `v4.N` has its own row and all the rows above. */
const ADDED_BY_RELEASE = Object.entries({
  '4.11': ['baremetal', 'marketplace', 'openshift-samples'],
  '4.12': ['Console', 'Insights', 'Storage', 'CSISnapshot'],
  '4.13': ['NodeTuning'],
  '4.14': ['MachineAPI', 'Build', 'DeploymentConfig', 'ImageRegistry'],
  '4.15': ['OperatorLifecycleManager', 'CloudCredential'],
  '4.16': ['Ingress', 'CloudControllerManager'],
  '4.17': [],
  '4.18': ['OperatorLifecycleManagerV1'],
});
const BASELINE_SET = 'capabilities.baselineCapabilitySet';

function addedUpTo(release: string | undefined): typeof ADDED_BY_RELEASE {
  return ADDED_BY_RELEASE.filter(([from]) => holdsFor({ from }, release) !== 'no');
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

const NAME_RULE = {
  code: 'capability',
  source: 'installer: validateCapabilities',
  uncertainty: ({ cluster }: Context) =>
    isBelow('4.22', cluster.openshiftVersion ?? '4.22') && 'A release after 4.22 may know more capabilities.',
  when: ({ cluster }: Context) => cluster.config.capabilities !== undefined,
};

const NAME_RULES: Rule[] = [
  { ...NAME_RULE, fix: 'Name a set, such as vCurrent or None.', find: required(BASELINE_SET) },
  {
    ...NAME_RULE,
    find(context) {
      const sets = addedUpTo(context.cluster.openshiftVersion).map(([release]) => `v${release}`);
      return oneOf(BASELINE_SET, ['None', 'vCurrent', ...sets])(context);
    },
  },
  {
    ...NAME_RULE,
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

/** A capability that the installer requires in some configs. */
interface Need {
  name: string;
  /** The first release that requires it. */
  from: string;
  neededBy: string;
  isNeeded(this: void, context: Context): boolean;
}

const NEEDS: Need[] = [
  { name: 'Ingress', from: '4.17', neededBy: 'every cluster', isNeeded: () => true },
  {
    name: 'CloudCredential',
    from: '4.16',
    neededBy: 'this platform',
    isNeeded: ({ cluster: { platform } }) => !['none', 'baremetal'].includes(platform),
  },
  { name: 'CloudControllerManager', from: '4.16', neededBy: 'this platform', isNeeded: needsCloudController },
  {
    name: 'baremetal',
    from: '4.16',
    neededBy: 'this platform',
    isNeeded: ({ cluster }) => cluster.platform === 'baremetal',
  },
  {
    name: 'OperatorLifecycleManager',
    from: '4.15',
    neededBy: 'marketplace',
    isNeeded: (context) => startsEmpty(context) && hasCapability(context, 'marketplace'),
  },
  {
    name: 'OperatorLifecycleManager',
    from: '4.17',
    neededBy: 'marketplace',
    isNeeded: (context) => hasCapability(context, 'marketplace'),
  },
  {
    name: 'MachineAPI',
    from: '4.14',
    neededBy: 'an IPI install',
    isNeeded: ({ cluster }) => cluster.method === 'ipi',
  },
];

function unmetNeeds(context: Context): Need[] {
  return NEEDS.filter(
    ({ name, from, isNeeded }) =>
      unlessBefore(from)(context) && isNeeded(context) && !hasCapability(context, name),
  );
}

/** Only the first missing capability is reported, and its fix adds them all. */
const NEED_RULES = NEEDS.map((need): Rule => {
  const { name, from, neededBy } = need;
  return {
    code: 'capability-needed',
    source: `installer: ${name === 'MachineAPI' ? 'PlatformProvisionCheck' : 'ValidateInstallConfig'}`,
    releases: { from },
    when: (context) => context.cluster.platform !== 'unknown' && applyRules(NAME_RULES, context).length === 0,
    find(context) {
      const unmet = unmetNeeds(context);
      const hint = name === 'MachineAPI' ? methodHint(context.settings, 'agent') : '';
      return (
        unmet.includes(need) && {
          at: 'capabilities',
          message: `The capability ${name} is not enabled, but ${neededBy} needs it.${hint}`,
          fix: withLines(
            'Add to additionalEnabledCapabilities:',
            ...distinct(unmet.map((each) => `- ${each.name}`)),
          ),
        }
      );
    },
  };
});

export const CAPABILITY_RULES: Rule[] = [...NAME_RULES, ...NEED_RULES];
