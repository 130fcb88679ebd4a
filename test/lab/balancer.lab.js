import assert from 'node:assert/strict';
import { scenario } from './support/scenario.js';
import { API, API_INT, APPS, dualStack, upi, vsphereIpi } from './support/sites.js';

describe('load balancer and VIP faults', () => {
  scenario(
    'no listener on 22623',
    upi,
    (site) => delete site.balancer.ports[22623],
    [`fail lb.machine-config ${API_INT}:22623 refused`],
    { shows: /Connection refused/ },
  );
  scenario(
    '22623 dropped by a firewall',
    upi,
    (site) => site.firewall.push('tcp dport 22623 drop'),
    [`fail lb.machine-config ${API_INT}:22623 silent`],
    { shows: /timed out/ },
  );
  scenario(
    '6443 rejected as firewalld does it',
    upi,
    (site) => site.firewall.push('tcp dport 6443 reject with icmpx admin-prohibited'),
    [`fail lb.api ${API}:6443 unreachable`, `blocked lb.api ${API_INT}:6443`],
    { shows: /No route to host/ },
  );
  scenario(
    'a load balancer that is known to refuse while empty',
    upi,
    (site) => {
      delete site.balancer.ports[443];
      site.settings.loadBalancer = { whenEmpty: 'refuses' };
    },
    [],
    {
      then: (_, { report }) =>
        assert.ok(
          report.unverified.some(({ target, step }) => target === `${APPS}:443` && /--on-nodes/.test(step)),
        ),
    },
  );
  scenario(
    'nginx without port 80',
    upi,
    (site) => {
      site.balancer.daemon = 'nginx';
      delete site.balancer.ports[80];
    },
    [`fail lb.ingress ${APPS}:80 refused`],
    { shows: /Connection refused/ },
  );
  scenario(
    'HAProxy in http mode on 6443',
    upi,
    (site) => (site.balancer.ports[6443] = 'http'),
    [`fail lb.api ${API}:6443 plain-http`],
    { shows: /wrong version number/ },
  );
  scenario(
    'HAProxy terminating TLS on 443',
    upi,
    (site) => (site.balancer.ports[443] = 'tls'),
    [`fail lb.ingress ${APPS}:443 tls-terminated`],
    { says: /Lab Site Root/, shows: /lb.example.com/ },
  );
  scenario(
    'an old cluster still in the backend',
    upi,
    (site) =>
      site.web.push({ address: '192.0.2.1', port: 6443, names: [API], certificate: { issuer: 'cluster' } }) &&
      (site.balancer.healthChecks = false),
    [`fail lb.api ${API}:6443 old-cluster`],
    { says: /kube-apiserver-lb-signer/, shows: /CONNECTION ESTABLISHED/ },
  );
  scenario(
    'one dead address of two',
    upi,
    (site) => {
      site.records[API] = ['192.0.2.10', '192.0.2.12'];
      site.pointers['192.0.2.12'] = API;
      site.addresses.push('192.0.2.12');
      site.firewall.push('ip daddr 192.0.2.12 drop');
    },
    [`fail lb.api ${API}:6443 silent`],
    { says: /but 192.0.2.12 does not answer/, shows: /timed out/ },
  );
  scenario(
    'dual stack with no IPv6 listener for ingress',
    dualStack,
    (site) => site.firewall.push('ip6 daddr 2001:db8::11 tcp dport 443 reject with tcp reset'),
    [`fail lb.ingress ${APPS}:443 refused`],
    { says: /2001:db8::11/, shows: /Connection refused/ },
  );

  scenario(
    'a VIP that another machine holds',
    vsphereIpi,
    (site) => site.addresses.push('192.0.2.11'),
    ['fail vip.free platform.vsphere.ingressVIPs[0] in-use'],
    { shows: /Connection refused/ },
  );
  scenario(
    "an API VIP that is the load balancer's address",
    vsphereIpi,
    (site) => (site.balancer = { ...upi().balancer, addresses: ['192.0.2.10'] }),
    ['fail vip.free platform.vsphere.apiVIPs[0] in-use'],
    { shows: /succeeded/ },
  );
  scenario(
    'api pointing beside its VIP',
    vsphereIpi,
    (site) => (site.records[API] = '192.0.2.12'),
    [`fail dns.api ${API} wrong-address`],
    { shows: /192.0.2.12/ },
  );
});
