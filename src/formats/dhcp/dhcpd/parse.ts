// What ISC dhcpd gives a client, by its file. The order of scopes is that of ack_lease in its server/dhcp.c.
import { isIPv4 } from 'node:net';
import { groupBy } from '../../../util/lists.js';
import type { NamedMachine, ReadIncluded, Unresolved } from '../../site-files.js';
import type { DhcpFile, Lease } from '../lease.js';
import {
  agreed,
  leaseFrom,
  leaseOf,
  OPTION,
  withDoubts,
  type Request,
  type Setting,
} from '../server-files.js';
import { declarationsIn } from './scopes.js';
import type { Key } from './settings.js';
import type {
  AddressPool,
  Class,
  Declarations,
  DhcpdScope,
  HostDeclaration,
  SharedNetwork,
  Step,
} from './types.js';

type Settings = Map<Key, Setting>;

/** A class that the client is in or, with a doubt, may be in. */
interface Membership {
  name: string;
  scope: DhcpdScope;
  uncertainty?: Unresolved;
}

interface Asker {
  request: Request;
  /** The declarations with its MAC. */
  hosts: HostDeclaration[];
  classes: Membership[];
}

/** Under a doubt, whatever the steps would set becomes unknown. */
function run(steps: Step[], request: Request, settings: Settings, uncertainty?: Unresolved): void {
  for (const step of steps) {
    if ('key' in step) {
      settings.set(step.key, uncertainty ?? step.setting);
      continue;
    }
    let branchDoubt = uncertainty;
    for (const { test, steps: inner, location } of step.branches) {
      const holds = test ? test(request) : true;
      if (holds === null) branchDoubt ??= { what: 'a condition that only dhcpd can evaluate', location };
      if (holds === null || holds === true) run(inner, request, settings, branchDoubt);
      if (holds === true) break;
    }
  }
}

/** Outermost first. */
function chainOf(scope: DhcpdScope | undefined): DhcpdScope[] {
  return scope ? [...chainOf(scope.parent), scope] : [];
}

function membership(name: string, each: Class, request: Request): Membership[] {
  const { scope, test, key, spawns, subclasses, location } = each;
  const holds = test ? test(request) : key !== undefined;
  const bytes = key?.(request);
  if (holds !== true && holds !== null) return [];
  const subclass = typeof bytes === 'string' ? (subclasses.get(bytes) ?? (spawns && scope)) : undefined;
  if (key && bytes !== null && !subclass) return [];
  if (holds && bytes !== null) return [{ name, scope: subclass || scope }];
  const uncertainty = { what: 'a class that only dhcpd can match', location };
  return [scope, ...subclasses.values()].map((possible) => ({ name, scope: possible, uncertainty }));
}

/** Null when it cannot be known. */
function isListed(permits: string[], { hosts, classes }: Asker): boolean | null {
  const answers = permits.map((permit) => {
    if (permit === 'all clients') return true;
    if (permit === 'dynamic bootp clients') return false;
    if (/^(un)?known( clients)?$/.test(permit)) return hosts.length > 0 !== permit.startsWith('un');
    if (!permit.startsWith('members of ')) return null;
    const member = classes.find(({ name }) => permit === `members of ${name}`);
    return member?.uncertainty ? null : member !== undefined;
  });
  return answers.includes(true) || (answers.includes(null) ? null : false);
}

function settingsFor(
  { request, classes }: Asker,
  subnet: DhcpdScope,
  pool?: AddressPool,
  host?: HostDeclaration,
): Settings {
  const settings: Settings = new Map();
  const apply = (
    scope: DhcpdScope | undefined,
    limit: DhcpdScope | undefined,
    uncertainty?: Unresolved,
  ): void => {
    const done = chainOf(limit);
    for (const each of chainOf(scope))
      if (!done.includes(each)) run(each.steps, request, settings, uncertainty);
  };
  apply(subnet, undefined);
  apply(pool?.scope, pool?.scope.parent);
  for (const { scope, uncertainty } of classes.toReversed()) apply(scope, pool?.scope ?? subnet, uncertainty);
  apply(host?.scope, pool?.scope ?? subnet);
  return settings;
}

function offer(
  asker: Asker,
  subnet: SharedNetwork['subnets'][number],
  pool?: AddressPool,
  host?: HostDeclaration,
  address?: Setting,
): Lease | undefined {
  const settings = settingsFor(asker, subnet.scope, pool, host);
  const gates = [settings.get('allow-booting'), host ? undefined : settings.get('boot-unknown-clients')];
  if (gates.some((gate) => gate && 'words' in gate && gate.words.length === 0)) return undefined;
  const when = (flag: Key, setting: (location: Setting['location']) => Setting): Setting | undefined => {
    const state = settings.get(flag);
    if (!state || 'what' in state) return state;
    return state.words.length > 0 ? setting(state.location) : undefined;
  };
  const bootFile = settings.get(OPTION.bootFile) ?? settings.get('filename');
  const needsServer = bootFile && 'words' in bootFile && !bootFile.words[0]?.includes('://');
  return leaseFrom(
    {
      address,
      prefix: settings.get(OPTION.netmask) ?? subnet.netmask,
      hostName:
        settings.get(OPTION.hostName) ??
        (host && when('use-host-decl-names', () => ({ words: [host.label], location: host.location }))) ??
        when('get-lease-hostnames', (location) => ({ what: 'a name that dhcpd looks up', location })),
      routers:
        when('use-lease-addr-for-default-route', (location) => ({
          what: 'a route by proxy ARP',
          location,
        })) ?? settings.get(OPTION.routers),
      nameservers: settings.get(OPTION.nameservers),
      searchDomains: settings.get(OPTION.search) ?? settings.get(OPTION.domain),
      ntpServers: settings.get(OPTION.ntpServers),
      nextServer:
        settings.get('next-server') ??
        (needsServer
          ? { what: 'which server the firmware asks, with no next-server', location: bootFile.location }
          : undefined),
      bootFile,
      menuFile: settings.get(OPTION.menuFile),
      pathPrefix: settings.get(OPTION.pathPrefix),
    },
    gates.filter((gate) => gate !== undefined && 'what' in gate),
  );
}

const subnetAt = (
  { subnets }: SharedNetwork,
  address: string,
): SharedNetwork['subnets'][number] | undefined => subnets.find(({ range }) => range.contains(address));

function dynamicOffers(asker: Asker, network: SharedNetwork): (Lease | undefined)[] {
  const host = asker.hosts.find(({ fixed }) => !fixed);
  return network.pools.flatMap((pool) => {
    const allowed = pool.allow.length === 0 || isListed(pool.allow, asker);
    const denied = isListed(pool.deny, asker);
    const subnet = pool.range && subnetAt(network, pool.range.first);
    if (!subnet || allowed === false || denied) return [];
    const lease = offer(asker, subnet, pool, host);
    return allowed === null || denied === null ? [lease, undefined] : [lease];
  });
}

/** Every answer that the client might get on this network. */
function offersOn(network: SharedNetwork, asker: Asker): (Lease | undefined)[] {
  for (const host of asker.hosts) {
    if (!host.fixed) continue;
    const { words, location } = host.fixed;
    for (const word of words) {
      const subnet = subnetAt(network, word);
      if (subnet) return [offer(asker, subnet, undefined, host, { words: [word], location })];
      if (isIPv4(word)) continue;
      const address = { what: `the address of ${word}, which dhcpd looks up`, location };
      return network.subnets.map((each) => offer(asker, each, undefined, host, address));
    }
  }
  return dynamicOffers(asker, network);
}

function networksOf(
  { networks }: Declarations,
  hosts: HostDeclaration[],
  near: string | undefined,
): SharedNetwork[] {
  const addresses = near ? [near] : hosts.flatMap(({ fixed }) => fixed?.words ?? []);
  const found = networks.filter((network) => addresses.some((address) => subnetAt(network, address)));
  return near || found.length > 0 ? found : networks;
}

function reservationsOf({ label, scope, mac, badMac, fixed, location }: HostDeclaration): NamedMachine[] {
  const own = scope.steps.findLast((step) => 'key' in step && step.key === OPTION.hostName);
  const hostName = own && 'key' in own && 'words' in own.setting ? own.setting.words[0] : undefined;
  const name = hostName ?? fixed?.words.find((word) => !isIPv4(word)) ?? label;
  const addresses = fixed?.words.filter((word) => isIPv4(word)) ?? [];
  if (addresses.length === 0) return [{ name, mac, ...(badMac && { badMac }), location }];
  return addresses.map((address) => ({ name, address, mac, ...(badMac && { badMac }), location }));
}

export function parseDhcpd(text: string, file: string, readIncluded: ReadIncluded): DhcpFile {
  const all = declarationsIn(text, file, readIncluded);
  const { unresolved, secrets, dynamicRanges } = all;
  const whole = { file, path: '' };
  const declared = [...all.hosts.values()];
  const byMac = groupBy(declared, ({ mac }) => mac ?? '');
  const identifier = declared.find((host) => host.identifier)?.identifier;
  if (all.networks.length === 0)
    unresolved.push({ what: 'the subnets, which this file lacks', location: whole });

  const answer = (request: Request, near: string | undefined): Lease | undefined => {
    const hosts = byMac.get(request.mac) ?? [];
    const classes = [...all.classes].flatMap(([name, each]) => membership(name, each, request));
    const offers = networksOf(all, hosts, near).flatMap((each) =>
      offersOn(each, { request, hosts, classes }),
    );
    const lease = agreed(offers, 'which subnet or pool serves this client', whole);
    if (hosts.length > 0 || !identifier) return lease;
    const uncertainty = { what: 'a host that is known by its client identifier', location: identifier };
    return withDoubts(lease, [uncertainty]);
  };
  return {
    file,
    unresolved,
    secrets,
    dynamicRanges,
    reservations: declared.flatMap(reservationsOf),
    leaseFor: (client, near) => leaseOf(client, (request) => answer(request, near), { file, unresolved }),
  };
}
