import {
  defineBuiltIn,
  type Context,
  type FailureDomain,
  type Finding,
  type InventoryName,
  type InventoryObject,
} from '../../src/built-in.js';
import { groupBy } from '../../src/model/lists.js';
import { quote } from '../shared/commands.js';
import {
  clusterOf,
  findNetwork,
  findObject,
  isExactPath,
  networksOf,
  TYPES,
  type Field,
} from './lib/inventory.js';
import { nearest } from './lib/nearest.js';
import { eachInventory, failForIpi, whyNoFailureDomain, type VCenterView } from './lib/vcenter.js';
import { zoneTags } from './lib/zone-tags.js';
import { step } from '../shared/words.js';

const NOUNS = {
  datacenter: 'datacenter',
  computeCluster: 'cluster',
  datastore: 'datastore',
  folder: 'folder',
  resourcePool: 'resource pool',
};
const GB_PER_MACHINE = 120;
const GB_FOR_TEMPLATE = 16;

function present({ name, location }: InventoryName, noun: string): Finding {
  return { status: 'pass', target: name, location, vantage: 'installer', message: `The ${noun} exists.` };
}

function absent(
  { name, location }: InventoryName,
  noun: string,
  choices: string[],
  where = 'vCenter',
): Finding {
  const guess = nearest(name, choices);
  return {
    status: 'fail',
    target: name,
    location,
    vantage: 'installer',
    code: `no-${noun.replace(' ', '-')}`,
    message: `${where} has no ${noun} ${name} that this account can see.${guess ? ` The nearest is ${guess}.` : ''}`,
    fix: guess
      ? step('Create it, or if you meant the nearest, write:', guess)
      : 'Create it, correct the name, or let this account see it.',
    reproduce: `govc find / -name ${quote(name.split('/').at(-1) ?? name)}`,
  };
}

/** The object exists, but the installer compares this field letter by letter. */
function misspelt({ name, location }: InventoryName, noun: string, spelling: string): Finding {
  return {
    status: 'warn',
    target: name,
    location,
    vantage: 'installer',
    code: 'inexact-name',
    message: `The installer knows the ${noun} ${name} as ${spelling}, and may not find it.`,
    fix: step('Write:', spelling),
  };
}

async function judgeTemplate(
  { probes }: Context,
  { vcenter, inventory }: VCenterView,
  domain: FailureDomain,
): Promise<Finding[]> {
  const { template } = domain;
  if (!template) return [];
  const isPath = template.name.startsWith('/');
  const path = isPath
    ? template.name
    : `${findObject(inventory, domain, 'datacenter')?.path}/vm/${template.name}`;
  const { value: exists } = await probes.vcenter(vcenter.server).exists(path);
  if (exists) return [present(template, 'template')];
  if (exists === false && isPath) return [absent(template, 'template', [])];
  // The installer searches every folder for a short name.
  const message = isPath
    ? 'vCenter did not say whether the template exists.'
    : `The template is not at ${path}. Give its full path to have it checked.`;
  return [{ status: 'skip', target: template.name, unverified: true, message }];
}

function lowSpace(
  { cluster }: Context,
  { name, location }: InventoryName,
  { freeBytes }: InventoryObject,
): Finding | undefined {
  const machines = 1 + cluster.replicas.controlPlane + cluster.replicas.workers;
  const sharing = cluster.failureDomains.filter(({ datastore }) => datastore?.name === name).length;
  const neededGb =
    Math.ceil((machines * GB_PER_MACHINE * sharing) / cluster.failureDomains.length) + GB_FOR_TEMPLATE;
  const freeGb = Math.floor((freeBytes ?? Infinity) / 2 ** 30);
  if (cluster.method !== 'ipi' || freeGb >= neededGb) return undefined;
  return {
    status: 'warn',
    target: name,
    location,
    code: 'low-space',
    message: `The datastore ${name} has ${freeGb} GB free, and its machines can grow to ${neededGb} GB.`,
    consequence: 'Thick disks cannot be created, and thin ones stop when the datastore is full.',
    fix: 'Free some space, or pick another datastore.',
  };
}

async function judgeDomain(context: Context, view: VCenterView, domain: FailureDomain): Promise<Finding[]> {
  const { vcenter, inventory } = view;
  const judge = (field: Field): Finding[] => {
    const [wanted, found] = [domain[field], findObject(inventory, domain, field)];
    if (!wanted) return [];
    const skipsFolder = field === 'datastore' && found && !isExactPath(domain, wanted.name, found);
    if (skipsFolder) return [misspelt(wanted, NOUNS[field], found.path)];
    if (found) return [lowSpace(context, wanted, found) ?? present(wanted, NOUNS[field])];
    const choices = inventory.objects.filter(({ type }) => TYPES[field].includes(type));
    const finding = absent(
      wanted,
      NOUNS[field],
      choices.map(({ name, path }) => (field === 'datacenter' ? name : path)),
    );
    // Under UPI the folder is often made once the Ignition files give its name.
    return [field === 'folder' ? { ...finding, status: failForIpi(context) } : finding];
  };
  const datacenter = judge('datacenter');
  if (datacenter[0]?.status === 'fail') return datacenter;
  const cluster = clusterOf(inventory, domain);
  const networks = domain.networks.map((network) => {
    const found = findNetwork(inventory, domain, network.name);
    if (found)
      return network.name.startsWith('/')
        ? misspelt(network, 'network', found.name)
        : present(network, 'network');
    const choices = networksOf(inventory, domain).map(({ name }) => name);
    return absent(network, 'network', choices, `The cluster ${cluster?.name}`);
  });
  return [
    ...datacenter,
    ...judge('computeCluster'),
    ...judge('datastore'),
    ...judge('folder'),
    // These two lie in the cluster, so they are looked for only once that is found.
    ...(cluster ? [...judge('resourcePool'), ...networks] : []),
    ...(await judgeTemplate(context, view, domain)),
    ...(await zoneTags(context, vcenter, inventory, domain)),
  ];
}

export default defineBuiltIn({
  id: 'vsphere.inventory',
  title: 'What the failure domains name exists in vCenter',
  consequence: 'The installer stops, or machines and volumes cannot be created.',
  drawing: { place: 'vCenter' },
  codes: [
    'no-datacenter',
    'no-cluster',
    'no-datastore',
    'no-folder',
    'no-resource-pool',
    'no-network',
    'no-template',
    'no-tag',
    'inexact-name',
    'low-space',
    'vcenter-unreadable',
  ],
  explain: {
    does: 'Looks for the datacenter, cluster, datastore, networks, folder, resource pool and template of each failure domain, and with several domains for their region and zone tags. Offers the nearest name. For IPI, warns of too little free space.',
    fix: 'Correct the path, create the object, or give the account read access to it.',
    waive: 'When you create the object later, before the install.',
  },
  symptoms: [
    {
      pattern:
        /unable to list clusters|(datacenter|datastore|network|folder|resource pool|cluster) '[^']{1,200}' not found/,
      cause: 'An inventory name in the config is wrong.',
      likelihood: 'likely',
    },
  ],
  skip: whyNoFailureDomain,
  run: (context) =>
    eachInventory(context, async (view) => {
      const findings = (
        await Promise.all(view.domains.map((domain) => judgeDomain(context, view, domain)))
      ).flat();
      // Domains often share a datacenter or a datastore.
      const alike = groupBy(findings, ({ target, message }) => `${target} ${message}`);
      return [...alike.values()].map(([first]) => first);
    }),
});
