import {
  defineCheck,
  type CheckContext,
  type ClusterNode,
  type Connection,
  type Finding,
  type Pool,
} from '../../src/api.js';
import { balancerAddresses, whyNoBalancer } from '../shared/balancer-addresses.js';
import { quote } from '../shared/commands.js';
import { askStandIn, isStandIn, type StandInReply } from '../shared/stand-in.js';
import { distinct, hostPort, list } from '../shared/words.js';

/** Enough for a balancer that picks at random to reach every member. */
const ROUNDS = 12;

interface Front {
  pool: Pool;
  connection: Connection;
  addresses: string[];
}

interface Member extends ClusterNode {
  label: string;
}

async function membersOf({ probes }: CheckContext, { members }: Pool): Promise<Member[]> {
  return Promise.all(
    members.map(async (node) => {
      const addresses =
        node.addresses.length > 0 ? node.addresses : (await probes.node.resolve(node.name ?? '')).addresses;
      return {
        ...node,
        addresses,
        label: node.name ? `${node.name} (${addresses[0] ?? 'no address'})` : `${addresses[0]}`,
      };
    }),
  );
}

async function sample(
  context: CheckContext,
  address: string,
  port: number,
  members: Member[],
): Promise<StandInReply[]> {
  const replies: StandInReply[] = [];
  const size = Math.max(members.length, 3);
  for (let round = 0; round < ROUNDS; round++) {
    const batch = await Promise.all(
      Array.from({ length: size }, (_, index) => askStandIn(context, address, port, round * size + index)),
    );
    replies.push(...batch.filter((reply) => reply !== undefined));
    const reached = new Set(replies.map((reply) => reply.address));
    if (replies.length === 0 || members.every(({ addresses }) => addresses.some((each) => reached.has(each))))
      break;
  }
  return replies;
}

async function judge(context: CheckContext, { pool, connection }: Front, address: string): Promise<Finding> {
  const { port, healthCheck } = pool;
  const members = await membersOf(context, pool);
  const replies = await sample(context, address, port, members);
  const reached = distinct(replies.map((reply) => reply.address)).sort();
  const url = quote(`${connection.protocol}://${hostPort(address, port)}/ocp-preflight`);
  const base = {
    target: connection.target,
    vantage: 'node',
    reproduce: `for i in $(seq 10); do curl -sk --noproxy '*' ${url}; done`,
  } as const;
  const astray = replies.find((reply) => reply.port !== port);
  if (astray) {
    const message = `Port ${port} of the balancer (${address}) must lead to port ${port} of its members, but leads to port ${astray.port}.`;
    return {
      ...base,
      status: 'fail',
      code: 'wrong-port',
      message,
      fix: `Set the members of that listener to port ${port}.`,
    };
  }

  // Asked directly, a member says whether it stands in at all, and whether the balancer checks on it.
  const unreached = members.filter(({ addresses }) => !addresses.some((each) => reached.includes(each)));
  const direct = await Promise.all(
    unreached.map(async ({ addresses: [own] }) => (own ? askStandIn(context, own, port, -1) : undefined)),
  );
  // The router's health port serves both 80 and 443, so it speaks for a pool only where persistence hides the members.
  const trustsHealthChecks = healthCheck.port === port || reached.length === 1;
  const missing = unreached.filter(
    (_, index) =>
      direct[index] && !(trustsHealthChecks && direct[index].healthChecked.includes(healthCheck.port)),
  );
  const listenerCause = ['lb.api', 'lb.machine-config', 'lb.ingress'].map((check) => ({
    check,
    target: connection.target,
  }));
  if (missing.length > 0) {
    const mayBePersistence =
      healthCheck.port !== port &&
      reached.length === 1 &&
      !replies.some(({ healthChecked }) => healthChecked.includes(healthCheck.port));
    return {
      ...base,
      status: mayBePersistence ? 'warn' : 'fail',
      unverified: mayBePersistence,
      code: 'member-missing',
      message: `Port ${port} of the balancer (${address}) never leads to ${list(missing.map(({ label }) => label))}${mayBePersistence ? ', though persistence by source would look the same' : ''}.`,
      fix: `Add each to the pool of port ${port}, and open that port to it from the balancer. If the stand-in has only just started, wait for the health checks.`,
      dependsOn: listenerCause,
    };
  }
  const absent = unreached.filter((_, index) => !direct[index]).map(({ label }) => label);
  if (absent.length > 0 || reached.length === 0) {
    const message =
      absent.length > 0
        ? `No stand-in answers on ${list(absent)}, so that part of the pool is untested.`
        : 'No stand-in has answered through this port yet.';
    return { target: base.target, status: 'skip', unverified: true, message, dependsOn: listenerCause };
  }
  const hidden = unreached.length > 0 ? ' The other members get its health checks.' : '';
  const unnamed =
    members.length === 0 ? ' List the nodes in the settings to have each one accounted for.' : '';
  return {
    target: base.target,
    vantage: 'node',
    status: 'pass',
    message: `Leads to port ${port} of ${list(reached)}.${hidden}${unnamed}`,
  };
}

export default defineCheck({
  id: 'lb.backends',
  title: 'Each port of the balancer leads to the right port of every member',
  consequence:
    'The install stalls whenever the API, the machine config server or a router is on that member alone.',
  explain: {
    does: 'Needs "ocp-preflight listen" running on the addresses of the future nodes, which the settings list. Connects through each port until every member has answered. Fails when one is never reached, or a port leads to another. Warns that the stand-ins must stop before the install.',
    fix: "Correct the balancer's pools; ocp-preflight plan --format haproxy prints them.",
    waive: 'For a member that you add later.',
  },
  skip: whyNoBalancer,
  async run(context) {
    const { flows, probes } = context;
    const fronts = await Promise.all(
      flows.pools.flatMap((pool) =>
        flows.connections
          .filter(({ from, host, port }) => from === 'node' && host === pool.host && port === pool.port)
          .map(async (connection): Promise<Front> => ({
            pool,
            connection,
            addresses: (await balancerAddresses(context, connection)).addresses,
          })),
      ),
    );
    const greetings = fronts
      .filter(({ connection }) => connection.protocol === 'https')
      .flatMap(({ pool, connection, addresses }) =>
        addresses.map((address) =>
          probes.node.tls(address, pool.port, { serverName: new URL(connection.url).hostname }),
        ),
      );
    if (!(await Promise.all(greetings)).some(isStandIn)) {
      return [
        {
          status: 'skip',
          target: 'cluster',
          message:
            'No stand-in is running. "ocp-preflight listen" on the nodes\' addresses lets the pools be tested.',
        },
      ];
    }
    const running: Finding = {
      status: 'warn',
      target: 'listen',
      code: 'stand-in-running',
      message: '"ocp-preflight listen" is running behind the balancer.',
      consequence: 'It holds the addresses and ports that the nodes need.',
      fix: 'Stop it, and release those addresses, before the install.',
    };
    return [
      ...(await Promise.all(
        fronts.flatMap((front) => front.addresses.map((address) => judge(context, front, address))),
      )),
      running,
    ];
  },
});
