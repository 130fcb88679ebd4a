// Whether a URL gives its file, for boot.ignition and boot.images.
import type {
  Cause,
  Codes,
  Connection,
  Context,
  Download,
  DownloadOptions,
  Finding,
  FindingBody,
  Location,
} from '../../../../src/built-in.js';
import { whyNoDhcp } from '../../../../src/cluster/nodes/dhcp.js';
import { SEVERITIES, severityOf } from '../../../../src/results/severity.js';
import { hostPort, unbracket } from '../../../../src/util/addresses.js';
import { groupBy } from '../../../../src/util/lists.js';
import { fileNameOf, shownUrl } from '../../../../src/util/urls.js';
import { FIRST_BLOCK } from '../../../shared/boot/boot-files.js';
import { curl, quote } from '../../../shared/commands.js';
import { unverified } from '../../../shared/findings.js';
import { failedRequestFinding, REACH_CODES } from '../../../shared/reach.js';
import { siteFileStep } from '../../../shared/site-file-step.js';
import { step } from '../../../shared/words.js';

export const FETCH_CODES = {
  ...REACH_CODES,
  'bad-url': 'fail',
  missing: 'fail',
  forbidden: 'fail',
  'wrong-status': 'fail',
} satisfies Codes;
/** Ignition fetches these too. */
const OTHER_SCHEMES = /^(tftp|s3|gs|arn):/;

export interface BootUrl {
  url: string;
  /** Who names it, such as `bootUrls`. */
  namedBy: string;
  location?: Location;
  options?: Omit<DownloadOptions, 'read'>;
}

/** Kernels and root file systems are fetched with no look at the certificate, or by a trust that we cannot know. */
export function firstBlock({ probes }: Context, { url, options }: BootUrl): Promise<Download> {
  // A query may hold a token, which goes only to a server that is verified.
  const insecure = options?.from !== 'installer' && !url.includes('?');
  return probes.download(url, {
    insecure,
    ...options,
    read: { first: FIRST_BLOCK },
  });
}

export function looksLikeHtml(bytes: Buffer): boolean {
  return /^\s*(<\?xml[^>]*>\s*)?<(!doctype html|!--|html|head|body)/i.test(
    bytes.toString('utf8', 0, FIRST_BLOCK),
  );
}

/** `bootUrls` of one kind. Where the name does not tell, the first bytes do. */
export async function namedInSettings(context: Context, kind: 'ignition' | 'image'): Promise<BootUrl[]> {
  const named = (context.settings.bootUrls ?? []).map(async (url, index) => {
    const file = { url, namedBy: 'bootUrls', location: context.locateSetting(`bootUrls[${index}]`) };
    const isIgnition =
      /\.(ign|json)$|^(ignition|bootstrap|master|worker)$/i.test(fileNameOf(url)) ||
      /^\s*\{/.test((await firstBlock(context, file)).bytes.toString());
    return isIgnition === (kind === 'ignition') ? [file] : [];
  });
  return (await Promise.all(named)).flat();
}

/** What is no URL may hold anything, and is not shown. */
export function urlTarget({ url: written, namedBy }: BootUrl): string {
  const url = URL.parse(written);
  return url?.host ? shownUrl(url.href) : namedBy;
}

/** Completes a finding on a file. */
export function findingOnUrl(file: BootUrl, body: FindingBody & { target?: string }): Finding {
  return { target: urlTarget(file), vantage: file.options?.from ?? 'node', location: file.location, ...body };
}

export function checkScheme(file: BootUrl): FindingBody | undefined {
  const { url, namedBy } = file;
  if (/^https?:\/\//i.test(url) && URL.canParse(url)) return undefined;
  if (OTHER_SCHEMES.test(url)) return unverified(urlTarget(file), 'Only http and https URLs are fetched.');
  return {
    status: 'problem',
    code: 'bad-url',
    message: `${namedBy} names a file by something that is no URL.`,
    fix: 'Write it as http://HOST:PORT/PATH.',
  };
}

/** A command cannot hold the file's credentials, and without them would show something else. */
export function isPlain({ url, options }: BootUrl): boolean {
  return shownUrl(url) === url && Object.keys(options?.headers ?? {}).length === 0;
}

export function seeIt(file: BootUrl, seen: Download): string | undefined {
  return isPlain(file) ? curl({ ...seen, url: file.url }, '-L -r 0-511') : undefined;
}

/** The server is the target, since it is the cause for all its files. */
async function checkFailure(context: Context, file: BootUrl, seen: Download): Promise<FindingBody> {
  const url = new URL(URL.canParse(seen.url) ? seen.url : file.url);
  const protocol = url.protocol === 'http:' ? 'http' : 'https';
  const [host, port] = [unbracket(url.hostname), Number(url.port) || (protocol === 'http' ? 80 : 443)];
  const connection: Connection = {
    kind: 'endpoint',
    from: file.options?.from ?? 'node',
    host,
    port,
    protocol,
    target: hostPort(host, port),
    url: seen.url,
    route: seen.route,
    need: 'required',
    why: `${file.namedBy.replace(/^The /, 'the ')} names ${fileNameOf(file.url) || 'it'}`,
    location: file.location,
  };
  const finding = await failedRequestFinding(context, connection, seen);
  if (finding.code === 'refused' && seen.route.via === 'direct')
    finding.fix = `Start the web server, or correct the URL. ${finding.fix}`;
  if (finding.code === 'malformed') finding.fix = 'Correct the URL, or what serves it.';
  const dependsOn: Cause[] = [...(finding.dependsOn ?? []), { check: 'boot.pxe', target: url.origin }];
  return { ...finding, dependsOn };
}

function checkStatus(file: BootUrl, seen: Download): FindingBody {
  const status = seen.response?.status;
  const name = fileNameOf(file.url);
  const moved = seen.url === shownUrl(new URL(file.url).href) ? '' : ` at ${seen.url}`;
  const opening = `${file.namedBy} names ${name || 'this URL'}, but the server answers ${status}${moved}`;
  const base = { status: 'problem', reproduce: seeIt(file, seen) } as const;
  if (status === 404 || status === 410)
    return {
      ...base,
      code: 'missing',
      message: `${opening}.`,
      fix: 'Copy the file to the web server, or correct the URL.',
    };
  if (status !== 403) {
    const fix =
      status === 401
        ? 'Correct the credentials, or serve the file without a login.'
        : "Look for the cause in the web server's log.";
    return { ...base, code: 'wrong-status', message: `${opening}.`, fix };
  }
  const path = quote(`/var/www/html${new URL(seen.url).pathname}`);
  return {
    ...base,
    code: 'forbidden',
    mayBeOurPath: true,
    message: `${opening}. The usual cause is the file's mode or its SELinux label.`,
    fix: step(
      'Let the web server read it: the installer writes files that others cannot read, and mv keeps the old label. Under the usual document root:',
      `chmod 644 ${path}`,
      `restorecon -v ${path}`,
    ),
  };
}

/** Undefined when the server answered 200. */
export async function checkDelivery(
  context: Context,
  file: BootUrl,
  seen: Download,
): Promise<FindingBody | undefined> {
  if (seen.failure) return checkFailure(context, file, seen);
  return seen.response?.status === 200 ? undefined : checkStatus(file, seen);
}

/** A file may be named twice, and a server may fail for many files. The worst finding of a kind stands for its target. */
export function worstForEachTarget<Found extends Finding>(codes: Codes, findings: Found[]): Found[] {
  const rank = (finding: Finding): number => SEVERITIES.indexOf(severityOf(codes, finding));
  const keyOf = ({ status, target, vantage, code, message }: Finding): string =>
    [status, target, vantage, code ?? message].join(' ');
  return [...groupBy(findings, keyOf).values()].map((alike) =>
    alike.reduce((worst, each) => (rank(each) < rank(worst) ? each : worst)),
  );
}

export const NAME_BOOT_URLS =
  'If the nodes fetch an Ignition file or a boot image by URL, name it in the setting bootUrls.';

/** Undefined where a DHCP file would tell nothing new. */
export async function dhcpFileStep(context: Context): Promise<string | undefined> {
  return (context.siteFiles.dhcp ?? whyNoDhcp(context)) ? undefined : siteFileStep(context);
}
