import type { Context, DomainTopology, Finding, InventoryName } from '../../../src/built-in.js';
import { quote } from '../../shared/commands.js';
import { unlessOtherRelease } from '../../shared/unknown-release.js';
import { matchingNetworks } from '../../shared/vsphere/esxi-hosts.js';
import {
  installerNeedsVCenter,
  MANIFESTS_LOG_IN,
  manifestsNeedVCenter,
  unlessOlderUpi,
} from '../../shared/vsphere/vcenter.js';
import { nameFound, nameMissing, nameMisspelt, targetOfName } from './names.js';

const NOT_LOOKED_UP =
  'The agent installer does not look the network up. Other installs are affected only from 4.16.';

export function checkNetwork(context: Context, topology: DomainTopology, wanted: InventoryName): Finding {
  const [network, ...namesakes] = matchingNetworks(topology, wanted.name);
  if (!network) {
    const choices = topology.networks.map(({ storedName }) => storedName);
    return nameMissing(wanted, 'network', choices, `The cluster ${topology.cluster?.name}`);
  }
  if (network.storedName !== wanted.name) {
    const survivable = installerNeedsVCenter(context) ? undefined : NOT_LOOKED_UP;
    return unlessOlderUpi(context, nameMisspelt(wanted, 'network', network.storedName, survivable));
  }
  if (namesakes.length === 0) return nameFound(wanted, 'network');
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
