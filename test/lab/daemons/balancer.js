import { hostPort } from '../support/addresses.js';
import { serverCertificate } from '../support/certificates.js';
import { startNginx } from './web.js';

export function runHaproxy(machine, path) {
  return machine.daemon(['haproxy', '-W', '-db', '-f', path], /Loading success/);
}

export function startHaproxy(machine, config) {
  return runHaproxy(machine, machine.write('haproxy.cfg', config));
}

function haproxy(machine, { addresses, ports, members, healthChecks }) {
  const listeners = Object.entries(ports).map(([port, mode]) => {
    const tls = mode === 'tls' ? ` ssl crt ${serverCertificate(['lb.example.com']).chainAndKey}` : '';
    return [
      `listen port-${port}`,
      `mode ${mode === 'tcp' ? 'tcp' : 'http'}`,
      ...addresses.map((address) => `bind ${address}:${port}${tls}`),
      ...members.map(
        (member, index) =>
          `server node${index} ${hostPort(member, port)}${healthChecks ? ' check inter 200ms' : ''}`,
      ),
    ].join('\n  ');
  });
  const defaults = 'defaults\n  timeout connect 10s\n  timeout client 1m\n  timeout server 1m';
  return startHaproxy(machine, ['global\n  maxconn 200', defaults, ...listeners, ''].join('\n'));
}

function nginx(machine, { addresses, ports, members }) {
  const servers = Object.keys(ports).map(
    (port) => `
      upstream port${port} { ${members.map((member) => `server ${hostPort(member, port)};`).join(' ')} }
      server { ${addresses.map((address) => `listen ${hostPort(address, port)};`).join(' ')} proxy_pass port${port}; }`,
  );
  return startNginx(machine, 'balancer', `stream { ${servers.join('')} }`);
}

export function startBalancer(machine, balancer) {
  if (balancer.config) return startHaproxy(machine, balancer.config);
  return { haproxy, nginx }[balancer.daemon](machine, balancer);
}
