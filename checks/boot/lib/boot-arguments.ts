// A menu entry's kernel arguments, held against the node that starts it.
import type { ClusterNode, Context } from '../../../src/built-in.js';
import { familyOf } from '../../../src/model/addresses.js';
import type { KernelArgs } from '../../../src/parsers/kernel-args.js';
import { dig } from '../../shared/commands.js';
import { contradicts } from '../../shared/dns.js';
import { lookUpNode } from '../../shared/known-addresses.js';
import { list } from '../../shared/words.js';
import type { BootFile, Snag } from './boot-files.js';

/** An initramfs has about 100 MB, and a rootfs 700 MB or more. */
const MOST_BYTES_WITHOUT_ROOTFS = 300e6;

export function judgeRootfs(args: KernelArgs, initrds: BootFile[], target: string): Snag | undefined {
  const size = initrds[0]?.size;
  const mayHoldIt = initrds.length > 1 || (size ?? 0) > MOST_BYTES_WITHOUT_ROOTFS;
  // The installer from before the live system needs only its image.
  if (!args.installs || args.rootfsUrl || args.imageUrl || mayHoldIt) return undefined;
  return {
    status: size === undefined ? 'warn' : 'problem',
    code: 'no-rootfs',
    target,
    message: 'the live kernel gets no rootfs: there is no coreos.live.rootfs_url, and no second initrd.',
    fix: "Add coreos.live.rootfs_url with the URL of the release's live rootfs image.",
  };
}

export async function judgeAddress(
  context: Context,
  node: ClusterNode,
  args: KernelArgs,
  target: string,
): Promise<Snag | undefined> {
  const { staticAddresses: given, isAllStatic } = args;
  if (!isAllStatic) return undefined;
  const inDns = node.name ? (await lookUpNode(context, node.name)).addresses : [];
  if (given.some((address) => inDns.includes(address) || node.addresses.includes(address))) return undefined;
  const { machine, machineIsDefault } = context.cluster.networks;
  const snag = (status: Snag['status'], clause: string): Snag => ({
    status,
    code: 'wrong-address',
    target,
    message: `ip= gives it ${list(given)}, ${clause}.`,
    fix: "Put the node's own address first in ip=.",
  });
  if (given.every((address) => contradicts(inDns, address)))
    return snag('problem', `but its name points to ${list(inDns)}`);
  if (!machineIsDefault && !given.some((address) => machine.some((network) => network.contains(address))))
    return snag('warn', 'which is outside the machine network');
  if (given.every((address) => contradicts(node.addresses, address)))
    return snag('warn', `but ${node.location.file} gives it ${list(node.addresses)}`);
  return undefined;
}

export async function judgeNameservers(
  { cluster, probes }: Context,
  args: KernelArgs,
): Promise<Snag | undefined> {
  const { nameservers: servers, isAllStatic, staticAddresses } = args;
  const name = `api-int.${cluster.domain}`;
  const base = {
    code: 'wrong-nameserver',
    target: 'nameserver=',
    fix: `Set nameserver= to a server that resolves ${name}.`,
  };
  if (cluster.domain === '' || (servers.length === 0 && !isAllStatic)) return undefined;
  if (servers.length === 0)
    return { ...base, status: 'warn', message: 'ip= is static, and no nameserver is given.' };
  const family = staticAddresses[0] ? familyOf(staticAddresses[0]) : cluster.networks.families[0];
  const answers = await probes.dns.query(name, family === 6 ? 'AAAA' : 'A', { servers });
  const [first] = answers;
  if (!first || answers.some(({ outcome }) => outcome === 'answered' || outcome === 'untried'))
    return undefined;
  return {
    ...base,
    // DHCP may add a nameserver that works.
    status: isAllStatic ? 'problem' : 'warn',
    message: `the kernel's arguments name the nameserver ${list(servers)}, which does not resolve ${name}.`,
    evidence: answers.map(({ nameserver, outcome }) => `${nameserver.label}: ${outcome}`),
    reproduce: dig(first.nameserver, name),
    dependsOn: [{ check: 'dns.servers' }, { check: 'dns.api-int' }],
  };
}
