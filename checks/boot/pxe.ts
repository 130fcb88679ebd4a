import { defineBuiltIn, type Context, type Finding } from '../../src/built-in.js';
import { whyNoDhcp } from '../../src/cluster/nodes/dhcp.js';
import { severityOf } from '../../src/results/severity.js';
import { STEPS } from '../../src/results/steps.js';
import { distinct, groupBy } from '../../src/util/lists.js';
import { bootServerOf, PXE_CODES } from '../shared/boot/boot-files.js';
import { bootPathsOf } from '../shared/boot/follow-paths.js';
import { bootFileUrl } from '../shared/boot/loaders.js';
import { stateOf, type BootPath, type NodePaths } from '../shared/boot/path.js';
import { leasesOf } from '../shared/dhcp/leases.js';
import { inapplicable, passed, unverified } from '../shared/findings.js';
import { list } from '../shared/words.js';
import { dhcpFileStep, NAME_BOOT_URLS, worstForEachTarget } from './lib/files/fetching.js';
import { checkNodes, type Met } from './lib/node-findings.js';

/** A file or a server is one target, however many nodes it stops. */
function saidOfNodes(alike: [Met, ...Met[]]): Finding {
  const [{ finding, node, label }] = alike;
  const labels = distinct(alike.map((each) => each.label));
  const leases = [label, ...(node.mac ? [node.mac] : [])].map(
    (target) => ({ check: 'boot.dhcp', target }) as const,
  );
  return {
    ...finding,
    vantage: 'node',
    message: `For ${list(labels, 4)}, ${finding.message}`,
    evidence: distinct(alike.flatMap((each) => each.finding.evidence ?? [])),
    ...(finding.target === label && { dependsOn: leases }),
  };
}

function serversOn({ lease, menuUrl, entry }: BootPath): string[] {
  const urls = [bootFileUrl(lease), menuUrl, entry?.kernel, ...(entry?.initrds ?? [])];
  return urls.flatMap((url) => (url ? [bootServerOf(url)] : []));
}

function passesOf({ site }: Context, nodes: NodePaths[]): Finding[] {
  const isSeenFromHere = (server: string): boolean => !!site.via && server.startsWith('tftp:');
  const fromHere = new Set<string>();
  const passes = nodes.flatMap(({ label, paths }): Finding[] => {
    const sound = paths.filter((path) => stateOf(path) === 'sound' && !path.uncertainty);
    if (sound.length === 0) return [];
    const menus = distinct(sound.flatMap(({ entry }) => entry?.location.file ?? []));
    const servers = distinct(sound.flatMap(serversOn));
    for (const server of servers.filter(isSeenFromHere)) fromHere.add(server);
    const fetched = servers.filter((server) => !isSeenFromHere(server));
    return [
      { ...passed(label, `Gets its kernel and initramfs by ${list(menus)}.`), vantage: 'node', fetched },
    ];
  });
  if (fromHere.size === 0) return passes;
  const message = 'TFTP was seen from this host, since --via does not carry it.';
  return [...passes, { ...unverified('node-path', message, STEPS.udp), evidence: [...fromHere] }];
}

async function noPaths(context: Context): Promise<Finding> {
  const { cluster, settings } = context;
  const noDhcp = whyNoDhcp(context);
  if (noDhcp) return inapplicable('pxe', noDhcp);
  const why = leasesOf(context, 'uefi').find((each) => each.why)?.why;
  const step = (await dhcpFileStep(context)) ?? (settings.bootUrls?.length ? undefined : NAME_BOOT_URLS);
  if (why && step && cluster.method === 'upi') return unverified('pxe', why, step);
  return { status: 'skip', target: 'pxe', message: why ?? 'No node is offered a boot file.' };
}

export default defineBuiltIn({
  id: 'boot.pxe',
  title: 'Each node that boots from the network gets its loader, menu and kernel',
  consequence: 'The node stops in its firmware or loader, and the installer waits for it until it times out.',
  drawing: { place: 'TFTP / PXE' },
  codes: PXE_CODES,
  explain: {
    does: "Follows each node from the boot file in its lease, by TFTP or HTTP, through the loader's own search for a PXELINUX, GRUB or iPXE menu, to the first block of its kernel and initramfs. Fails when, on every path that is offered (BIOS, UEFI, each entry for its role), a file cannot be fetched, the node gets another role's Ignition file or no rootfs, ip= contradicts DNS or has another node's host name, or no nameserver in the arguments resolves api-int. A silent TFTP server is inconclusive, as is a GRUB that finds no menu for any node in the usual places. Under --via, TFTP is asked from this host. A node that is offered no boot file is left alone.",
    fix: 'Put the file where the loader asks for it, readable by all, or correct the menu line that is shown.',
    waive:
      "When menus are named by the machines' UUIDs or made just before the boot, or the nodes start from an ISO although DHCP offers a boot file.",
  },
  skip: ({ cluster }) =>
    cluster.isCloud || cluster.method === 'ipi' ? 'The installer boots the nodes itself.' : undefined,
  async run(context) {
    const nodes = (await bootPathsOf(context)).filter(({ paths }) => paths.length > 0);
    if (nodes.length === 0) return [await noPaths(context)];
    const met = await checkNodes(context, nodes);
    const keyOf = ({ finding }: Met): string =>
      [
        finding.target,
        finding.code ? finding.message : (finding.step ?? finding.message),
        severityOf(PXE_CODES, finding),
      ].join(' ');
    const findings = worstForEachTarget(PXE_CODES, [...groupBy(met, keyOf).values()].map(saidOfNodes));
    const faulty = new Set(met.flatMap(({ node, finding }) => (finding.status === 'problem' ? [node] : [])));
    return [
      ...findings,
      ...passesOf(
        context,
        nodes.filter(({ node }) => !faulty.has(node)),
      ),
    ];
  },
});
