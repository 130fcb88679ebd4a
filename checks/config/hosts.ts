import { defineBuiltIn } from '../../src/built-in.js';
import { orPass } from '../shared/findings.js';
import { ntpRule } from './lib/baremetal/common.js';
import { isAgent } from './lib/conditions.js';
import { BMC_RULES } from './lib/hosts/bmc.js';
import { HOST_RULES } from './lib/hosts/fields.js';
import { withHosts, type HostListContext } from './lib/hosts/listed-hosts.js';
import { HOST_ROLE_RULES } from './lib/hosts/roles.js';
import { applyRules, codesOf, type Row } from './lib/rules.js';

const RULES: Row<HostListContext>[] = [
  ...HOST_RULES,
  ...HOST_ROLE_RULES,
  ...BMC_RULES,
  { ...ntpRule('agent:additionalNTPSources[]'), when: isAgent },
];

export default defineBuiltIn({
  id: 'config.hosts',
  title: 'The listed hosts can be told apart, booted and given their roles',
  consequence: 'The installer refuses the file, or a host that has booted never joins.',
  offline: true,
  codes: codesOf(RULES),
  explain: {
    does: "Applies the installer's and assisted-service's rules to the hosts of agent-config.yaml, or else of platform.baremetal: MACs, names, interfaces, roles against replicas, root device hints, boot modes, BMC addresses against the provisioning network, the rendezvous address and NTP sources. It cannot tell whether a machine really has that MAC or disk.",
    fix: 'Correct the line that the report names.',
    waive:
      'For a BMC driver that is newer than this tool, or when DHCP serves the hosts that are not listed.',
  },
  skip: ({ cluster }) =>
    cluster.method === 'agent' || cluster.platform === 'baremetal'
      ? undefined
      : 'Only for agent and bare-metal installs.',
  run(context) {
    const listed = withHosts(context);
    const passed = listed.hosts.length > 0 ? 'The listed hosts follow the rules.' : 'No host is listed.';
    return orPass(applyRules(RULES, listed), 'hosts', passed);
  },
});
