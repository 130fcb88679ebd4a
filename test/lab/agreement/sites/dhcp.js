// The helper's DHCP file. `bootLines` choose the boot file.
import { DOMAIN, GATEWAY, HELPER, lines } from './plan.js';

const STRANGER = { host: 'storage', name: 'storage', address: '192.0.2.31', mac: '52:54:00:90:af:18' };

/** Without `givesNames`, a node has its name from the reverse zone. */
export function dhcpdConf({ nodes }, bootLines, { givesNames } = {}) {
  const reservation = ({ host, name, mac, address }) =>
    givesNames
      ? `host ${host} {\n  hardware ethernet ${mac};\n  fixed-address ${address};\n  option host-name "${name}";\n}`
      : `host ${host} { hardware ethernet ${mac}; fixed-address ${address}; }`;
  return `authoritative;
default-lease-time 14400;
option architecture code 93 = unsigned integer 16;

subnet 192.0.2.0 netmask 255.255.255.0 {
  option routers ${GATEWAY};
  option domain-name-servers ${HELPER};
  option domain-name "${DOMAIN}";
  range 192.0.2.200 192.0.2.230;
  next-server ${HELPER};
  ${bootLines}
}

${lines([...nodes, STRANGER], reservation)}
`;
}

export function dnsmasqConf({ nodes }, bootLines) {
  return `interface=eth0
domain=${DOMAIN}
dhcp-range=192.0.2.200,192.0.2.230,255.255.255.0,4h
dhcp-option=option:router,${GATEWAY}
dhcp-option=option:dns-server,${HELPER}
enable-tftp
tftp-root=/srv/tftp
${bootLines}

${lines([...nodes, STRANGER], ({ host, mac, address }) => `dhcp-host=${mac},${address},${host}`)}
`;
}
