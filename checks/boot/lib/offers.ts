// What only the live offers show: silence, a second server, and a server that has not read its file.
import type { Context, Finding } from '../../../src/built-in.js';
import { takenOffer, type DhcpOffer, type DhcpSurvey } from '../../../src/model/dhcp.js';
import { distinct } from '../../../src/model/lists.js';
import { lineOf } from '../../../src/model/location.js';
import { shownUrl } from '../../../src/model/urls.js';
import { list } from '../../shared/words.js';
import { discoverCommand } from './lease-words.js';
import { isInDoubt, isSame, LEASE_FIELDS, type NodeLease } from './leases.js';

type Field = (typeof LEASE_FIELDS)[number];

const base = { target: 'offers', vantage: 'node' } as const;
const NOUNS: Record<Field, string> = {
  address: 'address',
  prefix: 'prefix length',
  routers: 'router',
  nameservers: 'nameserver',
  nextServer: 'boot server',
  bootFile: 'boot file',
};

function unverified(message: string): Finding[] {
  return [{ ...base, status: 'skip', unverified: true, message }];
}

function silence({ siteFiles }: Context, survey: DhcpSurvey, entries: NodeLease[]): Finding[] {
  if (survey.whyNot)
    return unverified(
      `No DHCP server was asked, since ${survey.whyNot}.${siteFiles.dhcp ? '' : " --site-file reads the server's file instead."}`,
    );
  const answered = new Set(survey.exchanges.filter(takenOffer).map(({ client }) => client.mac));
  if (answered.size === 0 && survey.isServerHere) {
    return unverified(
      `No offer came, but ISC dhcpd's offers do not reach the host that it runs on; ${siteFiles.dhcp ? 'only its file was judged' : 'use --site-file dhcpd=PATH'}.`,
    );
  }
  if (answered.size === 0 && survey.ownMac) {
    return unverified(
      "No offer came for this host's own MAC, which a server may ignore; give the nodes' under nodes[].mac.",
    );
  }
  const asked = new Set(survey.exchanges.map(({ client }) => client.mac));
  const ignored = entries.filter(({ node: { mac = '' } }) => asked.has(mac) && !answered.has(mac));
  const [first] = ignored;
  if (!first) return [];
  const who = list(ignored.map(({ label, node }) => `${label} (${node.mac})`));
  return [
    {
      ...base,
      status: 'warn',
      code: 'no-offer',
      location: answered.size > 0 ? first.node.location : undefined,
      message: `No DHCP server offers an address to ${who}${answered.size > 0 ? ', although other nodes get one' : ''}.`,
      fix:
        answered.size > 0
          ? 'Compare that MAC with its reservation, and restart the DHCP server after any change.'
          : "Start the DHCP server or relay, and open UDP port 67 on it and 68 here. A switch or hypervisor may also drop a request for another machine's MAC; then use --site-file.",
      reproduce: discoverCommand(first),
    },
  ];
}

/** Each server of a failover pair has its own dynamic addresses and boot server, and a proxy offers no address. */
function twoServers(survey: DhcpSurvey, reserved: Set<string>): Finding[] {
  for (const { client, offers } of survey.exchanges) {
    const [first, ...others] = offers.filter(({ lease }) => lease.address);
    if (!first) continue;
    const differs = ({ lease }: DhcpOffer, field: Field): boolean =>
      field !== 'nextServer' &&
      (field !== 'address' ||
        [first.lease, lease].some(({ address }) => reserved.has(address?.value ?? ''))) &&
      sorted(lease[field]) !== sorted(first.lease[field]);
    const rival = others.find((each) => LEASE_FIELDS.some((field) => differs(each, field)));
    if (!rival) continue;
    const fields = LEASE_FIELDS.filter((field) => differs(rival, field));
    const told = [first, rival].map(
      ({ server, lease }) =>
        `${server} offers ${list(fields.map((field) => `${NOUNS[field]} ${shownValue(lease[field])}`))}`,
    );
    return [
      {
        ...base,
        status: 'warn',
        code: 'two-servers',
        message: `Two DHCP servers answer ${client.mac} and disagree: ${told.sort().join('; ')}.`,
        consequence: 'A node takes whichever offer comes first, so it may boot differently each time.',
        fix: "Stop the server that does not belong on this segment, or make it ignore the nodes' MACs.",
        reproduce: 'sudo nmap --script broadcast-dhcp-discover',
      },
    ];
  }
  return [];
}

function sorted(stated?: { value: unknown }): string {
  return stated ? [stated.value].flat().sort().join(', ') : 'none';
}

/** A boot file's URL may hold a login or a token. */
function shownValue(stated?: { value: unknown }): string {
  return shownUrl(sorted(stated));
}

/** `judged` are the fields that have a finding of their own. What the file leaves to the daemon is no difference. */
function fileDiffers(entries: NodeLease[], judged: Field[]): Finding[] {
  const differences = entries.flatMap((entry) => {
    const { server, lease, foretold } = entry;
    if (!server || !foretold) return [];
    return LEASE_FIELDS.filter((field) => !judged.includes(field) && !isInDoubt(foretold, field)).flatMap(
      (field) => {
        const [inFile, live] = [foretold[field], lease?.[field]];
        if (!inFile?.location || isSame(inFile, live)) return [];
        const text = `${lineOf(inFile.location)} says ${NOUNS[field]} ${shownValue(inFile)}, but ${server} offers ${shownValue(live)}.`;
        return [{ entry, text, location: inFile.location }];
      },
    );
  });
  const [first] = differences;
  if (!first) return [];
  return [
    {
      ...base,
      status: 'warn',
      code: 'file-differs',
      location: first.location,
      message: `The file and the offer disagree. ${first.text}`,
      evidence: distinct(differences.map(({ text }) => text)),
      consequence: 'The nodes get what is offered, and that changes when the server next reads the file.',
      fix: 'Restart the DHCP server, and make sure that this is the file that it reads.',
      reproduce: discoverCommand(first.entry),
    },
  ];
}

export function offerFindings(
  context: Context,
  entries: NodeLease[],
  reserved: Set<string>,
  judged: Field[],
): Finding[] {
  const { dhcp } = context;
  if (!dhcp) return [];
  const rivals = twoServers(dhcp, reserved);
  return [...silence(context, dhcp, entries), ...(rivals.length > 0 ? rivals : fileDiffers(entries, judged))];
}
