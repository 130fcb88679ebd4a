import {
  defineBuiltIn,
  type Context,
  type Download,
  type Finding,
  type FindingBody,
} from '../../src/built-in.js';
import { fileNameOf } from '../../src/model/urls.js';
import { isMachineConfigUrl } from '../../src/parsers/ignition-config.js';
import { bootUrlsFromMenus, type BootUrl } from './lib/boot-paths.js';
import {
  agentImages,
  artifactsUrl,
  isAnswer,
  madeArtifacts,
  NOT_MADE,
  osImages,
  type Image,
} from './lib/config-images.js';
import {
  about,
  FETCH_CODES,
  firstBlock,
  gathered,
  isWebPage,
  judgeDelivery,
  judgeScheme,
  namedInSettings,
  seeIt,
  howToName,
  unverified,
} from './lib/fetching.js';
import { judgeKernel } from './lib/pinned-kernel.js';

function judgeContent(image: Image, seen: Download): FindingBody | undefined {
  if (seen.bytes.length > 0 && !isWebPage(seen.bytes)) return undefined;
  const found = seen.bytes.length === 0 ? 'an empty file' : 'a web page';
  return {
    status: 'problem',
    code: 'not-an-image',
    message: `${image.namedBy} names ${fileNameOf(image.url) || 'this URL'}, but the server sends ${found}.`,
    fix: 'Download the image again, or correct the URL. A failed download may have saved an error page under its name.',
    reproduce: seeIt(image, seen),
  };
}

async function judge(context: Context, image: Image): Promise<Finding> {
  const unusable = judgeScheme(image);
  if (unusable) return about(image, unusable);
  const seen = await firstBlock(context, image);
  if (seen.failure?.kind === 'untrusted' && image.options?.from !== 'installer')
    return about(
      image,
      unverified(
        'Its URL may hold a credential, which is not sent to a server with an untrusted certificate.',
      ),
    );
  const problem = (await judgeDelivery(context, image, seen)) ?? judgeContent(image, seen);
  if (!problem && image.caveat) return about(image, unverified(`Is served. ${image.caveat}`));
  if (!problem)
    return about(image, {
      status: 'pass',
      message: `Is served${seen.size ? `, with ${seen.size} bytes` : ''}.`,
    });
  const excuse = image.excuse?.(problem);
  if (excuse) return about(image, unverified(`${problem.message} ${excuse}`));
  const finding = about(image, problem);
  if (isAnswer(problem)) return finding;
  return {
    ...finding,
    dependsOn: [...(finding.dependsOn ?? []), { check: 'boot.ignition', target: finding.target }],
  };
}

function fromMenu({ url, location, isCertain }: BootUrl): Image {
  return { url, location, namedBy: 'The boot menu', isDoubtful: !isCertain };
}

function imagesIn(menus: BootUrl[]): Image[] {
  const images = menus.filter(({ kind }) => kind === 'rootfs' || kind === 'image');
  const signatures = images
    .filter(({ needsSignature }) => needsSignature)
    .map((image) => ({
      ...fromMenu(image),
      url: image.url.replace(/(?=\?|$)/, '.sig'),
      namedBy: 'The boot menu, lacking coreos.inst.insecure,',
    }));
  return [...images.map(fromMenu), ...signatures];
}

async function imagesInSettings(context: Context): Promise<Image[]> {
  const images = (await namedInSettings(context, 'image')).filter(({ url }) => !isMachineConfigUrl(url));
  const isEarly = context.cluster.method === 'agent' && (await madeArtifacts(context)).length === 0;
  return images.map((image) => ({ ...image, excuse: (problem) => isEarly && isAnswer(problem) && NOT_MADE }));
}

function nothingNamed(context: Context, menus: BootUrl[]): FindingBody {
  const { cluster, settings } = context;
  const mayUsePxe = cluster.platform === 'none' && !cluster.config.bootstrapInPlace;
  return mayUsePxe && menus.length === 0 && !settings.bootUrls?.length
    ? unverified(`No menu was seen to name a boot image; if the nodes fetch one, ${howToName(context)}.`)
    : { status: 'skip', message: 'Nothing names a boot image by its URL.' };
}

export default defineBuiltIn({
  id: 'boot.images',
  title: 'The boot images can be fetched',
  consequence: 'The machines have no operating system to start.',
  drawing: { place: 'Ignition, images' },
  codes: [...FETCH_CODES, 'not-an-image', 'other-kernel'],
  nodePaths: ['urls'],
  explain: {
    does: 'Reads the first block of the rootfs and disk images in the boot menus, of the other bootUrls and of the files under bootArtifactsBaseURL as a node, and of clusterOSImage and bootstrapOSImage as the installer. Fails when one is missing, empty or a web page. An agent install\'s files are unverified until boot-artifacts/ has them. Warns when a kernel\'s file name has another version than the one that "openshift-install coreos print-stream-json" pins; a name without a version tells nothing.',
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
    const [menus, inSettings, ofAgent] = await Promise.all([
      bootUrlsFromMenus(context),
      imagesInSettings(context),
      agentImages(context),
    ]);
    const images = [...imagesIn(menus), ...inSettings, ...ofAgent, ...osImages(context)];
    const kernels = [
      ...menus.filter(({ kind }) => kind === 'kernel').map(fromMenu),
      ...inSettings.filter(({ url }) => fileNameOf(url).includes('live-kernel')),
    ];
    const findings = await Promise.all([
      ...images.map((image) => judge(context, image)),
      ...(context.cluster.method === 'upi' ? kernels : []).map((kernel) => judgeKernel(context, kernel)),
    ]);
    return findings.length > 0
      ? gathered(findings)
      : [{ target: 'cluster', ...nothingNamed(context, menus) }];
  },
});
