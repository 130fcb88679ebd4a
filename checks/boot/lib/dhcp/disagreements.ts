// Reports live offers that differ from another server's offers, or from the server's own file.
import type { Context, Finding } from '../../../../src/built-in.js';
import type { DhcpSurvey } from '../../../../src/cluster/nodes/dhcp.js';
import type { DhcpOffer } from '../../../../src/formats/dhcp/lease.js';
import { distinct } from '../../../../src/util/lists.js';
import { lineOf } from '../../../../src/util/location.js';
import { shownUrl } from '../../../../src/util/urls.js';
import { isUncertain, isSameValue, LEASE_FIELDS, type NodeLease } from '../../../shared/dhcp/leases.js';
import { list } from '../../../shared/words.js';
import type { ExpectedLease } from './expectations.js';
import { discoverCommand } from './words.js';

export type ComparedField = (typeof LEASE_FIELDS)[number];

const ON_OFFERS = { status: 'problem', target: 'offers', vantage: 'node' } as const;
const FIELD_NAMES: Record<ComparedField, string> = {
  address: 'address',
  prefix: 'prefix length',
  routers: 'router',
  nameservers: 'DNS server',
  nextServer: 'boot server',
  bootFile: 'boot file',
};

/**
 * A failover pair is not reported: its servers differ only in their dynamic addresses and boot servers.
 * Nor is a proxy DHCP server, which offers no address. `reserved` are the nodes' own addresses.
 */
function twoServers({ cluster }: Context, survey: DhcpSurvey, reserved: Set<string>): Finding[] {
  // A dynamic address matters only by whether it is in the machine network.
  const kindOf = ({ lease }: DhcpOffer): string => {
    const address = lease.address?.value ?? '';
    if (reserved.has(address)) return address;
    return cluster.networks.machine.some((each) => each.contains(address)) ? 'inside' : 'outside';
  };
  const conflicts = survey.exchanges.flatMap(({ client, offers }) => {
    const [first, ...others] = offers.filter(({ lease }) => lease.address);
    if (!first) return [];
    return others.flatMap((second) => {
      const fields = LEASE_FIELDS.filter((field) =>
        field === 'address'
          ? kindOf(first) !== kindOf(second)
          : field !== 'nextServer' && sortedText(second.lease[field]) !== sortedText(first.lease[field]),
      );
      return fields.length > 0 ? [{ client, both: [first, second], fields }] : [];
    });
  });
  const worst = conflicts.find(({ fields }) => fields.includes('address')) ?? conflicts[0];
  if (!worst) return [];
  const { client, both, fields } = worst;
  const descriptions = both.map(
    ({ server, lease }) =>
      `${server} offers ${list(fields.map((field) => `${FIELD_NAMES[field]} ${shownValue(lease[field])}`))}`,
  );
  return [
    {
      ...ON_OFFERS,
      code: 'two-servers',
      message: `Two DHCP servers answer ${client.mac} and disagree: ${descriptions.sort().join('; ')}.`,
      consequence: 'A node takes whichever offer comes first, and with the wrong address it never joins.',
      survivable: fields.includes('address')
        ? undefined
        : 'A node gets a usable address from either server, but its other settings may differ at each boot.',
      fix: "Stop the server that does not belong on this segment, or make it ignore the nodes' MACs.",
      reproduce: discoverCommand(),
    },
  ];
}

function sortedText(stated?: { value: unknown }): string {
  return stated ? [stated.value].flat().sort().join(', ') : 'none';
}

/** A boot file's URL may hold a login or a token. */
function shownValue(stated?: { value: unknown }): string {
  return shownUrl(sortedText(stated));
}

/** `reported` fields already have their own finding. A field that the file leaves to the daemon cannot differ. */
function fileDiffers(entries: NodeLease[], reported: ComparedField[]): Finding[] {
  const differences = entries.flatMap((entry) => {
    const { server, lease, leaseFromFile } = entry;
    if (!server || !leaseFromFile) return [];
    return LEASE_FIELDS.filter(
      (field) => !reported.includes(field) && !isUncertain(leaseFromFile, field),
    ).flatMap((field) => {
      const [inFile, live] = [leaseFromFile[field], lease?.[field]];
      if (!inFile?.location || isSameValue(inFile, live)) return [];
      const text = `${lineOf(inFile.location)} says ${FIELD_NAMES[field]} ${shownValue(inFile)}, but ${server} offers ${shownValue(live)}.`;
      return [{ entry, text, location: inFile.location }];
    });
  });
  const [first] = differences;
  if (!first) return [];
  return [
    {
      ...ON_OFFERS,
      code: 'file-differs',
      location: first.location,
      message: `The DHCP file and the live offer disagree. ${first.text}`,
      evidence: distinct(differences.map(({ text }) => text)),
      consequence: 'The nodes get what is offered, and that changes when the server next reads the file.',
      fix: 'Restart the DHCP server, and make sure that this is the file that it reads.',
      reproduce: discoverCommand(first.entry.macs[0]),
    },
  ];
}

export function disagreementFindings(
  context: Context,
  entries: ExpectedLease[],
  reported: ComparedField[],
): Finding[] {
  if (!context.dhcp) return [];
  const reserved = new Set(
    entries.flatMap(({ expected, node, isStatic }) => (isStatic ? [] : [...expected, ...node.addresses])),
  );
  const conflicts = twoServers(context, context.dhcp, reserved);
  return conflicts.length > 0 ? conflicts : fileDiffers(entries, reported);
}
