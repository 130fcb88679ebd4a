// Whole sites, and the faults that the property tests mix. None meets silence, so that runs stay quick.
import { ignitionOf, WEB, withWebServer } from './boot-files.js';
import { HAPROXY_CFG, withHaproxy } from './haproxy.js';
import { addSecondNameserver, ADDRESS, agent, API, API_INT, APPS, behindProxy, ESXI } from './sites.js';
import { PROXY, upi, userManagedIpi, VCENTER } from './sites.js';

const MACHINES = ['bootstrap', 'master0', 'master1', 'master2'];
const macOf = (index) => `00:00:5e:00:53:a${index}`;
const menuOf = (index) => `pxelinux.cfg/01-${macOf(index).replaceAll(':', '-')}`;
const reservation = (name, index) =>
  `host ${name}.ocp.example.com { hardware ethernet ${macOf(index)}; fixed-address 192.0.2.${100 + index}; }`;

const DHCPD = `subnet 192.0.2.0 netmask 255.255.255.0 {
  option routers 192.0.2.1; option domain-name-servers ${ADDRESS.nameserver};
  next-server ${ADDRESS.spare}; filename "pxelinux.0";
}
${MACHINES.map(reservation).join('\n')}
`;

function menuFor(role) {
  const urls = `coreos.live.rootfs_url=${WEB}/rootfs.img coreos.inst.ignition_url=${WEB}/${role}.ign`;
  return `default a\nlabel a\nkernel kernel\nappend initrd=initramfs.img ip=dhcp coreos.inst.install_dev=vda ${urls}\n`;
}

/** UPI behind a proxy, with HAProxy, dhcpd and PXELINUX. `siteFiles` names the two files. */
function helperNode() {
  const scenario = behindProxy(withWebServer(withHaproxy(upi()), ignitionOf('today')));
  const { files, served, site, settings } = scenario;
  files['master.ign'] = JSON.stringify(served['master.ign']);
  served['rootfs.img'] = `070701${'0'.repeat(1000)}`;
  scenario.tftp = { 'pxelinux.0': 'PXELINUX 6.04', 'ldlinux.c32': 'ELF', kernel: 'MZ', 'initramfs.img': 'x' };
  MACHINES.forEach((name, index) => (scenario.tftp[menuOf(index)] = menuFor(name.replace(/\d/, ''))));
  site.tftp = { [ADDRESS.spare]: { files: scenario.tftp } };
  Object.assign(files, { 'dhcpd.conf': DHCPD, 'haproxy.cfg': HAPROXY_CFG });
  settings.siteFiles.dhcpd = 'dhcpd.conf';
  site.dhcp = 'EACCES';
  return scenario;
}

function vsphereSite() {
  const scenario = behindProxy(userManagedIpi());
  const offer = { dynamic: '192.0.2.200', routers: ['192.0.2.1'], nameservers: [ADDRESS.nameserver] };
  scenario.site.dhcp = { '192.0.2.2': offer };
  return scenario;
}

const edits = (file, from, to) => (scenario) =>
  (scenario.files[file] = scenario.files[file].replace(from, to));
const closes = (address, port) => (scenario) => (scenario.servers[address][port] = 'refused');
const forgets = (name) => (scenario) => delete scenario.records[name];
const stopsDns = ({ nameserver }) => Object.assign(nameserver, { udp: 'refused', tcp: 'refused' });
const host = ({ files }, index) => files['agent-config.yaml'].hosts[index].networkConfig;

/** Each fault is the check and target that it must be reported as, and the change that makes it. */
const ANYWHERE = [
  ['lb.api', `${API}:6443`, closes(ADDRESS.api, 6443)],
  ['lb.ingress', `${APPS}:443`, closes(ADDRESS.ingress, 443)],
  ['dns.api', API, forgets(API)],
  ['dns.apps', APPS, forgets(APPS)],
  [
    'config.networks',
    'networking.clusterNetwork[0].cidr',
    ({ config }) => (config.networking.serviceNetwork = ['10.128.0.0/16']),
  ],
  ['config.fields', 'sshKey', ({ config }) => (config.sshKey = '<ssh_pub_key>')],
];
const USER_PROVISIONED = [
  ['lb.machine-config', `${API_INT}:22623`, closes(ADDRESS.api, 22623)],
  ['dns.api-int', API_INT, forgets(API_INT)],
];
const PROXIED = [
  ['proxy.connect', `${PROXY}:3128`, closes(ADDRESS.proxy, 3128)],
  ['proxy.connect', `${PROXY}:3128`, ({ proxy }) => (proxy.login = 'installer:another')],
  ['proxy.connect', `${PROXY}:3128`, ({ proxy }) => (proxy.denies = ['*'])],
];

export const SITES = {
  'a helper node': {
    build: helperNode,
    faults: [
      ...ANYWHERE,
      ...USER_PROVISIONED,
      ...PROXIED,
      ['boot.dhcp', 'nameservers', stopsDns],
      ['boot.ignition', `${WEB}/bootstrap.ign`, ({ served }) => delete served['bootstrap.ign']],
      ['boot.ignition', `${WEB}/master.ign`, ({ served }) => delete served['master.ign']],
      ['boot.images', `${WEB}/rootfs.img`, ({ served }) => delete served['rootfs.img']],
      ['boot.pxe', 'bootstrap.ocp.example.com', ({ tftp }) => delete tftp[menuOf(0)]],
      ['boot.pxe', 'master1.ocp.example.com', ({ tftp }) => delete tftp[menuOf(2)]],
      ['boot.dhcp', 'master0.ocp.example.com', edits('dhcpd.conf', '192.0.2.101', '192.0.2.111')],
      ['boot.dhcp', 'master2.ocp.example.com', edits('dhcpd.conf', '192.0.2.103', '192.0.2.113')],
      ['lb.config', `${API_INT}:22623`, edits('haproxy.cfg', 'bind *:22623', 'bind *:22632')],
    ],
  },
  'vSphere IPI': {
    build: vsphereSite,
    faults: [
      ...ANYWHERE,
      ...PROXIED,
      ['dns.servers', 'nameservers', stopsDns],
      ['vsphere.dns', VCENTER, forgets(VCENTER)],
      ['vsphere.connect', `${VCENTER}:443`, closes(ADDRESS.vcenter, 443)],
      ['vsphere.connect', `${VCENTER}:443`, ({ workstation }) => (workstation.trusts = [])],
      ['vsphere.login', VCENTER, ({ vcenter }) => (vcenter.password = 'another')],
      ['vsphere.esxi', ESXI[0], forgets(ESXI[0])],
      ['vsphere.esxi', ESXI[1], forgets(ESXI[1])],
    ],
  },
  'an agent install': {
    build: agent,
    faults: [
      ...ANYWHERE,
      ...USER_PROVISIONED,
      ['dns.servers', 'nameservers', stopsDns],
      ['dns.nodes', 'master1.ocp.example.com', forgets('master1.ocp.example.com')],
      ['dns.nodes', 'master2.ocp.example.com', forgets('master2.ocp.example.com')],
      ['egress.hosts', 'quay.io:443', (scenario) => (scenario.records['quay.io'] = 'NXDOMAIN')],
      [
        'config.nmstate',
        'hosts[1].networkConfig.dns-resolver.config.server',
        (scenario) => delete host(scenario, 1)['dns-resolver'],
      ],
    ],
  },
};

/** Changes that draw a warning, and nothing worse. */
export const WARNINGS = {
  'no DNS over TCP': ({ nameserver }) => (nameserver.tcp = 'refused'),
  'a dead second nameserver': (scenario) => (addSecondNameserver(scenario).udp = 'refused'),
  'a local resolver'({ site, workstation, nameserver }) {
    workstation.nameservers[0] = '127.0.0.1';
    site.nameservers['127.0.0.1'] = nameserver;
  },
  'a deprecated field': ({ config }) => (config.networking.type = 'OVNKubernetes'),
  'an unknown key': ({ config }) => (config.controlPlane.colour = 'blue'),
};
