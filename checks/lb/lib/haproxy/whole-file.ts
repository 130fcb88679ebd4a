// Checks that HAProxy would start with the file, and lists the lines that only HAProxy can judge.
import type { Context, Finding, Location } from '../../../../src/built-in.js';
import type { ClusterPort } from '../../../../src/cluster/haproxy/cluster-ports.js';
import type { HaproxyFile } from '../../../../src/formats/haproxy/types.js';
import { distinct, groupBy } from '../../../../src/util/lists.js';
import { lineOf } from '../../../../src/util/location.js';
import { quote } from '../../../shared/commands.js';
import { unverified } from '../../../shared/findings.js';
import { list } from '../../../shared/words.js';

function checkCommand({ file }: HaproxyFile): string {
  return `haproxy -c -f ${quote(file)}`;
}

/** One finding, since a wrong line often makes the lines below it wrong too. */
export async function checkStart(
  { offline, probes }: Context,
  file: HaproxyFile,
  [api]: ClusterPort[],
  reported: Finding[],
): Promise<Finding[]> {
  // A backend that this cluster lacks has a finding of its own.
  const explained = reported.flatMap(({ code, location }) =>
    code === 'no-backend' && location ? lineOf(location) : [],
  );
  const refusals = file.refusals.filter(({ location }) => !explained.includes(lineOf(location)));
  const first = refusals.find((each) => !each.uncertainty && !each.since) ?? refusals[0];
  if (!first) return [];
  const address = offline ? undefined : api?.addresses[0];
  const mayStart = first.since ?? first.uncertainty;
  const isRunning = mayStart && address && (await probes.node.tcp(address, 6443)) === 'connected';
  return [
    {
      status: 'problem',
      code: 'would-not-start',
      target: 'file',
      message: `HAProxy${first.since ? ` ${first.since} or later` : ''} would not start with this file: ${first.cause}.`,
      consequence: 'Once HAProxy is restarted, no port of the load balancer answers.',
      uncertainty: isRunning ? undefined : first.uncertainty,
      survivable: isRunning ? 'HAProxy is running now, but may not come back after a restart.' : undefined,
      location: first.location,
      evidence: refusals
        .filter((each) => each !== first)
        .slice(0, 5)
        .map(({ cause, location }) => `${lineOf(location)}: ${cause}.`),
      fix: 'Correct the line, and restart HAProxy.',
      reproduce: checkCommand(file),
    },
  ];
}

/** Those in `global`, and in the port's sections and their defaults. */
export function unknownLinesOf(file: HaproxyFile, { route }: ClusterPort): Location[] {
  return route ? [file, route.frontend, route.backend].flatMap((each) => each?.unknownLines ?? []) : [];
}

/** One result for each section. */
export function checkUnknownLines(file: HaproxyFile, clusterPorts: ClusterPort[]): Finding[] {
  const lines = distinct(clusterPorts.flatMap((each) => unknownLinesOf(file, each)));
  const step = `Run "${checkCommand(file)}", and look those lines up in HAProxy's manual.`;
  return [...groupBy(lines, ({ path }) => path)].map(([section, locations]) => ({
    ...unverified(
      section,
      `We cannot tell what HAProxy makes of ${list(distinct(locations.map(lineOf)))}.`,
      step,
    ),
    location: locations[0],
    reproduce: checkCommand(file),
  }));
}
