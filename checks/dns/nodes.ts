import {
  defineBuiltIn,
  type Context,
  type Finding,
  type FindingBody,
  type KnownNode,
  type NameRecord,
  type Resolution,
} from '../../src/built-in.js';
import { takenOffer } from '../../src/cluster/nodes/dhcp.js';
import { isOnlyIn } from '../../src/cluster/nodes/known-nodes.js';
import { distinct } from '../../src/util/lists.js';
import { bootPathsOf } from '../shared/boot/follow-paths.js';
import { dig } from '../shared/commands.js';
import { leaseCauses, nameserverCauses } from '../shared/dhcp/causes.js';
import {
  contradicts,
  digFor,
  DNS_CODES,
  dnsDownFinding,
  dnsEvidence,
  listDnsServers,
  missesIn,
  notLookedUp,
  ptrRecordFix,
  recordsFix,
} from '../shared/dns.js';
import { addressMissFinding, hasMiss, ptrMissFinding } from '../shared/dns-miss.js';
import { unverified } from '../shared/findings.js';
import { lookUpNode } from '../shared/known-addresses.js';
import { workersNeeded } from '../shared/lb/workers.js';
import { siteFileStep } from '../shared/site-file-step.js';
import { list, LIST_NODES, withNameserverStep } from '../shared/words.js';

const MAY_BE_SPARE =
  'It has no records, and only one site file names it, so it may be a spare; if not, list it under nodes in the settings.';

function checkForward(
  context: Context,
  { addresses }: NameRecord,
  forward: Resolution,
): FindingBody | undefined {
  const { name, answers } = forward;
  const known = addresses.length > 0 ? addresses : forward.addresses;
  const fix = (verb: string): string =>
    withNameserverStep(context.site, recordsFix(name, known, `address of ${name}`, verb));
  const misses = missesIn(answers);
  if (hasMiss(misses))
    return addressMissFinding(context, {
      name,
      misses,
      addRecords: recordsFix(name, known, `address of ${name}`),
    });
  const wrong = answers.filter(
    ({ values }) =>
      addresses.length > 0 && values.length > 0 && !values.some((value) => addresses.includes(value)),
  );
  if (!wrong[0]) return notLookedUp(name, answers);
  return {
    status: 'problem',
    code: 'wrong-address',
    message: `${name} should point to ${list(addresses)}, but on ${listDnsServers(wrong)} it points to ${list(wrong[0].values)}.`,
    fix: fix('Replace its records'),
    reproduce: digFor(context, wrong[0], name),
  };
}

/** It only warns, since the inputs may name just one of a node's interfaces. */
function checkExtra(
  context: Context,
  { addresses }: NameRecord,
  { name, answers }: Resolution,
): FindingBody | undefined {
  const isExtra = (value: string): boolean => contradicts(addresses, value);
  const answer = answers.find(({ values }) => values.some(isExtra));
  return (
    answer && {
      status: 'problem',
      code: 'extra-address',
      message: `${name} should point to ${list(addresses)}, but on ${answer.nameserver.label} it also points to ${list(answer.values.filter(isExtra))}.`,
      consequence: 'The cluster goes by addresses, but some connections to the node by name may fail.',
      fix: recordsFix(name, addresses, `address of ${name}`, 'Replace its records'),
      reproduce: digFor(context, answer, name),
    }
  );
}

function checkReverse(
  record: NameRecord,
  address: string,
  pointer: Resolution,
  forward?: Resolution,
): FindingBody | undefined {
  const own = [forward?.name, ...(forward?.answers.flatMap(({ aliases }) => aliases) ?? [])];
  const isOwn = (name: string): boolean => own.includes(name) || name.split('.')[0] === record.name;
  const fix = ptrRecordFix(address, forward?.name ?? (record.name?.includes('.') ? record.name : undefined));
  const wrong = pointer.answers.find(({ values }) => forward && values.length > 0 && !values.some(isOwn));
  if (wrong) {
    const message = `The PTR record of ${address} should name ${forward?.name}, but on ${wrong.nameserver.label} it names ${list(wrong.values)}.`;
    const consequence = 'A node that gets no name from DHCP takes the wrong one from that record.';
    return {
      status: 'problem',
      code: 'wrong-ptr',
      message,
      consequence,
      fix,
      reproduce: dig(wrong.nameserver, address),
    };
  }
  const misses = missesIn(pointer.answers);
  if (!hasMiss(misses)) return notLookedUp(address, pointer.answers);
  return {
    ...ptrMissFinding({ addresses: [address], owner: forward?.name, misses, addRecords: fix }),
    consequence:
      'A node that gets no name from DHCP or its own settings calls itself localhost and cannot join.',
    step: 'If DHCP or a boot menu names the node, show that with --site-file or --allow dhcp. If an ISO does, waive this.',
  };
}

function isAbsent({ answers }: Resolution): boolean {
  return answers.every(({ values }) => values.length === 0);
}

/** Why a node that only the site's files name may rightly have no records. */
function excuseFor(context: Context, node: KnownNode, hasSpares: boolean): string | undefined {
  const { role, sources } = node;
  const isHalfListed = isOnlyIn(node, 'haproxy') || (context.siteFiles.haproxy && isOnlyIn(node, 'dhcp'));
  if (hasSpares && role === 'worker' && isHalfListed) return MAY_BE_SPARE;
  if (distinct(sources.flatMap(({ address }) => address ?? [])).length > 1)
    return 'The site files disagree on its address.';
  if (isNamedByDhcp(context, node))
    return 'It has no records yet, but takes its name from DHCP; list it under nodes in the settings to require them.';
  return undefined;
}

/** Why the install finishes although this node has no PTR record, if it does. */
async function whyNoPointerIsNeeded(context: Context, node: KnownNode): Promise<string | undefined> {
  if (node.role === 'bootstrap') return 'The bootstrap machine works under any name.';
  const isNamedByAgent =
    context.cluster.method === 'agent' && node.sources.some(({ kind, name }) => kind === 'config' && name);
  const source =
    (isNamedByAgent && 'its settings') ||
    (isNamedByDhcp(context, node) && 'DHCP') ||
    ((await isNamedByMenu(context, node)) && 'ip= in its menu');
  return source
    ? `The node takes its name from ${source}, though the documentation asks for the record too.`
    : undefined;
}

async function isNamedByMenu(context: Context, { location }: KnownNode): Promise<boolean> {
  const own = (await bootPathsOf(context)).find(({ node }) => node.location === location);
  const started = own?.paths.filter(({ entry }) => entry) ?? [];
  return (
    started.length > 0 && started.every(({ entry, uncertainty }) => entry?.args.hostName && !uncertainty)
  );
}

function isNamedByDhcp({ siteFiles, dhcp }: Context, { mac, addresses }: KnownNode): boolean {
  if (!mac) return false;
  const exchange = dhcp?.exchanges.find(({ client }) => client.mac === mac && client.as === 'system');
  const offer = exchange && takenOffer(exchange);
  return Boolean((offer?.lease ?? siteFiles.dhcp?.leaseFor({ mac, as: 'system' }, addresses[0]))?.hostName);
}

function nodeOf({ nodes }: Context, { location }: NameRecord): KnownNode | undefined {
  return nodes.find((node) => node.location === location);
}

function suppliedNode(context: Context, record: NameRecord): KnownNode | undefined {
  const node = nodeOf(context, record);
  return node && isOnlyIn(node, 'dhcp', 'haproxy') ? node : undefined;
}

async function whySurvivable(
  context: Context,
  record: NameRecord,
  { code }: FindingBody,
): Promise<string | undefined> {
  if (record.need.node !== 'required') return 'The node usually gets a name from its platform or from DHCP.';
  const node = nodeOf(context, record);
  return node && code === 'no-ptr' ? whyNoPointerIsNeeded(context, node) : undefined;
}

async function checkNode(
  context: Context,
  record: NameRecord,
  resolved: Resolution | undefined,
  hasSpares: boolean,
): Promise<Finding> {
  const supplied = suppliedNode(context, record);
  const target = record.name ?? (supplied ? `${record.addresses[0]}` : record.location.path);
  const excuse = supplied && excuseFor(context, supplied, hasSpares);
  const finish = async (finding: FindingBody, ...seen: Resolution[]): Promise<Finding> => ({
    ...(excuse && finding.status !== 'pass' && seen.every(isAbsent)
      ? unverified(target, excuse)
      : { ...finding, survivable: await whySurvivable(context, record, finding) }),
    target,
    vantage: 'node',
    location: record.location,
    evidence: seen.flatMap(dnsEvidence),
    dependsOn: [
      // A server line with a wrong address gives a node that does not exist.
      { check: 'lb.config', target: record.location.path },
      ...leaseCauses(context, record.location),
      ...nameserverCauses(context, 'wrong-nameserver'),
    ],
  });
  if (resolved?.dnsIsDown) return dnsDownFinding(target);
  const forwardFinding = resolved && checkForward(context, record, resolved);
  if (resolved && forwardFinding) return finish(forwardFinding, resolved);

  // A site file may know a node by an alias, so there the PTR record has the last word on its name.
  const named = supplied ? undefined : resolved;
  const candidates = record.addresses.length > 0 ? record.addresses : (resolved?.addresses ?? []);
  const address = candidates.find((each) => !named || named.addresses.includes(each)) ?? '';
  const pointer = await context.probes.dns.reverse(address);
  if (pointer.dnsIsDown) return dnsDownFinding(target);
  // A node known only by address gets its name from the PTR record, which must then lead back to it.
  const [pointed] = distinct(pointer.answers.flatMap(({ values }) => values));
  const forward = named ?? (pointed === undefined ? undefined : await context.probes.node.resolve(pointed));
  const finding =
    (forward && checkForward(context, record, forward)) ??
    checkReverse(record, address, pointer, named) ??
    (forward && checkExtra(context, record, forward));
  const pass: FindingBody = {
    status: 'pass',
    message: `${forward?.name} and ${address} point to each other.`,
  };
  return finish(finding ?? pass, ...(forward ? [forward] : []), pointer);
}

export default defineBuiltIn({
  id: 'dns.nodes',
  title: 'Each known node has matching A and PTR records',
  consequence: 'Nodes cannot reach each other by name, and certificate requests are not approved.',
  drawing: { place: 'DNS' },
  codes: {
    ...DNS_CODES,
    'wrong-address': 'fail',
    'wrong-ptr': 'fail',
    'no-ptr': 'inconclusive',
    'extra-address': 'warn',
  },
  explain: {
    does: 'Where the method needs node records, looks up each node that the settings, the config, agent-config.yaml or a site file name. Fails when its address is missing or wrong, or its PTR record names another host. No PTR record is inconclusive, and only warns for the bootstrap machine and for a node that DHCP, its boot menu or agent-config.yaml names. Warns when the name has a further address, and of any fault on bare-metal or Nutanix IPI. A node that only site files name is looked up by its address, and may lack records if it is a spare worker or takes its name from DHCP.',
    fix: 'Add the records that the report prints. List UPI nodes under nodes in the settings.',
    waive: 'When DHCP or static settings give every node its name.',
  },
  skip({ cluster, flows }) {
    if (flows.names.some(({ kind }) => kind === 'node')) return undefined;
    const needsRecords = cluster.balancer === 'user' && !cluster.isCloud && cluster.vips.api.length === 0;
    return needsRecords ? undefined : 'This kind of install needs no node records.';
  },
  async run(context) {
    const records = context.flows.names.filter(({ kind }) => kind === 'node');
    if (records.length === 0) {
      const message = 'No node is known: give --site-file, or list them under nodes in the settings.';
      return [unverified('nodes', message, (await siteFileStep(context)) ?? LIST_NODES)];
    }
    // All forward lookups come first, so that a reverse zone that never answers cannot crowd them out.
    const forward = await Promise.all(
      records.map(async (record) => {
        // boot.dhcp holds a lease's name against DNS.
        const isLeased = record.addresses.length > 0 && suppliedNode(context, record);
        return record.name === undefined || isLeased ? undefined : lookUpNode(context, record.name);
      }),
    );
    const checkAll = (hasSpares: boolean): Promise<Finding[]> =>
      Promise.all(records.map((record, index) => checkNode(context, record, forward[index], hasSpares)));
    const findings = await checkAll(true);
    const spares = findings.filter(({ message }) => message === MAY_BE_SPARE).length;
    const workers = context.nodes.filter(({ role }) => role === 'worker').length;
    // They cannot all be spares if that leaves the routers no place.
    return spares > 0 && workers - spares < (await workersNeeded(context)) ? checkAll(false) : findings;
  },
});
