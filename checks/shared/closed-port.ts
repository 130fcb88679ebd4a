// The one judge of a TCP port that took no connection.
import type { Context, FindingWith, Vantage } from '../../src/built-in.js';
import { nc } from './commands.js';
import { list } from './words.js';

export const CLOSED_PORT_CODES = ['refused', 'unreachable', 'silent', 'untried'] as const;

export interface Closed {
  address: string;
  outcome: (typeof CLOSED_PORT_CODES)[number];
}

export type ClosedPortFinding = FindingWith<typeof CLOSED_PORT_CODES>;

interface Expected {
  target: string;
  vantage: Vantage;
  port: number;
  /** The opening of the message: what must be open, and to whom. */
  expectation: string;
  fix: string;
  /** A sentence on why a sound site might look the same. With it, the finding only warns. */
  doubt?: string;
}

const SEEN: Record<Closed['outcome'], string> = {
  refused: 'refuses the connection',
  unreachable: 'is unreachable (no route, or a firewall rejects the connection)',
  silent: 'does not answer',
  untried: 'was not tried, since nothing else answers',
};

export function isClosed<Seen extends { outcome: string }>(
  seen: Seen,
): seen is Seen & Pick<Closed, 'outcome'> {
  return seen.outcome in SEEN;
}

/** Undefined when nothing is closed. An address that was not tried proves nothing, so it is never a failure. */
export function judgeClosed(closed: Closed[], expected: Expected): ClosedPortFinding | undefined {
  const { target, vantage, port, expectation, fix, doubt } = expected;
  const telling = closed.find(({ outcome }) => outcome !== 'untried') ?? closed[0];
  if (!telling) return undefined;
  const seen = list(closed.map(({ address, outcome }) => `${address} ${SEEN[outcome]}`));
  const message = `${expectation}, but ${seen}.`;
  const base = { target, vantage, code: telling.outcome, message, reproduce: nc(telling.address, port) };
  if (doubt) return { ...base, status: 'warn', unverified: true, message: `${message} ${doubt}`, fix };
  if (telling.outcome === 'untried') return { ...base, status: 'skip', unverified: true };
  return { ...base, status: 'fail', fix };
}

/** For a server that needs only one of its addresses open. Undefined when one is, or when it has none. */
export async function judgeServerPort(
  { probes }: Context,
  host: string,
  expected: Expected,
): Promise<ClosedPortFinding | undefined> {
  const { vantage, port } = expected;
  const { addresses } = await probes[vantage].resolve(host);
  const seen = await Promise.all(
    addresses.map(async (address) => ({ address, outcome: await probes[vantage].tcp(address, port) })),
  );
  if (!seen.every(isClosed)) return undefined;
  // An address that was not tried may be the open one.
  const untried = seen.filter(({ outcome }) => outcome === 'untried');
  return judgeClosed(untried.length > 0 ? untried : seen, expected);
}
