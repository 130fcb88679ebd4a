// Checks that a URL gives a boot image, by reading its first block.
import type { Context, Download, Finding, FindingBody } from '../../../../src/built-in.js';
import { fileNameOf } from '../../../../src/util/urls.js';
import { passed, unverified } from '../../../shared/findings.js';
import { isServerAnswer, type BootImage } from './config-images.js';
import {
  checkDelivery,
  checkScheme,
  fetchFirstBlock,
  findingOnUrl,
  looksLikeHtml,
  reproduceFetch,
  urlTarget,
} from './fetching.js';

function checkContent(image: BootImage, download: Download): FindingBody | undefined {
  if (download.bytes.length > 0 && !looksLikeHtml(download.bytes)) return undefined;
  const found = download.bytes.length === 0 ? 'an empty file' : 'a web page';
  return {
    status: 'problem',
    code: 'not-an-image',
    message: `${image.namedBy} names ${fileNameOf(image.url) || 'this URL'}, but the server sends ${found}.`,
    fix: 'Download the image again, or correct the URL. A failed download may have saved an error page under its name.',
    reproduce: reproduceFetch(image, download),
  };
}

function problemFinding(image: BootImage, problem: FindingBody): Finding {
  const finding = findingOnUrl(image, image.replaceProblem?.(problem) ?? problem);
  if (isServerAnswer(problem) || finding.status !== 'problem' || finding.vantage !== 'node') return finding;
  // The same server often has the Ignition files too, and then boot.ignition has already reported it.
  const sameServer = { check: 'boot.ignition', target: finding.target, code: finding.code } as const;
  return { ...finding, dependsOn: [...(finding.dependsOn ?? []), sameServer] };
}

export async function checkImage(context: Context, image: BootImage): Promise<Finding> {
  const target = urlTarget(image);
  const unusable = checkScheme(image);
  if (unusable) return findingOnUrl(image, unusable);
  const download = await fetchFirstBlock(context, image);
  if (download.failure?.kind === 'untrusted' && image.options?.from !== 'installer') {
    const why =
      "The image was not fetched: its URL may hold a credential, and the server's certificate is not trusted.";
    return findingOnUrl(image, unverified(target, why));
  }
  const problem = (await checkDelivery(context, image, download)) ?? checkContent(image, download);
  if (problem) return problemFinding(image, problem);
  const size = download.size ? `, and has ${download.size} bytes` : '';
  return findingOnUrl(image, image.insteadOfPass ?? passed(target, `The image is served${size}.`));
}
