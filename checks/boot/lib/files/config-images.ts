// The boot images that the config itself names. The user did not ask for these to be checked, so each image says
// when a failed fetch is harmless.
import type { Context, FindingBody } from '../../../../src/built-in.js';
import { imageArchitecture } from '../../../../src/cluster/images.js';
import { fileNameOf } from '../../../../src/util/urls.js';
import { fetchFirstBlock, type BootUrl } from './fetching.js';

export interface BootImage extends BootUrl {
  isRootfs?: boolean;
  /** For a rootfs: the URL of the initramfs that must accept it. */
  initramfs?: string;
  /** Gives a milder finding for a problem that may be harmless, and otherwise the problem itself. */
  replaceProblem?(problem: FindingBody): FindingBody;
  /** For an image where a successful fetch from here proves nothing. */
  insteadOfPass?: FindingBody;
}

export function isNamedRootfs(url: string): boolean {
  return /rootfs.*\.img$/.test(fileNameOf(url));
}

function asHarmless({ message }: FindingBody, why: string): FindingBody {
  return { status: 'skip', message: `${message} ${why}` };
}

/** The server was reached, and the problem is in its answer. */
export function isServerAnswer({ code = '' }: FindingBody): boolean {
  return ['missing', 'forbidden', 'wrong-status', 'not-an-image', 'wrong-rootfs'].includes(code);
}

function isCached({ probes: { thisHost } }: Context, url: string): boolean {
  const cache = thisHost.env.XDG_CACHE_HOME || `${thisHost.env.HOME}/.cache`;
  return thisHost.hasPath(
    `${cache}/openshift-installer/image_cache/${fileNameOf(url).replace(/\.(gz|xz)$/, '')}`,
  );
}

/** The installer does not download an image that is in its cache. */
function cacheableImage(context: Context, url = ''): Partial<BootImage> {
  const why = "The installer's cache has a file of that name, which it will use.";
  return { url, replaceProblem: (problem) => (isCached(context, url) ? asHarmless(problem, why) : problem) };
}

const FETCHED_BY_PRISM: Partial<BootImage> = {
  insteadOfPass: {
    status: 'skip',
    message: 'The image is served to this host. Prism fetches it, and that path cannot be tested.',
  },
  replaceProblem: (problem) =>
    isServerAnswer(problem) && problem.code !== 'forbidden'
      ? problem
      : { ...problem, uncertainty: 'Prism fetches the image, and may still reach it.' },
};

/** The installer fetches these. On bare metal it only asks whether they exist, and on Nutanix, Prism fetches them. */
export function platformImages(context: Context): BootImage[] {
  const { cluster, install } = context;
  if (cluster.method !== 'ipi') return [];
  const { baremetal, nutanix, openstack, vsphere } = install.value.platform ?? {};
  const byField: Record<string, Partial<BootImage>> = {
    'baremetal.bootstrapOSImage': { url: baremetal?.bootstrapOSImage },
    'baremetal.clusterOSImage': { url: baremetal?.clusterOSImage },
    'vsphere.clusterOSImage': cacheableImage(context, vsphere?.clusterOSImage),
    'openstack.clusterOSImage': cacheableImage(context, openstack?.clusterOSImage),
    'nutanix.clusterOSImage': nutanix?.preloadedOSImageName
      ? {}
      : { url: nutanix?.clusterOSImage, ...FETCHED_BY_PRISM },
  };
  return Object.entries(byField).flatMap(([field, { url = '', ...traits }]): BootImage[] => {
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
export async function generatedArtifacts({ probes }: Context): Promise<string[]> {
  return (await probes.folder('boot-artifacts')).filter((name) => /^agent\.\w+(-[\w.]+|\.ipxe)$/.test(name));
}

export const ARTIFACTS_NOT_MADE: FindingBody = {
  status: 'skip',
  unverified: true,
  message: 'The install directory has no boot-artifacts/ yet, so the served files cannot be checked.',
  step: 'Check again after "agent create pxe-files" or a minimal ISO, with the files on the web server.',
};

/** Every node fetches its rootfs from bootArtifactsBaseURL. Only the iPXE script also fetches the kernel and initrd there. */
export async function agentImages(context: Context): Promise<BootImage[]> {
  const { agent, cluster } = context;
  const base = artifactsUrl(context);
  if (!base) return [];
  const imageNamed = (name: string): BootImage => ({
    url: `${base}/${name}`,
    namedBy: 'bootArtifactsBaseURL',
    location: agent?.locate('bootArtifactsBaseURL'),
    replaceProblem: (problem) =>
      !isServerAnswer(problem) && cluster.proxy?.route(base).via === 'proxy'
        ? { ...problem, uncertainty: "The nodes may fetch the file through the cluster's proxy." }
        : problem,
  });
  const generated = await generatedArtifacts(context);
  const rootfs = generated.find((name) => name.endsWith('-rootfs.img'));
  if (!rootfs) {
    const architecture = imageArchitecture(cluster.architecture);
    return [
      {
        ...imageNamed(`agent.${architecture}-rootfs.img`),
        replaceProblem: () => ARTIFACTS_NOT_MADE,
        insteadOfPass: ARTIFACTS_NOT_MADE,
      },
    ];
  }
  const forScript = generated
    .filter((name) => /(-initrd\.img|-vmlinuz|-kernel\.img|\.ipxe)$/.test(name))
    .map(imageNamed);
  const blocks = await Promise.all(forScript.map((image) => fetchFirstBlock(context, image)));
  const usesScript = blocks.some(({ response }) => response?.status === 200);
  const replaceProblem = (problem: FindingBody): FindingBody =>
    asHarmless(
      problem,
      'That is not a problem if your own boot menu has the kernel and the initrd elsewhere.',
    );
  const kernelAndInitrd = forScript.filter(({ url }) => !url.endsWith('.ipxe'));
  return [
    { ...imageNamed(rootfs), isRootfs: true },
    ...kernelAndInitrd.map((image) => (usesScript ? image : { ...image, replaceProblem })),
  ];
}
