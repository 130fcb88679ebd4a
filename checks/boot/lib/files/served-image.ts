// Whether a URL gives a boot image, by its first block.
import type { Context, Download, Finding, FindingBody } from '../../../../src/built-in.js';
import { fileNameOf } from '../../../../src/util/urls.js';
import { passed, unverified } from '../../../shared/findings.js';
import { cameFromServer, type BootImage } from './config-images.js';
import {
  checkDelivery,
  checkScheme,
  findingOnUrl,
  firstBlock,
  looksLikeHtml,
  seeIt,
  urlTarget,
} from './fetching.js';

function checkContent(image: BootImage, seen: Download): FindingBody | undefined {
  if (seen.bytes.length > 0 && !looksLikeHtml(seen.bytes)) return undefined;
  const found = seen.bytes.length === 0 ? 'an empty file' : 'a web page';
  return {
    status: 'problem',
    code: 'not-an-image',
    message: `${image.namedBy} names ${fileNameOf(image.url) || 'this URL'}, but the server sends ${found}.`,
    fix: 'Download the image again, or correct the URL. A failed download may have saved an error page under its name.',
    reproduce: seeIt(image, seen),
  };
}

export async function checkImage(context: Context, image: BootImage): Promise<Finding> {
  const target = urlTarget(image);
  const unusable = checkScheme(image);
  if (unusable) return findingOnUrl(image, unusable);
  const seen = await firstBlock(context, image);
  if (seen.failure?.kind === 'untrusted' && image.options?.from !== 'installer') {
    const why = 'Its URL may hold a credential, which is not sent to a server with an untrusted certificate.';
    return findingOnUrl(image, unverified(target, why));
  }
  const problem = (await checkDelivery(context, image, seen)) ?? checkContent(image, seen);
  if (!problem)
    return findingOnUrl(
      image,
      image.caveat ?? passed(target, `Is served${seen.size ? `, with ${seen.size} bytes` : ''}.`),
    );
  const finding = findingOnUrl(image, image.excuse?.(problem) || problem);
  if (cameFromServer(problem) || finding.status !== 'problem' || finding.vantage !== 'node') return finding;
  return {
    ...finding,
    dependsOn: [
      ...(finding.dependsOn ?? []),
      { check: 'boot.ignition', target: finding.target, code: finding.code },
    ],
  };
}
