import { defineBuiltIn, type Context, type Finding, type LiveNode } from '../../src/built-in.js';
import { compareClock, describeDuration, FAIL_MS, WARN_MS } from '../shared/clocks.js';
import { eachNode } from './lib/each-node.js';

/** assisted-service compares the hosts' clocks in whole minutes, and allows four. */
const AGENT_SPREAD_MS = 5 * 60_000;
const FIX =
  'Give the nodes an NTP server, or set the clock and save it with "hwclock --systohc --utc". The firmware\'s clock must hold UTC.';

function gapBetween(a: LiveNode, b: LiveNode): number {
  return Math.abs(a.clockAheadMs - b.clockAheadMs);
}

/** The live system does not have the NTP servers that the install adds. */
function whyItMayBeSet({ cluster, agent }: Context): string | undefined {
  const isSet = cluster.method === 'agent' && agent?.value.additionalNTPSources?.length;
  return isSet ? 'The agent may still set the clock from additionalNTPSources.' : undefined;
}

/** Two clocks that are each near enough to this host's may be too far from each other. The worse one is blamed. */
function tooFarFrom({ cluster, liveNodes }: Context, live: LiveNode): LiveNode | undefined {
  if (cluster.method !== 'agent' || Math.abs(live.clockAheadMs) > FAIL_MS) return undefined;
  return liveNodes?.reached.find(
    (other) =>
      gapBetween(live, other) >= AGENT_SPREAD_MS &&
      Math.abs(other.clockAheadMs) <= Math.abs(live.clockAheadMs),
  );
}

function agreesWithMost({ liveNodes }: Context, live: LiveNode): boolean {
  const all = liveNodes?.reached ?? [];
  return all.filter((each) => gapBetween(each, live) <= WARN_MS).length > all.length / 2;
}

function checkNode(context: Context, live: LiveNode): Finding[] {
  const { node, clockAheadMs } = live;
  const { finding } = compareClock(node.label, `the clock of ${node.label}`, clockAheadMs);
  if (finding.status === 'pass') return [finding];
  const other = tooFarFrom(context, live);
  const survivable = other ? undefined : finding.survivable;
  const side = clockAheadMs > 0 ? 'ahead of' : 'behind';
  const apart = other
    ? `, and ${describeDuration(gapBetween(live, other))} ${side} that of ${other.node.label}`
    : '';
  const mayBeThisHost = agreesWithMost(context, live);
  return [
    {
      ...finding,
      vantage: undefined,
      location: node.location,
      message: `The clock of ${node.label} is ${describeDuration(clockAheadMs)} ${side} this host's${apart}.`,
      consequence: other && 'assisted-service refuses hosts whose clocks are 5 minutes apart.',
      survivable,
      uncertainty: survivable ? undefined : whyItMayBeSet(context),
      fix: mayBeThisHost
        ? `Check this host's clock first, and generate any Ignition files again if it was wrong. ${FIX}`
        : FIX,
      dependsOn: mayBeThisHost ? [{ check: 'time.clock', code: 'clock-differs' }] : [],
      reproduce: 'date -u',
    },
  ];
}

export default defineBuiltIn({
  id: 'node.clock',
  title: "Each node's clock agrees with this host's",
  consequence: 'Certificates seem to be expired or not yet valid, and the node does not join.',
  codes: { 'clock-differs': 'fail' },
  explain: {
    does: [
      "With --on-nodes, compares each node's clock with this host's, at whose time the cluster's certificates start.",
      'Fails when they differ by more than 4 minutes, and warns when they differ by more than 10 seconds.',
      'Fails when two hosts of an agent install are 5 minutes apart.',
      'Is inconclusive instead when agent-config.yaml has additionalNTPSources, from which the agent may set the clock.',
      "If most nodes agree with each other and time.clock finds this host's clock wrong, only that is reported.",
    ],
    fix: FIX,
    waive: 'When the clock is set before the install begins.',
  },
  ...eachNode(checkNode),
});
