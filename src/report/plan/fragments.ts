// The plan as configuration for BIND, dnsmasq and HAProxy. A line that lacks an address is a comment, marked UNKNOWN.
import { bindLine, bindPtrLine, dnsmasqLine } from '../../formats/dns-records.js';
import type { Plan, PlannedListener, PlannedRecord } from '../../plan/plan.js';
import { hostPort } from '../../util/addresses.js';

const HOW = 'Give addresses under loadBalancer and nodes in the settings.';

function fragment(plan: Plan, comment: string, lines: string[], nothing: string): string {
  const body = lines.length > 0 ? lines : [`${comment} ${nothing}`];
  const note = lines.some((line) => line.includes('UNKNOWN')) ? [`${comment} ${HOW}`] : [];
  return [`${comment} For ${plan.cluster.domain}, from ocp-preflight plan.`, ...note, ...body, ''].join('\n');
}

function eachAddress(
  records: PlannedRecord[],
  comment: string,
  line: (name: string, address: string) => string,
): string[] {
  return records.flatMap(({ name, addresses, why }) => {
    if (name === undefined)
      return addresses.map((address) => `${comment} UNKNOWN name: ${line('<name>', address)}`);
    return addresses.length > 0
      ? addresses.map((address) => line(name, address))
      : [`${comment} UNKNOWN address: ${line(name, '<address>')} (${why})`];
  });
}

export function bindFragment(plan: Plan): string {
  const forward = eachAddress(plan.dns, ';', bindLine);
  const pointers = plan.dns.filter(({ ptr, addresses }) => ptr && addresses.length > 0);
  const reverse = eachAddress(pointers, ';', bindPtrLine);
  return fragment(
    plan,
    ';',
    [...forward, ...(reverse.length > 0 ? ['', '; In the reverse zone:', ...reverse] : [])],
    'No record is needed.',
  );
}

export function dnsmasqFragment(plan: Plan): string {
  return fragment(plan, '#', eachAddress(plan.dns, '#', dnsmasqLine), 'No record is needed.');
}

function listener(
  { port, host, addresses, families, members, unknownRoles, healthCheck, note }: PlannedListener,
  cluster: string,
): string[] {
  const check = `check ${healthCheck.tls ? 'check-ssl verify none' : `port ${healthCheck.port}`} inter 5s fall 3 rise 2`;
  const servers = members.map(({ name, address, role }, index) =>
    address
      ? `server ${name ?? `${role}-${index}`} ${hostPort(address, port)} ${check}`
      : `# UNKNOWN address: server ${name} <address>:${port} ${check}`,
  );
  const settings = [
    ...(addresses.length > 0
      ? addresses.map((address) => `bind ${hostPort(address, port)}`)
      : [
          `# UNKNOWN address of ${host}, so it binds every one:`,
          families.includes(6) ? `bind :::${port} v4v6` : `bind *:${port}`,
        ]),
    'mode tcp',
    `balance ${healthCheck.tls ? 'roundrobin' : 'source'}`,
    ...['timeout connect 10s', 'timeout client 1h', 'timeout server 1h'],
    `option httpchk GET ${healthCheck.path}`,
    ...(note ? [`# Members: ${note}.`] : []),
    ...servers,
    ...unknownRoles.map(
      (role) => `# UNKNOWN members: server <each unlisted ${role}> <address>:${port} ${check}`,
    ),
  ];
  return ['', `listen ${cluster}-${port}`, ...settings.map((line) => `    ${line}`)];
}

export function haproxyFragment(plan: Plan): string {
  return fragment(
    plan,
    '#',
    plan.balancer.flatMap((each) => listener(each, plan.cluster.domain)),
    'This cluster needs no load balancer of yours.',
  );
}
