import { defineBuiltIn } from '../../src/built-in.js';
import { STEPS } from '../../src/results/steps.js';
import { mtuBetweenNodes } from './lib/mtu-between-nodes.js';
import { mtuByPing } from './lib/mtu-by-ping.js';

export default defineBuiltIn({
  id: 'net.mtu',
  title: 'Full-size packets arrive',
  consequence: 'Small requests work and large ones hang.',
  drawing: { place: 'Node network' },
  codes: { 'black-hole': 'inconclusive', 'lost-between-nodes': 'fail' },
  explain: {
    does: "Pings the gateway, the balancer and the mirror from this host, or from the --via host, with a packet as large as that host's MTU that may not be fragmented. It is inconclusive when that is lost in silence four times while smaller ones arrive, since the nodes' MTU may be smaller, and names the largest that does. Where 1500 bytes arrive, it only warns. Filtered ICMP, and a path that reports its smaller MTU, are no fault. With ocp-preflight listen on two or more nodes, fails when such a packet is lost between them.",
    fix: 'Give every port on the way the same MTU, and let ICMP "too big" through.',
    waive: "When this host's own MTU is larger than the nodes' will be.",
  },
  skip: ({ cluster }) => (cluster.isCloud ? "The cloud sets its network's MTU." : undefined),
  async run(context) {
    const findings = (await Promise.all([mtuBetweenNodes(context), mtuByPing(context)])).flat();
    const message = 'No gateway, balancer or mirror is known to ping.';
    return findings.length > 0 ? findings : [{ status: 'skip', target: 'paths', message, step: STEPS.via }];
  },
});
