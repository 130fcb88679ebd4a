// What the stand-ins' replies say of one listener's pool.
import type { Cause, CheckId, Context, Finding, FindingBody, Pool } from '../../../src/built-in.js';
import { hostPort } from '../../../src/model/addresses.js';
import { distinct } from '../../../src/model/lists.js';
import { curlUrl } from '../../shared/commands.js';
import { list } from '../../shared/words.js';
import type { Listener, Member, Sample } from './pool-samples.js';
import { askStandIn, type StandInReply } from './stand-in.js';

export const PORT_CHECKS: CheckId[] = ['lb.api', 'lb.machine-config', 'lb.ingress'];

/** The members that the listener never led to. */
interface Unreached {
  /** No stand-in runs there. */
  absent: Member[];
  /** The balancer's health checks show that it is in the pool. */
  checked: Member[];
  /** It stands in, and nothing shows that it is in the pool. */
  missing: Member[];
}

function labels(members: Member[]): string {
  return list(members.map(({ label }) => label));
}

function reachedIn({ replies }: Sample): string[] {
  return distinct(replies.map(({ address }) => address)).sort();
}

/** The router's health port serves both 80 and 443. */
function sharesHealthPort({ port, healthCheck }: Pool): boolean {
  return healthCheck.port !== port;
}

function isHealthChecked({ healthChecked }: StandInReply, { healthCheck }: Pool): boolean {
  return healthChecked.includes(healthCheck.port);
}

/** Another program has the pool's port or its health port there, so the balancer is not to blame. */
export function skipsPool({ skipped }: Pick<StandInReply, 'skipped'>, { port, healthCheck }: Pool): boolean {
  return Array.isArray(skipped) && [port, healthCheck.port].some((each) => skipped.includes(`${each}/tcp`));
}

export function curlLoop({ connection, address, pool }: Listener): string {
  const url = curlUrl(`${connection.protocol}://${hostPort(address, pool.port)}/ocp-preflight`);
  return `for i in $(seq 10); do curl -sk --noproxy '*' ${url}; done`;
}

async function sortUnreached(context: Context, seen: Sample, heard: StandInReply[]): Promise<Unreached> {
  const { pool, members } = seen;
  const reached = reachedIn(seen);
  // A shared health port speaks for a pool only where persistence hides the members.
  const trustsHealthChecks = !sharesHealthPort(pool) || reached.length === 1;
  const stateOf = async ({ addresses }: Member): Promise<keyof Unreached | 'reached'> => {
    if (addresses.some((each) => reached.includes(each))) return 'reached';
    // On any port, a member says whether it stands in at all, and whether the balancer checks on it.
    const direct = addresses[0] ? await askStandIn(context, addresses[0], pool.port, -1) : undefined;
    const reply = direct ?? heard.findLast(({ address }) => addresses.includes(address));
    if (!reply || skipsPool(reply, pool)) return 'absent';
    return trustsHealthChecks && isHealthChecked(reply, pool) ? 'checked' : 'missing';
  };
  const states = await Promise.all(members.map(stateOf));
  const those = (state: keyof Unreached): Member[] => members.filter((_, index) => states[index] === state);
  return { absent: those('absent'), checked: those('checked'), missing: those('missing') };
}

/** A sound set-up that would also never lead to these members. */
function soundLookalike(seen: Sample, missing: Member[]): string | undefined {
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
  const base = { code: 'member-missing', reproduce: curlLoop(seen) };
  const opening = `Port ${port} of the balancer (${seen.address}) never leads to ${labels(missing)}`;
  const lookalike = soundLookalike(seen, missing);
  if (lookalike) {
    const message = `${opening}, though ${lookalike} would look the same.`;
    const fix = 'To tell, run listen on one such address alone, with --address, and check again.';
    return { ...base, status: 'warn', unverified: true, message, fix };
  }
  const fix = `Add each to the pool of port ${port}, and open that port to it from the balancer. If the stand-in has only just started, wait for the health checks.`;
  return { ...base, status: 'problem', message: `${opening}.`, fix };
}

function untested(seen: Sample, { absent }: Unreached): FindingBody | undefined {
  const reached = reachedIn(seen);
  if (absent.length > 0) {
    const opening = reached.length > 0 ? `Leads to ${list(reached)}. ` : '';
    const message = `${opening}No stand-in answers on ${labels(absent)}, so that part of the pool is untested.`;
    return { status: 'skip', unverified: true, message };
  }
  if (reached.length > 0) return undefined;
  return { status: 'skip', unverified: true, message: 'No stand-in has answered through this port yet.' };
}

function passed(seen: Sample, { checked }: Unreached): FindingBody {
  const { pool, members } = seen;
  const isHidden = checked.length > 0 && sharesHealthPort(pool);
  const sentences = [`Leads to port ${pool.port} of ${list(reachedIn(seen))}.`];
  if (isHidden)
    sentences.push(`Persistence hides ${labels(checked)}, whose health checks do not tell port 80 from 443.`);
  else if (checked.length > 0) sentences.push('The other members get its health checks.');
  const isPartial = members.length === 0 || pool.unknownRoles.length > 0;
  if (isPartial) sentences.push('List every node and its role in the settings to have each accounted for.');
  return { status: 'pass', unverified: isHidden || isPartial, message: sentences.join(' ') };
}

/** `heard` holds the replies through every listener. */
export async function judgePool(context: Context, seen: Sample, heard: StandInReply[]): Promise<Finding> {
  const { target } = seen.connection;
  const inFile: Cause = { check: 'lb.config' };
  const base = { target, vantage: 'node' } as const;
  const astray = wrongPort(seen);
  if (astray) return { ...base, ...astray, dependsOn: [inFile] };
  const unreached = await sortUnreached(context, seen, heard);
  const incomplete = missingMembers(seen, unreached) ?? untested(seen, unreached);
  if (!incomplete) return { ...base, ...passed(seen, unreached) };
  return { ...base, ...incomplete, dependsOn: [inFile, ...PORT_CHECKS.map((check) => ({ check, target }))] };
}
