import { defineBuiltIn, type Cause, type Context, type Finding } from '../../src/built-in.js';
import { groupBy } from '../../src/util/lists.js';
import { checkProblem, REDFISH_CODES, whyNoRedfish, withReadings, type HostReading } from './lib/redfish.js';

function judge(context: Context, { host, problem }: HostReading): Finding {
  const base = { target: host.server, vantage: 'node' } as const;
  return problem
    ? { ...base, ...checkProblem(context, host, problem) }
    : { ...base, status: 'pass', message: `Logged in as ${host.username}.` };
}

/** A wrong password is one cause, however many hosts share it. */
function checkPassword(context: Context, readings: HostReading[]): Finding[] {
  const logins = [...groupBy(readings, ({ host }) => `${host.server} ${host.username}`).values()].map(
    (alike) => alike.find(({ problem }) => problem) ?? alike[0],
  );
  const findings = logins.map((reading) => judge(context, reading));
  const rejections = findings.filter(({ code }) => code === 'rejected');
  const causes = rejections.map(({ target }): Cause => ({ check: 'bmc.login', target, code: 'rejected' }));
  return findings.map((finding, index) => {
    if (logins[index]?.problem?.kind === 'held-back') return { ...finding, dependsOn: causes };
    return rejections.includes(finding)
      ? { ...finding, dependsOn: causes.slice(0, rejections.indexOf(finding)) }
      : finding;
  });
}

export default defineBuiltIn({
  id: 'bmc.login',
  title: 'Each Redfish BMC accepts its login',
  consequence: 'The host stays in "registration error", or a two-node cluster cannot fence it.',
  needsLogin: 'bmc',
  drawing: { place: 'BMCs' },
  codes: REDFISH_CODES,
  explain: {
    does: 'With --allow bmc-login, logs in to each Redfish BMC of a bare-metal host or of two-node fencing, by one GET with Basic authentication. A login that is rejected or unanswered is never repeated, and after two such failures of one password the rest are not tried. A BMC that is alive gets 6 times --timeout for each request; if it never answers, or cannot be read, that is inconclusive. For the hosts of an agent install it warns. Skipping it withholds the login from bmc.system too.',
    fix: "Correct the host's user name or password.",
    waive: 'When the BMC has Basic authentication turned off, and takes the login for a session.',
  },
  skip: whyNoRedfish,
  run: (context) =>
    withReadings(context, (readings) =>
      [...groupBy(readings, ({ host }) => host.password ?? '').values()].flatMap((sharing) =>
        checkPassword(context, sharing),
      ),
    ),
});
