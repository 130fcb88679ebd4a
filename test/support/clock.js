// Spares the tests their waits. Inside `skippingWaits`, timers and performance.now() follow a clock that jumps
// ahead whenever the process has nothing to do but wait, so the command's timeouts and the servers' delays keep
// their lengths and their order. It never jumps while a packet, a file or a child process is under way and it
// leaves out stalls, so a busy machine cannot make a timeout early. The date stays real.
import { AsyncResource } from 'node:async_hooks';
import { syncBuiltinESMExports } from 'node:module';
import timerPromises from 'node:timers/promises';
import zlib from 'node:zlib';

/** Timers that are this close share a jump. */
const SHORTEST_JUMP_MS = 10;
/** A jump takes a real millisecond, so a long wait still leaves room for a packet that the kernel holds up. */
const LONGEST_JUMP_MS = 100;
const LONGEST_STALL_MS = 20;
const QUIET_TICKS = 2;
/** Anything else that Node.js lists as active, such as a file request or a child process, is work under way. */
const ONLY_WAITS = /^(Timeout|TCP(Server|Socket)Wrap|UDPWrap|PipeWrap|TTYWrap)$/;

const real = {
  setTimeout,
  setInterval,
  clearTimeout,
  sleep: timerPromises.setTimeout,
  timeoutSignal: AbortSignal.timeout.bind(AbortSignal),
  now: performance.now.bind(performance),
  utilization: performance.eventLoopUtilization,
  createGunzip: zlib.createGunzip,
};

const timers = new Set();
const gunzips = new Set();
let users = 0;
let ticker;
let [time, readAt, jumpedMs] = [0, 0, 0];
let [events, quietTicks] = [0, 0];

function now() {
  const before = readAt;
  readAt = real.now();
  return (time += Math.min(readAt - before, users > 0 ? LONGEST_STALL_MS : Infinity));
}

class Timer {
  #isHeld = true;

  constructor(callback, ms, repeats) {
    this.ms = ms >= 1 ? ms : 1;
    const run = () => {
      if (!timers.has(this)) return;
      if (repeats) this.refresh();
      else timers.delete(this);
      callback();
    };
    // As with a real timer, it runs in its maker's context, and promises settle before the next one.
    this.fire = AsyncResource.bind(() => setImmediate(run));
    this.refresh();
  }

  refresh() {
    this.dueAt = now() + this.ms;
    timers.add(this);
    keepTicking();
    return this;
  }

  hasRef() {
    return this.#isHeld;
  }

  unref() {
    this.#isHeld = false;
    return this;
  }
}

function isQuiet() {
  const before = events;
  ({ events } = performance.nodeTiming.uvMetricsInfo);
  if (events !== before || gunzips.size > 0) return false;
  return process.getActiveResourcesInfo().every((kind) => ONLY_WAITS.test(kind));
}

function tick() {
  quietTicks = users > 0 && isQuiet() ? quietTicks + 1 : 0;
  if (quietTicks >= QUIET_TICKS) {
    const leftMs = Math.min(...[...timers].map(({ dueAt }) => dueAt)) - now();
    const jumpMs = Math.min(Math.max(leftMs, SHORTEST_JUMP_MS), LONGEST_JUMP_MS);
    time += jumpMs;
    jumpedMs += jumpMs;
  }
  now();
  const due = [...timers].filter(({ dueAt }) => dueAt <= time);
  for (const timer of due.sort((a, b) => a.dueAt - b.dueAt)) timer.fire();
  setImmediate(() => {
    ticker = undefined;
    if (users > 0 || [...timers].some((timer) => timer.hasRef())) keepTicking();
    // What is left would not have kept the process alive either.
    else timers.clear();
  });
}

function keepTicking() {
  // An immediate runs just after Node.js has polled the sockets.
  ticker ??= real.setTimeout(() => setImmediate(tick), 1);
}

function sleep(ms, value, { signal, ref = true } = {}) {
  return new Promise((resolve) => {
    // The real one makes the error.
    const abort = () => {
      timers.delete(timer);
      resolve(real.sleep(0, value, { signal }));
    };
    const timer = new Timer(() => {
      signal?.removeEventListener('abort', abort);
      resolve(value);
    }, ms);
    if (!ref) timer.unref();
    if (signal?.aborted) abort();
    else signal?.addEventListener('abort', abort, { once: true });
  });
}

function timeoutSignal(ms) {
  const controller = new AbortController();
  new Timer(() => controller.abort(new DOMException('The operation timed out', 'TimeoutError')), ms).unref();
  return controller.signal;
}

const startsTimer =
  (repeats) =>
  (callback, ms, ...args) =>
    new Timer(() => callback(...args), ms, repeats);
const whileSkipping =
  (ours, theirs) =>
  (...args) =>
    (users > 0 ? ours : theirs)(...args);

globalThis.setTimeout = whileSkipping(startsTimer(false), real.setTimeout);
globalThis.setInterval = whileSkipping(startsTimer(true), real.setInterval);
globalThis.clearTimeout = (timer) => void (timers.delete(timer) || real.clearTimeout(timer));
globalThis.clearInterval = clearTimeout;
timerPromises.setTimeout = whileSkipping(sleep, real.sleep);
AbortSignal.timeout = whileSkipping(timeoutSignal, real.timeoutSignal);
performance.now = now;
// The command measures a round trip in idle time.
performance.eventLoopUtilization = (since = { idle: 0, active: 0 }) => {
  const total = real.utilization();
  const [idle, active] = [total.idle + jumpedMs - since.idle, total.active - since.active];
  return { idle, active, utilization: active / (idle + active) };
};
// Node.js unpacks on another thread, and does not list that as active.
Object.defineProperty(zlib, 'createGunzip', {
  value(options) {
    const stream = real.createGunzip(options);
    gunzips.add(stream);
    return stream.once('close', () => gunzips.delete(stream));
  },
});
syncBuiltinESMExports();

/** What `work` gives. Its servers must be in this process, or in a child of it. */
export async function skippingWaits(work) {
  now();
  users++;
  try {
    return await work();
  } finally {
    if (--users === 0) gunzips.clear();
  }
}
