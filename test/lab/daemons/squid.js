import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { hostPort } from '../support/addresses.js';
import { authority, serverCertificate } from '../support/certificates.js';

function authentication(machine, { user, password }) {
  const hash = execFileSync('openssl', ['passwd', '-apr1', '-stdin'], { input: password, encoding: 'utf8' });
  return [
    `auth_param basic program /usr/lib/squid/basic_ncsa_auth ${machine.write('squid.passwd', `${user}:${hash}`)}`,
    'auth_param basic children 2 startup=1',
    'acl known proxy_auth REQUIRED',
    'http_access deny !known',
  ];
}

function listener({ address, port, bump, tls }) {
  if (tls)
    return [
      `https_port ${hostPort(address, port)} tls-cert=${serverCertificate(['proxy.example.com']).chainAndKey}`,
    ];
  if (!bump) return [`http_port ${hostPort(address, port)}`];
  return [
    `http_port ${hostPort(address, port)} ssl-bump tls-cert=${authority(bump).chainAndKey}`,
    'sslcrtd_program /usr/lib/squid/security_file_certgen',
    'sslcrtd_children 2 startup=1',
    `tls_outgoing_options cafile=${authority('public').certificate} cafile=${authority('site').certificate}`,
    'acl first at_step SslBump1',
    'ssl_bump peek first',
    'ssl_bump bump all',
  ];
}

export async function startSquid(machine, proxy, site) {
  const { login, deny = [], clients = 'all', connectPorts = [443], knows = {}, directives = [] } = proxy;
  const hosts = Object.entries(knows).map(([name, address]) => `${address} ${name}\n`);
  const accessLog = machine.write('squid-access.log', '');
  machine.shell(`chmod 666 ${accessLog}`);
  const config = [
    ...listener(proxy),
    ...directives,
    ...(login ? authentication(machine, login) : []),
    `acl secure port ${connectPorts.join(' ')}`,
    'http_access deny CONNECT !secure',
    ...deny.map((domain) => `acl denied dstdomain -n ${domain}`),
    ...(deny.length > 0 ? ['http_access deny denied'] : []),
    `acl clients src ${clients}`,
    'http_access allow clients',
    'http_access deny all',
    `dns_nameservers ${proxy.nameserver ?? site.nameservers[0].address}`,
    `hosts_file ${machine.write('squid.hosts', hosts.join(''))}`,
    `access_log stdio:${accessLog}`,
    ...[
      'cache_log /dev/null',
      'pid_filename none',
      'pinger_enable off',
      'cache deny all',
      'max_filedescriptors 1024',
    ],
    'visible_hostname proxy.example.com',
    '',
  ];
  const command = ['squid', '-N', '-d', '1', '-f', machine.write('squid.conf', config.join('\n'))];
  const daemon = await machine.daemon(command, /Accepting .*connections/);
  return { ...daemon, requests: () => readFileSync(accessLog, 'utf8') };
}
