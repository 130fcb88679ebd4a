import { healthy, scenario } from './support/scenario.js';
import { upi, vsphereIpi, withNodes } from './support/sites.js';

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
