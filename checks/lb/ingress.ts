import { defineBuiltIn } from '../../src/built-in.js';
import { balancerPorts } from './lib/balancer-port.js';
import { LOGIN_OPERATORS_STUCK } from '../shared/symptoms.js';

export default defineBuiltIn({
  id: 'lb.ingress',
  title: 'The balancer passes ports 443 and 80 through',
  consequence:
    'Routes cannot be reached; without 443 the authentication and console operators never become available.',
  drawing: { place: 'Balancer' },
  explain: {
    does: 'Judges port 443 of *.apps as lb.api judges 6443, and connects to port 80.',
    fix: 'Give the balancer layer 4 listeners on 443 and 80 that lead to the router nodes: the workers, or the masters when there are no workers.',
    waive: 'Port 80, when your site serves no plain HTTP.',
  },
  symptoms: [
    {
      pattern: /\.apps\.\S+.{0,120}:443: (connect: )?(connection refused|no route to host|i\/o timeout)/,
      cause: 'Port 443 is closed at the ingress balancer.',
      likelihood: 'likely',
    },
    {
      pattern: LOGIN_OPERATORS_STUCK,
      cause: 'The ingress balancer does not pass 443 to the routers.',
      likelihood: 'possible',
    },
  ],
  ...balancerPorts('ingress'),
});
