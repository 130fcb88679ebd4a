// Reads the install directory for `listen`, to learn which node this host is and who its peers are.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster, ClusterNode } from '../cluster/cluster.js';
import { isClusterFamily } from '../cluster/families.js';
import { prepare } from '../engine/prepare.js';
import { NoConfigError } from '../input/configs.js';
import type { LocalHost } from '../probes/host.js';
import type { PeerSetup } from '../probes/listen/peers.js';
import { interfaceMtu } from '../probes/system/host.js';
import { canonicalAddress, isRoutable, withoutPrefix } from '../util/addresses.js';
import { UserError } from '../util/user-error.js';
import type { ListenFlags } from './flags.js';
import type { Io } from './io.js';
import { inputOptions, runtimeOf } from './runtime.js';

const LOOKUP_MS = 3000;

async function withAddresses(host: LocalHost, cluster: Cluster, node: ClusterNode): Promise<ClusterNode> {
  const { name, addresses } = node;
  if (addresses.length > 0 || !name) return node;
  const found = await Promise.race([
    host.lookup(name.includes('.') ? name : `${name}.${cluster.domain}`, AbortSignal.timeout(LOOKUP_MS)),
    sleep(LOOKUP_MS, undefined, { ref: false }),
  ]);
  const usable = (found ?? []).filter((each) => isRoutable(each) && isClusterFamily(cluster, each));
  return { ...node, addresses: usable };
}

/** Undefined when the user named no config, and the current directory has no readable config. */
export async function readPeerSetup(
  path: string | undefined,
  flags: ListenFlags,
  io: Io & { host: LocalHost },
  say: (line: string) => void,
): Promise<PeerSetup | undefined> {
  const { host } = io;
  const options = inputOptions(path, flags);
  // `listen` often runs as root, so it does not run openshift-install from PATH.
  const runtime = { ...runtimeOf(io), needsNoRelease: true };
  const prepared = await prepare(options, runtime).catch((error: unknown) => {
    if (!(error instanceof UserError) || (options.path ?? options.config) !== undefined) throw error;
    if (!(error instanceof NoConfigError)) say(`Ports between nodes will not be tested: ${error.message}`);
  });
  if (!prepared) return undefined;
  const { cluster } = prepared;
  const nodes = await Promise.all(cluster.nodes.map((node) => withAddresses(host, cluster, node)));
  const own = host.addresses.map(withoutPrefix);
  const used = flags.address?.map(canonicalAddress) ?? own;
  const holds = own.filter(
    (address) => used.includes(address) && nodes.some(({ addresses }) => addresses.includes(address)),
  );
  return { nodes, own, holds, dialer: host.dialer, mtuAt: (address) => interfaceMtu(host, address) };
}
