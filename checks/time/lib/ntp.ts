// An NTP server, as the nodes' chronyd will judge it.
import type { Connection, Context, FindingBody } from '../../../src/built-in.js';
import { quote } from '../../shared/commands.js';
import { judgeHostName } from '../../shared/host-name.js';
import { compare, span, type Reading } from './compare.js';

type Seen = Awaited<ReturnType<Context['probes']['ntp']>>;

/** chronyd's default `maxdistance`. A node's own chrony.conf may raise it, so more only warns. */
const MAX_DISTANCE_MS = 3000;
const NO_SOURCE =
  'The nodes take no time from it, so their clocks drift apart unless another server serves them.';
const OPEN_IT = 'Let it serve the machine network, and open UDP port 123 to it.';

const NO_TIME = {
  silent: ['does not answer', OPEN_IT],
  closed: ['has nothing on UDP port 123', OPEN_IT],
  malformed: ['sends replies that are not NTP', OPEN_IT],
  denied: ['turns this host away', 'Allow the machine network in its access rules.'],
  unsynchronised: [
    'says that it is not synchronised',
    'Give it a time source that it can reach; "chronyc sources" on it shows which do. On a site with none, add "local stratum 10" to its chrony.conf and restart chronyd.',
  ],
};
const UNASKED = {
  'no-udp': 'NTP needs UDP, which --via does not carry; run the check on a host in the machine network.',
  untried: 'Not tried, since nothing else answers; run the check again once something does.',
  limited: 'The NTP server limits how often it is asked; run the check again in a minute.',
};

export const NTP_CODES = [...Object.keys(NO_TIME), 'untried', 'too-distant'].map((code) => `ntp-${code}`);

function isTooDistant({ distanceMs = 0 }: Seen): boolean {
  return distanceMs > MAX_DISTANCE_MS;
}

function tooDistant(host: string, { distanceMs = 0 }: Seen): FindingBody {
  return {
    status: 'warn',
    code: 'ntp-too-distant',
    message: `The NTP server ${host} says that its time may be ${span(distanceMs)} off (its root distance), and chronyd refuses more than 3 s.`,
    consequence: NO_SOURCE,
    fix: "Synchronise it with a better source; a Windows server on its own clock claims 10 s until LocalClockDispersion is 0. Or raise maxdistance in the nodes' chrony.conf with a MachineConfig.",
  };
}

function noTime(host: string, { outcome, kiss }: Exclude<Seen, { outcome: 'answered' }>): FindingBody {
  const skip = { status: 'skip', unverified: true } as const;
  if (kiss === 'RATE') return { ...skip, message: UNASKED.limited };
  if (outcome === 'no-udp') return { ...skip, message: UNASKED[outcome] };
  if (outcome === 'untried') return { ...skip, code: 'ntp-untried', message: UNASKED[outcome] };
  const cause = kiss === 'DENY' || kiss === 'RSTR' ? 'denied' : outcome;
  const [conduct, fix] = NO_TIME[cause];
  const message = `The NTP server ${host} ${conduct}.`;
  return { status: 'warn', unverified: true, code: `ntp-${cause}`, message, consequence: NO_SOURCE, fix };
}

export async function fromNtp(context: Context, connection: Connection): Promise<Reading[]> {
  const { host, target, location } = connection;
  const { addresses } = await context.probes.node.resolve(host);
  // The name of a pool has many addresses, and a client needs only one.
  const replies = await Promise.all(
    addresses.slice(0, 2).map(async (address) => ({ address, ...(await context.probes.ntp(address)) })),
  );
  const answers = replies.filter(({ outcome }) => outcome === 'answered');
  const seen = answers.find((each) => !isTooDistant(each)) ?? answers[0] ?? replies[0];
  if (!seen) {
    const named = await judgeHostName(context, connection, ['node']);
    return [{ ...named, target, status: named.status === 'skip' ? 'skip' : 'warn', unverified: true }];
  }
  const reproduce = `chronyd -Q -t 5 ${quote(`server ${seen.address} iburst maxsamples 1`)}`;
  const base = { target, location, vantage: 'node', reproduce } as const;
  if (seen.outcome !== 'answered') return [{ ...base, ...noTime(host, seen) }];
  const reading = { ...compare(target, `the NTP server ${host}`, seen.aheadMs, reproduce), location };
  return isTooDistant(seen) ? [reading, { ...base, ...tooDistant(host, seen) }] : [reading];
}
