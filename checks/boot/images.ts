import { defineBuiltIn, type Codes, type Context, type Finding } from '../../src/built-in.js';
import { isMachineConfigUrl } from '../../src/formats/boot/ignition.js';
import { fileNameOf } from '../../src/util/urls.js';
import { bootPathsOf } from '../shared/boot/follow-paths.js';
import { inapplicable, unverified } from '../shared/findings.js';
import {
  agentImages,
  artifactsUrl,
  cameFromServer,
  madeArtifacts,
  NOT_MADE,
  osImages,
  type BootImage,
} from './lib/files/config-images.js';
import {
  dhcpFileStep,
  FETCH_CODES,
  NAME_BOOT_URLS,
  namedInSettings,
  worstForEachTarget,
} from './lib/files/fetching.js';
import { checkKernel } from './lib/files/pinned-kernel.js';
import { checkImage } from './lib/files/served-image.js';
import { checkMenuUrls, kernelsInMenus } from './lib/menu-urls.js';

const CODES = { ...FETCH_CODES, 'not-an-image': 'fail', 'other-kernel': 'warn' } satisfies Codes;

async function imagesInSettings(context: Context): Promise<BootImage[]> {
  const images = (await namedInSettings(context, 'image')).filter(({ url }) => !isMachineConfigUrl(url));
  const isEarly = context.cluster.method === 'agent' && (await madeArtifacts(context)).length === 0;
  return images.map((image) => ({
    ...image,
    excuse: (problem) => isEarly && cameFromServer(problem) && NOT_MADE,
  }));
}

async function nothingNamed(context: Context): Promise<Finding> {
  const { cluster, settings } = context;
  const mayUsePxe = cluster.platform === 'none' && !cluster.config.bootstrapInPlace;
  const hasMenu = (await bootPathsOf(context)).some(({ paths }) => paths.some(({ entry }) => entry));
  if (!mayUsePxe || hasMenu || settings.bootUrls?.length)
    return inapplicable('cluster', 'Nothing names a boot image by its URL.');
  const step = (await dhcpFileStep(context)) ?? NAME_BOOT_URLS;
  return unverified('cluster', 'No menu was seen to name a boot image.', step);
}

export default defineBuiltIn({
  id: 'boot.images',
  title: 'The boot images can be fetched',
  consequence: 'The machines have no operating system to start.',
  drawing: { place: 'Ignition, images' },
  codes: CODES,
  nodePaths: ['urls'],
  explain: {
    does: 'Reads the first block of the rootfs and disk images in the boot menus, of the other bootUrls and of the files under bootArtifactsBaseURL as a node, and of clusterOSImage and bootstrapOSImage as the installer. Fails when one is missing, empty or a web page, and only warns if each node has another boot path that works. An agent install\'s files are unverified until boot-artifacts/ has them. Warns when a kernel\'s file name has another version than the one that "openshift-install coreos print-stream-json" pins; a name without a version tells nothing.',
    fix: 'Copy the image to the web server and let the server read it, or correct the URL.',
    waive: 'When the image is put in place later, or another boot image is used on purpose.',
  },
  skip(context) {
    const isNamed =
      context.settings.bootUrls?.length || artifactsUrl(context) || osImages(context).length > 0;
    return isNamed || context.cluster.method === 'upi'
      ? undefined
      : 'The config names no boot image of its own.';
  },
  async run(context) {
    const [inMenus, inSettings, ofAgent] = await Promise.all([
      checkMenuUrls(context, 'image'),
      imagesInSettings(context),
      agentImages(context),
    ]);
    const kernels = [
      ...(await kernelsInMenus(context)),
      ...inSettings.filter(({ url }) => fileNameOf(url).includes('live-kernel')),
    ];
    const others = await Promise.all([
      ...[...inSettings, ...ofAgent, ...osImages(context)].map((image) => checkImage(context, image)),
      ...(context.cluster.method === 'upi' ? kernels : []).map((kernel) => checkKernel(context, kernel)),
    ]);
    const findings = worstForEachTarget(CODES, [...inMenus, ...others]);
    return findings.length > 0 ? findings : [await nothingNamed(context)];
  },
});
