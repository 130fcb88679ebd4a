// Four sound sites. Each is its nodes and its files, and the daemons run from those very files.
import { ignitionFiles } from '../../support/boot-files.js';
import { bundleOf } from '../../support/certificates.js';
import { REGISTRY_AUTH } from '../../support/sites.js';
import { dhcpdConf, dnsmasqConf } from './dhcp.js';
import { bindFiles, dnsmasqRecords } from './dns.js';
import { frontendStyle, listenStyle } from './haproxy.js';
import { INITRAMFS, ROOTFS } from './images.js';
import { grubFiles, ipxeFiles, pxelinuxFiles } from './menus.js';
import { DOMAIN, HELPER, INTERNET, nodesWith } from './plan.js';

export const CONFIG = '/srv/my-cluster/install-config.yaml';
export const HAPROXY = '/etc/haproxy/haproxy.cfg';
export const DHCPD = '/etc/dhcp/dhcpd.conf';
export const DNSMASQ = '/etc/dnsmasq.conf';
export const SQUID = '/etc/squid/squid.conf';

function installConfig({ nodes }, { registry = 'quay.io', ca = 'public', more = '' } = {}) {
  return `apiVersion: v1
baseDomain: example.com
metadata:
  name: ocp
compute:
- name: worker
  replicas: ${nodes.filter(({ role }) => role === 'worker').length}
controlPlane:
  name: master
  replicas: 3
networking:
  clusterNetwork:
  - cidr: 10.128.0.0/14
    hostPrefix: 23
  machineNetwork:
  - cidr: 192.0.2.0/24
  serviceNetwork:
  - 172.30.0.0/16
platform:
  none: {}
pullSecret: '${JSON.stringify({ auths: { [registry]: { auth: REGISTRY_AUTH } } })}'
${more}additionalTrustBundlePolicy: Always
additionalTrustBundle: |
${bundleOf(ca).replaceAll(/^(?=.)/gm, '  ')}`;
}

const PROXY_BLOCK = `proxy:
  httpProxy: http://proxy.example.com:3128
  httpsProxy: http://proxy.example.com:3128
  noProxy: .example.com
`;

const MIRRORS_BLOCK = `imageDigestSources:
- source: quay.io/openshift-release-dev/ocp-release
  mirrors:
  - mirror.example.com:5000/openshift/release-images
- source: quay.io/openshift-release-dev/ocp-v4.0-art-dev
  mirrors:
  - mirror.example.com:5000/openshift/release
`;

const SQUID_CONF = `http_port 3128
dns_nameservers ${INTERNET}
acl localnet src 192.0.2.0/24
acl SSL_ports port 443
acl Safe_ports port 80
acl Safe_ports port 443
acl openshift dstdomain .quay.io
acl openshift dstdomain .redhat.io .redhat.com
acl openshift dstdomain .openshift.com .amazonaws.com
http_access deny !Safe_ports
http_access deny CONNECT !SSL_ports
http_access allow localnet openshift
http_access deny all
`;

const BY_FIRMWARE = `if option architecture = 00:07 {
    filename "grub2/shimx64.efi";
  } else {
    filename "pxelinux.0";
  }`;

const TO_IPXE = `port=0
dhcp-match=set:efi,option:client-arch,7
dhcp-userclass=set:ipxe,iPXE
dhcp-boot=tag:!ipxe,tag:!efi,undionly.kpxe
dhcp-boot=tag:!ipxe,tag:efi,ipxe.efi
dhcp-boot=tag:ipxe,http://helper.example.com:8080/boot.ipxe`;

const SITES = [
  {
    name: 'dhcpd',
    isConnected: true,
    nodes: nodesWith(...Array(6).fill('bios')),
    filesOf: (site) => ({
      ...bindFiles(site),
      ...pxelinuxFiles(site),
      [DHCPD]: dhcpdConf(site, 'filename "pxelinux.0";'),
      [HAPROXY]: listenStyle(site),
      [CONFIG]: installConfig(site),
    }),
  },
  {
    name: 'dnsmasq',
    isConnected: true,
    nodes: nodesWith(...Array(6).fill('uefi')),
    filesOf: (site) => ({
      ...dnsmasqRecords(site),
      ...grubFiles(site),
      [DNSMASQ]: dnsmasqConf(
        site,
        'dhcp-boot=grub2/shimx64.efi\ndhcp-no-override\nconf-file=/etc/dnsmasq.d/records.conf',
      ),
      [HAPROXY]: frontendStyle(site),
      [CONFIG]: installConfig(site),
    }),
  },
  {
    name: 'proxied',
    hasBastion: true,
    nodes: nodesWith('bios', 'uefi', 'uefi', 'uefi', 'bios', 'bios'),
    filesOf: (site) => ({
      ...bindFiles(site),
      ...pxelinuxFiles(site),
      ...grubFiles(site),
      [DHCPD]: dhcpdConf(site, BY_FIRMWARE, { givesNames: true }),
      [HAPROXY]: frontendStyle(site),
      [SQUID]: SQUID_CONF,
      [CONFIG]: installConfig(site, { more: PROXY_BLOCK }),
    }),
  },
  {
    name: 'mirrored',
    hasMirror: true,
    flags: ['--require', 'registry'],
    web: 'http://helper.example.com:8080',
    nodes: nodesWith('bios', 'uefi', 'uefi', 'uefi'),
    filesOf: (site) => ({
      ...bindFiles(site),
      ...ipxeFiles(site),
      [DNSMASQ]: dnsmasqConf(site, TO_IPXE),
      [HAPROXY]: listenStyle(site),
      [CONFIG]: installConfig(site, { registry: 'mirror.example.com:5000', ca: 'site', more: MIRRORS_BLOCK }),
    }),
  },
];

/** In the install directory, and copied to the web server. */
export function ignitionFilesFor(domain) {
  const copies = Object.entries(ignitionFiles(`api-int.${domain}`)).flatMap(([name, text]) =>
    ['/srv/my-cluster', '/srv/www/ignition'].map((folder) => [`${folder}/${name}`, text]),
  );
  return Object.fromEntries(copies);
}

/** What last month's install left, by file name. */
export const STALE_FILES = {
  ...ignitionFiles(`api-int.${DOMAIN}`, 'earlier-installer'),
  'initramfs.img': INITRAMFS.earlier,
  'rootfs.img': ROOTFS.earlier,
};

export const SOUND_SITES = SITES.map(({ filesOf, ...described }) => {
  const site = { web: `http://${HELPER}:8080`, flags: [], ...described };
  const served = { ...ignitionFilesFor(DOMAIN), '/srv/www/rhcos/rootfs.img': ROOTFS.current };
  return { ...site, files: { ...filesOf(site), ...served } };
});
