import type {
  Context,
  FailureDomain,
  Finding,
  Inventory,
  InventoryObject,
  VCenter,
} from '../../../src/built-in.js';
import { quote } from '../../shared/commands.js';
import { clusterOf, findObject } from './inventory.js';
import { unreadVCenter } from './vcenter.js';
import { step } from '../../shared/words.js';

/** The installer asks for tags only with several failure domains, and compares only their categories. */
export async function zoneTags(
  context: Context,
  vcenter: VCenter,
  inventory: Inventory,
  domain: FailureDomain,
): Promise<Finding[]> {
  const [datacenter, cluster] = [findObject(inventory, domain, 'datacenter'), clusterOf(inventory, domain)];
  if (context.cluster.failureDomains.length < 2 || !datacenter || !cluster) return [];
  // Older releases take a tag on any ancestor.
  const lineage = ({ path }: InventoryObject): InventoryObject[] =>
    inventory.objects.filter((each) => `${path}/`.startsWith(`${each.path}/`));
  const wanted = [
    {
      category: 'openshift-region',
      name: domain.region,
      holder: domain.hostGroup ? cluster : datacenter,
      among: lineage(cluster),
    },
    {
      category: 'openshift-zone',
      name: domain.zone,
      holder: domain.hostGroup ? (cluster.hosts[0] ?? cluster) : cluster,
      among: domain.hostGroup ? cluster.hosts : lineage(cluster),
    },
  ];
  const objects = new Map(wanted.flatMap(({ among }) => among).map((object) => [object.id, object]));
  const { value: tags, problem } = await context.probes.vcenter(vcenter.server).tags([...objects.values()]);
  if (problem) return [{ ...unreadVCenter(context, vcenter, problem), status: 'warn' }];
  return wanted.map(({ category, name = 'NAME', holder, among }): Finding => {
    const base = { target: holder.path, location: domain.location, vantage: 'installer' } as const;
    if (tags.some((tag) => tag.category === category && among.some(({ id }) => id === tag.objectId))) {
      return { ...base, status: 'pass', message: `Has a tag of the category ${category}.` };
    }
    return {
      ...base,
      status: 'fail',
      code: 'no-tag',
      message: `With several failure domains, ${holder.path} needs a tag of the category ${category}, and has none.`,
      fix: step(
        'Create what is missing, and attach the tag:',
        `govc tags.category.create ${category}`,
        `govc tags.create -c ${category} ${quote(name)}`,
        `govc tags.attach -c ${category} ${quote(name)} ${quote(holder.path)}`,
      ),
      reproduce: `govc tags.attached.ls -r ${quote(holder.path)}`,
    };
  });
}
