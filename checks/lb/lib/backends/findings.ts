// What the stand-ins' replies say of one listener's pool.
import type { Cause, Context, Finding, FindingBody, Pool } from '../../../../src/built-in.js';
import { STEPS } from '../../../../src/results/steps.js';
import { hostPort } from '../../../../src/util/addresses.js';
import { distinct } from '../../../../src/util/lists.js';
import { curlUrl } from '../../../shared/commands.js';
import { askListenServer, type ListenReply } from '../../../shared/listen/ask.js';
import { list } from '../../../shared/words.js';
import type { BackendNode, Listener, Sample } from './samples.js';

const ONE_AT_A_TIME =
  'To prove a member that gets no connection, run "ocp-preflight listen" on its address alone, with --address, and check again.';
const LIST_NODES = 'List every node and its role in the settings, to have each pool accounted for.';

/** The members that the listener never led to. */
interface Unreached {
  /** No stand-in runs there. */
  absent: BackendNode[];
  /** The balancer's health checks show that it is in the pool. */
  checked: BackendNode[];
  /** It stands in, and nothing shows that it is in the pool. */
  missing: BackendNode[];
}

function labels(members: BackendNode[]): string {
  return list(members.map(({ label }) => label));
}

function reachedIn({ replies }: Sample): string[] {
  return distinct(replies.map(({ address }) => address)).sort();
}

/** The router's health port serves both 80 and 443. */
function sharesHealthPort({ port, healthCheck }: Pool): boolean {
  return healthCheck.port !== port;
}

function isHealthChecked({ healthChecked }: ListenReply, { healthCheck }: Pool): boolean {
  return healthChecked.includes(healthCheck.port);
}

/** Another program has the pool's port or its health port there, so the balancer is not to blame. */
export function skipsPool({ skipped }: Pick<ListenReply, 'skipped'>, { port, healthCheck }: Pool): boolean {
  return Array.isArray(skipped) && [port, healthCheck.port].some((each) => skipped.includes(`${each}/tcp`));
}

/** The finding that the listener's port itself is shut, or does not pass TLS through. */
export function portCause({ connection: { kind, target } }: Listener): Cause {
  return { check: kind === 'ingress' || kind === 'machine-config' ? `lb.${kind}` : 'lb.api', target };
}

export function curlLoop({ connection, address, pool }: Listener): string {
  const url = curlUrl(`${connection.protocol}://${hostPort(address, pool.port)}/ocp-preflight`);
  return `for i in $(seq 10); do curl -sk --noproxy '*' ${url}; done`;
}

async function sortUnreached(context: Context, seen: Sample, heard: ListenReply[]): Promise<Unreached> {
  const { pool, members } = seen;
  const reached = reachedIn(seen);
  // A shared health port speaks for a pool only where persistence hides the members.
  const trustsHealthChecks = !sharesHealthPort(pool) || reached.length === 1;
  const stateOf = async ({ addresses }: BackendNode): Promise<keyof Unreached | 'reached'> => {
    if (addresses.some((each) => reached.includes(each))) return 'reached';
    // On any port, a member says whether it stands in at all, and whether the balancer checks on it.
    const direct = addresses[0] ? await askListenServer(context, addresses[0], pool.port, -1) : undefined;
    const reply = direct ?? heard.findLast(({ address }) => addresses.includes(address));
    if (!reply || skipsPool(reply, pool)) return 'absent';
    return trustsHealthChecks && isHealthChecked(reply, pool) ? 'checked' : 'missing';
  };
  const states = await Promise.all(members.map(stateOf));
  const those = (state: keyof Unreached): BackendNode[] =>
    members.filter((_, index) => states[index] === state);
  return { absent: those('absent'), checked: those('checked'), missing: those('missing') };
}

/** A sound set-up that would also never lead to these members. */
function soundLookalike(seen: Sample, missing: BackendNode[]): string | undefined {
  const { pool, replies } = seen;
  // Had they been in the pool, they would have had health checks too.
  if (replies.some((reply) => isHealthChecked(reply, pool))) return undefined;
  // HAProxy resets a plain TCP check before the handshake ends, so no stand-in ever sees one.
  if (reachedIn(seen).length === 1) return 'persistence by source';
  if (replies.length > 0 && missing.every(({ role }) => role === 'bootstrap')) return 'a backup member';
  return undefined;
}

function wrongPort(seen: Sample): FindingBody | undefined {
  const { port } = seen.pool;
  const astray = seen.replies.find((reply) => reply.port !== port);
  if (!astray) return undefined;
  return {
    status: 'problem',
    code: 'wrong-port',
    message: `Port ${port} of the balancer (${seen.address}) must lead to port ${port} of its members, but leads to port ${astray.port}.`,
    fix: `Set the members of that listener to port ${port}.`,
    reproduce: curlLoop(seen),
  };
}

function missingMembers(seen: Sample, { missing }: Unreached): FindingBody | undefined {
  if (missing.length === 0) return undefined;
  const { port } = seen.pool;
  const opening = `Port ${port} of the balancer (${seen.address}) never leads to ${labels(missing)}`;
  const lookalike = soundLookalike(seen, missing);
  if (lookalike) {
    const message = `${opening}, though ${lookalike} would look the same.`;
    return { status: 'skip', unverified: true, message, step: ONE_AT_A_TIME };
  }
  return {
    status: 'problem',
    code: 'member-missing',
    message: `${opening}.`,
    mayBeOurPath: seen.replies.length === 0,
    fix: `Add each to the pool of port ${port}, and open that port to it from the balancer. If the stand-in has only just started, wait for the health checks.`,
    reproduce: curlLoop(seen),
  };
}

function untested(seen: Sample, { absent }: Unreached): FindingBody | undefined {
  const reached = reachedIn(seen);
  const base = { status: 'skip', unverified: true, step: STEPS.listen } as const;
  if (absent.length > 0) {
    const opening = reached.length > 0 ? `Leads to ${list(reached)}. ` : '';
    const message = `${opening}No stand-in answers on ${labels(absent)}, so that part of the pool is untested.`;
    return { ...base, message };
  }
  if (reached.length > 0) return undefined;
  return { ...base, message: 'No stand-in has answered through this port yet.' };
}

function passed(seen: Sample, { checked }: Unreached): FindingBody {
  const { pool, members } = seen;
  const isHidden = checked.length > 0 && sharesHealthPort(pool);
  const sentences = [`Leads to port ${pool.port} of ${list(reachedIn(seen))}.`];
  if (isHidden)
    sentences.push(`Persistence hides ${labels(checked)}, whose health checks do not tell port 80 from 443.`);
  else if (checked.length > 0) sentences.push('The other members get its health checks.');
  const isPartial = members.length === 0 || pool.unknownRoles.length > 0;
  if (isPartial) sentences.push('The inputs do not name every member.');
  const step = (isPartial && LIST_NODES) || (isHidden && ONE_AT_A_TIME) || undefined;
  return { status: 'pass', unverified: step !== undefined, message: sentences.join(' '), step };
}

/** `heard` holds the replies through every listener, and `inFile` what the HAProxy file may show of this one. */
export async function checkPool(
  context: Context,
  seen: Sample,
  heard: ListenReply[],
  inFile: Cause[],
): Promise<Finding> {
  const base = { target: seen.connection.target, vantage: 'node' } as const;
  const astray = wrongPort(seen);
  if (astray) return { ...base, ...astray, dependsOn: inFile };
  const unreached = await sortUnreached(context, seen, heard);
  const incomplete = missingMembers(seen, unreached) ?? untested(seen, unreached);
  if (!incomplete) return { ...base, ...passed(seen, unreached) };
  return { ...base, ...incomplete, dependsOn: [...inFile, portCause(seen)] };
}
