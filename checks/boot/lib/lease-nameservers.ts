// Whether the nameservers that DHCP hands out are the ones that know the cluster.
import type { Context, DnsAnswer, Finding } from '../../../src/built-in.js';
import { parseEndpoint } from '../../../src/model/addresses.js';
import { distinct } from '../../../src/model/lists.js';
import { lineOf } from '../../../src/model/location.js';
import { dig } from '../../shared/commands.js';
import { describeMisses, isUnanswered } from '../../shared/dns.js';
import { list } from '../../shared/words.js';
import { sourceOf } from './lease-words.js';
import { isInDoubt, isSame, type NodeLease } from './leases.js';

const base = { target: 'nameservers', vantage: 'node' } as const;

function nameserversOf({ lease }: NodeLease): string[] {
  return lease?.nameservers?.value ?? [];
}

/** Points at the first lease that hands out one of these. */
function about(
  entries: NodeLease[],
  addresses: string[],
): { says: string } & Pick<Finding, 'location' | 'fix'> {
  const entry = entries.find((each) => nameserversOf(each).some((address) => addresses.includes(address)));
  const [given, inFile] = [entry?.lease?.nameservers, entry?.foretold?.nameservers];
  return {
    says: `${entry && sourceOf(entry, given)} gives the nodes the nameserver${addresses.length > 1 ? 's' : ''} ${list(addresses)}`,
    location: given?.location,
    fix:
      inFile?.location && !isSame(given, inFile)
        ? `${lineOf(inFile.location)} says ${list(inFile.value)}. Restart the DHCP server, so that it reads that file.`
        : "Hand out the nameserver that holds the cluster's records (domain-name-servers in dhcpd, dhcp-option=option:dns-server in dnsmasq), and restart the DHCP server.",
  };
}

function none({ settings }: Context, entries: NodeLease[]): Finding[] {
  const without = entries.filter(
    ({ lease }) => lease && !lease.nameservers && !isInDoubt(lease, 'nameservers'),
  );
  const [first] = without;
  if (!first) return [];
  return [
    {
      ...base,
      // Where the user names some, kernel arguments may hand them over.
      status: settings.nameservers ? 'warn' : 'problem',
      code: 'no-nameserver',
      location: first.lease?.address?.location,
      message: `${sourceOf(first, first.lease?.address)} gives no nameserver to ${list(without.map(({ label }) => label))}.`,
      fix: 'Add option domain-name-servers in dhcpd, or dhcp-option=option:dns-server in dnsmasq, and restart the DHCP server.',
    },
  ];
}

/** What one nameserver says of the cluster's names. Those that are the nodes' have been asked already. */
async function ask({ probes, site, flows }: Context, address: string): Promise<DnsAnswer[]> {
  const names = flows.names
    .filter(({ kind }) => kind !== 'node')
    .map(({ name = '' }) => name.replace('*', site.randomLabel));
  const health = (await probes.dns.health()).find(({ nameserver }) => nameserver.label === address);
  if (health && health.state !== 'answers')
    return [{ nameserver: health.nameserver, outcome: health.state, values: [], aliases: [] }];
  return (await Promise.all(names.map((name) => probes.dns.query(name, 'A', { servers: [address] })))).flat();
}

async function stale(context: Context, entries: NodeLease[]): Promise<Finding[]> {
  const { probes, site, flows } = context;
  const api = flows.names.find(({ kind }) => kind === 'api');
  if (context.offline || !api?.name) return [];
  const handed = distinct(entries.flatMap(nameserversOf));
  const [seen, health] = await Promise.all([
    Promise.all(handed.map(async (address) => ({ address, answers: await ask(context, address) }))),
    probes.dns.health(),
  ]);
  const useless = seen.filter(({ answers }) => answers.every(({ values }) => values.length === 0));
  const dead = useless.filter(({ answers }) => answers.every(isUnanswered));
  // A nameserver that lacks the records is DHCP's fault only if another one has them.
  const strangers = useless.filter((each) => !dead.includes(each));
  const elsewhere =
    strangers.length > 0
      ? await Promise.all([probes.node.resolve(api.name), probes.installer.resolve(api.name)])
      : [];
  const isKnown =
    api.need.node === 'required' &&
    elsewhere.some(({ addresses, hostsFile }) => addresses.length > hostsFile.length);
  // One that answers its health query is alive, whatever became of these names.
  const down = dead.filter(
    ({ address }) =>
      !health.some(({ nameserver, state }) => nameserver.label === address && state === 'answers'),
  );
  const faulty = [...(isKnown ? strangers : []), ...down];
  const first = faulty[0]?.answers[0];
  if (!first || !site.canAskOverUdp) return [];
  const addresses = faulty.map(({ address }) => address);
  const isStranded = entries.some(
    (each) => each.lease?.nameservers && nameserversOf(each).every((address) => addresses.includes(address)),
  );
  const { says, ...place } = about(entries, addresses);
  const others = site.nameservers.map(({ label }) => label).filter((label) => !handed.includes(label));
  const fault = isKnown
    ? `which knows none of the cluster's names: for ${api.name}, ${describeMisses([first])}`
    : 'from which no answer comes';
  return [
    {
      ...base,
      ...place,
      status: isKnown || isStranded ? 'problem' : 'warn',
      code: isKnown ? 'wrong-nameserver' : 'dead-nameserver',
      message: `${says}, ${fault}.${others.length > 0 ? ` The other checks asked ${list(others)}.` : ''}`,
      consequence:
        isKnown || isStranded
          ? 'Nodes cannot find the API or a registry, so none of them starts.'
          : 'Lookups that try it first wait for seconds, and some time out.',
      fix: isKnown
        ? place.fix
        : `${place.fix} If the address is right, start that nameserver and open port 53 to it.`,
      reproduce: dig(first.nameserver, api.name, '+tries=1'),
    },
  ];
}

function notTheNamed({ settings }: Context, entries: NodeLease[]): Finding[] {
  const named = (settings.nameservers ?? []).map((text) => parseEndpoint(text, 53)?.address ?? text);
  const others = distinct(entries.flatMap(nameserversOf)).filter((address) => !named.includes(address));
  if (named.length === 0 || others.length === 0) return [];
  const { says, location } = about(entries, others);
  return [
    {
      ...base,
      status: 'warn',
      code: 'other-nameservers',
      location,
      message: `${says}, but you named ${list(named)}.`,
      consequence: 'The other checks ask nameservers that the nodes may not use.',
      fix: 'Correct DHCP, or drop --nameserver and the setting nameservers, so that those from DHCP are tested.',
    },
  ];
}

/** Where DHCP seems to give no node its address, its nameservers count only if they were taken for the nodes'. */
export async function nameserverFindings(
  context: Context,
  entries: NodeLease[],
  isInUse: boolean,
): Promise<Finding[]> {
  if (!isInUse) return context.settings.nameservers ? [] : stale(context, entries);
  const faults = await stale(context, entries);
  return [...none(context, entries), ...(faults.length > 0 ? faults : notTheNamed(context, entries))];
}
