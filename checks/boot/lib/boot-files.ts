// One file as a boot loader fetches it, by TFTP or HTTP, and the finding for one that it would not get.
import { isIP } from 'node:net';
import type { Context, Finding } from '../../../src/built-in.js';
import { unbracket } from '../../../src/model/addresses.js';
import { hasBrokenLogin, shownUrl, withoutLogin } from '../../../src/model/urls.js';
import { curl, curlUrl, quote } from '../../shared/commands.js';
import { step } from '../../shared/words.js';

/** A finding on one node's path. Its message has no subject, so that it can be said of many nodes. */
export type Snag = Omit<Finding, 'status'> & {
  status: 'problem' | 'warn' | 'skip';
  /** For a missing menu: the directory that it was sought in, by which like findings are gathered. */
  soughtIn?: string;
};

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
}

export type Fetched = { file: BootFile; miss?: undefined } | { file?: undefined; miss: Miss };

export const FIRST_BLOCK = 512;

/** A TFTP path is sent as it is written, so such a URL is never normalised. */
export function splitUrl(url: string): { scheme: string; host: string; path: string } {
  const [, scheme = '', host = '', path = ''] = /^(\w+):\/\/([^/]*)\/?(.*)$/s.exec(url) ?? [];
  return { scheme: scheme.toLowerCase(), host, path };
}

export function directoryOf(url: string): string {
  return url.slice(0, url.lastIndexOf('/') + 1);
}

export function shown(url: string): string {
  return splitUrl(url).scheme === 'tftp' ? withoutLogin(url) : shownUrl(url);
}

export async function serverAddress({ probes }: Context, url: string): Promise<string | undefined> {
  const host = unbracket(splitUrl(url).host.replace(/:\d+$/, ''));
  return isIP(host) ? host : (await probes.node.resolve(host)).addresses[0];
}

async function byTftp(context: Context, url: string, maxBytes: number): Promise<Fetched> {
  const { host, path } = splitUrl(url);
  // Debian 12's curl prints a harmless getpeername error in place of the server's, which only -v shows.
  const reproduce = `curl -sv -m 5 --noproxy '*' -o /dev/null ${curlUrl(url)} 2>&1 | grep -v getpeername`;
  const miss = (kind: Miss['kind'], detail: string): Fetched => ({ miss: { url, kind, detail, reproduce } });
  if (/:(?!69$)\d+$/.test(host)) return miss('unasked', 'only TFTP on port 69 is followed');
  const address = await serverAddress(context, url);
  if (!address) return miss('no-server', `the name ${host} does not resolve`);
  const seen = await context.probes.tftp(address, path, maxBytes);
  switch (seen.outcome) {
    case 'read':
      return { file: { url, ...seen } };
    case 'error':
      return miss(seen.code === 1 ? 'absent' : 'denied', `the server says "${seen.text}"`);
    case 'closed':
      return miss('no-server', 'UDP port 69 is closed there');
    case 'silent':
      return miss('silent', 'nothing answers on UDP port 69');
    case 'stalled':
      return miss('unasked', `the TFTP server ${host} stopped answering`);
    case 'no-udp':
      return miss('unasked', '--via carries no TFTP; run the check on a host in the machine network');
  }
}

async function byHttp({ probes }: Context, url: string, maxBytes: number): Promise<Fetched> {
  // What a loader trusts is built into it. A query may hold a token, which goes only to a server that is verified.
  const seen = await probes.download(url, { read: { first: maxBytes }, insecure: !url.includes('?') });
  const { response, failure, bytes, size } = seen;
  if (response?.status === 200) return { file: { url, bytes, size, isWhole: bytes.length < maxBytes } };
  const detail = failure?.detail ?? `the server answers ${response?.status}`;
  const byStatus = response?.status === 404 ? 'absent' : 'denied';
  // A URL that may hold a credential is sent only to a server that we trust, although the loader may trust more.
  const byFailure = failure?.kind === 'untried' || failure?.kind === 'untrusted' ? 'unasked' : 'no-server';
  return {
    miss: { url, kind: failure ? byFailure : byStatus, detail, reproduce: curl(seen, '-L -r 0-511') },
  };
}

/** The whole file if it has less than `maxBytes`, else its start. An empty file is a missing one. */
export async function fetchBootFile(context: Context, url: string, maxBytes = FIRST_BLOCK): Promise<Fetched> {
  if (hasBrokenLogin(url))
    return {
      miss: { url, kind: 'absent', detail: 'its login has a character that must be percent-encoded' },
    };
  const { scheme } = splitUrl(url);
  const isHttp = /^https?$/.test(scheme) && URL.canParse(url);
  if (scheme !== 'tftp' && !isHttp)
    return { miss: { url, kind: 'unasked', detail: `${shown(url)} is not on a TFTP or web server` } };
  const fetched = await (isHttp ? byHttp : byTftp)(context, isHttp ? url : shown(url), maxBytes);
  return fetched.file?.bytes.length === 0
    ? { miss: { url, kind: 'absent', detail: 'the file is empty' } }
    : fetched;
}

export function isAboutFile({ kind }: Miss): boolean {
  return kind === 'absent' || kind === 'denied';
}

export function notFollowed(why: string): Snag {
  return { status: 'skip', unverified: true, target: 'pxe', message: `not followed to the end: ${why}.` };
}

export function snagOf(miss: Miss, what: 'loader' | 'menu' | 'kernel' | 'initramfs'): Snag {
  const { url, kind, detail, reproduce } = miss;
  if (kind === 'unasked') return notFollowed(detail);
  const { scheme, host, path } = splitUrl(shown(url));
  if (isAboutFile(miss)) {
    const permit =
      "Let the server's user read it and enter its directories. In the directory that is served:";
    return {
      status: 'problem',
      code: `no-${what}`,
      target: shown(url),
      message: `the ${what} ${shown(url)} cannot be fetched: ${detail}.`,
      fix:
        kind === 'absent'
          ? `Put the ${what} there, or correct the name.`
          : step(permit, `chmod a+r ${quote(`./${path}`)}`, 'restorecon -R .'),
      reproduce,
    };
  }
  const server = { target: `${scheme}://${host}`, reproduce };
  const message = `the ${what} is on ${server.target}, but ${detail}.`;
  const fix = 'Start the server there and open its port, or correct the address.';
  if (kind === 'no-server')
    return {
      ...server,
      status: 'problem',
      code: 'no-server',
      message,
      fix,
      dependsOn: [{ check: 'dns.servers' }],
    };
  const doubt = "TFTP answers from another port, which this host's own firewall may drop.";
  return {
    ...server,
    status: 'warn',
    unverified: true,
    code: 'tftp-silent',
    message: `${message} ${doubt}`,
    fix,
  };
}
