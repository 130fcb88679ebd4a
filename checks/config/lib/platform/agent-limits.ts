// The rules of config.platform for what the agent installer cannot do.
import type { Cluster } from '../../../../src/built-in.js';
import { withLines } from '../../../shared/words.js';
import { inPastReleases, isAgent } from '../conditions.js';
import { eachText } from '../finders.js';
import { networkType } from '../networks/ranges.js';
import type { Rule } from '../rules.js';

/** Something that the agent installer did not support in earlier releases. */
interface PastLimit {
  feature: string;
  /** The installer's function that refused it. */
  source: string;
  from?: string;
  upTo: string;
  at: string;
  isUsed(this: void, cluster: Cluster): boolean;
}

function pastLimitRule({ feature, source, from, upTo, at, isUsed }: PastLimit): Rule {
  const message = `The agent installer of this release does not support ${feature}.`;
  return {
    code: 'agent-limit',
    source: `installer: ${source}`,
    ...inPastReleases({ from, upTo }),
    fix: `Change the config, or install a release after ${upTo}.`,
    find: (context) => isAgent(context) && isUsed(context.cluster) && { at, message },
  };
}

export const AGENT_LIMITS: Rule[] = [
  {
    code: 'agent-limit',
    source: 'installer: ValidateSupportedPlatforms',
    releases: { from: '4.15' },
    fix: 'Use the platform "none: {}".',
    when: (context) => isAgent(context) && !['none', 'unknown'].includes(context.cluster.platform),
    find: eachText(
      'controlPlane.architecture',
      (name) =>
        ['ppc64le', 's390x'].includes(name) &&
        `is ${name}, which the agent installer supports only on the platform none`,
    ),
  },
  {
    code: 'agent-limit',
    source: 'installer: validateSNOConfiguration',
    fix: withLines('Under networking, write:', 'networkType: OVNKubernetes'),
    when: (context) => isAgent(context) && context.cluster.singleNode,
    find: ({ cluster }) =>
      networkType(cluster) !== 'ovnkubernetes' && {
        at: 'networking.networkType',
        message: 'An agent install of a single node supports only the network type OVNKubernetes.',
        dependsOn: [{ check: 'config.networks', target: 'networking.networkType' }],
      },
  },
  pastLimitRule({
    feature: 'nutanix',
    source: 'SupportedInstallerPlatforms',
    upTo: '4.18',
    at: 'platform',
    isUsed: ({ platform }) => platform === 'nutanix',
  }),
  pastLimitRule({
    feature: 'several masters on the platform none',
    source: 'validateSNOConfiguration',
    upTo: '4.13',
    at: 'platform',
    isUsed: ({ platform, singleNode }) => platform === 'none' && !singleNode,
  }),
  pastLimitRule({
    feature: 'four or five masters',
    source: 'validateControlPlaneConfiguration',
    from: '4.15',
    upTo: '4.17',
    at: 'controlPlane.replicas',
    isUsed: ({ replicas }) => [4, 5].includes(replicas.controlPlane),
  }),
];
