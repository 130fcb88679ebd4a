import type { Check, CheckContext } from '../api.js';
import type { Report } from '../model/report.js';
import { openProbes } from '../probes/create-probes.js';
import type { Host, RejectedLogins } from '../probes/host.js';
import { describeSite, findDnsSetup } from '../probes/site.js';
import { assembleReport } from './assemble.js';
import type { PreflightOptions } from './options.js';
import type { Prepared, Runtime } from './prepare.js';
import { cleanDeep } from './redact.js';
import { runCheck, WHOLE_CLUSTER } from './run-check.js';
import { isNamed } from './select.js';

const DEFAULT_TIMEOUT_MS = 5000;
/** A check may make several probes in turn, so it gets this many timeouts before it counts as hung. */
const TIMEOUTS_PER_CHECK = 12;
const SHORTEST_DEADLINE_MS = 5000;

const OUTSIDE =
  'This host is outside the machine network, so paths that a site may open to nodes alone only warn.';

export interface RoundSetup {
  prepared: Prepared;
  checks: Check[];
  exclusions: Map<Check, string>;
  rejectedLogins: RejectedLogins;
}

function withoutNetwork(host: Host): Host {
  const refuse = (): Promise<never> => Promise.reject(new Error('it used the network despite --offline'));
  return { ...host, dialer: { tcp: refuse, udp: refuse }, lookup: refuse };
}

/** Runs every selected check once, all at the same time, over fresh probes. */
export async function runRound(
  setup: RoundSetup,
  options: PreflightOptions,
  runtime: Runtime,
): Promise<Report> {
  const { prepared, checks, exclusions, rejectedLogins } = setup;
  const { cluster, settings, flows } = prepared;
  const { offline = false, strict = false, timeoutMs = DEFAULT_TIMEOUT_MS, signal } = options;
  const host = offline ? withoutNetwork(runtime.host) : runtime.host;
  const dns = findDnsSetup(cluster, settings, host, "this host's");
  const mayLogInToVCenter = !isNamed('vsphere.login', options.skip ?? []);
  const places = { directory: prepared.directory, cwd: runtime.cwd };
  const opened = await openProbes({
    cluster,
    host,
    dns,
    timeoutMs,
    rejectedLogins,
    mayLogInToVCenter,
    ...places,
  });
  const { probes } = opened;
  const site = describeSite(cluster, dns, host, probes.node);
  const context: CheckContext = {
    cluster,
    flows,
    settings,
    site,
    probes,
    offline,
    now: () => new Date(host.now()),
  };

  const deadlineMs = Math.max(TIMEOUTS_PER_CHECK * timeoutMs, SHORTEST_DEADLINE_MS);
  let stop: (reason?: unknown) => void = () => {};
  const deadline = new Promise<never>((_, reject) => (stop = reject));
  deadline.catch(() => {});
  const timer = setTimeout(
    () => stop(new Error(`it did not finish within ${deadlineMs / 1000} s`)),
    deadlineMs,
  );
  signal?.addEventListener('abort', stop);
  try {
    signal?.throwIfAborted();
    const selected = checks.filter((check) => !exclusions.has(check));
    runtime.onProgress?.({ type: 'round-started', checks: selected.map(({ id }) => id) });
    const outcomes = await Promise.all(
      selected.map(async (check) => {
        const found = await runCheck(check, context, deadline);
        if (!signal?.aborted) runtime.onProgress?.({ type: 'check-finished', check: check.id });
        return found;
      }),
    );
    signal?.throwIfAborted();

    const excluded = [...exclusions]
      .filter(([check]) => check.skip?.(context) === undefined)
      .map(([check, reason]) => ({ check: check.id, target: WHOLE_CLUSTER, reason }));
    const assumptions = [...prepared.assumptions];
    if (!offline) assumptions.push(dns.assumption);
    if (!offline && site.wasFoundOutside()) assumptions.push(OUTSIDE);
    const report = assembleReport({ cluster, outcomes: outcomes.flat(), excluded, assumptions, strict });
    return cleanDeep(report, prepared.redact);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', stop);
    await opened.close();
  }
}
