// One file as a boot loader fetches it, by TFTP or HTTP, and the finding for one that it would not get.
import { isIP } from 'node:net';
import type { Codes, Context, Finding, FindingWith } from '../../../src/built-in.js';
import { STEPS } from '../../../src/results/steps.js';
import { unbracket } from '../../../src/util/addresses.js';
import { hasBrokenLogin, shownUrl, withoutLogin } from '../../../src/util/urls.js';
import { curl, curlUrl, quote } from '../commands.js';
import { unverified } from '../findings.js';
import { requestProblem } from '../requests.js';
import { step } from '../words.js';

export const PXE_CODES = {
  'no-server': 'fail',
  'tftp-silent': 'inconclusive',
  'no-loader': 'fail',
  'no-menu': 'fail',
  'no-kernel': 'fail',
  'no-initramfs': 'fail',
  'no-rootfs': 'fail',
  'wrong-role': 'fail',
  'wrong-address': 'fail',
  'wrong-host-name': 'fail',
  'wrong-nameserver': 'fail',
} satisfies Codes;

/** Its message has no subject, since one file or server may stop many nodes. */
export type PathFinding = FindingWith<typeof PXE_CODES>;

export interface BootFile {
  url: string;
  bytes: Buffer;
  isWhole: boolean;
  size?: number;
}

export interface Miss {
  url: string;
  /** `absent` and `denied` are the server's word on this file. `unasked`: we could not try. */
  kind: 'absent' | 'denied' | 'no-server' | 'silent' | 'unasked';
  detail: string;
  reproduce?: string;
  /** What could excuse a server that was not reached. */
  grounds?: Pick<Finding, 'uncertainty' | 'mayBeOurPath' | 'step' | 'dependsOn'>;
}

export type FetchedBootFile = { file: BootFile; miss?: undefined } | { file?: undefined; miss: Miss };

export const FIRST_BLOCK = 512;

/** A TFTP path is sent as it is written, so such a URL is never normalised. */
export function splitUrl(url: string): { scheme: string; host: string; path: string } {
  const [, scheme = '', host = '', path = ''] = /^(\w+):\/\/([^/]*)\/?(.*)$/s.exec(url) ?? [];
  return { scheme: scheme.toLowerCase(), host, path };
}

export function directoryOf(url: string): string {
  return url.slice(0, url.lastIndexOf('/') + 1);
}

export function shownBootUrl(url: string): string {
  return splitUrl(url).scheme === 'tftp' ? withoutLogin(url) : shownUrl(url);
}

/** Such as `tftp://192.0.2.77`. */
export function bootServerOf(url: string): string {
  const { scheme, host } = splitUrl(shownBootUrl(url));
  return `${scheme}://${host}`;
}

const DNS_IS_DOWN: Miss['grounds'] = {
  uncertainty: 'No nameserver answers, so the server itself was not reached.',
  dependsOn: [{ check: 'dns.servers' }],
};

function shutTftp({ site: { via } }: Context, uncertainty?: string, step?: string): Miss['grounds'] {
  if (!via) return { mayBeOurPath: true, uncertainty, step };
  return {
    uncertainty: 'TFTP was asked from this host, since --via does not carry it.',
    step: `Run the check on ${via.name} itself, without --via.`,
  };
}

async function isVacant({ probes, site }: Context, address: string): Promise<boolean> {
  if (site.via) return false;
  const [seen] = await (await probes.segment()).neighbours([address], 'now');
  return seen?.outcome === 'silent' && !seen.isAlone;
}

async function byTftp(context: Context, url: string, maxBytes: number): Promise<FetchedBootFile> {
  const { host, path } = splitUrl(url);
  // Debian 12's curl prints a harmless getpeername error in place of the server's, which only -v shows.
  const reproduce = `curl -sv -m 5 --noproxy '*' -o /dev/null ${curlUrl(url)} 2>&1 | grep -v getpeername`;
  const miss = (kind: Miss['kind'], detail: string, grounds?: Miss['grounds']): FetchedBootFile => ({
    miss: { url, kind, detail, reproduce, grounds },
  });
  if (/:(?!69$)\d+$/.test(host)) return miss('unasked', 'only TFTP on port 69 is followed');
  const name = unbracket(host.replace(/:\d+$/, ''));
  const found = isIP(name) ? undefined : await context.probes.node.resolve(name);
  const address = found ? found.addresses[0] : name;
  if (!address)
    return miss('no-server', `the name ${host} does not resolve`, found?.dnsIsDown ? DNS_IS_DOWN : undefined);
  const seen = await context.probes.tftp(address, path, maxBytes);
  switch (seen.outcome) {
    case 'read':
      return { file: { url, ...seen } };
    case 'error':
      return miss(seen.code === 1 ? 'absent' : 'denied', `the server says "${seen.text}"`);
    case 'closed':
      return miss('no-server', 'UDP port 69 is closed there', shutTftp(context));
    case 'stalled':
      return miss('silent', 'it stopped answering, or is too slow', { step: STEPS.timeout });
    case 'silent': {
      if (await isVacant(context, address))
        return miss('no-server', `no machine on this segment answers for ${address}`, shutTftp(context));
      const uncertainty = "TFTP answers from another port, which this host's own firewall may drop.";
      const step = "Let this host's firewall take UDP from that server, or run the check on another host.";
      return miss('silent', 'nothing answers on UDP port 69', shutTftp(context, uncertainty, step));
    }
  }
}

async function byHttp({ probes }: Context, url: string, maxBytes: number): Promise<FetchedBootFile> {
  // What a loader trusts is built into it. A query may hold a token, which goes only to a server that is verified.
  const seen = await probes.download(url, { read: { first: maxBytes }, insecure: !url.includes('?') });
  const { response, failure, bytes, size } = seen;
  if (response?.status === 200) return { file: { url, bytes, size, isWhole: bytes.length < maxBytes } };
  const detail = failure?.detail ?? `the server answers ${response?.status}`;
  const byStatus = response?.status === 404 ? 'absent' : 'denied';
  // A URL that may hold a credential is sent only to a server that we trust, although the loader may trust more.
  const byFailure = failure?.kind === 'untried' || failure?.kind === 'untrusted' ? 'unasked' : 'no-server';
  const mayBeOurPath = failure ? requestProblem(failure).mayBeOurPath : response?.status === 403;
  const grounds = failure?.kind === 'dns-down' ? DNS_IS_DOWN : { mayBeOurPath };
  const reproduce = curl(seen, '-L -r 0-511');
  return { miss: { url, kind: failure ? byFailure : byStatus, detail, reproduce, grounds } };
}

/** The whole file if it has less than `maxBytes`, else its start. An empty file is a missing one. */
export async function fetchBootFile(
  context: Context,
  url: string,
  maxBytes = FIRST_BLOCK,
): Promise<FetchedBootFile> {
  if (hasBrokenLogin(url))
    return {
      miss: { url, kind: 'absent', detail: 'its login has a character that must be percent-encoded' },
    };
  const { scheme } = splitUrl(url);
  const isHttp = /^https?$/.test(scheme) && URL.canParse(url);
  if (scheme !== 'tftp' && !isHttp)
    return { miss: { url, kind: 'unasked', detail: `${shownBootUrl(url)} is not on a TFTP or web server` } };
  const fetched = await (isHttp ? byHttp : byTftp)(context, isHttp ? url : shownBootUrl(url), maxBytes);
  return fetched.file?.bytes.length === 0
    ? { miss: { url, kind: 'absent', detail: 'the file is empty' } }
    : fetched;
}

export function isAboutFile({ kind }: Miss): boolean {
  return kind === 'absent' || kind === 'denied';
}

export function notFollowed(why: string): PathFinding {
  return { ...unverified('pxe', `not followed to the end: ${why}.`), code: undefined };
}

export function checkMiss(miss: Miss, what: 'loader' | 'menu' | 'kernel' | 'initramfs'): PathFinding {
  const { url, kind, detail, reproduce, grounds } = miss;
  if (kind === 'unasked') return notFollowed(detail);
  const base = { status: 'problem', reproduce, ...grounds } as const;
  if (isAboutFile(miss)) {
    const permit =
      "Let the server's user read it and enter its directories. In the directory that is served:";
    return {
      ...base,
      code: `no-${what}`,
      target: shownBootUrl(url),
      message: `the ${what} ${shownBootUrl(url)} cannot be fetched: ${detail}.`,
      fix:
        kind === 'absent'
          ? `Put the ${what} there, or correct the name.`
          : step(permit, `chmod a+r ${quote(`./${splitUrl(shownBootUrl(url)).path}`)}`, 'restorecon -R .'),
    };
  }
  return {
    ...base,
    code: kind === 'silent' ? 'tftp-silent' : 'no-server',
    target: bootServerOf(url),
    message: `the ${what} is on ${bootServerOf(url)}, but ${detail}.`,
    fix: 'Start the server there and open its port, or correct the address.',
  };
}

/** Whether it keeps the node from booting by this path. */
export function isStop({ status, survivable }: Finding): boolean {
  return status === 'problem' && !survivable;
}
