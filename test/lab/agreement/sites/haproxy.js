// haproxy.cfg in the two styles that people write.
import { lines } from './plan.js';

function pools({ nodes }) {
  const having = (...roles) => nodes.filter(({ role }) => roles.includes(role));
  const routers = having('worker').length > 0 ? having('worker') : having('master');
  return [
    { pool: 'api-server', port: 6443, members: having('bootstrap', 'master') },
    { pool: 'machine-config', port: 22623, members: having('bootstrap', 'master') },
    { pool: 'ingress-https', port: 443, members: routers },
    { pool: 'ingress-http', port: 80, members: routers },
  ];
}

/** `listen` sections, servers by name, and the API's own health path. */
export function listenStyle(site) {
  const section = ({ pool, port, members }) => {
    const isApi = port === 6443;
    const check = isApi ? 'verify none check check-ssl inter 10s fall 2 rise 3' : 'check inter 1s';
    const server = ({ host, name, role }) =>
      `  server ${host} ${name}:${port} ${check}${role === 'bootstrap' ? ' backup' : ''}`;
    return `
listen ${pool}
  bind *:${port}
  mode tcp
  ${isApi ? 'option httpchk GET /readyz HTTP/1.0\n  balance roundrobin' : 'balance source'}
${lines(members, server)}`;
  };
  return `global
  log 127.0.0.1 local2
  maxconn 4000

defaults
  mode http
  log global
  option dontlognull
  option redispatch
  retries 3
  timeout connect 10s
  timeout client 1m
  timeout server 1m
  timeout check 10s
${lines(pools(site), section)}
`;
}

/** A frontend and a backend for each port, servers by address, and a statistics page. */
export function frontendStyle(site) {
  const sections = ({ pool, port, members }) => `
frontend ${pool}
    bind *:${port}
    default_backend ${pool}

backend ${pool}
    balance source
${lines(members, ({ host, address }) => `    server ${host} ${address}:${port} check`)}`;
  return `global
    maxconn 4000

defaults
    mode tcp
    timeout connect 10s
    timeout client 1m
    timeout server 1m

listen stats
    bind :9000
    mode http
    stats uri /
${lines(pools(site), sections)}
`;
}
