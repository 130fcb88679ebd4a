import {
  defineBuiltIn,
  type Context,
  type Finding,
  type RedfishProblem,
  type SystemReading,
} from '../../src/built-in.js';
import { SERVICE_ROOT, type RedfishHost } from '../../src/cluster/redfish.js';
import { STEPS } from '../../src/results/steps.js';
import { passed, unverified } from '../shared/findings.js';
import { step } from '../shared/words.js';
import { checkHardware, HARDWARE_CODES, summaryOf } from './lib/hardware.js';
import {
  checkProblem,
  curlAs,
  REDFISH_CODES,
  unlessUsed,
  whyNoRedfish,
  withReadings,
  type HostReading,
} from './lib/redfish.js';

const MOST_OFFERED = 8;

/** bmc.login reports it. A failure stays one, for a run that leaves that check out. */
function withoutLogin(context: Context, host: RedfishHost, problem: RedfishProblem): Finding {
  const finding = checkProblem(context, host, problem);
  return {
    ...(finding.survivable ? unverified(host.name, finding.message, STEPS.fixFirst) : finding),
    dependsOn: [
      ...(finding.dependsOn ?? []),
      { check: 'bmc.login', target: host.server },
      ...(problem.kind === 'held-back' ? [{ check: 'bmc.login', code: 'rejected' } as const] : []),
    ],
  };
}

function noSystem(
  context: Context,
  host: RedfishHost,
  { outcome, type, systems }: Extract<SystemReading, { systems: string[] }>,
): Finding {
  const { name, systemPath, bmc } = host;
  const isWhat =
    outcome === 'absent' ? 'its BMC does not have' : `is ${type ? `a ${type}, and not a` : 'no'} system`;
  return {
    status: 'problem',
    target: name,
    survivable: unlessUsed(context, host),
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

function judge(context: Context, { host, problem, system: reading }: HostReading): Finding[] {
  if (problem) return [withoutLogin(context, host, problem)];
  if (reading.outcome === 'unread') return [checkProblem(context, host, reading.problem)];
  if (reading.outcome !== 'found') return [noSystem(context, host, reading)];
  const { system } = reading;
  const seen = { evidence: [summaryOf(system)], reproduce: curlAs(context, host, system.path) };
  const findings = checkHardware(context, host, system);
  return findings.every(({ status }) => status === 'skip')
    ? [passed(host.name, summaryOf(system)), ...findings]
    : findings.map((finding) => ({ ...finding, ...seen }));
}

export default defineBuiltIn({
  id: 'bmc.system',
  title: 'Each Redfish address names a machine that can be installed',
  consequence: 'The host stays in "registration error", or a two-node cluster cannot fence it.',
  drawing: { place: 'BMCs' },
  codes: { 'no-system': 'fail', ...HARDWARE_CODES, ...REDFISH_CODES },
  explain: {
    does: "With --allow bmc-login, reads each host's system, manager, virtual media and NICs, by the links that Ironic follows. Fails when the address names no system, the scheme needs a virtual CD drive that the BMC lacks, or the boot mode is not offered. A boot MAC that no listed NIC has, too little memory and too few processors are inconclusive. A clock two hours off warns. For the hosts of an agent install, all but the size only warn. --verbose shows each host's model, power state, memory and MACs.",
    fix: 'End the address in the path of a system that the BMC lists, and give the MAC of the NIC that boots.',
    waive: 'The boot MAC, when the NIC is on a card that the BMC does not list.',
  },
  skip: whyNoRedfish,
  run: (context) =>
    withReadings(context, (readings) =>
      readings.flatMap((reading) =>
        judge(context, reading).map((finding) => ({
          ...finding,
          target: reading.host.name,
          vantage: 'node',
        })),
      ),
    ),
});
