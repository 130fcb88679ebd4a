import { defineBuiltIn, type Context, type Connection, type Finding } from '../../src/built-in.js';
import { quote } from '../shared/commands.js';
import { judgeHostName, HOST_NAME_CODES } from '../shared/host-name.js';
import { unreadVCenter } from '../vsphere/lib/vcenter.js';

const WARN_MS = 10_000;
const FAIL_MS = 4 * 60_000;
/** A Date header is coarse, and a cache may have held it. */
const HEADER_WARN_MS = 2 * 60_000;

/** A finding, and how far that clock is ahead of this host's where it could be read. */
type Reading = Finding & { aheadMs?: number };

const NO_TIME = {
  silent: 'does not answer',
  closed: 'has nothing on UDP port 123',
  malformed: 'sends replies that are not NTP',
  unsynchronised: 'says that it is not synchronised',
  untried: 'was not tried, since nothing else answers',
};

function span(ms: number): string {
  const seconds = Math.round(Math.abs(ms) / 1000);
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} minutes` : `${Math.round(seconds / 3600)} hours`;
}

function compare(target: string, clock: string, aheadMs: number, reproduce?: string): Reading {
  const gap = Math.abs(aheadMs);
  if (gap <= WARN_MS) return { status: 'pass', target, aheadMs, message: `This host agrees with ${clock}.` };
  return {
    status: gap > FAIL_MS ? 'fail' : 'warn',
    target,
    aheadMs,
    vantage: 'installer',
    code: 'clock-differs',
    message: `This host's clock is ${span(aheadMs)} ${aheadMs > 0 ? 'behind' : 'ahead of'} ${clock}.`,
    fix: 'Have both take their time from the same NTP server. Then generate any Ignition files again.',
    reproduce,
  };
}

async function fromNtp(context: Context, connection: Connection): Promise<Reading> {
  const { host, target, location } = connection;
  const { addresses } = await context.probes.node.resolve(host);
  if (!addresses[0])
    return {
      ...(await judgeHostName(context, connection, ['node'])),
      target,
      status: 'warn',
      unverified: true,
    };
  // The name of a pool has many addresses, and a client needs only one.
  const replies = await Promise.all(addresses.slice(0, 2).map((address) => context.probes.ntp(address)));
  const seen = replies.find(({ outcome }) => outcome === 'answered') ?? replies[0] ?? { outcome: 'untried' };
  const reproduce = `chronyd -Q -t 5 ${quote(`server ${addresses[0]} iburst maxsamples 1`)}`;
  if (seen.outcome === 'answered')
    return { ...compare(target, `the NTP server ${host}`, seen.aheadMs, reproduce), location };
  if (seen.outcome === 'no-udp')
    return {
      status: 'skip',
      target,
      unverified: true,
      message: 'NTP needs UDP, which --via does not carry.',
    };
  return {
    status: 'warn',
    unverified: true,
    target,
    location,
    vantage: 'node',
    code: `ntp-${seen.outcome}`,
    message: `The NTP server ${host} ${NO_TIME[seen.outcome]}.`,
    fix: 'Let it serve the machine network, and open UDP port 123 to it.',
    reproduce,
  };
}

async function fromVCenters(context: Context): Promise<Reading[]> {
  return Promise.all(
    context.cluster.vcenters.map(async (vcenter): Promise<Reading> => {
      const { value, problem } = await context.probes.vcenter(vcenter.server).clock();
      if (problem) return { ...unreadVCenter(context, vcenter, problem), status: 'skip' };
      return compare(vcenter.server, `vCenter ${vcenter.server}`, value);
    }),
  );
}

/** From a reply that the registry checks get anyway. */
async function fromDateHeader(context: Context): Promise<Reading[]> {
  const registry = context.flows.connections.find(
    ({ kind, host }) => kind === 'mirror' || (kind === 'egress' && host === 'quay.io'),
  );
  const { response } = registry ? await context.probes.node.http(registry.url) : {};
  const aheadMs = Date.parse(response?.headers.date ?? '') - context.now().getTime();
  if (!registry || Number.isNaN(aheadMs)) return [];
  const reading = compare(
    registry.target,
    `the Date header from ${registry.host}`,
    Math.abs(aheadMs) > HEADER_WARN_MS ? aheadMs : 0,
  );
  return [reading.status === 'pass' ? reading : { ...reading, status: 'warn', code: 'date-header-differs' }];
}

export default defineBuiltIn({
  id: 'time.clock',
  title: "This host's clock agrees with the site's",
  consequence:
    "The cluster's certificates start at this host's time, so the nodes see them as not yet valid or as expired.",
  codes: [
    'clock-differs',
    'date-header-differs',
    'vcenter-unreadable',
    ...Object.keys(NO_TIME).map((outcome) => `ntp-${outcome}`),
    ...HOST_NAME_CODES,
  ],
  nodePaths: ['ntp'],
  explain: {
    does: "Compares this host's clock with each NTP server that the inputs name, and with vCenter. More than 4 minutes fails, and more than 10 seconds warns, as does a silent NTP server. With neither, a registry's Date header that is minutes off warns.",
    fix: 'Synchronise this host, vCenter and the nodes with one NTP server. Name it under ntpServers in the settings.',
    waive: 'When the NTP server answers only the nodes.',
  },
  symptoms: [
    {
      pattern: /current time \S+ is before/,
      cause: 'The clocks of the installer host and the nodes differ.',
      likelihood: 'likely',
    },
  ],
  async run(context) {
    const servers = context.flows.connections.filter(({ kind }) => kind === 'ntp');
    const [ntp, vcenters, header] = await Promise.all([
      Promise.all(servers.map((each) => fromNtp(context, each))),
      fromVCenters(context),
      fromDateHeader(context),
    ]);
    const { via } = context.site;
    const exact = [
      ...ntp,
      ...vcenters,
      ...(via ? [compare('via', `that of ${via.name}`, via.clockAheadMs)] : []),
    ];
    const readings = exact.some(({ aheadMs }) => aheadMs !== undefined) ? exact : [...exact, ...header];
    if (readings.length === 0)
      return [
        {
          status: 'skip',
          target: 'ntpServers',
          message: 'No clock to compare with. Name an NTP server under ntpServers in the settings.',
        },
      ];
    // Clocks that agree with each other show one wrong clock: this host's.
    return readings.map(({ aheadMs, ...finding }, index) => {
      if (aheadMs === undefined) return finding;
      const same = readings
        .slice(0, index)
        .find((other) => other.aheadMs !== undefined && Math.abs(other.aheadMs - aheadMs) <= WARN_MS);
      return same ? { ...finding, dependsOn: [{ check: 'time.clock', target: same.target }] } : finding;
    });
  },
});
