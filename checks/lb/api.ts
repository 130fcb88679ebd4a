import { defineBuiltIn } from '../../src/built-in.js';
import { balancerPorts } from './lib/balancer-port.js';

export default defineBuiltIn({
  id: 'lb.api',
  title: 'The balancer passes port 6443 through',
  consequence: 'Neither the installer nor the nodes reach the Kubernetes API, so bootstrap times out.',
  drawing: { place: 'Balancer', bothVantages: true },
  explain: {
    does: 'Connects to every address of api and api-int and offers TLS. Accepting and then closing or staying quiet passes, since nothing is behind it yet. Fails on a refusal, silence, plain HTTP, or a completed handshake, which means that the balancer terminates TLS or an old cluster answers. A closed port is unverified on a cloud, and so is a refusal under loadBalancer.whenEmpty: refuses, until stand-ins have been up for 35 seconds. So is one master with a bootstrap machine, unless the inputs name that machine or the balancer.',
    fix: 'Give the balancer a layer 4 listener on 6443, and open the firewall.',
    waive: 'Rarely. For a balancer that refuses while it is empty, set loadBalancer.whenEmpty instead.',
  },
  ...balancerPorts('api', 'api-int'),
});
