import type { ClusterNetwork, Context, Finding, InventoryName, Place } from '../../../src/built-in.js';
import { unescapeName } from '../../../src/model/build-vsphere.js';
import { holdsFor } from '../../../src/model/releases.js';
import { quote } from '../../shared/commands.js';
import { about, absent, misspelt, present } from './names.js';

/** The cluster's networks of that very name, or else those that it means by another spelling or a path. */
export function networksMeant({ networks }: Place, name: string): ClusterNetwork[] {
  const plain = unescapeName(name);
  const tests = [
    ({ storedName }: ClusterNetwork) => storedName === name,
    (network: ClusterNetwork) => network.name === plain || network.id === name,
    (network: ClusterNetwork) => plain.endsWith(`/${network.name}`),
  ];
  return tests.map((test) => networks.filter(test)).find(({ length }) => length > 0) ?? [];
}

export function judgeNetwork({ cluster }: Context, place: Place, wanted: InventoryName): Finding {
  const [network, ...namesakes] = networksMeant(place, wanted.name);
  if (!network) {
    const choices = place.networks.map(({ storedName }) => storedName);
    return absent(wanted, 'network', choices, `The cluster ${place.cluster?.name}`);
  }
  // From 4.16, making the manifests looks each network up under its cluster, for UPI too.
  const stopsManifests =
    cluster.method !== 'agent' && holdsFor({ from: '4.16' }, cluster.openshiftVersion) === 'yes';
  if (network.storedName !== wanted.name) {
    const status = stopsManifests || cluster.method === 'ipi' ? 'problem' : 'warn';
    return misspelt(wanted, 'network', network.storedName, status);
  }
  if (namesakes.length === 0) return present(wanted, 'network');
  return {
    ...about(wanted),
    status: stopsManifests ? 'problem' : 'warn',
    code: 'ambiguous-name',
    message: `The cluster ${place.cluster?.name} has ${namesakes.length + 1} networks named ${wanted.name}, and from 4.16 the installer refuses to choose.`,
    evidence: [network, ...namesakes].map(({ path, id }) => `${path} (${id})`),
    fix: 'Rename one of the port groups in vCenter. The installer takes no path or id here.',
    reproduce: `govc find -i / -type n -name ${quote(wanted.name)}`,
  };
}
