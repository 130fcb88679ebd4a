// The boot images that the config itself names. They are checked unasked, so each says when its absence is no fault.
import type { Context, FindingBody } from '../../../../src/built-in.js';
import { imageArchitecture } from '../../../../src/cluster/images.js';
import { fileNameOf } from '../../../../src/util/urls.js';
import { firstBlock, type BootUrl } from './fetching.js';

export interface BootImage extends BootUrl {
  /** What stands in the place of a fault that may do no harm. */
  excuse?(problem: FindingBody): FindingBody | false;
  /** What stands in the place of a pass, where being served settles nothing. */
  caveat?: FindingBody;
}

function noFault({ message }: FindingBody, why: string): FindingBody {
  return { status: 'skip', message: `${message} ${why}` };
}

export function cameFromServer({ code = '' }: FindingBody): boolean {
  return ['missing', 'forbidden', 'wrong-status', 'not-an-image'].includes(code);
}

function isCached({ probes: { thisHost } }: Context, url: string): boolean {
  const cache = thisHost.env.XDG_CACHE_HOME || `${thisHost.env.HOME}/.cache`;
  return thisHost.hasPath(
    `${cache}/openshift-installer/image_cache/${fileNameOf(url).replace(/\.(gz|xz)$/, '')}`,
  );
}

/** The installer fetches these, or on bare metal asks whether they exist. On Nutanix, Prism fetches it. */
export function osImages(context: Context): BootImage[] {
  const { cluster, install } = context;
  if (cluster.method !== 'ipi') return [];
  const { baremetal, nutanix, openstack, vsphere } = install.value.platform ?? {};
  const unlessCached = (url = ''): Partial<BootImage> => ({
    excuse: (problem) =>
      isCached(context, url) &&
      noFault(problem, "The installer's cache has a file of that name, which it will use."),
  });
  const byPrism: Partial<BootImage> = {
    caveat: {
      status: 'skip',
      message: 'Is served to this host. Prism fetches it, by a path that cannot be tested.',
    },
    excuse: (problem) =>
      (!cameFromServer(problem) || problem.code === 'forbidden') && {
        ...problem,
        uncertainty: 'Prism fetches it, and may fare better.',
      },
  };
  const fields: [path: string, url: string | undefined, traits?: Partial<BootImage>][] = [
    ['baremetal.bootstrapOSImage', baremetal?.bootstrapOSImage],
    ['baremetal.clusterOSImage', baremetal?.clusterOSImage],
    ['vsphere.clusterOSImage', vsphere?.clusterOSImage, unlessCached(vsphere?.clusterOSImage)],
    ['openstack.clusterOSImage', openstack?.clusterOSImage, unlessCached(openstack?.clusterOSImage)],
    ['nutanix.clusterOSImage', nutanix?.preloadedOSImageName ? undefined : nutanix?.clusterOSImage, byPrism],
  ];
  return fields.flatMap(([field, url = '', traits]): BootImage[] => {
    if (!/^https?:\/\//i.test(url)) return [];
    const namedBy = `platform.${field}`;
    // The checksum is for the installer, which does not send it.
    const sent = url.replace(/\?sha256=\w*$/, '');
    return [
      { url: sent, namedBy, location: install.locate(namedBy), options: { from: 'installer' }, ...traits },
    ];
  });
}

export function artifactsUrl({ agent }: Context): string | undefined {
  return /^https?:\/\/.+/i.exec(agent?.value.bootArtifactsBaseURL ?? '')?.[0];
}

/** The files that "agent create" has made for a web server. */
export async function madeArtifacts({ probes }: Context): Promise<string[]> {
  return (await probes.folder('boot-artifacts')).filter((name) => /^agent\.\w+(-[\w.]+|\.ipxe)$/.test(name));
}

export const NOT_MADE: FindingBody = {
  status: 'skip',
  unverified: true,
  message: 'The install directory has no boot-artifacts/ yet, so what is served cannot be judged.',
  step: 'Check again after "agent create pxe-files" or a minimal ISO, with the files on the web server.',
};

/** Every node fetches the root file system from there. Only the iPXE script fetches the kernel and initrd too. */
export async function agentImages(context: Context): Promise<BootImage[]> {
  const { agent, cluster } = context;
  const base = artifactsUrl(context);
  if (!base) return [];
  const at = (name: string): BootImage => ({
    url: `${base}/${name}`,
    namedBy: 'bootArtifactsBaseURL',
    location: agent?.locate('bootArtifactsBaseURL'),
    excuse: (problem) =>
      !cameFromServer(problem) &&
      cluster.proxy?.route(base).via === 'proxy' && {
        ...problem,
        uncertainty: "The nodes may use the cluster's proxy for it.",
      },
  });
  const made = await madeArtifacts(context);
  const rootfs = made.find((name) => name.endsWith('-rootfs.img'));
  if (!rootfs) {
    const architecture = imageArchitecture(cluster.config.controlPlane?.architecture);
    return [{ ...at(`agent.${architecture}-rootfs.img`), excuse: () => NOT_MADE, caveat: NOT_MADE }];
  }
  const forScript = made.filter((name) => /(-initrd\.img|-vmlinuz|-kernel\.img|\.ipxe)$/.test(name)).map(at);
  const blocks = await Promise.all(forScript.map((image) => firstBlock(context, image)));
  const usesScript = blocks.some(({ response }) => response?.status === 200);
  const excuse = (problem: FindingBody): FindingBody =>
    noFault(problem, 'That is no fault if your own boot menu has the kernel and the initrd elsewhere.');
  const loaded = forScript.filter(({ url }) => !url.endsWith('.ipxe'));
  return [at(rootfs), ...loaded.map((image) => (usesScript ? image : { ...image, excuse }))];
}
