// The one judge of a TCP port that took no connection.
import type { Codes, Context, FindingWith, Vantage } from '../../src/built-in.js';
import { nc } from './commands.js';
import { list } from './words.js';

export const CLOSED_PORT_CODES = {
  refused: 'fail',
  unreachable: 'fail',
  silent: 'fail',
} satisfies Codes;

export interface Closed {
  address: string;
  outcome: keyof typeof CLOSED_PORT_CODES | 'untried';
}

export type ClosedPortFinding = FindingWith<typeof CLOSED_PORT_CODES>;

interface Expected {
  target: string;
  vantage: Vantage;
  port: number;
  /** The opening of the message: what must be open, and to whom. */
  expectation: string;
  fix: string;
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
export function checkClosed(closed: Closed[], expected: Expected): ClosedPortFinding | undefined {
  const { target, vantage, port, expectation, fix } = expected;
  const telling = closed.find(({ outcome }) => outcome !== 'untried') ?? closed[0];
  if (!telling) return undefined;
  const seen = list(closed.map(({ address, outcome }) => `${address} ${SEEN[outcome]}`));
  const message = `${expectation}, but ${seen}.`;
  const base = { target, vantage, message, reproduce: nc(telling.address, port) };
  if (telling.outcome === 'untried') return { ...base, status: 'skip', unverified: true };
  return { ...base, status: 'problem', code: telling.outcome, fix, mayBeOurPath: true };
}

/** For a server that needs only one of its addresses open. Undefined when one is, or when it has none. */
export async function checkServerPort(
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
  return checkClosed(untried.length > 0 ? untried : seen, expected);
}
