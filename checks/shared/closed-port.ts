// The finding for a TCP port that accepts no connection.
import type { Codes, Context, FindingWith, Vantage } from '../../src/built-in.js';
import { nc } from './commands.js';
import { list } from './words.js';

export const CLOSED_PORT_CODES = {
  refused: 'fail',
  unreachable: 'fail',
  silent: 'fail',
} satisfies Codes;

export interface ClosedAddress {
  address: string;
  outcome: keyof typeof CLOSED_PORT_CODES | 'untried';
}

type ClosedPortFinding = FindingWith<typeof CLOSED_PORT_CODES>;

interface ExpectedPort {
  target: string;
  vantage: Vantage;
  port: number;
  /** The start of the message: what must be open, and to whom. */
  expectation: string;
  fix: string;
}

const OUTCOME_WORDS: Record<ClosedAddress['outcome'], string> = {
  refused: 'refuses the connection',
  unreachable: 'is unreachable (no route, or a firewall rejects the connection)',
  silent: 'does not answer',
  untried: 'was not tried, since nothing else answers',
};

export function isClosed<Attempt extends { outcome: string }>(
  attempt: Attempt,
): attempt is Attempt & Pick<ClosedAddress, 'outcome'> {
  return attempt.outcome in OUTCOME_WORDS;
}

/** Undefined when nothing is closed. An address that was not tried proves nothing, so it is never a failure. */
export function closedPortFinding(
  closed: ClosedAddress[],
  expected: ExpectedPort,
): ClosedPortFinding | undefined {
  const { target, vantage, port, expectation, fix } = expected;
  const decisive = closed.find(({ outcome }) => outcome !== 'untried') ?? closed[0];
  if (!decisive) return undefined;
  const outcomes = list(closed.map(({ address, outcome }) => `${address} ${OUTCOME_WORDS[outcome]}`));
  const message = `${expectation}, but ${outcomes}.`;
  const base = { target, vantage, message, reproduce: nc(decisive.address, port) };
  if (decisive.outcome === 'untried') return { ...base, status: 'skip', unverified: true };
  return { ...base, status: 'problem', code: decisive.outcome, fix, mayBeOurPath: true };
}

/** For a server that needs only one of its addresses open. Undefined when one is open, or the server has no address. */
export async function checkServerPort(
  { probes }: Context,
  host: string,
  expected: ExpectedPort,
): Promise<ClosedPortFinding | undefined> {
  const { vantage, port } = expected;
  const { addresses } = await probes[vantage].resolve(host);
  const attempts = await Promise.all(
    addresses.map(async (address) => ({ address, outcome: await probes[vantage].tcp(address, port) })),
  );
  if (!attempts.every(isClosed)) return undefined;
  // An address that was not tried may be the open one.
  const untried = attempts.filter(({ outcome }) => outcome === 'untried');
  return closedPortFinding(untried.length > 0 ? untried : attempts, expected);
}
