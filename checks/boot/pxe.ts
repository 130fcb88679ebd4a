import { defineBuiltIn, type Context, type Finding } from '../../src/built-in.js';
import { distinct, groupBy } from '../../src/model/lists.js';

import { list } from '../shared/words.js';
import { directoryOf, splitUrl, type Snag } from './lib/boot-files.js';
import { bootPathsOf, type BootPath, type NodePaths } from './lib/boot-paths.js';
import { leasesOf } from './lib/leases.js';

type Stuck = BootPath & { snag: Snag };

function describe({ firmware, snag }: Stuck): string {
  return `with ${list(firmware.filter((each, index) => index === 0 || each !== 'iPXE'))} firmware, ${snag.message}`;
}

/** The path that got furthest is most likely the one in use. One that starts its kernel with a warning may work. */
function promiseOf({ progress, entry, snag }: Stuck): number {
  return progress + Number(!!entry && snag.status === 'warn');
}

/** The node's firmware is unknown, so it fails only when every path that it is offered does. */
function verdictOn({ paths }: NodePaths, menuDirectories: Set<string>): Snag | undefined {
  const stuck = paths
    .filter((path): path is Stuck => !!path.snag)
    .sort((a, b) => promiseOf(b) - promiseOf(a));
  const sound = paths.filter(({ snag }) => !snag);
  const unfollowed = stuck.find(({ snag }) => snag.status === 'skip');
  const broken = stuck.filter(({ snag }) => snag.status !== 'skip');
  const [furthest] = broken;
  if (!furthest) return sound.length > 0 ? undefined : unfollowed?.snag;
  if (sound.length === 0 && !unfollowed) {
    const { snag, lease } = furthest;
    const others = broken.filter((each) => each.snag.message !== snag.message);
    const evidence = [...(snag.evidence ?? []), ...others.map(describe)];
    // Where GRUB looks is not known, until other nodes' menus are found there.
    const isCertain = snag.soughtIn && lease.address && menuDirectories.has(snag.soughtIn);
    return { ...snag, evidence, status: isCertain ? 'problem' : snag.status };
  }
  // Another entry of the same menu is as good.
  const lost = broken.find((path) => !sound.some(({ lease }) => lease === path.lease));
  if (!lost) return undefined;
  const needsIpxeRom = sound.length > 0 && sound.every(({ firmware }) => firmware[0] === 'iPXE');
  const message = describe(lost);
  if (needsIpxeRom || (lost.snag.code === 'wrong-role' && !unfollowed))
    return { ...lost.snag, status: 'warn', message };
  return {
    status: 'skip',
    unverified: true,
    target: 'other-path',
    soughtIn: lost.snag.soughtIn,
    message: `${message} Another path that is offered may be the one in use.`,
  };
}

async function findingFor(
  { site }: Context,
  snag: Snag,
  nodes: Pick<NodePaths, 'node' | 'label'>[],
  evidence: string[],
): Promise<Finding> {
  const { soughtIn, ...body } = snag;
  const labels = nodes.map(({ label }) => label);
  const finding: Finding = {
    ...body,
    target: soughtIn === snag.target ? (labels[0] ?? soughtIn) : snag.target,
    vantage: 'node',
    message: `For ${list(labels, 4)}, ${snag.message}`,
    // A mistyped MAC shows as a missing menu, so that finding points at the node's line.
    location: snag.location ?? (soughtIn ? nodes[0]?.node.location : undefined),
    evidence,
  };
  const mayBeOurPath =
    snag.status === 'problem' && (snag.code === 'no-server' || snag.code === 'wrong-nameserver');
  return mayBeOurPath && (await site.isOutside())
    ? { ...finding, status: 'warn', unverified: true }
    : finding;
}

function noPaths(context: Context): Finding {
  const base = { status: 'skip', target: 'pxe' } as const;
  const why = leasesOf(context, 'uefi').find((each) => each.why)?.why;
  if (why) return { ...base, unverified: context.cluster.method === 'upi', message: why };
  return { ...base, message: 'No node is offered a boot file.' };
}

export default defineBuiltIn({
  id: 'boot.pxe',
  title: 'Each node that boots from the network gets its loader, menu and kernel',
  consequence: 'The node stops in its firmware or loader, and the installer waits for it until it times out.',
  drawing: { place: 'TFTP / PXE' },
  codes: [
    'no-server',
    'tftp-silent',
    'no-loader',
    'no-menu',
    'no-kernel',
    'no-initramfs',
    'no-rootfs',
    'wrong-role',
    'wrong-address',
    'wrong-nameserver',
  ],
  explain: {
    does: "Follows each node from the boot file in its lease, by TFTP or HTTP, through the loader's own search for a PXELINUX, GRUB or iPXE menu, to the first block of its kernel and initramfs. Fails when, on every path that is offered (BIOS, UEFI, each entry for its role), a file cannot be fetched, the node gets another role's Ignition file or no rootfs, ip= contradicts DNS, or nameserver= does not resolve api-int. A silent TFTP server warns, as does a GRUB that finds no menu for any node in the usual places. A node that is offered no boot file is left alone.",
    fix: 'Put the file where the loader asks for it, readable by all, or correct the menu line that is shown.',
    waive:
      "When menus are named by the machines' UUIDs or made just before the boot, or the nodes start from an ISO although DHCP offers a boot file.",
  },
  skip: ({ cluster }) =>
    cluster.isCloud || cluster.method === 'ipi' ? 'The installer boots the nodes itself.' : undefined,
  async run(context) {
    const nodes = (await bootPathsOf(context)).filter(({ paths }) => paths.length > 0);
    if (nodes.length === 0) return [noPaths(context)];
    const menuDirectories = new Set(
      nodes.flatMap(({ paths }) => paths.map(({ menuUrl = '' }) => directoryOf(menuUrl))),
    );
    const judged = nodes.map((each) => ({ ...each, snag: verdictOn(each, menuDirectories) }));
    const snags = judged.flatMap(({ snag, ...who }) => (snag ? [{ ...who, snag }] : []));
    const findings = await Promise.all(
      [...groupBy(snags, ({ snag }) => `${snag.status} ${snag.soughtIn ?? snag.message}`).values()].map(
        (alike) =>
          findingFor(
            context,
            alike[0].snag,
            alike,
            distinct(alike.flatMap(({ snag }) => snag.evidence ?? [])),
          ),
      ),
    );
    const passed = judged.filter(
      ({ paths, snag }) => paths.some((path) => !path.snag) && snag?.status !== 'warn',
    );
    const passes = passed.map(({ label, paths }): Finding => {
      const menus = distinct(
        paths.flatMap(({ entry, snag }) => (entry && !snag ? [entry.location.file] : [])),
      );
      return {
        status: 'pass',
        target: label,
        vantage: 'node',
        fetched: paths
          .flatMap(({ menuUrl, snag }) => (!snag && menuUrl) || [])
          .map(splitUrl)
          .map(({ scheme, host }) => `${scheme}://${host}`),
        message: `Gets its kernel and initramfs by ${list(menus)}.`,
      };
    });
    return [...findings, ...passes];
  },
});
