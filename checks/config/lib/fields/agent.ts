// The rules of config.fields for agent-config.yaml.
import { canonicalAddress } from '../../../../src/util/addresses.js';
import { isUsersOwnFile } from '../../../shared/state-file.js';
import { urlProblem } from '../baremetal/common.js';
import { eachText, required } from '../finders.js';
import { withHosts } from '../hosts/listed-hosts.js';
import type { Rule } from '../rules.js';

const API_VERSIONS = ['v1beta1', 'v1alpha1'];
const ROLES = ['master', 'worker', 'arbiter'];
const BAD_VALUE = { code: 'bad-value', when: isUsersOwnFile };

export const AGENT_CONFIG_RULES: Rule[] = [
  {
    code: 'missing',
    source: 'installer: ConvertAgentConfig',
    fix: 'Add "apiVersion: v1beta1".',
    when: isUsersOwnFile,
    find: required('agent:apiVersion'),
  },
  {
    ...BAD_VALUE,
    source: 'installer: validateBootArtifactsBaseURL',
    find: eachText('agent:bootArtifactsBaseURL', urlProblem),
  },
  {
    ...BAD_VALUE,
    source: 'installer: ConvertAgentConfig',
    find: eachText(
      'agent:apiVersion',
      (version) => !API_VERSIONS.includes(version) && `must be ${API_VERSIONS.join(' or ')}`,
    ),
  },
  {
    ...BAD_VALUE,
    source: 'installer: validateRendezvousIP',
    find: eachText(
      'agent:rendezvousIP',
      (text) => !canonicalAddress(text) && 'must be an IP address, with no prefix length',
    ),
  },
  {
    ...BAD_VALUE,
    source: 'installer: validateRoles',
    find: eachText(
      'agent:hosts[].role',
      (role) => !ROLES.includes(role) && `must be one of ${ROLES.join(', ')}`,
    ),
  },
  {
    ...BAD_VALUE,
    source: 'installer: validateRendezvousIPNotWorker',
    find(context) {
      const { agent } = context;
      const rendezvous = canonicalAddress(agent?.value.rendezvousIP ?? '');
      if (!agent || !rendezvous) return [];
      return withHosts(context).hosts.map(({ role, addresses }) => {
        const host = role.at.path.replace(/\.role$/, '');
        const message = `In agent-config.yaml, rendezvousIP must belong to a master, but it is the address of ${host}, a worker.`;
        return (
          role.text === 'worker' &&
          addresses.includes(rendezvous) && { at: agent.locate('rendezvousIP'), message }
        );
      });
    },
  },
];
