import { defineBuiltIn, type Context, type Finding } from '../../src/built-in.js';
import { mayBalanceOneMaster } from '../../src/model/pools.js';
import { STEPS } from '../../src/model/steps.js';
import { unverified } from '../shared/findings.js';
import { causesInFile } from './lib/config-causes.js';
import { ONE_MASTER, whyNoBalancer } from './lib/no-balancer.js';
import { noneReached, pooledStandIns } from './lib/none-reached.js';
import { judgePool, portCause } from './lib/pool-judge.js';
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
  codes: {
    'wrong-port': 'fail',
    'member-missing': 'fail',
    'none-reached': 'fail',
    'stand-in-running': 'warn',
  },
  explain: {
    does: 'Needs "ocp-preflight listen" running on the addresses of the future nodes, which the settings list. Connects through each port until every member has answered. Fails when one is never reached, or a port leads to another; a member that a backup role or persistence would hide is unverified. Fails too when stand-ins have been up for 35 seconds and the balancer leads to none. Warns that the stand-ins must stop before the install.',
    fix: "Correct the balancer's pools; ocp-preflight plan --format haproxy prints them.",
    waive: 'For a member that you add later.',
  },
  skip: whyNoBalancer,
  async run(context) {
    if (mayBalanceOneMaster(context.cluster)) return [ONE_MASTER];
    const [{ listeners, isGreeted }, standIns] = await Promise.all([greet(context), pooledStandIns(context)]);
    const [first] = listeners;
    if (!first || (!isGreeted && standIns.length === 0)) {
      // lb.config says what the file leaves open of the pools themselves.
      const untested = context.siteFiles.haproxy ? "the balancer's way to the nodes is" : 'the pools are';
      const step = context.cluster.isCloud ? STEPS.cloud : STEPS.listen;
      const evidence = ['If listen is running on the nodes, the balancer reaches none of them.'];
      return [{ ...unverified('cluster', `No stand-in answers, so ${untested} untested.`, step), evidence }];
    }
    const running: Finding = {
      status: 'problem',
      target: 'listen',
      code: 'stand-in-running',
      message: '"ocp-preflight listen" is running behind the balancer.',
      consequence: 'Until it stops, it holds the addresses and ports that the nodes will need.',
      fix: 'Stop it, and release those addresses, before the install.',
    };
    const samples = await Promise.all(listeners.map((listener) => sample(context, listener)));
    const heard = samples.flatMap(({ replies }) => replies);
    const inFile = await causesInFile(context);
    if (!isGreeted && heard.length === 0) {
      const causes = listeners.flatMap((each) => [...inFile(each.pool.port), portCause(each)]);
      return [noneReached(standIns, first, causes)];
    }
    const pools = samples.map((each) => judgePool(context, each, heard, inFile(each.pool.port)));
    return [...(await Promise.all(pools)), running];
  },
});
