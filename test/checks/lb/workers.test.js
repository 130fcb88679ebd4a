import { WEB } from '../../support/boot-files.js';
import { testCases } from '../../support/cases.js';
import { SITES } from '../../support/faults.js';
import { editsHaproxy } from '../../support/haproxy.js';

const WORKERS = [0, 1].map((index) => ({
  name: `worker${index}.ocp.example.com`,
  address: `192.0.2.11${index}`,
  mac: `00:00:5e:00:53:b${index}`,
}));
const MASTER_MENU = 'pxelinux.cfg/01-00-00-5e-00-53-a1';

/** A compact cluster, to which each case adds some of what two workers need. */
function having(...parts) {
  return (scenario) => parts.forEach((part) => WORKERS.forEach((worker) => part(scenario, worker)));
}

const records = ({ records }, { name, address }) =>
  Object.assign(records, { [name]: address, [address]: { PTR: name } });
const leases = ({ files }, { name, address, mac }) =>
  (files['dhcpd.conf'] += `host ${name} { hardware ethernet ${mac}; fixed-address ${address}; }\n`);
function menus({ tftp }, { mac }) {
  tftp[`pxelinux.cfg/01-${mac.replaceAll(':', '-')}`] = tftp[MASTER_MENU].replace(
    `${WEB}/master`,
    `${WEB}/worker`,
  );
}
function backends(scenario, { name, address }) {
  editsHaproxy(
    /backend (https?)\n(?= {2}server)/g,
    (line, backend) => `${line}  server ${name} ${address}:${backend === 'http' ? 80 : 443} check\n`,
  )(scenario);
}
function noMasters({ files }) {
  files['haproxy.cfg'] = files['haproxy.cfg'].replace(/.*master\d \S+:(443|80) .*\n/g, '');
}

const each = (finding) =>
  WORKERS.map(({ name, address }) => finding.replace('NAME', name).replace('ADDRESS', address));

describe('workers that the config does not ask for', () => {
  testCases(SITES['a helper node'].build, [
    {
      when: 'pass with all that they need',
      wholeSite: true,
      change: having(records, leases, menus, backends, noMasters),
      finds: [],
    },
    {
      when: 'belong in the ingress backends once they have menus of their own',
      wholeSite: true,
      change: having(records, leases, menus),
      finds: ['inconclusive lb.config http member-missing', 'inconclusive lb.config https member-missing'],
    },
    {
      when: 'need no records while they have only reservations',
      change: having(leases),
      finds: each('warn boot.pxe NAME no-menu'),
    },
    {
      when: 'need no leases while masters are in the ingress backends',
      change: having(records, backends),
      finds: ['warn boot.dhcp worker0 no-reservation', 'warn boot.dhcp worker1 no-reservation'],
    },
    {
      when: 'need leases and records where the ingress backends have them alone',
      change: having(backends, noMasters),
      finds: [
        ...each('inconclusive dns.nodes ADDRESS no-ptr'),
        'inconclusive boot.dhcp worker0 no-reservation',
        'inconclusive boot.dhcp worker1 no-reservation',
      ],
    },
  ]);
});
