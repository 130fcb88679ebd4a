// The rules of config.platform for what the agent installer cannot do.
import type { Cluster } from '../../../../src/built-in.js';
import { step } from '../../../shared/words.js';
import { inPastReleases, isAgent } from '../conditions.js';
import { eachText } from '../finders.js';
import { networkType } from '../networks/ranges.js';
import type { Rule } from '../rules.js';

/** Something that the agent installer lacked in earlier releases. */
function pastAgentLimit(
  source: string,
  upTo: string,
  at: string,
  what: string,
  isUsed: (cluster: Cluster) => boolean,
): Rule {
  const message = `The agent installer of this release does not support ${what}.`;
  return {
    code: 'agent-limit',
    source: `installer: ${source}`,
    ...inPastReleases({ upTo }),
    fix: `Do without, or install a release after ${upTo}.`,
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
        ['ppc64le', 's390x'].includes(name) && `is ${name}, which the agent installer supports only on none`,
    ),
  },
  {
    code: 'agent-limit',
    source: 'installer: validateSNOConfiguration',
    fix: step('Under networking, write:', 'networkType: OVNKubernetes'),
    when: (context) => isAgent(context) && context.cluster.singleNode,
    find: ({ cluster }) =>
      networkType(cluster) !== 'ovnkubernetes' && {
        at: 'networking.networkType',
        message: 'The agent installer gives a single node no network type but OVNKubernetes.',
        dependsOn: [{ check: 'config.networks', target: 'networking.networkType' }],
      },
  },
  pastAgentLimit(
    'SupportedInstallerPlatforms',
    '4.18',
    'platform',
    'nutanix',
    ({ platform }) => platform === 'nutanix',
  ),
  pastAgentLimit(
    'validateSNOConfiguration',
    '4.13',
    'platform',
    'several masters on none',
    ({ platform, singleNode }) => platform === 'none' && !singleNode,
  ),
  {
    ...pastAgentLimit(
      'validateControlPlaneConfiguration',
      '4.17',
      'controlPlane.replicas',
      'four or five masters',
      ({ replicas }) => [4, 5].includes(replicas.controlPlane),
    ),
    releases: { from: '4.15', upTo: '4.17' },
  },
];
