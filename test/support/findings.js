// A JSON report's findings, as the tests spell them.
import { parse } from 'yaml';

/** A warning whose unverified entry is required is `inconclusive`. */
export function statusOf({ unverified }, { status, check, target, message }) {
  const isOwn = (entry) => entry.check === check && entry.target === target && entry.reason === message;
  return status === 'warn' && unverified.some((each) => each.required && isOwn(each))
    ? 'inconclusive'
    : status;
}

export function problemsIn({ results }) {
  return results.filter(({ status }) => status !== 'pass' && status !== 'skip');
}

/** 'status check target code' for each of `problemsIn`. */
export function findingsIn(report) {
  return problemsIn(report).map((each) =>
    [statusOf(report, each), each.check, each.target, each.code].filter(Boolean).join(' '),
  );
}

export function exitCodeFor(findings) {
  const has = (status) => findings.some((each) => each.startsWith(`${status} `));
  if (has('fail')) return 1;
  return has('inconclusive') || has('error') ? 2 : 0;
}

/** Those that a text report offers to paste. */
export function printedWaivers(text) {
  return parse(/^waivers:\n( .*\n)+/m.exec(text)?.[0] ?? 'waivers: []').waivers;
}
