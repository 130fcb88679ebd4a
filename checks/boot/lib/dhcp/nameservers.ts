// Whether the nameservers that DHCP hands out are the ones that know the cluster.
import type { Context, DnsAnswer, Finding } from '../../../../src/built-in.js';
import { leadsToSelf, parseEndpoint } from '../../../../src/util/addresses.js';
import { distinct } from '../../../../src/util/lists.js';
import { lineOf } from '../../../../src/util/location.js';
import { dig } from '../../../shared/commands.js';
import { isSame, isUncertain, type NodeLease } from '../../../shared/dhcp/leases.js';
import { isUnanswered } from '../../../shared/dns.js';
import { describeAnswers } from '../../../shared/dns-miss.js';
import { unverified } from '../../../shared/findings.js';
import { list } from '../../../shared/words.js';
import type { Expectation } from './needs.js';
import { leaseSourceText } from './words.js';

const base = { status: 'problem', target: 'nameservers', vantage: 'node' } as const;
const STRANDED = 'Nodes cannot find the API or a registry, so none of them starts.';

function nameserversOf({ lease }: NodeLease): string[] {
  return lease?.nameservers?.value ?? [];
}

/** Points at the first lease that hands out one of these. */
function about(
  entries: NodeLease[],
  addresses: string[],
): { says: string } & Pick<Finding, 'location' | 'fix'> {
  const entry = entries.find((each) => nameserversOf(each).some((address) => addresses.includes(address)));
  const [given, inFile] = [entry?.lease?.nameservers, entry?.leaseFromFile?.nameservers];
  return {
    says: `${entry && leaseSourceText(entry, given)} gives the nodes the nameserver${addresses.length > 1 ? 's' : ''} ${list(addresses)}`,
    location: given?.location,
    fix:
      inFile?.location && !isSame(given, inFile)
        ? `${lineOf(inFile.location)} says ${list(inFile.value)}. Restart the DHCP server, so that it reads that file.`
        : "Hand out the nameserver that holds the cluster's records (domain-name-servers in dhcpd, dhcp-option=option:dns-server in dnsmasq), and restart the DHCP server.",
  };
}

function none({ settings }: Context, entries: Expectation[]): Finding[] {
  const without = entries.filter(
    ({ lease }) => lease && !lease.nameservers && !isUncertain(lease, 'nameservers'),
  );
  const [first] = without;
  if (!first) return [];
  // Where the user names some, an ISO may hand them over.
  const mayGetOthers = without.every(({ isMenuRead }) =>
    isMenuRead === undefined ? settings.nameservers : !isMenuRead,
  );
  return [
    {
      ...base,
      code: 'no-nameserver',
      location: first.lease?.address?.location,
      message: `${leaseSourceText(first, first.lease?.address)} gives no nameserver to ${list(without.map(({ label }) => label))}.`,
      uncertainty: mayGetOthers ? 'Kernel arguments that were not seen may name one.' : undefined,
      consequence: STRANDED,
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

/** Whether some node gets these and no other. */
function strands(entries: NodeLease[], addresses: string[]): boolean {
  return entries.some(
    (each) => each.lease?.nameservers && nameserversOf(each).every((address) => addresses.includes(address)),
  );
}

/** Those at which a node would ask itself. This host may well answer at its own loopback, so none is asked. */
function localAddresses(entries: NodeLease[]): string[] {
  return distinct(
    entries.flatMap((each) =>
      nameserversOf(each).filter((address) => leadsToSelf(address) || address === each.lease?.address?.value),
    ),
  );
}

function local(entries: NodeLease[], addresses: string[]): Finding[] {
  if (addresses.length === 0) return [];
  const { says, ...place } = about(entries, addresses);
  const isCertain = entries.some(({ lease }) => lease?.nameservers && !isUncertain(lease, 'nameservers'));
  return [
    {
      ...base,
      ...place,
      code: 'dead-nameserver',
      message: `${says}, at which a node would ask itself.`,
      consequence: STRANDED,
      survivable: strands(entries, addresses)
        ? undefined
        : 'Lookups are refused there, and go on to the next nameserver.',
      uncertainty: isCertain ? undefined : 'The running server may give another.',
    },
  ];
}

async function stale(context: Context, entries: NodeLease[], locals: string[]): Promise<Finding[]> {
  const { probes, site, flows } = context;
  const api = flows.names.find(({ kind }) => kind === 'api');
  const name = api?.name;
  if (context.offline || !name) return [];
  const handed = distinct(entries.flatMap(nameserversOf)).filter((address) => !locals.includes(address));
  const [seen, health] = await Promise.all([
    Promise.all(handed.map(async (address) => ({ address, answers: await ask(context, address) }))),
    probes.dns.health(),
  ]);
  const useless = seen.filter(({ answers }) => answers.every(({ values }) => values.length === 0));
  const unanswered = useless.filter(({ answers }) => answers.every(isUnanswered));
  // A nameserver that lacks the records is DHCP's fault only if another one has them.
  const strangers = useless.filter((each) => !unanswered.includes(each));
  const elsewhere =
    strangers.length > 0
      ? await Promise.all([probes.node.resolve(name), probes.installer.resolve(name)])
      : [];
  const isKnown =
    api.need.node === 'required' &&
    elsewhere.some(({ addresses, hostsFile }) => addresses.length > hostsFile.length);
  // One that answers its health query is alive, whatever became of these names.
  const down = unanswered.filter(
    ({ address }) =>
      !health.some(({ nameserver, state }) => nameserver.label === address && state === 'answers'),
  );
  const others = site.nameservers.map(({ label }) => label).filter((label) => !handed.includes(label));
  const findingOn = (faulty: typeof seen, isDead: boolean): Finding[] => {
    const first = faulty[0]?.answers[0];
    if (!first) return [];
    const { says, location, fix } = about(
      entries,
      faulty.map(({ address }) => address),
    );
    if (isDead && !site.canAskOverUdp)
      return [
        unverified(
          base.target,
          `${says}, which could not be asked over UDP. Run the check on the --via host.`,
        ),
      ];
    const fault = isDead
      ? 'from which no answer comes'
      : `which knows none of the cluster's names: for ${name}, ${describeAnswers([first])}`;
    const isSpare = isDead && !strands(entries, [...locals, ...down.map(({ address }) => address)]);
    return [
      {
        ...base,
        code: isDead ? 'dead-nameserver' : 'wrong-nameserver',
        location,
        message: `${says}, ${fault}.${others.length > 0 ? ` The other checks asked ${list(others)}.` : ''}`,
        mayBeOurPath:
          !isSpare &&
          (isDead || faulty.every(({ answers }) => answers.every(({ outcome }) => outcome === 'refused'))),
        consequence: STRANDED,
        survivable: isSpare
          ? 'Lookups that try it first wait for seconds, and then go on to the next nameserver.'
          : undefined,
        fix: isDead ? `${fix} If the address is right, start that nameserver and open port 53 to it.` : fix,
        reproduce: dig(first.nameserver, name, '+tries=1'),
      },
    ];
  };
  return [...findingOn(isKnown ? strangers : [], false), ...findingOn(down, true)];
}

function notTheNamed({ settings }: Context, entries: NodeLease[]): Finding[] {
  const named = (settings.nameservers ?? []).map((text) => parseEndpoint(text, 53)?.address ?? text);
  const others = distinct(entries.flatMap(nameserversOf)).filter((address) => !named.includes(address));
  if (named.length === 0 || others.length === 0) return [];
  const { says, location } = about(entries, others);
  return [
    {
      ...base,
      code: 'other-nameservers',
      location,
      message: `${says}, but you named ${list(named)}.`,
      consequence: 'The other checks ask nameservers that the nodes may not use.',
      fix: 'Correct DHCP, or drop --nameserver and the setting nameservers, so that those from DHCP are tested.',
    },
  ];
}

/** `leased` take their network from DHCP. The others' nameservers count only if they were taken for the nodes'. */
export async function nameserverFindings(
  context: Context,
  entries: Expectation[],
  leased: Expectation[],
): Promise<Finding[]> {
  const { settings, site } = context;
  const needy = leased.filter(({ hasNameservers }) => !hasNameservers);
  const isTaken = (entry: NodeLease): boolean =>
    !settings.nameservers && site.nameservers.some(({ label }) => nameserversOf(entry).includes(label));
  const judged = entries.filter((each) => needy.includes(each) || isTaken(each));
  const locals = localAddresses(judged);
  const faults = [...local(needy, localAddresses(needy)), ...(await stale(context, judged, locals))];
  return [...none(context, needy), ...(faults.length > 0 ? faults : notTheNamed(context, needy))];
}
