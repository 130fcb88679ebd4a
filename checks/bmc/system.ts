import {
  defineBuiltIn,
  type Context,
  type Finding,
  type FindingBody,
  type RedfishProblem,
  type SystemReading,
} from '../../src/built-in.js';
import { groupBy } from '../../src/model/lists.js';
import { SERVICE_ROOT, type RedfishHost } from '../../src/model/redfish.js';
import { list, step } from '../shared/words.js';
import { flawsOf, HARDWARE_CODES, summaryOf } from './lib/hardware.js';
import {
  curlAs,
  failIfUsed,
  judgeProblem,
  PROBLEM_CODES,
  whyNoRedfish,
  withReadings,
  type HostReading,
} from './lib/redfish.js';

const MOST_OFFERED = 8;

/** bmc.login reports it. A failure stays one, for a run that leaves that check out. */
function withoutLogin(context: Context, host: RedfishHost, problem: RedfishProblem): FindingBody {
  const finding = judgeProblem(context, host, problem);
  return {
    ...finding,
    ...(finding.status === 'warn' && { status: 'skip', unverified: true }),
    dependsOn: [
      ...(finding.dependsOn ?? []),
      { check: 'bmc.login', target: problem.kind === 'held-back' ? undefined : host.server },
    ],
  };
}

function noSystem(
  context: Context,
  host: RedfishHost,
  { outcome, type, systems }: Extract<SystemReading, { systems: string[] }>,
): FindingBody {
  const { name, systemPath, bmc } = host;
  const isWhat =
    outcome === 'absent' ? 'its BMC does not have' : `is ${type ? `a ${type}, and not a` : 'no'} system`;
  return {
    status: failIfUsed(context, host),
    code: 'no-system',
    location: bmc.location,
    message: systemPath
      ? `The address of ${name} names ${systemPath}, which ${isWhat}.`
      : `The address of ${name} names no system, and its BMC has ${systems.length}.`,
    fix:
      systems.length > 0
        ? step(
            `End the address in ${systems.length > 1 ? `one of its ${systems.length} systems, such as` : 'its system'}:`,
            ...systems.slice(0, MOST_OFFERED),
          )
        : 'The BMC lists no system. Give the address of the BMC of this machine, and an account that may see it.',
    reproduce: curlAs(context, host, `${SERVICE_ROOT}Systems`),
  };
}

function judge(context: Context, { host, problem, system: reading }: HostReading): FindingBody[] {
  if (problem) return [withoutLogin(context, host, problem)];
  if (reading.outcome === 'unread') return [judgeProblem(context, host, reading.problem)];
  if (reading.outcome !== 'found') return [noSystem(context, host, reading)];
  const { system } = reading;
  const flaws = flawsOf(host, system).map(({ at, ...flaw }): FindingBody => {
    if (!at) return flaw;
    return {
      ...flaw,
      status: flaw.status === 'problem' ? failIfUsed(context, host) : flaw.status,
      location: context.install.locate(at),
      evidence: [summaryOf(system)],
      reproduce: curlAs(context, host, system.path),
    };
  });
  const isSound = flaws.every(({ status }) => status === 'skip');
  return isSound ? [{ status: 'pass', message: summaryOf(system) }, ...flaws] : flaws;
}

/** Hosts that need the same fix are one finding, whose target is their list in the config. */
function judgeAll(context: Context, readings: HostReading[]): Finding[] {
  const judged = readings.flatMap((reading) =>
    judge(context, reading).map((body) => ({ host: reading.host, body })),
  );
  const groups = groupBy([...judged.entries()], ([index, { host, body }]) =>
    body.fix && !body.dependsOn ? `${host.section} ${body.code} ${body.fix}` : String(index),
  );
  return [...groups.values()].map(([[, { host, body }], ...rest]): Finding => {
    const others = rest.map(([, each]) => each);
    if (others.length === 0) return { ...body, target: host.name, vantage: 'node' };
    return {
      ...body,
      target: host.section,
      vantage: 'node',
      message: `${body.message} Likewise ${list(others.map((each) => each.host.name))}.`,
      evidence: others.map((each) => each.body.message),
    };
  });
}

export default defineBuiltIn({
  id: 'bmc.system',
  title: 'Each Redfish address names a machine that can be installed',
  consequence: 'The host stays in "registration error", or a two-node cluster cannot fence it.',
  drawing: { place: 'BMCs' },
  codes: ['no-system', ...HARDWARE_CODES, ...PROBLEM_CODES],
  explain: {
    does: "With --allow bmc-login, reads each host's system, manager, virtual media and NICs, by the links that Ironic follows. Fails when the address names no system, or the scheme needs a virtual CD drive that the BMC lacks. Warns when no listed NIC has the boot MAC, and of too little memory, too few processors, a clock two hours off, and a boot mode that is not offered. For the hosts of an agent install it only warns. --verbose shows each host's model, power state, memory and MACs.",
    fix: 'End the address in the path of a system that the BMC lists, and give the MAC of the NIC that boots.',
    waive: 'The MAC warning, when the NIC is on a card that the BMC does not list.',
  },
  skip: whyNoRedfish,
  run: (context) => withReadings(context, (readings) => judgeAll(context, readings)),
});
