import type { Context, Finding, InventoryName, DomainTopology } from '../../../src/built-in.js';
import { quote } from '../../shared/commands.js';
import { unlessOtherRelease } from '../../shared/unknown-release.js';
import { networksMeant } from '../../shared/vsphere/esxi-hosts.js';
import {
  installerNeedsVCenter,
  MANIFESTS_LOG_IN,
  manifestsNeedVCenter,
  unlessOlderUpi,
} from '../../shared/vsphere/vcenter.js';
import { absent, misspelt, present, targetOfName } from './names.js';

const NOT_LOOKED_UP = 'The agent installer does not look it up, and the others mind only from 4.16.';

export function checkNetwork(context: Context, topology: DomainTopology, wanted: InventoryName): Finding {
  const [network, ...namesakes] = networksMeant(topology, wanted.name);
  if (!network) {
    const choices = topology.networks.map(({ storedName }) => storedName);
    return absent(wanted, 'network', choices, `The cluster ${topology.cluster?.name}`);
  }
  if (network.storedName !== wanted.name) {
    const survivable = installerNeedsVCenter(context) ? undefined : NOT_LOOKED_UP;
    return unlessOlderUpi(context, misspelt(wanted, 'network', network.storedName, survivable));
  }
  if (namesakes.length === 0) return present(wanted, 'network');
  const problem: Finding = {
    ...targetOfName(wanted),
    status: 'problem',
    survivable: manifestsNeedVCenter(context) ? undefined : NOT_LOOKED_UP,
    code: 'ambiguous-name',
    message: `The cluster ${topology.cluster?.name} has ${namesakes.length + 1} networks named ${wanted.name}, and the installer cannot choose.`,
    evidence: [network, ...namesakes].map(({ path, id }) => `${path} (${id})`),
    fix: 'Rename one of the port groups in vCenter. The installer takes no path or id here.',
    reproduce: `govc find -i / -type n -name ${quote(wanted.name)}`,
  };
  return unlessOtherRelease(problem, MANIFESTS_LOG_IN, context.cluster.openshiftVersion);
}
