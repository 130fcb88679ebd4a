// The findings that a boot path can have.
import type { Codes, Finding, FindingWith } from '../../../src/built-in.js';
import { curlUrl, quote } from '../commands.js';
import { unverified } from '../findings.js';
import { withLines } from '../words.js';
import {
  bootServerOf,
  directoryOf,
  isFileProblem,
  shownBootUrl,
  splitBootUrl,
  type FailedFetch,
} from './boot-files.js';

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

/** Its message is a clause. boot.pxe puts "For master0, " before it, since one file or server may stop many nodes. */
export type PathFinding = FindingWith<typeof PXE_CODES>;

export function stopsBoot({ status, survivable }: Finding): boolean {
  return status === 'problem' && !survivable;
}

export function notFollowed(why: string): PathFinding {
  return { ...unverified('pxe', `the boot path was not followed to the end: ${why}.`), code: undefined };
}

export function showMenuCommand(url: string): string {
  return `curl -sSk -m 5 --noproxy '*' ${curlUrl(url)}`;
}

/** The target is the file if the server answered, and otherwise the server. */
export function fetchFinding(
  miss: FailedFetch,
  what: 'loader' | 'menu' | 'kernel' | 'initramfs',
): PathFinding {
  const { kind, detail, reproduce, caveats } = miss;
  if (kind === 'not-tried') return notFollowed(detail);
  const base = { status: 'problem', reproduce, ...caveats } as const;
  if (!isFileProblem(miss)) {
    const server = bootServerOf(miss.url);
    return {
      ...base,
      code: kind === 'silent' ? 'tftp-silent' : 'no-server',
      target: server,
      message: `the ${what} is on ${server}, but ${detail}.`,
      fix: 'Start that server and open its port, or correct the address.',
    };
  }
  const url = shownBootUrl(miss.url);
  const fix =
    kind === 'absent'
      ? `Put the ${what} there, or correct the name.`
      : withLines(
          "Let the server's user read the file and enter its directories. Run this in the served directory:",
          `chmod a+r ${quote(`./${splitBootUrl(url).path}`)}`,
          'restorecon -R .',
        );
  return {
    ...base,
    code: `no-${what}`,
    target: url,
    message: `the ${what} ${url} cannot be fetched: ${detail}.`,
    fix,
  };
}

/** For an absent menu the target is its directory, which boot.pxe later replaces with the node. */
export function noMenuFinding(miss: FailedFetch): PathFinding {
  if (miss.kind !== 'absent') return fetchFinding(miss, 'menu');
  const url = shownBootUrl(miss.url);
  return {
    status: 'problem',
    code: 'no-menu',
    target: directoryOf(url),
    message: `the loader finds no menu under any name that it tries, such as ${url}.`,
    evidence: [`${url}: ${miss.detail}`],
    fix: "Add a menu of that name. If the node's menu exists under another MAC, correct the MAC that is mistyped.",
    reproduce: miss.reproduce,
  };
}
