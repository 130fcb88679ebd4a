// An NTP server, as the nodes' chronyd will judge it.
import type { Codes, Connection, Context, FindingBody } from '../../../src/built-in.js';
import { STEPS } from '../../../src/results/steps.js';
import { quote } from '../../shared/commands.js';
import { unverified } from '../../shared/findings.js';
import { checkHostName, HOST_NAME_CODES } from '../../shared/host-name.js';
import { compareClock, describeDuration, type ClockReading } from './compare.js';

type Seen = Awaited<ReturnType<Context['probes']['ntp']>>;

/** chronyd's default `maxdistance`. A node's own chrony.conf may raise it, so more only warns. */
const MAX_DISTANCE_MS = 3000;
const NO_SOURCE =
  "The nodes take no time from it. If their clocks are apart, they refuse each other's certificates.";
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

/** The nodes' clocks may be right without it, so none of these fails. */
export const NTP_CODES: Codes = {
  ...Object.fromEntries(
    [...Object.keys(NO_TIME).map((cause) => `ntp-${cause}`), ...Object.keys(HOST_NAME_CODES)].map((code) => [
      code,
      'inconclusive',
    ]),
  ),
  'ntp-too-distant': 'warn',
};

function isTooDistant({ distanceMs = 0 }: Seen): boolean {
  return distanceMs > MAX_DISTANCE_MS;
}

function tooDistant(host: string, { distanceMs = 0 }: Seen): FindingBody {
  return {
    status: 'problem',
    code: 'ntp-too-distant',
    message: `The NTP server ${host} says that its time may be ${describeDuration(distanceMs)} off (its root distance), and chronyd refuses more than 3 s.`,
    consequence:
      'The install usually finishes, but the nodes take no time from it, and their clocks drift apart.',
    fix: "Synchronise it with a better source; a Windows server on its own clock claims 10 s until LocalClockDispersion is 0. Or raise maxdistance in the nodes' chrony.conf with a MachineConfig.",
  };
}

function noTime(
  { host, target }: Connection,
  { outcome, kiss }: Exclude<Seen, { outcome: 'answered' }>,
): FindingBody {
  if (kiss === 'RATE')
    return unverified(
      target,
      'The NTP server limits how often it is asked; run the check again in a minute.',
    );
  if (outcome === 'no-udp')
    return unverified(target, 'NTP needs UDP, which --via does not carry.', STEPS.udp);
  if (outcome === 'untried')
    return unverified(target, 'Not tried, since nothing else answers.', STEPS.fixFirst);
  const cause = kiss === 'DENY' || kiss === 'RSTR' ? 'denied' : outcome;
  const [conduct, fix] = NO_TIME[cause];
  const message = `The NTP server ${host} ${conduct}.`;
  const mayBeOurPath = ['silent', 'closed', 'denied'].includes(cause);
  return {
    status: 'problem',
    unverified: true,
    code: `ntp-${cause}`,
    mayBeOurPath,
    message,
    consequence: NO_SOURCE,
    fix,
  };
}

export async function readNtpServer(context: Context, connection: Connection): Promise<ClockReading[]> {
  const { host, target, location } = connection;
  const { addresses } = await context.probes.node.resolve(host);
  // The name of a pool has many addresses, and a client needs only one.
  const replies = await Promise.all(
    addresses.slice(0, 2).map(async (address) => ({ address, ...(await context.probes.ntp(address)) })),
  );
  const answers = replies.filter(({ outcome }) => outcome === 'answered');
  const seen = answers.find((each) => !isTooDistant(each)) ?? answers[0] ?? replies[0];
  if (!seen) {
    const named = await checkHostName(context, connection, ['node']);
    return [{ finding: { ...named, target, unverified: true, consequence: NO_SOURCE } }];
  }
  const reproduce = `chronyd -Q -t 5 ${quote(`server ${seen.address} iburst maxsamples 1`)}`;
  const base = { target, location, vantage: 'node', reproduce } as const;
  if (seen.outcome !== 'answered') return [{ finding: { ...base, ...noTime(connection, seen) } }];
  const { finding, aheadMs } = compareClock(target, `the NTP server ${host}`, seen.aheadMs, reproduce);
  const reading = { finding: { ...finding, location }, aheadMs };
  return isTooDistant(seen) ? [reading, { finding: { ...base, ...tooDistant(host, seen) } }] : [reading];
}

function whyNotNeeded({ cluster }: Context, servers: ClockReading[][]): string | undefined {
  if (servers.some((readings) => readings.every(({ aheadMs }) => aheadMs !== undefined)))
    return 'The nodes take their time from another of the NTP servers.';
  return cluster.platform === 'baremetal' && cluster.method === 'ipi'
    ? undefined
    : 'The install usually finishes on the clocks that the nodes start with, but they drift apart later.';
}

/** Only bare-metal IPI is documented to need a time server. */
export async function readNtpServers(context: Context): Promise<ClockReading[]> {
  const connections = context.flows.connections.filter(({ kind }) => kind === 'ntp');
  const servers = await Promise.all(connections.map((each) => readNtpServer(context, each)));
  const survivable = whyNotNeeded(context, servers);
  return servers
    .flat()
    .map((reading) =>
      reading.aheadMs === undefined ? { finding: { ...reading.finding, survivable } } : reading,
    );
}
