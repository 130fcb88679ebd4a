import { defineBuiltIn, type Cause, type Context, type Finding } from '../../src/built-in.js';
import { mayBalanceOneMaster } from '../../src/cluster/flows/pools.js';
import { STEPS } from '../../src/results/steps.js';
import { unverified } from '../shared/findings.js';
import { clusterPortsIn } from '../shared/lb/addresses.js';
import { isListenServer } from '../shared/listen/ask.js';
import { checkPool, portCause } from './lib/backends/findings.js';
import { noneReached, pooledStandIns } from './lib/backends/none-reached.js';
import { listenersOf, sample, type Listener } from './lib/backends/samples.js';
import { listenerTarget } from './lib/haproxy/findings.js';
import { ONE_MASTER, whyNoBalancer } from './lib/no-balancer.js';

async function greet(context: Context): Promise<{ listeners: Listener[]; isGreeted: boolean }> {
  const listeners = await listenersOf(context);
  const greetings = listeners
    .filter(({ connection }) => connection.protocol === 'https')
    .map(({ pool, connection, address }) =>
      context.probes.node.tls(address, pool.port, { serverName: new URL(connection.url).hostname }),
    );
  return { listeners, isGreeted: (await Promise.all(greetings)).some(isListenServer) };
}

/** By the listener's port. lb.config names a listener, its frontend, its pool or a server line. */
async function causesInFile(context: Context): Promise<(port: number) => Cause[]> {
  const file = context.siteFiles.haproxy;
  const clusterPorts = file ? await clusterPortsIn(context, file) : [];
  return (port) =>
    clusterPorts
      .filter((clusterPort) => clusterPort.port === port)
      .flatMap((clusterPort) => {
        const { frontend, backend } = clusterPort.way ?? {};
        const lines = backend?.members.map(({ location }) => location.path) ?? [];
        return [listenerTarget(clusterPort), frontend?.name, backend?.name, ...lines];
      })
      .flatMap((target): Cause[] => (target ? [{ check: 'lb.config', target }] : []));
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
    const [{ listeners, isGreeted }, listenServers] = await Promise.all([
      greet(context),
      pooledStandIns(context),
    ]);
    const [first] = listeners;
    if (!first || (!isGreeted && listenServers.length === 0)) {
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
      return [noneReached(listenServers, first, causes)];
    }
    const pools = samples.map((each) => checkPool(context, each, heard, inFile(each.pool.port)));
    return [...(await Promise.all(pools)), running];
  },
});
