import { healthy, scenario } from './support/scenario.js';
import { upi, vsphereIpi, vsphereUpi, withNodes } from './support/sites.js';

describe('a site that is far away', () => {
  healthy('passes at 150 ms', upi, (site) => (withNodes(site).link = { delayMs: 75 }));
  scenario(
    'shows a VIP holder whose answer takes over a second',
    vsphereIpi,
    (site) => {
      site.link = { delayMs: 600 };
      site.addresses.push('192.0.2.10');
      site.args.push('--only', 'vip,dns.servers', '--timeout', '5s');
    },
    ['fail vip.free platform.vsphere.apiVIPs[0] in-use'],
  );
});

describe('a nameserver with a rate limit', () => {
  const limited = (limit, nodes) => (site) =>
    (withNodes(site, nodes).nameservers[0].options = `rate-limit { ${limit} };`);
  healthy('all-per-second', vsphereUpi, limited('all-per-second 20;', 3));
  healthy('all-per-second, with 50 nodes', vsphereUpi, limited('all-per-second 20;', 50));
  healthy(
    'responses-per-second with slip, and 50 nodes',
    vsphereUpi,
    limited('responses-per-second 2; slip 2;', 50),
  );
  healthy(
    'all-per-second, with 50 nodes and no TCP',
    vsphereUpi,
    (site) => {
      limited('all-per-second 20;', 50)(site);
      site.firewall.push('tcp dport 53 drop');
      site.args.push('--timeout', '5s');
    },
    ['warn dns.servers nameservers no-tcp'],
  );
});
