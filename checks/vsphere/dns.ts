import { defineBuiltIn } from '../../src/built-in.js';
import { HOST_NAME_CODES, checkHostName } from '../shared/host-name.js';
import { whyNoVCenter } from '../shared/vsphere/vcenter.js';

export default defineBuiltIn({
  id: 'vsphere.dns',
  title: 'vCenter resolves, for this host and for the nodes',
  consequence:
    'The masters cannot reach vCenter, so no worker is created, and the authentication, console and ingress operators never finish.',
  drawing: { place: 'DNS', bothVantages: true },
  codes: HOST_NAME_CODES,
  explain: {
    does: "Looks each vCenter up with this host's own lookup and on each of the nodes' nameservers, unless a proxy does that for them. Says so when only /etc/hosts knows it.",
    fix: 'Add the record to DNS, or have the nameserver forward its zone.',
    waive: 'When the nodes use a nameserver that this host cannot reach.',
  },
  skip: whyNoVCenter,
  run: (context) =>
    Promise.all(
      context.cluster.vcenters.map(({ server, location }) => {
        const direct = context.flows.connections.filter(
          ({ kind, host, route }) => kind === 'vcenter' && host === server && route.via === 'direct',
        );
        return checkHostName(
          context,
          { host: server, location },
          direct.map(({ from }) => from),
        );
      }),
    ),
});
