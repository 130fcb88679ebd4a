// A menu entry's kernel arguments, held against the node that starts it.
import type { Context } from '../../../src/built-in.js';
import type { KernelArgs } from '../../../src/formats/boot/kernel-args.js';
import { familyOf } from '../../../src/util/addresses.js';
import { dig } from '../commands.js';
import { isUncertain, type NodeLease } from '../dhcp/leases.js';
import { contradicts, isUnanswered } from '../dns.js';
import { lookUpNode } from '../known-addresses.js';
import { list } from '../words.js';
import type { BootFile, PathFinding } from './boot-files.js';

/** An initramfs has about 100 MB, and a rootfs 700 MB or more. */
const MOST_BYTES_WITHOUT_ROOTFS = 300e6;

export function checkRootfs(args: KernelArgs, initrds: BootFile[]): PathFinding | undefined {
  const size = initrds[0]?.size;
  const mayHoldIt = initrds.length > 1 || (size ?? 0) > MOST_BYTES_WITHOUT_ROOTFS;
  // The installer from before the live system needs only its image.
  if (!args.installs || args.rootfsUrl || args.imageUrl || mayHoldIt) return undefined;
  return {
    status: 'problem',
    code: 'no-rootfs',
    target: 'coreos.live.rootfs_url',
    uncertainty:
      size === undefined ? "The initrd's size is not known, and it may hold the rootfs." : undefined,
    message: 'the live kernel gets no rootfs: there is no coreos.live.rootfs_url, and no second initrd.',
    fix: "Add coreos.live.rootfs_url with the URL of the release's live rootfs image.",
  };
}

export async function checkAddress(
  context: Context,
  { node, label }: NodeLease,
  args: KernelArgs,
): Promise<PathFinding | undefined> {
  const { staticAddresses: given, isAllStatic } = args;
  if (!isAllStatic) return undefined;
  const inDns = node.name ? (await lookUpNode(context, node.name)).addresses : [];
  if (given.some((address) => inDns.includes(address) || node.addresses.includes(address))) return undefined;
  const { networks, platform, proxy } = context.cluster;
  const wrong = (clause: string, grounds?: Pick<PathFinding, 'uncertainty' | 'survivable'>): PathFinding => ({
    status: 'problem',
    code: 'wrong-address',
    target: label,
    message: `ip= gives it ${list(given)}, ${clause}.`,
    consequence:
      'The node comes up with an address at which the cluster does not expect it, and never joins.',
    fix: "Put the node's own address first in ip=.",
    ...grounds,
  });
  if (given.every((address) => contradicts(inDns, address)))
    return wrong(`but its name points to ${list(inDns)}`);
  const isOutside =
    !networks.machineIsDefault &&
    !given.some((address) => networks.machine.some((each) => each.contains(address)));
  if (isOutside && (platform !== 'none' || proxy)) return wrong('which is outside the machine network');
  const stated = node.sources.findLast(
    ({ address }) => address && given.every((each) => contradicts([address], each)),
  );
  const isOnlyLeased = node.sources.every(({ kind, address }) => kind === 'dhcp' || !address);
  if (stated)
    return wrong(
      `but ${stated.location.file} gives it ${stated.address}`,
      isOnlyLeased
        ? { survivable: 'Only the loader uses the leased address. The node then runs with the one in ip=.' }
        : { uncertainty: 'DNS does not say which of the two is right.' },
    );
  const survivable = 'On platform none and with no proxy, the install does not need the machine network.';
  return isOutside ? wrong('which is outside the machine network', { survivable }) : undefined;
}

export async function checkNameservers(
  { cluster, probes, site }: Context,
  { lease }: NodeLease,
  args: KernelArgs,
): Promise<PathFinding | undefined> {
  const { nameservers: servers, isAllStatic, staticAddresses } = args;
  const name = `api-int.${cluster.domain}`;
  const base = {
    status: 'problem',
    code: 'wrong-nameserver',
    target: 'nameserver=',
    consequence: `The node cannot resolve ${name}, and never gets its config.`,
    fix: `Set nameserver= to a server that resolves ${name}.`,
  } as const;
  if (cluster.domain === '' || (servers.length === 0 && !isAllStatic)) return undefined;
  if (servers.length === 0)
    return {
      ...base,
      message: 'ip= is static, so DHCP is not asked, and no nameserver is given.',
      uncertainty: args.installs ? undefined : 'A live system may bring network settings of its own.',
    };
  const family = staticAddresses[0] ? familyOf(staticAddresses[0]) : cluster.networks.families[0];
  const answers = await probes.dns.query(name, family === 6 ? 'AAAA' : 'A', { servers });
  const [first] = answers;
  if (!first || answers.some(({ outcome }) => outcome === 'answered' || outcome === 'untried'))
    return undefined;
  const hasOthers = !isAllStatic && (lease?.nameservers !== undefined || isUncertain(lease, 'nameservers'));
  const isPassedOver = answers.every((each) => isUnanswered(each) || each.outcome === 'refused');
  const isShared = site.nameservers.some(({ address }) => servers.includes(address));
  return {
    ...base,
    message: `the kernel's arguments name the nameserver ${list(servers)}, which does not resolve ${name}.`,
    ...(hasOthers &&
      (isPassedOver
        ? { survivable: "Lookups that try it first are slow, and then turn to DHCP's nameservers." }
        : { uncertainty: "The node may ask DHCP's nameservers first." })),
    mayBeOurPath: isPassedOver,
    evidence: answers.map(({ nameserver, outcome }) => `${nameserver.label}: ${outcome}`),
    reproduce: dig(first.nameserver, name),
    dependsOn: isShared ? [{ check: 'dns.servers' }, { check: 'dns.api-int' }] : [],
  };
}
