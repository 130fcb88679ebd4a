// What dracut, Ignition and coreos-installer take from the kernel's command line.
import { isIPv4 } from 'node:net';
import { canonicalAddress, parseRange, unbracket } from '../../util/addresses.js';
import { prefixOf } from '../dhcp/server-files.js';

export interface KernelArgs {
  /** There is a `coreos.` or `ignition.` argument. */
  isCoreOs: boolean;
  /** The Ignition config of the installed system. */
  ignitionUrl?: string;
  /** The Ignition config of the live system. */
  liveIgnitionUrl?: string;
  rootfsUrl?: string;
  imageUrl?: string;
  installDevice?: string;
  /** Ignition runs in the live system, whose config may hold the installer's settings. */
  runsLiveIgnition: boolean;
  hasPlatform: boolean;
  /** The installed system gets its config from its platform, such as vSphere. */
  installsForPlatform: boolean;
  /** What is wrong with an ip=, as a clause. */
  ipFault?: string;
  skipsSignature: boolean;
  staticAddresses: string[];
  /** There is an `ip=`, and none of them uses DHCP or autoconfiguration. */
  isAllStatic: boolean;
  nameservers: string[];
  hostName?: string;
}

function addressesIn(texts: string[]): string[] {
  return texts.flatMap((text) => canonicalAddress(unbracket(text)) ?? []);
}

interface IpArgument {
  staticAddress?: string;
  hostName?: string;
  nameservers: string[];
  fault?: string;
}

const METHOD = /^(none|off|dhcp6?)$/;

function colonFault([hostName = '', device = '', method, extra = '']: string[]): string | undefined {
  if (METHOD.test(device)) return `lacks a colon, so it names an interface called ${device}`;
  const isShifted = (device && method && METHOD.test(extra)) || addressesIn([hostName])[0];
  return isShifted ? 'has a colon too many, so its fields are shifted' : undefined;
}

function gatewayFault([first = '', , gateway = '', mask = '']: string[]): string | undefined {
  const range = first.includes('/') ? first : `${first}/${isIPv4(mask) ? prefixOf(mask) : mask}`;
  // Some hosters give a /32, and NetworkManager then adds a route to the gateway.
  const subnet = isIPv4(gateway) && !range.endsWith('/32') && parseRange(range);
  return subnet && !subnet.contains(gateway)
    ? `has the gateway ${gateway}, which is outside its subnet`
    : undefined;
}

/** ADDRESS:PEER:GATEWAY:MASK:HOST:INTERFACE:METHOD, then MTU and MAC or two DNS servers. IPv6 is in brackets. */
function parseIpArgument(value: string): IpArgument {
  const fields = [...`${value}:`.matchAll(/(\[[^[\]]*\]|[^:]*):/g)].map(([, field = '']) => field);
  const [first = '', , , , hostName, , method = '', ...afterMethod] = fields;
  const [address] = addressesIn([first.replace(/\/\d+$/, '')]);
  // In the short form, INTERFACE:METHOD:MTU:MAC, the fifth field is a part of the MAC.
  const isLongForm = first === '' || address !== undefined;
  return {
    // NetworkManager takes an address as static even if the method is misspelt.
    staticAddress: /dhcp|auto6|link6|ibft/.test(method) ? undefined : address,
    fault: isLongForm ? (colonFault(fields.slice(4)) ?? gatewayFault(fields)) : undefined,
    hostName: isLongForm ? hostName : undefined,
    nameservers: addressesIn(afterMethod.slice(0, 2)),
  };
}

export function parseKernelArgs(args: string[]): KernelArgs {
  const valuesOf = (name: string): string[] =>
    args
      .filter((arg) => arg.startsWith(`${name}=`))
      .map((arg) => arg.slice(name.length + 1).replaceAll('"', ''));
  const lastOf = (name: string): string | undefined => valuesOf(name).at(-1) || undefined;
  const interfaces = valuesOf('ip').map(parseIpArgument);
  const staticAddresses = interfaces.flatMap(({ staticAddress }) => staticAddress ?? []);
  const ignitionUrl = lastOf('coreos.inst.ignition_url');
  return {
    isCoreOs: args.some((arg) => /^(coreos|ignition)\./.test(arg)),
    ignitionUrl: ignitionUrl === 'skip' ? undefined : ignitionUrl,
    liveIgnitionUrl: lastOf('ignition.config.url'),
    rootfsUrl: lastOf('coreos.live.rootfs_url'),
    imageUrl: lastOf('coreos.inst.image_url'),
    installDevice: lastOf('coreos.inst.install_dev'),
    runsLiveIgnition: args.some((arg) => /^ignition\.firstboot(=(?!0|no|off)|$)/.test(arg)),
    hasPlatform: lastOf('ignition.platform.id') !== undefined,
    installsForPlatform: (lastOf('coreos.inst.platform_id') ?? 'metal') !== 'metal',
    ipFault: interfaces.find(({ fault }) => fault)?.fault,
    skipsSignature: args.some((arg) => /^coreos\.inst\.insecure(=|$)/.test(arg)),
    staticAddresses,
    isAllStatic: interfaces.length > 0 && staticAddresses.length === interfaces.length,
    hostName: interfaces.findLast(({ hostName }) => hostName)?.hostName,
    nameservers: [
      ...interfaces.flatMap(({ nameservers }) => nameservers),
      ...addressesIn(valuesOf('nameserver')),
    ],
  };
}

/** Knows the installer's own file names, and the usual names of copies and pointer files. */
export function roleOfIgnitionUrl(url = ''): 'bootstrap' | 'master' | 'worker' | undefined {
  const [, role] = /\/(?:merge-|append-)?(bootstrap|master|worker)[-_]?\d*\.ign(\?|$)/.exec(url) ?? [];
  return (['bootstrap', 'master', 'worker'] as const).find((each) => each === role);
}
