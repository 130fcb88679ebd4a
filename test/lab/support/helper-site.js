// A healthy UPI site whose DNS, DHCP, TFTP, web server and balancer are all on one helper node.
import * as boot from './boot-files.js';
import { API, API_INT, APPS, DOMAIN, publicRecords, upi } from './sites.js';

export const HELPER = '192.0.2.77';
/** Still runs, and does not know the cluster. */
export const OLD_NAMESERVER = '192.0.2.53';
export const WEB = `http://${HELPER}:8080`;
export const STATS_PASSWORD = 'stats-Invented-pw3';
export const HAPROXY_CFG = '/etc/haproxy/haproxy.cfg';
export const DHCP_FILES = { dhcpd: '/etc/dhcp/dhcpd.conf', dnsmasq: '/srv/dnsmasq.conf' };

export const NODES = ['bootstrap', 'master0', 'master1', 'master2', 'worker0', 'worker1'].map(
  (host, index) => ({
    host,
    name: `${host}.${DOMAIN}`,
    role: host.replace(/\d/, ''),
    address: `192.0.2.${20 + index}`,
    mac: `52:54:00:ab:cd:${20 + index}`,
  }),
);
/** Shares the DHCP file, and is no part of the cluster. */
const STRANGER = { host: 'storage', address: '192.0.2.31', mac: '52:54:00:ab:cd:31' };

const lines = (items, line) => items.map(line).join('\n');
const hyphens = (mac) => mac.replaceAll(':', '-');

function haproxyCfg() {
  const pool = (name, port, roles, more = '') => `
frontend ${name}
    bind *:${port}
    default_backend ${name}

backend ${name}
    balance source${more}
${lines(
  NODES.filter(({ role }) => roles.includes(role)),
  ({ host, address }) => `    server ${host} ${address}:${port} check`,
)}
`;
  const readyz = '\n    option httpchk GET /readyz HTTP/1.0\n    default-server check-ssl verify none';
  return `global
    maxconn 200

defaults
    mode tcp
    timeout connect 10s
    timeout client 1m
    timeout server 1m

listen stats
    bind :9000
    mode http
    stats uri /
    stats auth admin:${STATS_PASSWORD}
${[
  pool('openshift-api-server', 6443, ['bootstrap', 'master'], readyz),
  pool('machine-config-server', 22623, ['bootstrap', 'master']),
  pool('ingress-http', 80, ['worker']),
  pool('ingress-https', 443, ['worker']),
].join('')}`;
}

/** `loader` is what the firmware is given, and `script` what iPXE is given once it runs. */
function dhcpdConf({ loader, script }) {
  const filename = script
    ? `if exists user-class and option user-class = "iPXE" {
    filename "${script}";
  } else {
    filename "${loader}";
  }`
    : `filename "${loader}";`;
  return `authoritative;
default-lease-time 14400;
option routers 192.0.2.1;
option domain-name-servers ${HELPER};
option domain-name "${DOMAIN}";

subnet 192.0.2.0 netmask 255.255.255.0 {
  range 192.0.2.200 192.0.2.220;
  next-server ${HELPER};
  ${filename}
}

${lines([...NODES, STRANGER], ({ host, mac, address }) => `host ${host} { hardware ethernet ${mac}; fixed-address ${address}; }`)}
`;
}

function dnsmasqConf({ loader, script }) {
  const bootFiles = script
    ? `dhcp-userclass=set:ipxe,iPXE\ndhcp-boot=tag:!ipxe,${loader}\ndhcp-boot=tag:ipxe,${script}`
    : `dhcp-no-override\ndhcp-boot=${loader}`;
  return `port=0
interface=eth0
domain=${DOMAIN}
dhcp-range=192.0.2.200,192.0.2.220,255.255.255.0,4h
dhcp-option=option:router,192.0.2.1
dhcp-option=option:dns-server,${HELPER}
enable-tftp
tftp-root=/srv/tftp
${bootFiles}

${lines([...NODES, STRANGER], ({ host, mac, address }) => `dhcp-host=${mac},${address},${host}`)}
`;
}

const kernelArguments = ({ role }) =>
  `rd.neednet=1 ip=dhcp coreos.inst.install_dev=/dev/vda coreos.live.rootfs_url=${WEB}/install/rootfs.img coreos.inst.ignition_url=${WEB}/ignition/${role}.ign`;

const IMAGES_ON_TFTP = {
  '/srv/tftp/rhcos/kernel': boot.KERNEL,
  '/srv/tftp/rhcos/initramfs.img': boot.INITRAMFS,
};

export const MENUS = {
  pxelinux: {
    loader: 'pxelinux.0',
    files: {
      '/srv/tftp/pxelinux.0': boot.BIOS_LOADER,
      '/srv/tftp/ldlinux.c32': boot.SYSLINUX_MODULE,
      ...IMAGES_ON_TFTP,
    },
    pathOf: ({ mac }) => `/srv/tftp/pxelinux.cfg/01-${hyphens(mac)}`,
    menuOf: (node) => `DEFAULT install
PROMPT 0
LABEL install
  KERNEL rhcos/kernel
  APPEND initrd=rhcos/initramfs.img ${kernelArguments(node)}
`,
  },
  grub: {
    loader: 'grub2/shimx64.efi',
    files: {
      '/srv/tftp/grub2/shimx64.efi': boot.EFI_LOADER,
      '/srv/tftp/grub2/grubx64.efi': boot.EFI_LOADER,
      ...IMAGES_ON_TFTP,
    },
    pathOf: ({ mac }) => `/srv/tftp/grub2/grub.cfg-01-${hyphens(mac)}`,
    menuOf: (node) => `set default=0
set timeout=10

menuentry 'Install ${node.role}' {
  linuxefi rhcos/kernel ${kernelArguments(node)}
  initrdefi rhcos/initramfs.img
}
`,
  },
  ipxe: {
    loader: 'undionly.kpxe',
    script: `${WEB}/boot.ipxe`,
    files: {
      '/srv/tftp/undionly.kpxe': boot.BIOS_LOADER,
      '/srv/www/boot.ipxe': '#!ipxe\nchain ipxe/${mac:hexhyp}.ipxe\n',
      '/srv/www/rhcos/kernel': boot.KERNEL,
      '/srv/www/rhcos/initramfs.img': boot.INITRAMFS,
    },
    pathOf: ({ mac }) => `/srv/www/ipxe/${hyphens(mac)}.ipxe`,
    menuOf: (node) => `#!ipxe
set base ${WEB}/rhcos
kernel \${base}/kernel initrd=main ${kernelArguments(node)}
initrd --name main \${base}/initramfs.img
boot
`,
  },
};

/** The helper's files by path. `dhcp` is a key of DHCP_FILES, and `menus` one of MENUS. */
export function helperFiles({ dhcp = 'dhcpd', menus = 'pxelinux' } = {}) {
  const { files, pathOf, menuOf } = MENUS[menus];
  const served = Object.entries(boot.ignitionFiles(API_INT));
  return {
    [HAPROXY_CFG]: haproxyCfg(),
    [DHCP_FILES[dhcp]]: { dhcpd: dhcpdConf, dnsmasq: dnsmasqConf }[dhcp](MENUS[menus]),
    ...files,
    ...Object.fromEntries(NODES.map((node) => [pathOf(node), menuOf(node)])),
    ...Object.fromEntries(served.map(([name, text]) => [`/srv/www/ignition/${name}`, text])),
    '/srv/www/install/rootfs.img': boot.ROOTFS,
  };
}

/** The rest of the site, with no settings file. */
export function helperSite() {
  const site = upi();
  site.host.nameservers = [HELPER];
  return Object.assign(site, {
    files: boot.ignitionFiles(API_INT),
    nameservers: [{ address: OLD_NAMESERVER, records: publicRecords() }],
    balancer: undefined,
    records: {
      ...Object.fromEntries([API, API_INT, APPS].map((name) => [name, HELPER])),
      ...Object.fromEntries(NODES.map(({ name, address }) => [name, address])),
      ...publicRecords(),
    },
    pointers: { [HELPER]: API, ...Object.fromEntries(NODES.map(({ name, address }) => [address, name])) },
  });
}
