// Checks a menu entry's kernel arguments against the node that starts the entry.
import type { Context } from '../../../src/built-in.js';
import type { KernelArgs } from '../../../src/formats/boot/kernel-args.js';
import { familyOf } from '../../../src/util/addresses.js';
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
  const mayHoldRootfs = initrds.length > 1 || (size ?? 0) > MAX_BYTES_WITHOUT_ROOTFS;
  // Old releases have no live system, and need only the disk image.
  if (!args.installs || args.rootfsUrl || args.imageUrl || mayHoldRootfs) return undefined;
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
      uncertainty: args.installs ? undefined : 'A live system may bring network settings of its own.',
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
