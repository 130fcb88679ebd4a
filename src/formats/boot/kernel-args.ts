// What dracut, Ignition and coreos-installer take from the kernel's command line.
import { canonicalAddress, unbracket } from '../../util/addresses.js';

export interface KernelArgs {
  /** There is a `coreos.` or `ignition.` argument. */
  isCoreOs: boolean;
  /** The Ignition config of the installed system. */
  ignitionUrl?: string;
  /** The Ignition config of the live system. */
  liveIgnitionUrl?: string;
  rootfsUrl?: string;
  imageUrl?: string;
  installs: boolean;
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
}

/** ADDRESS:PEER:GATEWAY:MASK:HOST:INTERFACE:METHOD, then MTU and MAC or two DNS servers. IPv6 is in brackets. */
function parseIpArgument(value: string): IpArgument {
  const fields = [...`${value}:`.matchAll(/(\[[^[\]]*\]|[^:]*):/g)].map(([, field = '']) => field);
  const [first = '', , , , hostName, , method = '', ...afterMethod] = fields;
  const [address] = addressesIn([first]);
  // In the short form, INTERFACE:METHOD:MTU:MAC, the fifth field is a part of the MAC.
  const isLongForm = first === '' || address !== undefined;
  return {
    staticAddress: ['', 'none', 'off'].includes(method) ? address : undefined,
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
    installs: lastOf('coreos.inst.install_dev') !== undefined,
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
