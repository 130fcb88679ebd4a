// Predicts from a dhcpd.conf what ISC dhcpd gives a client. The order of scopes is that of ack_lease in its server/dhcp.c.
import { isIPv4 } from 'node:net';
import { groupBy } from '../../../util/lists.js';
import type { NamedMachine, ReadIncluded, Unresolved } from '../../site-files.js';
import type { DhcpFile, Lease } from '../lease.js';
import { OPTION } from '../options.js';
import {
  commonLease,
  firstWord,
  leaseFromSettings,
  leaseForClient,
  withUncertainties,
  type Request,
  type Setting,
} from '../server-files.js';
import { declarationsIn } from './scopes.js';
import type { SettingKey } from './settings.js';
import type {
  AddressPool,
  ClientClass,
  Declarations,
  DhcpdScope,
  HostDeclaration,
  SharedNetwork,
  Step,
  Subnet,
} from './types.js';

type SettingValues = Map<SettingKey, Setting>;

/** A class that the client is in or, with `uncertainty`, may be in. */
interface Membership {
  name: string;
  scope: DhcpdScope;
  uncertainty?: Unresolved;
}

interface Client {
  request: Request;
  /** The host declarations with the client's MAC. */
  hosts: HostDeclaration[];
  classes: Membership[];
}

/** With `uncertainty`, whatever the steps would set becomes unknown. */
function runSteps(steps: Step[], request: Request, settings: SettingValues, uncertainty?: Unresolved): void {
  for (const step of steps) {
    if ('key' in step) {
      settings.set(step.key, uncertainty ?? step.setting);
      continue;
    }
    let branchUncertainty = uncertainty;
    for (const { test, steps: inner, location } of step.branches) {
      const holds = test ? test(request) : true;
      if (holds === null)
        branchUncertainty ??= { what: 'a condition that only dhcpd can evaluate', location };
      if (holds === null || holds === true) runSteps(inner, request, settings, branchUncertainty);
      if (holds === true) break;
    }
  }
}

/** Outermost first, and ending with `scope` itself. */
function enclosingScopes(scope: DhcpdScope | undefined): DhcpdScope[] {
  return scope ? [...enclosingScopes(scope.parent), scope] : [];
}

function membershipsIn(name: string, clientClass: ClientClass, request: Request): Membership[] {
  const { scope, test, key, spawns, subclasses, location } = clientClass;
  const matches = test ? test(request) : key !== undefined;
  if (matches !== true && matches !== null) return [];
  const bytes = key?.(request);
  const spawned = spawns ? scope : undefined;
  const subclass = typeof bytes === 'string' ? (subclasses.get(bytes) ?? spawned) : undefined;
  if (key && bytes !== null && !subclass) return [];
  if (matches && bytes !== null) return [{ name, scope: subclass ?? scope }];
  const uncertainty = { what: 'a class that only dhcpd can match', location };
  return [scope, ...subclasses.values()].map((possible) => ({ name, scope: possible, uncertainty }));
}

/** Whether a pool's allow or deny list covers the client. Null when that cannot be known. */
function isListed(permits: string[], { hosts, classes }: Client): boolean | null {
  const answers = permits.map((permit) => {
    if (permit === 'all clients') return true;
    if (permit === 'dynamic bootp clients') return false;
    if (/^known( clients)?$/.test(permit)) return hosts.length > 0;
    if (/^unknown( clients)?$/.test(permit)) return hosts.length === 0;
    if (!permit.startsWith('members of ')) return null;
    const member = classes.find(({ name }) => permit === `members of ${name}`);
    return member?.uncertainty ? null : member !== undefined;
  });
  if (answers.includes(true)) return true;
  return answers.includes(null) ? null : false;
}

/** A later scope overrides an earlier one: the subnet, then the pool, the classes and the host. */
function settingsFor(
  { request, classes }: Client,
  subnet: DhcpdScope,
  pool?: AddressPool,
  host?: HostDeclaration,
): SettingValues {
  const settings: SettingValues = new Map();
  const apply = (
    scope: DhcpdScope | undefined,
    alreadyApplied: DhcpdScope | undefined,
    uncertainty?: Unresolved,
  ): void => {
    const done = enclosingScopes(alreadyApplied);
    for (const each of enclosingScopes(scope))
      if (!done.includes(each)) runSteps(each.steps, request, settings, uncertainty);
  };
  apply(subnet, undefined);
  apply(pool?.scope, pool?.scope.parent);
  for (const { scope, uncertainty } of classes.toReversed()) apply(scope, pool?.scope ?? subnet, uncertainty);
  apply(host?.scope, pool?.scope ?? subnet);
  return settings;
}

function offerFor(
  client: Client,
  subnet: Subnet,
  pool?: AddressPool,
  host?: HostDeclaration,
  address?: Setting,
): Lease | undefined {
  const settings = settingsFor(client, subnet.scope, pool, host);
  const permissions = [
    settings.get('allow-booting'),
    host ? undefined : settings.get('boot-unknown-clients'),
  ];
  if (permissions.some((permission) => permission && 'words' in permission && permission.words.length === 0))
    return undefined;
  const ifOn = (
    flag: SettingKey,
    setting: (location: Setting['location']) => Setting,
  ): Setting | undefined => {
    const state = settings.get(flag);
    if (!state || 'what' in state) return state;
    return state.words.length > 0 ? setting(state.location) : undefined;
  };
  const bootFile = settings.get(OPTION.bootFile) ?? settings.get('filename');
  const isOnTftp = !firstWord(bootFile)?.includes('://');
  return leaseFromSettings(
    {
      address,
      prefix: settings.get(OPTION.netmask) ?? subnet.netmask,
      hostName:
        settings.get(OPTION.hostName) ??
        (host && ifOn('use-host-decl-names', () => ({ words: [host.label], location: host.location }))) ??
        ifOn('get-lease-hostnames', (location) => ({ what: 'a name that dhcpd looks up', location })),
      routers: [
        ifOn('use-lease-addr-for-default-route', (location) => ({ what: 'a route by proxy ARP', location })),
        settings.get(OPTION.routers),
        settings.get(OPTION.routes),
      ].find(Boolean),
      nameservers: settings.get(OPTION.nameservers),
      searchDomains: settings.get(OPTION.search) ?? settings.get(OPTION.domain),
      ntpServers: settings.get(OPTION.ntpServers),
      mtu: settings.get(OPTION.mtu),
      nextServer:
        settings.get('next-server') ??
        (bootFile && isOnTftp && settings.has(OPTION.tftpServer)
          ? { what: 'which server the firmware asks, with no next-server', location: bootFile.location }
          : undefined),
      bootFile,
      menuFile: settings.get(OPTION.menuFile),
      pathPrefix: settings.get(OPTION.pathPrefix),
    },
    permissions.filter((permission) => permission !== undefined && 'what' in permission),
  );
}

const subnetAt = ({ subnets }: SharedNetwork, address: string): Subnet | undefined =>
  subnets.find(({ range }) => range.contains(address));

function dynamicOffers(client: Client, network: SharedNetwork): (Lease | undefined)[] {
  const host = client.hosts.find(({ fixed }) => !fixed);
  return network.pools.flatMap((pool) => {
    const allowed = pool.allow.length === 0 || isListed(pool.allow, client);
    const denied = isListed(pool.deny, client);
    const subnet = pool.range && subnetAt(network, pool.range.first);
    if (!subnet || allowed === false || denied) return [];
    const lease = offerFor(client, subnet, pool, host);
    const mayBeRefused = allowed === null || denied === null;
    return mayBeRefused ? [lease, undefined] : [lease];
  });
}

/** Every answer that the client might get on this network. */
function offersOn(network: SharedNetwork, client: Client): (Lease | undefined)[] {
  for (const host of client.hosts) {
    if (!host.fixed) continue;
    const { words, location } = host.fixed;
    for (const word of words) {
      const subnet = subnetAt(network, word);
      if (subnet) return [offerFor(client, subnet, undefined, host, { words: [word], location })];
      if (isIPv4(word)) continue;
      const address = { what: `the address of ${word}, which dhcpd looks up`, location };
      return network.subnets.map((each) => offerFor(client, each, undefined, host, address));
    }
  }
  return dynamicOffers(client, network);
}

/** The networks that the client may be on. */
function networksOf(
  { networks }: Declarations,
  hosts: HostDeclaration[],
  near: string | undefined,
): SharedNetwork[] {
  const addresses = near ? [near] : hosts.flatMap(({ fixed }) => fixed?.words ?? []);
  const found = networks.filter((network) => addresses.some((address) => subnetAt(network, address)));
  return near || found.length > 0 ? found : networks;
}

function reservationsOf({
  label,
  scope,
  mac,
  badMac,
  fixed,
  identifier,
  location,
}: HostDeclaration): NamedMachine[] {
  const own = scope.steps.findLast((step) => 'key' in step && step.key === OPTION.hostName);
  const hostName = own && 'key' in own ? firstWord(own.setting) : undefined;
  const name = hostName ?? fixed?.words.find((word) => !isIPv4(word)) ?? label;
  const addresses = fixed?.words.filter((word) => isIPv4(word)) ?? [];
  const machine = { name, mac, badMac: badMac ?? (mac || identifier ? undefined : ''), location };
  return addresses.length === 0 ? [machine] : addresses.map((address) => ({ ...machine, address }));
}

export function parseDhcpd(text: string, file: string, readIncluded: ReadIncluded): DhcpFile {
  const all = declarationsIn(text, file, readIncluded);
  const { unresolved, secrets, dynamicRanges } = all;
  const wholeFile = { file, path: '' };
  const declared = [...all.hosts.values()];
  const byMac = groupBy(declared, ({ mac }) => mac ?? '');
  const identifier = declared.find((host) => host.identifier)?.identifier;
  const servesNoNetwork = all.networks.length + unresolved.length === 0;
  if (all.networks.length === 0)
    unresolved.push({ what: 'the subnets, which this file lacks', location: wholeFile });

  const answer = (request: Request, near: string | undefined): Lease | undefined => {
    const hosts = byMac.get(request.mac) ?? [];
    const classes = [...all.classes].flatMap(([name, each]) => membershipsIn(name, each, request));
    const offers = networksOf(all, hosts, near).flatMap((each) =>
      offersOn(each, { request, hosts, classes }),
    );
    const lease = commonLease(offers, 'which subnet or pool serves this client', wholeFile);
    if (hosts.length > 0 || !identifier) return lease;
    const uncertainty = { what: 'a host that is known by its client identifier', location: identifier };
    return withUncertainties(lease, [uncertainty]);
  };
  return {
    file,
    unresolved,
    secrets,
    dynamicRanges,
    servesNoNetwork,
    reservations: declared.flatMap(reservationsOf),
    leaseFor: (client, near) =>
      leaseForClient(client, (request) => answer(request, near), { file, unresolved }),
  };
}
