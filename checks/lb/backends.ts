import { defineBuiltIn, type Context, type Finding } from '../../src/built-in.js';
import { whyNoBalancer } from './lib/balancer-addresses.js';
import { noneReached, pooledStandIns } from './lib/none-reached.js';
import { judgePool } from './lib/pool-judge.js';
import { listenersOf, sample, type Listener } from './lib/pool-samples.js';
import { isStandIn } from './lib/stand-in.js';

async function greet(context: Context): Promise<{ listeners: Listener[]; isGreeted: boolean }> {
  const listeners = await listenersOf(context);
  const greetings = listeners
    .filter(({ connection }) => connection.protocol === 'https')
    .map(({ pool, connection, address }) =>
      context.probes.node.tls(address, pool.port, { serverName: new URL(connection.url).hostname }),
    );
  return { listeners, isGreeted: (await Promise.all(greetings)).some(isStandIn) };
}

export default defineBuiltIn({
  id: 'lb.backends',
  title: 'Each port of the balancer leads to the right port of every member',
  consequence:
    'The install stalls whenever the API, the machine config server or a router is on that member alone.',
  drawing: { place: 'Balancer' },
  codes: ['wrong-port', 'member-missing', 'none-reached', 'stand-in-running'],
  explain: {
    does: 'Needs "ocp-preflight listen" running on the addresses of the future nodes, which the settings list. Connects through each port until every member has answered. Fails when one is never reached, or a port leads to another; only warns where a backup member or persistence would look the same. Fails too when stand-ins have been up for 35 seconds and the balancer leads to none. Warns that the stand-ins must stop before the install.',
    fix: "Correct the balancer's pools; ocp-preflight plan --format haproxy prints them.",
    waive: 'For a member that you add later.',
  },
  skip: whyNoBalancer,
  async run(context) {
    const [{ listeners, isGreeted }, standIns] = await Promise.all([greet(context), pooledStandIns(context)]);
    const [first] = listeners;
    if (!first || (!isGreeted && standIns.length === 0)) {
      // lb.config says what the file leaves open of the pools themselves.
      const untested = context.siteFiles.haproxy ? "the balancer's way to the nodes is" : 'the pools are';
      return [
        {
          status: 'skip',
          target: 'cluster',
          unverified: true,
          message: `No stand-in answers, so ${untested} untested; run "ocp-preflight listen" on the nodes' addresses.`,
          evidence: ['If it is running there, the balancer reaches none of them.'],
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
    if (!isGreeted && heard.length === 0) return [noneReached(standIns, first)];
    return [...(await Promise.all(samples.map((each) => judgePool(context, each, heard)))), running];
  },
});
