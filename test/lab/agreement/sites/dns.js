// The helper's DNS files, by path.
import { DOMAIN, HELPER, INTERNET, lines, MIRROR, PROXY } from './plan.js';

const SERVERS = [
  { name: 'helper.example.com', address: HELPER },
  { name: 'proxy.example.com', address: PROXY },
  { name: 'mirror.example.com', address: MIRROR },
];

const HEAD = `$TTL 1W
@ IN SOA ns1.example.com. root.example.com. (
    2027010401 ; serial
    3H ; refresh
    30M ; retry
    2W ; expiry
    1W ) ; minimum
  IN NS ns1.example.com.
`;

export function bindFiles({ nodes, isConnected }) {
  const forwarding = isConnected ? `forward only; forwarders { ${INTERNET}; };` : 'recursion no;';
  const pointer = ({ name, address }) => `${address.split('.')[3]} IN PTR ${name}.`;
  return {
    '/etc/bind/named.conf': `options { directory "/run"; pid-file none; session-keyfile none; notify no;
  dnssec-validation no; allow-query { any; }; listen-on-v6 { none; }; ${forwarding} };
controls {};
zone "example.com" { type primary; file "/etc/bind/forward.zone"; };
zone "2.0.192.in-addr.arpa" { type primary; file "/etc/bind/reverse.zone"; };
`,
    '/etc/bind/forward.zone': `${HEAD}
ns1 IN A ${HELPER}
${lines(SERVERS, ({ name, address }) => `${name}. IN A ${address}`)}
api.ocp IN A ${HELPER}
api-int.ocp IN A ${HELPER}
*.apps.ocp IN A ${HELPER}
${lines(nodes, ({ name, address }) => `${name}. IN A ${address}`)}
`,
    '/etc/bind/reverse.zone': `${HEAD}
${lines(['api', 'api-int'], (label) => pointer({ name: `${label}.${DOMAIN}`, address: HELPER }))}
${lines(nodes, pointer)}
`,
  };
}

export function dnsmasqRecords({ nodes }) {
  return {
    '/etc/dnsmasq.d/records.conf': `no-resolv
server=${INTERNET}
local=/example.com/
host-record=helper.example.com,${HELPER}
host-record=api.${DOMAIN},${HELPER}
host-record=api-int.${DOMAIN},${HELPER}
address=/apps.${DOMAIN}/${HELPER}
${lines(nodes, ({ name, address }) => `host-record=${name},${address}`)}
`,
  };
}
