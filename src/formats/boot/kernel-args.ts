// What dracut, Ignition and coreos-installer take from the kernel's command line.
import { canonicalAddress, unbracket } from '../../util/addresses.js';

export interface KernelArgs {
  /** It names CoreOS's or Ignition's own arguments. */
  isCoreOs: boolean;
  /** For the system that is installed. */
  ignitionUrl?: string;
  /** For the live system. */
  liveIgnitionUrl?: string;
  rootfsUrl?: string;
  imageUrl?: string;
  installs: boolean;
  skipsSignature: boolean;
  staticAddresses: string[];
  /** No `ip=` leaves an interface to DHCP or autoconfiguration. */
  isAllStatic: boolean;
  nameservers: string[];
  hostName?: string;
}

function addressesIn(texts: string[]): string[] {
  return texts.flatMap((text) => canonicalAddress(unbracket(text)) ?? []);
}

export function parseKernelArgs(args: string[]): KernelArgs {
  const valuesOf = (name: string): string[] =>
    args
      .filter((arg) => arg.startsWith(`${name}=`))
      .map((arg) => arg.slice(name.length + 1).replaceAll('"', ''));
  const lastOf = (name: string): string | undefined => valuesOf(name).at(-1) || undefined;
  // ADDRESS:PEER:GATEWAY:MASK:HOST:INTERFACE:METHOD, then MTU and MAC or two nameservers. IPv6 is in brackets.
  const interfaces = valuesOf('ip').map((value) =>
    [...`${value}:`.matchAll(/(\[[^[\]]*\]|[^:]*):/g)].map(([, field = '']) => field),
  );
  const statics = interfaces.filter(
    ([address = '', , , , , , method = '']) =>
      addressesIn([address]).length > 0 && ['', 'none', 'off'].includes(method),
  );
  const ignitionUrl = lastOf('coreos.inst.ignition_url');
  return {
    isCoreOs: args.some((arg) => /^(coreos|ignition)\./.test(arg)),
    ignitionUrl: ignitionUrl === 'skip' ? undefined : ignitionUrl,
    liveIgnitionUrl: lastOf('ignition.config.url'),
    rootfsUrl: lastOf('coreos.live.rootfs_url'),
    imageUrl: lastOf('coreos.inst.image_url'),
    installs: lastOf('coreos.inst.install_dev') !== undefined,
    skipsSignature: args.some((arg) => /^coreos\.inst\.insecure(=|$)/.test(arg)),
    staticAddresses: addressesIn(statics.map(([address = '']) => address)),
    isAllStatic: statics.length > 0 && statics.length === interfaces.length,
    // The short form, INTERFACE:METHOD:MTU:MAC, has as many fields.
    hostName: interfaces
      .filter(([address = '']) => address === '' || addressesIn([address]).length > 0)
      .map(([, , , , name]) => name)
      .findLast(Boolean),
    nameservers: addressesIn([
      ...interfaces.flatMap((fields) => fields.slice(7, 9)),
      ...valuesOf('nameserver'),
    ]),
  };
}

/** By the installer's own names for the files, and the usual names of copies and pointers. */
export function roleOfIgnitionUrl(url = ''): 'bootstrap' | 'master' | 'worker' | undefined {
  const [, role] = /\/(?:merge-|append-)?(bootstrap|master|worker)[-_]?\d*\.ign(\?|$)/.exec(url) ?? [];
  return (['bootstrap', 'master', 'worker'] as const).find((each) => each === role);
}
