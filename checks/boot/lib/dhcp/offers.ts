// What only the live offers show: silence, a second server, and a server that has not read its file.
import type { Context, Finding } from '../../../../src/built-in.js';
import { leaseDemand, takenOffer, type DhcpSurvey } from '../../../../src/cluster/nodes/dhcp.js';
import type { DhcpOffer } from '../../../../src/formats/dhcp/lease.js';
import { distinct } from '../../../../src/util/lists.js';
import { lineOf } from '../../../../src/util/location.js';
import { shownUrl } from '../../../../src/util/urls.js';
import { isUncertain, isSame, LEASE_FIELDS, type NodeLease } from '../../../shared/dhcp/leases.js';
import { unverified } from '../../../shared/findings.js';
import { list } from '../../../shared/words.js';
import { excuseFor, type Expectation } from './needs.js';
import { discoverCommand, NUTANIX_UNCERTAINTY, withMac } from './words.js';

type Field = (typeof LEASE_FIELDS)[number];

const base = { status: 'problem', target: 'offers', vantage: 'node' } as const;
const NOUNS: Record<Field, string> = {
  address: 'address',
  prefix: 'prefix length',
  routers: 'router',
  nameservers: 'nameserver',
  nextServer: 'boot server',
  bootFile: 'boot file',
};

const NO_OFFER = {
  ...base,
  code: 'no-offer',
  consequence: 'A machine gets no address, and the install waits for it until it times out.',
};
const START = 'Start the DHCP server or relay, and open UDP port 67 on it and 68 here.';

/** Silence may be that of this host's firewall or switch port, so it never fails. */
function nobodyAnswers(context: Context, survey: DhcpSurvey, fileStep?: string): Finding {
  const { cluster, siteFiles } = context;
  const { machines, strangers } = leaseDemand(context);
  const [mac] = survey.exchanges.map(({ client }) => client.mac).filter((each) => each !== survey.ownMac);
  if (survey.isServerHere) {
    const rest = siteFiles.dhcp ? ' Only its file was judged: ask from another host.' : '';
    const message = `No offer came, but ISC dhcpd's offers do not reach the host that it runs on.${rest}`;
    return unverified(base.target, message, fileStep);
  }
  const leaseFromFile = siteFiles.dhcp?.leaseFor(
    { mac: survey.ownMac ?? '', as: 'system' },
    survey.segment?.first,
  );
  if (!mac && machines === 0 && (!leaseFromFile || isUncertain(leaseFromFile, 'address'))) {
    const message =
      "No offer came for this host's own MAC, which a server may ignore; give the nodes' under nodes[].mac.";
    return unverified(base.target, message, fileStep);
  }
  const uncertainties = [
    mac
      ? "A switch or hypervisor may drop a request for another machine's MAC."
      : 'A firewall here may drop the offer, or the server may ignore this host.',
    ...(cluster.platform === 'nutanix' ? [NUTANIX_UNCERTAINTY] : []),
    ...(machines === 0 ? ["Kernel arguments or an ISO may set the nodes' addresses."] : []),
  ];
  const more =
    strangers > 0
      ? ' It must serve MACs that it does not know, since the installer makes machines.'
      : mac
        ? ''
        : " If it serves only the hosts' MACs, give those under nodes[].mac.";
  return {
    ...NO_OFFER,
    message: `No DHCP server on ${survey.segment?.first}/${survey.segment?.prefix} offers an address to ${mac ? 'any node' : "this host's own MAC"}.`,
    uncertainty: uncertainties.join(' '),
    fix: `${START}${more} To judge its file alone, use --site-file without --allow dhcp.`,
    reproduce: discoverCommand(mac),
  };
}

/** Whether it is known to be on the segment that was asked. A wide machine network may have several. */
function isOnSegment(
  { cluster }: Context,
  { segment }: DhcpSurvey,
  { node, expected }: Expectation,
): boolean {
  const addresses = [...node.addresses, ...expected];
  if (addresses.length > 0) return addresses.some((each) => segment?.contains(each));
  return cluster.networks.machine.every(
    ({ family, prefix }) => family === 6 || prefix >= (segment?.prefix ?? 0),
  );
}

/** `fileStep` asks for the server's file, where none was given. */
export function silence(context: Context, entries: Expectation[], fileStep?: string): Finding[] {
  const survey = context.dhcp;
  if (!survey) return [];
  if (survey.whyNot)
    return [unverified(base.target, `No DHCP server was asked, since ${survey.whyNot}.`, fileStep)];
  const answered = new Set(survey.exchanges.filter(takenOffer).map(({ client }) => client.mac));
  if (answered.size === 0) return [nobodyAnswers(context, survey, fileStep)];
  const asked = new Set(survey.exchanges.map(({ client }) => client.mac));
  // One whose firmware alone is answered needs no more, if its menu gives it an address.
  const ignored = entries.filter(
    ({ macs, server, isStatic }) =>
      macs.some((mac) => asked.has(mac)) && !server && !(isStatic && macs.some((mac) => answered.has(mac))),
  );
  const served = entries.filter(
    ({ server, expected, offeredAddress = '' }) =>
      server && (expected.length === 0 || expected.includes(offeredAddress)),
  );
  const findings = ignored.map((entry): Finding => ({
    ...NO_OFFER,
    target: entry.label,
    location: entry.node.location,
    message: `No DHCP server offers an address to ${withMac(entry)}, although one answers here.`,
    ...(!isOnSegment(context, survey, entry) && { uncertainty: 'It may be on another segment.' }),
    ...excuseFor(context, entry, served),
    fix: 'Compare that MAC with its reservation, and restart the DHCP server after any change.',
    reproduce: discoverCommand(entry.macs[0]),
  }));
  if (leaseDemand(context).strangers > 0 && !answered.has(survey.ownMac ?? '')) {
    findings.push({
      ...NO_OFFER,
      message:
        "The DHCP server offers this host's own MAC no address, and no reservation can have the MAC of a machine that the installer makes.",
      uncertainty: 'It may ignore only this host.',
      fix: 'Add a dynamic range that serves unknown clients, or give the bootstrap machine a static address.',
      reproduce: discoverCommand(),
      dependsOn: [{ check: 'boot.dhcp', target: 'range' }],
    });
  }
  return findings;
}

/** Each server of a failover pair has its own dynamic addresses and boot server, and a proxy offers no address. */
function twoServers({ cluster }: Context, survey: DhcpSurvey, reserved: Set<string>): Finding[] {
  // Two addresses are as good as each other if they are nobody's own, and both in the machine network or both not.
  const kindOf = ({ lease }: DhcpOffer): string | boolean => {
    const address = lease.address?.value ?? '';
    return reserved.has(address) ? address : cluster.networks.machine.some((each) => each.contains(address));
  };
  const disputes = survey.exchanges.flatMap(({ client, offers }) => {
    const [first, ...others] = offers.filter(({ lease }) => lease.address);
    if (!first) return [];
    return others.flatMap((rival) => {
      const fields = LEASE_FIELDS.filter((field) =>
        field === 'address'
          ? kindOf(first) !== kindOf(rival)
          : field !== 'nextServer' && sorted(rival.lease[field]) !== sorted(first.lease[field]),
      );
      return fields.length > 0 ? [{ client, both: [first, rival], fields }] : [];
    });
  });
  const worst = disputes.find(({ fields }) => fields.includes('address')) ?? disputes[0];
  if (!worst) return [];
  const { client, both, fields } = worst;
  const told = both.map(
    ({ server, lease }) =>
      `${server} offers ${list(fields.map((field) => `${NOUNS[field]} ${shownValue(lease[field])}`))}`,
  );
  return [
    {
      ...base,
      code: 'two-servers',
      message: `Two DHCP servers answer ${client.mac} and disagree: ${told.sort().join('; ')}.`,
      consequence: 'A node takes whichever offer comes first, and with the wrong address it never joins.',
      survivable: fields.includes('address')
        ? undefined
        : 'A node gets a fitting address from either server, but its other settings may differ at each boot.',
      fix: "Stop the server that does not belong on this segment, or make it ignore the nodes' MACs.",
      reproduce: discoverCommand(),
    },
  ];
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
    const { server, lease, leaseFromFile } = entry;
    if (!server || !leaseFromFile) return [];
    return LEASE_FIELDS.filter(
      (field) => !judged.includes(field) && !isUncertain(leaseFromFile, field),
    ).flatMap((field) => {
      const [inFile, live] = [leaseFromFile[field], lease?.[field]];
      if (!inFile?.location || isSame(inFile, live)) return [];
      const text = `${lineOf(inFile.location)} says ${NOUNS[field]} ${shownValue(inFile)}, but ${server} offers ${shownValue(live)}.`;
      return [{ entry, text, location: inFile.location }];
    });
  });
  const [first] = differences;
  if (!first) return [];
  return [
    {
      ...base,
      code: 'file-differs',
      location: first.location,
      message: `The file and the offer disagree. ${first.text}`,
      evidence: distinct(differences.map(({ text }) => text)),
      consequence: 'The nodes get what is offered, and that changes when the server next reads the file.',
      fix: 'Restart the DHCP server, and make sure that this is the file that it reads.',
      reproduce: discoverCommand(first.entry.macs[0]),
    },
  ];
}

export function disagreements(context: Context, entries: Expectation[], judged: Field[]): Finding[] {
  if (!context.dhcp) return [];
  const reserved = new Set(
    entries.flatMap(({ expected, node, isStatic }) => (isStatic ? [] : [...expected, ...node.addresses])),
  );
  const rivals = twoServers(context, context.dhcp, reserved);
  return rivals.length > 0 ? rivals : fileDiffers(entries, judged);
}
