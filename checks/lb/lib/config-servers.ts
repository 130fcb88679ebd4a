// What single server lines get wrong: the port, a wrapper, the health check or the address.
import type { Context } from '../../../src/built-in.js';
import { canonicalAddress } from '../../../src/model/addresses.js';
import { portOf, type Member, type Section } from '../../../src/model/haproxy.js';
import { namesOf, type Listing, type PooledMachine } from '../../../src/model/haproxy-pools.js';
import type { Entrance } from '../../../src/model/haproxy-routes.js';
import { distinct, groupBy } from '../../../src/model/lists.js';
import { lineOf } from '../../../src/model/location.js';
import { dnsName } from '../../../src/model/names.js';
import { leaseCauses } from '../../shared/dhcp-causes.js';
import { contradicts } from '../../shared/dns.js';
import { list, step } from '../../shared/words.js';
import { doubt, type Fault } from './config-judges.js';

const NODE_PORTS = { first: 30000, last: 32767 };
/** What the API server answers without a login. */
const OPEN_PATH = /^\/(readyz|healthz|livez|version)\b/;

function about(
  entrance: Entrance,
  members: [Member, ...Member[]],
): Pick<Fault, 'entrance' | 'target' | 'location' | 'evidence'> {
  const [{ location }, ...others] = members;
  return {
    entrance,
    target: location.path,
    location,
    evidence: others.map((each) => `Also at ${lineOf(each.location)}.`),
  };
}

export function portFaults(entrance: Entrance, members: Member[]): Fault[] {
  const { port, side } = entrance;
  const astray = members.filter((member) => portOf(member, port) !== port);
  return [...groupBy(astray, (member) => String(portOf(member, port)))].map(([other, alike]) => {
    if (side === 'ingress' && Number(other) >= NODE_PORTS.first && Number(other) <= NODE_PORTS.last)
      return doubt(
        entrance,
        'the members are on a NodePort, which the default router does not use.',
        alike[0].location,
      );
    return {
      ...about(entrance, alike),
      status: 'problem',
      code: 'wrong-port',
      message: `must lead to port ${port} of its members, but leads to port ${other} of ${list(alike.map(({ label }) => label))}.`,
      fix: `Give each of those server lines port ${port}.`,
    };
  });
}

export function wrapperFaults(entrance: Entrance, members: Member[]): Fault[] {
  const wrapped = members.filter(({ wrapper }) => wrapper);
  return [...groupBy(wrapped, ({ wrapper = '' }) => wrapper)].map(([wrapper, alike]) => {
    if (wrapper !== 'ssl' && entrance.side === 'ingress')
      return doubt(
        entrance,
        `"${wrapper}" needs an IngressController that expects the PROXY protocol.`,
        alike[0].location,
      );
    return {
      ...about(entrance, alike),
      status: 'problem',
      code: 'stream-wrapped',
      message: `must pass the client's bytes on as they are, but "${wrapper}" on the server lines wraps them.`,
      fix:
        wrapper === 'ssl'
          ? 'Write "check-ssl", which is for the health check alone, in place of "ssl".'
          : `Remove "${wrapper}".`,
    };
  });
}

export function checkedPath({ httpCheck, httpCheckRules }: Section): string | undefined {
  return httpCheck && ([...httpCheckRules, ...httpCheck.value].find((word) => word.startsWith('/')) ?? '/');
}

/** Why every member would count as down. */
function harmOf(backend: Section, { port }: Entrance, checked: Member[]): string | undefined {
  const path = checkedPath(backend);
  const rules = backend.httpCheckRules;
  const hasOwnIdeas = rules.includes('connect') || (rules.includes('expect') && !rules.includes('200'));
  const onSamePort = checked.filter(({ checkPort = port }) => checkPort === port);
  if (path === undefined || hasOwnIdeas || port === 80 || onSamePort.length === 0) return undefined;
  if (onSamePort.some(({ checksOverTls, wrapper }) => !checksOverTls && wrapper !== 'ssl'))
    return 'sends plain HTTP to a TLS port';
  return port === 6443 && !OPEN_PATH.test(path) ? `asks for ${path}, which needs a login` : undefined;
}

export function healthFaults(entrance: Entrance, backend: Section, members: Member[]): Fault[] {
  const { port } = entrance;
  const checked = members.filter(({ isChecked }) => isChecked);
  const base = { entrance, status: 'warn', target: backend.name } as const;
  const harm = harmOf(backend, entrance, checked);
  if (harm) {
    const message = `would have no member up, since the health check ${harm}.`;
    const fix = 'Copy the health check that "ocp-preflight plan --format haproxy" prints for the port.';
    return [{ ...base, code: 'harmful-health-check', message, fix, location: backend.httpCheck?.location }];
  }
  if (port !== 6443 || checked.length > 0 || members.length < 2) return [];
  return [
    {
      ...base,
      code: 'no-health-check',
      message: 'should have a health check, but no server line has "check".',
      consequence:
        'Requests go to masters that are not up yet, and to the bootstrap machine once it is gone.',
      fix: step(
        'Put these above the server lines:',
        'option httpchk GET /readyz',
        'default-server check check-ssl verify none',
      ),
      location: backend.location,
    },
  ];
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

function wrongAddress({ entrance, member }: Listing, right: string[], source: string): Fault {
  return {
    ...about(entrance, [member]),
    status: 'problem',
    code: 'wrong-address',
    message: `must lead to ${namesOf(member)[0] ?? member.label} at ${list(right)}, as ${source} has it, but the server line has ${member.host}.`,
    fix: `Give the machine one address in both places.`,
  };
}

export async function addressFaults(context: Context, machines: PooledMachine[]): Promise<Fault[]> {
  const records = await Promise.all(machines.map((machine) => recordOf(context, machine)));
  // Labels are DNS names only if some record agrees with its line.
  const areLabelsNames = machines.some(({ listings }, index) =>
    listings.some(({ member }) => records[index]?.addresses.includes(member.host)),
  );
  const balancer = machines.flatMap(({ listings }) => listings.flatMap(({ entrance }) => entrance.addresses));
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
        ...wrongAddress(listing, right, source),
        dependsOn: leaseCauses(context, known?.location),
      }));
  });
}
