import { defineBuiltIn, type Context, type Finding } from '../../src/built-in.js';
import { hostPort } from '../../src/model/addresses.js';
import { distinct } from '../../src/model/lists.js';
import { whyNoBalancer } from './lib/balancer-addresses.js';
import { quote } from '../shared/commands.js';
import { listenersOf, sample, type Member, type Sample } from './lib/pool-samples.js';
import { askStandIn, isStandIn, type StandInReply } from './lib/stand-in.js';
import { list } from '../shared/words.js';

function labels(members: Member[]): string {
  return list(members.map(({ label }) => label));
}

/** A sound balancer that would also never lead to these members. */
function innocentCause({ pool, replies }: Sample, missing: Member[]): string | undefined {
  // Had they been in the pool, they would have had health checks too.
  if (replies.some(({ healthChecked }) => healthChecked.includes(pool.healthCheck.port))) return undefined;
  if (distinct(replies.map(({ address }) => address)).length === 1 && pool.healthCheck.port !== pool.port)
    return 'persistence by source';
  return replies.length > 0 && missing.every(({ role }) => role === 'bootstrap')
    ? 'a backup member'
    : undefined;
}

/** `heard` holds the replies through every listener. */
async function judge(context: Context, seen: Sample, heard: StandInReply[]): Promise<Finding> {
  const { pool, connection, address, members, replies } = seen;
  const { port, healthCheck } = pool;
  const reached = distinct(replies.map((reply) => reply.address)).sort();
  const url = quote(`${connection.protocol}://${hostPort(address, port)}/ocp-preflight`);
  const base = { target: connection.target, vantage: 'node' } as const;
  const reproduce = `for i in $(seq 10); do curl -sk --noproxy '*' ${url}; done`;
  const astray = replies.find((reply) => reply.port !== port);
  if (astray) {
    const message = `Port ${port} of the balancer (${address}) must lead to port ${port} of its members, but leads to port ${astray.port}.`;
    const fix = `Set the members of that listener to port ${port}.`;
    return { ...base, status: 'fail', code: 'wrong-port', message, fix, reproduce };
  }

  // On any port, a member says whether it stands in at all, and whether the balancer checks on it.
  const unreached = members.filter(({ addresses }) => !addresses.some((each) => reached.includes(each)));
  const accounts = await Promise.all(
    unreached.map(async ({ addresses }) => {
      const direct = addresses[0] ? await askStandIn(context, addresses[0], port, -1) : undefined;
      return direct ?? heard.findLast((reply) => addresses.includes(reply.address));
    }),
  );
  // The router's health port serves both 80 and 443, so it speaks for a pool only where persistence hides the members.
  const sharesHealthPort = healthCheck.port !== port;
  const trustsHealthChecks = !sharesHealthPort || reached.length === 1;
  const missing = unreached.filter(
    (_, index) =>
      accounts[index] && !(trustsHealthChecks && accounts[index].healthChecked.includes(healthCheck.port)),
  );
  const dependsOn = (['lb.api', 'lb.machine-config', 'lb.ingress'] as const).map((check) => ({
    check,
    target: connection.target,
  }));
  if (missing.length > 0) {
    const doubt = innocentCause(seen, missing);
    return {
      ...base,
      status: doubt ? 'warn' : 'fail',
      unverified: doubt !== undefined,
      code: 'member-missing',
      message: `Port ${port} of the balancer (${address}) never leads to ${labels(missing)}${doubt ? `, though ${doubt} would look the same` : ''}.`,
      fix: doubt
        ? 'To tell, run listen on one such address alone, with --address, and check again.'
        : `Add each to the pool of port ${port}, and open that port to it from the balancer. If the stand-in has only just started, wait for the health checks.`,
      reproduce,
      dependsOn,
    };
  }
  const absent = unreached.filter((_, index) => !accounts[index]);
  if (absent.length > 0 || reached.length === 0) {
    const message =
      absent.length > 0
        ? `${reached.length > 0 ? `Leads to ${list(reached)}. ` : ''}No stand-in answers on ${labels(absent)}, so that part of the pool is untested.`
        : 'No stand-in has answered through this port yet.';
    return { ...base, status: 'skip', unverified: true, message, dependsOn };
  }
  const isHidden = unreached.length > 0 && sharesHealthPort;
  const others = isHidden
    ? ` Persistence hides ${labels(unreached)}, whose health checks do not tell port 80 from 443.`
    : unreached.length > 0
      ? ' The other members get its health checks.'
      : '';
  const unnamed =
    members.length === 0 ? ' List the nodes in the settings to have each one accounted for.' : '';
  const message = `Leads to port ${port} of ${list(reached)}.${others}${unnamed}`;
  return { ...base, status: 'pass', unverified: isHidden, message };
}

export default defineBuiltIn({
  id: 'lb.backends',
  title: 'Each port of the balancer leads to the right port of every member',
  consequence:
    'The install stalls whenever the API, the machine config server or a router is on that member alone.',
  drawing: { place: 'Balancer' },
  explain: {
    does: 'Needs "ocp-preflight listen" running on the addresses of the future nodes, which the settings list. Connects through each port until every member has answered. Fails when one is never reached, or a port leads to another; only warns where a backup member or persistence would look the same. Warns that the stand-ins must stop before the install.',
    fix: "Correct the balancer's pools; ocp-preflight plan --format haproxy prints them.",
    waive: 'For a member that you add later.',
  },
  skip: whyNoBalancer,
  async run(context) {
    const listeners = await listenersOf(context);
    const greetings = listeners
      .filter(({ connection }) => connection.protocol === 'https')
      .map(({ pool, connection, address }) =>
        context.probes.node.tls(address, pool.port, { serverName: new URL(connection.url).hostname }),
      );
    if (!(await Promise.all(greetings)).some(isStandIn)) {
      return [
        {
          status: 'skip',
          target: 'cluster',
          message:
            'No stand-in answers through the balancer. To test the pools, run "ocp-preflight listen" on the nodes\' addresses; if it is running, the balancer reaches none of them.',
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
    const samples = await Promise.all(listeners.map((listener) => sample(context, listener)));
    const heard = samples.flatMap(({ replies }) => replies);
    return [...(await Promise.all(samples.map((each) => judge(context, each, heard)))), running];
  },
});
