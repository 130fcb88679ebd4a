// Checks a menu entry's kernel arguments against the node that starts the entry.
import type { Context } from '../../../src/built-in.js';
import type { KernelArgs } from '../../../src/formats/boot/kernel-args.js';
import { familyOf } from '../../../src/util/addresses.js';
import { distinct } from '../../../src/util/lists.js';
import { shownUrl } from '../../../src/util/urls.js';
import { dig } from '../commands.js';
import { isUncertain, type NodeLease } from '../dhcp/leases.js';
import { contradicts, isUnanswered } from '../dns.js';
import { describeAnswers } from '../dns-miss.js';
import { lookUpNode } from '../known-addresses.js';
import { list } from '../words.js';
import type { BootFile } from './boot-files.js';
import type { PathFinding } from './path-findings.js';

/** An initramfs has about 100 MB, and a rootfs 700 MB or more. */
const MAX_BYTES_WITHOUT_ROOTFS = 300e6;

export function checkRootfs(args: KernelArgs, initrds: BootFile[]): PathFinding | undefined {
  const size = initrds[0]?.size;
  const mayHoldRootfs =
    distinct(initrds.map(({ url }) => url)).length > 1 || (size ?? 0) > MAX_BYTES_WITHOUT_ROOTFS;
  if (!args.isCoreOs || args.rootfsUrl || mayHoldRootfs) return undefined;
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

/** Linux's names for disks, with or without /dev/. */
const DISK = /^(\/dev\/)?((s|h|v|xv)d[a-z]+|nvme\d+n\d+|(dasd|mmcblk|md|dm-|pmem|(disk|mapper|cciss)\/).+)$/;

function badArgument(target: string, message: string, fix: string, uncertainty?: string): PathFinding {
  return { status: 'problem', code: 'bad-arguments', target, message, fix, uncertainty };
}

export function checkInstallDevice({ installDevice }: KernelArgs): PathFinding | undefined {
  if (!installDevice || DISK.test(installDevice)) return undefined;
  return badArgument(
    'coreos.inst.install_dev',
    `coreos.inst.install_dev names ${shownUrl(installDevice)}, which is not the name of a disk.`,
    'Name the whole disk, such as /dev/sda.',
    /^\/(?!dev\/)/.test(installDevice) ? undefined : 'The node may have an unusual kind of disk.',
  );
}

/** What happens without each argument, and what to add. */
const NEEDED_ARGUMENTS = {
  'coreos.inst.install_dev': ['the installer does not run', '=DISK, such as /dev/sda'],
  'coreos.inst.ignition_url': ['the node is installed with no config', "=URL, for the node's role"],
  'ignition.firstboot': ['ignition.config.url is not read', ' and ignition.platform.id=metal'],
  'ignition.platform.id': ['Ignition fails', '=metal'],
};

function lacks(name: keyof typeof NEEDED_ARGUMENTS, uncertainty?: string): PathFinding {
  const [effect, value] = NEEDED_ARGUMENTS[name];
  return badArgument(
    name,
    `the kernel's arguments lack ${name}, so ${effect}.`,
    `Add ${name}${value}.`,
    uncertainty,
  );
}

/** The installer's settings come from the kernel's arguments, or from the live system's Ignition config. */
export function checkInstallArguments(args: KernelArgs): PathFinding | undefined {
  const { installDevice, ignitionUrl, liveIgnitionUrl, runsLiveIgnition } = args;
  if (runsLiveIgnition && !args.hasPlatform) return lacks('ignition.platform.id');
  if (installDevice && (ignitionUrl || args.installsForPlatform)) return undefined;
  if (liveIgnitionUrl) return runsLiveIgnition ? undefined : lacks('ignition.firstboot');
  const mayBeBuiltIn = runsLiveIgnition ? 'The initramfs may have that setting built in.' : undefined;
  if (installDevice) return lacks('coreos.inst.ignition_url', mayBeBuiltIn);
  if (ignitionUrl) return lacks('coreos.inst.install_dev', mayBeBuiltIn);
  // The agent installer's initramfs has its whole config, as has one from "coreos-installer pxe customize".
  return runsLiveIgnition
    ? undefined
    : lacks('coreos.inst.install_dev', 'A person may run coreos-installer in the live system.');
}

export function checkIpSyntax({ label }: NodeLease, { ipFault }: KernelArgs): PathFinding | undefined {
  const fix = 'Write it as ip=ADDRESS::GATEWAY:NETMASK:HOSTNAME:INTERFACE:none.';
  return ipFault
    ? { ...badArgument(label, `ip= ${ipFault}.`, fix), consequence: 'The node has no working network.' }
    : undefined;
}

export async function checkStaticAddress(
  context: Context,
  { node, label }: NodeLease,
  args: KernelArgs,
): Promise<PathFinding | undefined> {
  const { staticAddresses: given, isAllStatic } = args;
  if (!isAllStatic) return undefined;
  const inDns = node.name ? (await lookUpNode(context, node.name)).addresses : [];
  if (given.some((address) => inDns.includes(address) || node.addresses.includes(address))) return undefined;
  const { networks, platform, proxy } = context.cluster;
  const wrongAddress = (
    clause: string,
    caveat?: Pick<PathFinding, 'uncertainty' | 'survivable'>,
  ): PathFinding => ({
    status: 'problem',
    code: 'wrong-address',
    target: label,
    message: `ip= sets the address ${list(given)}, ${clause}.`,
    consequence:
      'The node comes up with an address at which the cluster does not expect it, and never joins.',
    fix: "Put the node's own address first in ip=.",
    ...caveat,
  });
  if (given.every((address) => contradicts(inDns, address)))
    return wrongAddress(`but the node's name points to ${list(inDns)}`);
  const isOutside =
    !networks.machineIsDefault &&
    !given.some((address) => networks.machine.some((each) => each.contains(address)));
  if (isOutside && (platform !== 'none' || proxy)) return wrongAddress('which is outside machineNetwork');
  const contradicting = node.sources.findLast(
    ({ address }) => address && given.every((each) => contradicts([address], each)),
  );
  const isOnlyInDhcp = node.sources.every(({ kind, address }) => kind === 'dhcp' || !address);
  if (contradicting)
    return wrongAddress(
      `but ${contradicting.location.file} gives the node ${contradicting.address}`,
      isOnlyInDhcp
        ? { survivable: 'Only the loader uses the leased address. The node then runs with the one in ip=.' }
        : { uncertainty: 'DNS does not say which of the two is right.' },
    );
  const survivable = 'On platform none and with no proxy, the install does not depend on machineNetwork.';
  return isOutside ? wrongAddress('which is outside machineNetwork', { survivable }) : undefined;
}

/** The node may also get DNS servers from DHCP. Whether those help depends on how the first ones fail. */
function dhcpNameserverCaveat(
  { lease }: NodeLease,
  { isAllStatic }: KernelArgs,
  triesNextServer: boolean,
): Pick<PathFinding, 'survivable' | 'uncertainty'> {
  const mayGetOthers =
    !isAllStatic && (lease?.nameservers !== undefined || isUncertain(lease, 'nameservers'));
  if (!mayGetOthers) return {};
  return triesNextServer
    ? { survivable: 'Lookups that try this server first are slow, and then use the DNS servers from DHCP.' }
    : { uncertainty: 'The node may ask the DNS servers from DHCP first.' };
}

export async function checkKernelNameservers(
  { cluster, probes, site }: Context,
  nodeLease: NodeLease,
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
      message: 'ip= is static, so DHCP is not asked, and no DNS server is given.',
      uncertainty: args.installDevice ? undefined : 'A live system may bring network settings of its own.',
    };
  const family = staticAddresses[0] ? familyOf(staticAddresses[0]) : cluster.networks.families[0];
  const answers = await probes.dns.query(name, family === 6 ? 'AAAA' : 'A', { servers });
  const [first] = answers;
  if (!first || answers.some(({ outcome }) => outcome === 'answered' || outcome === 'untried'))
    return undefined;
  // A resolver moves on after silence or a refusal, but it accepts "no such name".
  const triesNextServer = answers.every((each) => isUnanswered(each) || each.outcome === 'refused');
  const isTestedByDnsChecks = site.nameservers.some(({ address }) => servers.includes(address));
  return {
    ...base,
    message: `the node cannot resolve ${name} with nameserver= in its kernel arguments: ${describeAnswers(answers)}.`,
    ...dhcpNameserverCaveat(nodeLease, args, triesNextServer),
    mayBeOurPath: triesNextServer,
    evidence: answers.map(({ nameserver, outcome }) => `${nameserver.label}: ${outcome}`),
    reproduce: dig(first.nameserver, name),
    dependsOn: isTestedByDnsChecks ? [{ check: 'dns.servers' }, { check: 'dns.api-int' }] : [],
  };
}
