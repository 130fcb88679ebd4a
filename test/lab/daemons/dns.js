import { isIP } from 'node:net';
import { reverseName } from '../../../src/util/addresses.ts';

/** The root zone makes this server the whole of its clients' DNS. */
const ZONES = ['example.com', 'in-addr.arpa', 'ip6.arpa', ''];

function entries(records) {
  return Object.entries(records).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
}

function bindZones(machine, folder, { address, lines }, { records, pointers }) {
  const type = (value) => ({ 0: 'CNAME', 4: 'A', 6: 'AAAA' })[isIP(value)];
  const all = [
    ...entries(records).map(
      ([name, value]) => `${name}. IN ${type(value)} ${value}${isIP(value) ? '' : '.'}`,
    ),
    ...entries(pointers).map(([each, name]) => `${reverseName(each)}. IN PTR ${name}.`),
    ...lines,
  ];
  const zoneOf = (line) => ZONES.find((zone) => line.trim().split(' ')[0].endsWith(`${zone}.`)) ?? ZONES[0];
  return ZONES.map((zone) => {
    const head = [
      '$TTL 60',
      '@ IN SOA ns.example.com. admin.example.com. 1 60 60 60 60',
      '@ IN NS ns.example.com.',
    ];
    const glue = ['example.com', ''].includes(zone) ? [`ns.example.com. IN ${type(address)} ${address}`] : [];
    const body = [...head, ...glue, ...all.filter((line) => zoneOf(line) === zone), ''].join('\n');
    return `zone "${zone}." { type primary; file "${machine.write(`${folder}/${zone}.zone`, body)}"; };`;
  }).join('\n');
}

/** `view` gives some `clients` other `records`. */
function bind(machine, nameserver, data) {
  const { address, view, options = '' } = nameserver;
  const viewOf = (name, clients, records) =>
    `view ${name} { match-clients { ${clients}; }; ${bindZones(machine, `bind-${address}/${name}`, nameserver, { ...data, records })} };`;
  const [v4, v6] = isIP(address) === 4 ? [address, 'none'] : ['none', address];
  const config = `
    options { directory "${machine.directory}"; pid-file none; session-keyfile none; recursion no;
      dnssec-validation no; notify no; listen-on { ${v4}; }; listen-on-v6 { ${v6}; }; ${options} };
    controls {};
    ${view ? viewOf('some', view.clients, view.records) : ''}
    ${viewOf('rest', 'any', data.records)}`;
  return machine.daemon(
    ['named', '-g', '-n', '1', '-c', machine.write(`bind-${address}/named.conf`, config)],
    /running\n/,
  );
}

function dnsmasq(machine, { address, lines, options = '' }, { records, pointers }) {
  const config = [
    `listen-address=${address}`,
    ...['bind-interfaces', 'no-resolv', 'no-hosts', 'pid-file=', 'log-facility=-', options],
    // address= is what most guides use, and it answers for one family only.
    ...entries(records).map(([name, value]) => `address=/${name.replace('*.', '')}/${value}`),
    ...entries(pointers).map(([each, name]) => `ptr-record=${reverseName(each)},${name}`),
    ...lines,
    '',
  ];
  const file = machine.write(`dnsmasq-${address}.conf`, config.join('\n'));
  return machine.daemon(
    ['dnsmasq', '--keep-in-foreground', `--conf-file=${file}`],
    /cleared cache|read \/etc\/hosts/,
  );
}

export function startNameserver(machine, nameserver, site) {
  const data = { records: nameserver.records ?? site.records, pointers: site.pointers };
  return { bind, dnsmasq }[nameserver.daemon ?? 'bind'](machine, { lines: [], ...nameserver }, data);
}

/** A local resolver that, like systemd-resolved's stub, answers from /etc/hosts before it forwards. */
export function startStub(machine, address, upstream) {
  const options = [`--listen-address=${address}`, `--server=${upstream}`, '--bind-interfaces', '--no-resolv'];
  return machine.daemon(['dnsmasq', '--no-daemon', '--conf-file=/dev/null', ...options], /read \/etc\/hosts/);
}
