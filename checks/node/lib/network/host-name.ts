// Judges the host name that a live node got from DHCP, a PTR record or ip=, where the installed one will get it too.
import type { Cause, Finding } from '../../../../src/built-in.js';
import { isLocalhost, isSubdomain } from '../../../../src/util/names.js';
import { problem, type NodeContext, type SeenNode } from './seen.js';

const MAX_LENGTH = 63;

function isNamedInConfig({ cluster }: NodeContext, { host }: SeenNode): boolean {
  return cluster.method === 'agent' && Boolean(host?.name);
}

/** Undefined where the install makes up the name, or where it does not matter. */
function futureName(context: NodeContext, seen: SeenNode): string | undefined {
  const { node, host, network } = seen;
  const { method, platform } = context.cluster;
  if (node.role === 'bootstrap' || (method === 'ipi' && platform !== 'baremetal')) return undefined;
  if (isNamedInConfig(context, seen)) return host?.name;
  // The agent makes a name from a MAC, and Ironic's agent takes the host's name in the config.
  if (method !== 'upi' && isLocalhost(network.hostName)) return undefined;
  // The kubelet registers in lower case, but assisted-service refuses capitals.
  return method === 'agent' ? network.hostName : network.hostName.toLowerCase().replace(/\.$/, '');
}

function whyUnusable(context: NodeContext, name: string): { code: string; why: string } | undefined {
  if (isLocalhost(name)) return { code: 'no-host-name', why: 'so it got no name of its own' };
  if (name.length > MAX_LENGTH || !isSubdomain(name))
    return {
      code: 'bad-host-name',
      why: `but a node's name has at most ${MAX_LENGTH} lower-case letters, digits, hyphens and dots`,
    };
  // The node that the config names, or else the first, keeps the name.
  const alike = context.all.filter((each) => futureName(context, each) === name);
  const keeper = alike.find((each) => isNamedInConfig(context, each)) ?? alike[0];
  if (!keeper || keeper === context.seen) return undefined;
  return { code: 'duplicate-host-name', why: `and so does ${keeper.node.label}` };
}

export function checkHostName(context: NodeContext): Finding[] {
  const { seen, cluster } = context;
  const { node, network } = seen;
  const name = futureName(context, seen);
  // config.hosts judges the names in the config.
  const fault = name && !isNamedInConfig(context, seen) && whyUnusable(context, name);
  if (!fault) return [];
  const dependsOn: Cause[] = [
    ...[node.name ?? seen.address, node.location.path].map((target): Cause => ({
      check: 'dns.nodes',
      target,
    })),
    { check: 'boot.dhcp', target: `host name ${name}` },
  ];
  return [
    problem(seen, 'host name', {
      code: fault.code,
      message: `${node.label} calls itself ${network.hostName}, ${fault.why}.`,
      consequence: 'The machine does not register as a node of its own.',
      uncertainty:
        cluster.method === 'upi'
          ? "The installed node may get another name, from its Ignition file or its VM's settings."
          : undefined,
      fix: 'Give each node a valid name of its own, by DHCP, a PTR record or ip=, and boot it again.',
      reproduce: `uname -n  # on ${node.label}`,
      dependsOn,
    }),
  ];
}
