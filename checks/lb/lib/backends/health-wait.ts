// With --on-nodes the listen servers have only just started, so the load balancer needs time to mark them up.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from '../../../../src/built-in.js';
import { distinct } from '../../../../src/util/lists.js';
import { MARKED_UP_MS } from './none-reached.js';
import { askFromEachNode, askThrough, listenersOf, type Listener } from './samples.js';

const POLL_MS = 300;
/** The members of a backend come up within one interval of each other. F5's default is 5 seconds. */
const LEAST_STEADY_MS = 6000;

async function waitForListener(
  context: Context,
  listener: Listener,
  start: number,
  end: number,
): Promise<void> {
  const isMember = (location: unknown): boolean =>
    listener.backend.members.some((each) => each.location === location);
  const members = (context.liveNodes?.reached ?? []).flatMap(({ node, listensSince }) =>
    listensSince !== undefined && isMember(node.location) ? [node] : [],
  );
  const reached = new Set<string>();
  let [changedAt, isPersistent] = [start, true];
  while (performance.now() < end) {
    const replies = await askThrough(context, listener, Math.max(members.length, 2));
    isPersistent &&= distinct(replies.map(({ address }) => address)).length <= 1;
    if (isPersistent && replies.length > 0) replies.push(...(await askFromEachNode(context, listener)));
    if (replies.some(({ address }) => !reached.has(address))) changedAt = performance.now();
    for (const { address } of replies) reached.add(address);
    const missing = members.filter(({ addresses }) => !addresses.some((each) => reached.has(each)));
    // Persistence and a backup server hide members for good, so waiting on would show nothing.
    const mayBeHidden =
      reached.size > 0 && (isPersistent || missing.every(({ role }) => role === 'bootstrap'));
    const isSteady = performance.now() - changedAt > Math.max(LEAST_STEADY_MS, changedAt - start);
    if (missing.length === 0 || (mayBeHidden && isSteady)) return;
    await sleep(POLL_MS);
  }
}

/** Ends when each port leads to all its nodes, or when the slowest health check would have passed. */
export async function waitForHealthChecks(context: Context): Promise<void> {
  const starts = (context.liveNodes?.reached ?? []).flatMap(({ listensSince }) => listensSince ?? []);
  const [start, end] = [Math.min(...starts), Math.max(...starts) + MARKED_UP_MS];
  await Promise.all((await listenersOf(context)).map((each) => waitForListener(context, each, start, end)));
}
