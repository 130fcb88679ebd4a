// What single server lines get wrong: the port, a wrapper or the address.
import type { Context, Finding } from '../../../../src/built-in.js';
import { namesOf, type BackendEntry, type PooledMachine } from '../../../../src/cluster/haproxy/backends.js';
import type { ClusterPort } from '../../../../src/cluster/haproxy/routes.js';
import {
  serverPort,
  type BackendServer,
  type HaproxySection,
} from '../../../../src/formats/haproxy/types.js';
import { canonicalAddress } from '../../../../src/util/addresses.js';
import { distinct } from '../../../../src/util/lists.js';
import { lineOf } from '../../../../src/util/location.js';
import { dnsName } from '../../../../src/util/names.js';
import { leaseCauses } from '../../../shared/dhcp/causes.js';
import { contradicts } from '../../../shared/dns.js';
import { list } from '../../../shared/words.js';
import { problemAt } from './findings.js';

const NODE_PORTS = { first: 30000, last: 32767 };
const OWN_ROUTER = 'That works only with a manifest that changes the default IngressController.';
const WAIVE_IF_SO = 'If you have such a manifest, waive this.';

export function checkPorts(
  clusterPort: ClusterPort,
  backend: HaproxySection,
  members: BackendServer[],
): Finding[] {
  const { port, side } = clusterPort;
  const isOnNodePort = (member: BackendServer): boolean =>
    side === 'ingress' &&
    serverPort(member, port) >= NODE_PORTS.first &&
    serverPort(member, port) <= NODE_PORTS.last;
  const astray = members.filter((member) => serverPort(member, port) !== port);
  const base = { code: 'wrong-port', fix: `Give the server line port ${port}.` };
  const opening = `must lead to port ${port} of its members, but leads to`;
  const ofLines = astray
    .filter((member) => !isOnNodePort(member))
    .map((member) => {
      const { label, location } = member;
      const message = `${opening} port ${serverPort(member, port)} of ${label}.`;
      return problemAt(clusterPort, { ...base, message, location }, location.path);
    });
  if (ofLines.length === astray.length) return ofLines;
  const ofPool = { ...base, message: `${opening} a NodePort.`, uncertainty: OWN_ROUTER, step: WAIVE_IF_SO };
  return [
    ...ofLines,
    problemAt(clusterPort, { ...ofPool, location: astray.find(isOnNodePort)?.location }, backend.name),
  ];
}

/** A wrapper is the choice of a whole pool, and often stands once, in `default-server`. */
export function checkWrappers(
  clusterPort: ClusterPort,
  backend: HaproxySection,
  members: BackendServer[],
): Finding[] {
  return distinct(members.flatMap(({ wrapper }) => wrapper ?? [])).map((wrapper) => {
    const wrapped = members.filter((member) => member.wrapper === wrapper);
    const body = {
      code: 'stream-wrapped',
      message: `must pass the client's bytes on as they are, but "${wrapper}" wraps them for ${list(wrapped.map(({ label }) => label))}.`,
      fix:
        wrapper === 'ssl'
          ? 'Write "check-ssl", which is for the health check alone, in place of "ssl".'
          : `Remove "${wrapper}".`,
      location: wrapped[0]?.location,
      ...(wrapper !== 'ssl' &&
        clusterPort.side === 'ingress' && { uncertainty: OWN_ROUTER, step: WAIVE_IF_SO }),
    };
    return problemAt(clusterPort, body, backend.name);
  });
}

/** What DNS has for the machine's name, or for its label in the cluster's domain. */
async function recordOf(
  { offline, probes, cluster }: Context,
  { listings, known }: PooledMachine,
): Promise<{ name: string; addresses: string[] }> {
  const { member } = listings.find((each) => canonicalAddress(each.member.host)) ?? {};
  const given = member && dnsName(known?.name ?? namesOf(member)[0] ?? '');
  if (!given || offline) return { name: '', addresses: [] };
  const name = given.includes('.') ? given : `${given}.${cluster.domain}`;
  return { name, addresses: (await probes.node.resolve(name)).addresses };
}

function wrongAddress({ clusterPort, member }: BackendEntry, right: string[], source: string): Finding {
  const body = {
    code: 'wrong-address',
    message: `must lead to ${namesOf(member)[0] ?? member.label} at ${list(right)}, as ${source} has it, but the server line has ${member.host}.`,
    fix: 'Give the machine one address in both places.',
    location: member.location,
  };
  return problemAt(clusterPort, body, member.location.path);
}

export async function checkAddresses(
  context: Context,
  machines: PooledMachine[],
): Promise<{ clusterPort: ClusterPort; finding: Finding }[]> {
  const records = await Promise.all(machines.map((machine) => recordOf(context, machine)));
  // Labels are DNS names only if some record agrees with its line.
  const areLabelsNames = machines.some(({ listings }, index) =>
    listings.some(({ member }) => records[index]?.addresses.includes(member.host)),
  );
  const balancer = machines.flatMap(({ listings }) =>
    listings.flatMap(({ clusterPort }) => clusterPort.addresses),
  );
  return machines.flatMap(({ listings, known }, index) => {
    const { name = '', addresses = [] } = records[index] ?? {};
    const byAddress = listings.filter(({ member }) => canonicalAddress(member.host));
    const [first] = byAddress;
    if (!first) return [];
    const truthOf = (): [string[], string] => {
      if (known?.address) return [[known.address], lineOf(known.location)];
      const isOwn = (address: string): boolean =>
        !balancer.includes(address) &&
        !machines.some(
          (each, at) => at !== index && each.listings.some(({ member }) => member.host === address),
        );
      if (areLabelsNames && addresses.length > 0 && addresses.every(isOwn))
        return [distinct(addresses), `the DNS record of ${name}`];
      return [[first.member.host], lineOf(first.member.location)];
    };
    const [right, source] = truthOf();
    // Where DNS sides with the line, the other source is the odd one, and its own check says so.
    return byAddress
      .filter(({ member: { host } }) => contradicts(right, host) && !addresses.includes(host))
      .map((listing) => ({
        clusterPort: listing.clusterPort,
        finding: {
          ...wrongAddress(listing, right, source),
          dependsOn: leaseCauses(context, known?.location),
        },
      }));
  });
}
