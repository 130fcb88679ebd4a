import { defineBuiltIn } from '../../src/built-in.js';
import { balancerPorts } from './lib/balancer-port.js';

export default defineBuiltIn({
  id: 'lb.machine-config',
  title: 'The balancer passes port 22623 through',
  consequence: 'Masters and workers hang at first boot, asking for their Ignition config.',
  drawing: { place: 'Balancer' },
  explain: {
    does: 'Judges port 22623 of api-int as lb.api judges 6443. From outside the machine network a closed port is inconclusive, since it should be open to the nodes alone.',
    fix: 'Give the balancer a layer 4 listener on 22623, and open it to the machine network.',
    waive: 'When the firewall admits only the addresses of the nodes.',
  },
  ...balancerPorts('machine-config'),
});
