// Checks a node's architecture and x86-64 level.
import type { Cluster, Context } from '../../../../src/built-in.js';
import { ARCHITECTURES, imageArchitecture, payloadInTag } from '../../../../src/cluster/images.js';
import { payloadArchitecture } from '../../../../src/cluster/installer.js';
import { nodeOs } from '../../../../src/cluster/node-os.js';
import { CPU_LEVELS, type Os } from '../../../../src/config/release-table.js';
import { rowsUpTo } from '../../../../src/config/releases.js';
import { STEPS } from '../../../../src/results/steps.js';
import { unlessOtherRelease } from '../../../shared/unknown-release.js';
import { list } from '../../../shared/words.js';
import { sound, unread, type Machine, type Verdict } from './machine.js';

/** What each level adds, by the x86-64 psABI and in the kernel's spelling. The names sort by level. */
const LEVEL_FLAGS = {
  'x86-64-v2': ['cx16', 'lahf_lm', 'popcnt', 'pni', 'ssse3', 'sse4_1', 'sse4_2'],
  'x86-64-v3': ['avx', 'avx2', 'bmi1', 'bmi2', 'f16c', 'fma', 'abm', 'movbe', 'xsave'],
};

/** The pools that the node may be in. A pool's architecture is as written, if it is. */
function poolsOf({ config }: Cluster, { role, node, host }: Machine): { path: string; written?: string }[] {
  const masters = { path: 'controlPlane', written: config.controlPlane?.architecture };
  const arbiters = { path: 'arbiter', written: config.arbiter?.architecture };
  const workers = { path: 'compute[0]', written: config.compute?.[0]?.architecture };
  const own = { bootstrap: masters, master: masters, arbiter: arbiters, worker: workers }[role];
  return node.role || host?.role ? [own] : [own, masters];
}

function isMulti({ cluster, installer }: Context): boolean {
  const answer = installer?.answer;
  return ((answer && payloadArchitecture(answer)) ?? payloadInTag(cluster.releaseImage)) === 'multi';
}

export function checkArchitecture(context: Context, machine: Machine): Verdict | undefined {
  const { cluster } = context;
  const { label, architecture } = machine;
  if (!architecture) return unread(machine, 'its architecture');
  const pools = poolsOf(cluster, machine).map((pool) => ({
    ...pool,
    wanted: pool.written || cluster.defaultArchitecture || 'amd64',
  }));
  // A UPI worker boots its own image, so its pool does not bind it.
  const mayDiffer = cluster.method === 'upi' && machine.role === 'worker';
  if (
    (mayDiffer && isMulti(context)) ||
    pools.some(({ wanted }) => imageArchitecture(wanted) === architecture)
  )
    return sound(`${label} has the architecture ${architecture}.`);
  const [pool] = pools;
  // config.platform reports a value that is no architecture.
  if (!pool || !ARCHITECTURES.includes(pool.wanted)) return undefined;
  const isGuess = !pool.written && !cluster.defaultArchitecture;
  return {
    status: 'problem',
    code: 'wrong-architecture',
    location: cluster.locate(`${pool.path}.architecture`),
    message: `${label} has the architecture ${architecture}, but its pool, ${pool.path}, ${isGuess ? 'is taken to have' : 'has'} ${pool.wanted}.`,
    consequence: "The node cannot run the pool's boot image, or the release's images.",
    fix: `Set the pool's architecture to the machines' own and use the release for it, or use other machines.${mayDiffer ? ' Workers that differ from the masters need a multi release: name its -multi tag with --release-image.' : ''}`,
    uncertainty: isGuess ? 'The pool names no architecture, and no installer gave its default.' : undefined,
    step: isGuess ? STEPS.installer : undefined,
    reproduce: 'lscpu',
  };
}

export function checkCpuLevel({ cluster }: Context, machine: Machine): Verdict | undefined {
  const { label, architecture, cpuFlags, cpuModel = 'processor' } = machine;
  if (architecture !== 'x86_64') return undefined;
  if (!cpuFlags) return unread(machine, "its processor's flags");
  const [level, flags] =
    Object.entries(LEVEL_FLAGS).find(([, needed]) => !needed.every((flag) => cpuFlags.includes(flag))) ?? [];
  if (!level || !flags) return sound(`${label} has the x86-64 level that every release needs.`);

  const needsIt = (os?: Os): boolean => os !== undefined && CPU_LEVELS[os] >= level;
  const column = cluster.distribution === 'okd' ? 'okdOs' : 'ocpOs';
  const known = nodeOs(cluster);
  const first = rowsUpTo(undefined).find((row) => needsIt(row[column]));
  const os = known ?? first?.[column];
  if (!needsIt(os)) return sound(`${label} lacks ${level}, which ${os} does not need.`);
  const missing = flags.filter((flag) => !cpuFlags.includes(flag));
  const problem: Verdict = {
    status: 'problem',
    code: 'cpu-level',
    location: machine.node.location,
    message: `${label} lacks ${level}, which ${os} needs: its ${cpuModel} has no ${list(missing, 9)}.`,
    consequence: `The node stops at boot: "CPU does not support ${level}".`,
    fix: "Give a VM the hypervisor's own processor type, or raise the EVC mode. A physical machine needs a newer processor.",
    reproduce: 'lscpu',
  };
  return known ? problem : unlessOtherRelease(problem, { from: first?.release }, undefined);
}
