import type { Plan } from '../../plan/plan.js';
import { clusterHeading } from '../digest.js';
import type { PlanFormat } from '../formats.js';
import { bullets, codeBlock, escapeMarkdown, table } from '../markdown-syntax.js';
import { renderJson } from '../render.js';
import { bindFragment, dnsmasqFragment, haproxyFragment } from './fragments.js';
import { healthCheckOf, listOrUnknown, membersOf, planText, UNKNOWN } from './text.js';

interface Section {
  title: string;
  head: string[];
  rows: string[][];
}

const UNKNOWN_NOTE = `${UNKNOWN} marks what the inputs do not say. The loadBalancer and nodes settings supply the cluster's own addresses.`;

function sectionsOf({ dns, balancer, firewall, proxy }: Plan): Section[] {
  const sections = [
    {
      title: 'DNS records',
      head: ['Name', 'Address', 'PTR', 'Need', 'Why'],
      rows: dns.map(({ name = UNKNOWN, addresses, ptr, need, why }) => [
        name,
        listOrUnknown(addresses),
        ptr ? 'yes' : 'no',
        need,
        why,
      ]),
    },
    {
      title: 'Balancer listeners (TCP, with TLS passed through)',
      head: ['Name', 'Address', 'Port', 'Health check', 'Members', 'Why'],
      rows: balancer.map((listener) => [
        listener.host,
        listOrUnknown(listener.addresses),
        String(listener.port),
        healthCheckOf(listener),
        membersOf(listener),
        listener.note ?? '',
      ]),
    },
    {
      title: 'Firewall rules',
      head: ['Source', 'Destination', 'Protocol', 'Ports', 'Need', 'Why'],
      rows: firewall.map(({ source, destination, protocol, ports, need, why }) => [
        source,
        destination,
        protocol,
        ports,
        need,
        why,
      ]),
    },
    {
      title: 'Proxy allowlist',
      head: ['Host', 'Port', 'Need', 'Why'],
      rows: (proxy?.allow ?? []).map(({ host, port, need, why }) => [host, String(port), need, why]),
    },
  ];
  return sections.filter(({ rows }) => rows.length > 0);
}

function notesOf(plan: Plan): string[] {
  return [...plan.assumptions, ...(JSON.stringify(sectionsOf(plan)).includes(UNKNOWN) ? [UNKNOWN_NOTE] : [])];
}

function markdown(plan: Plan): string[] {
  return [
    `# ${escapeMarkdown(clusterHeading(plan.cluster))}`,
    bullets(notesOf(plan)),
    ...sectionsOf(plan).flatMap(({ title, head, rows }) => [`## ${title}`, table(head, rows)]),
    ...(plan.proxy ? ['## In install-config.yaml, under proxy', codeBlock([plan.proxy.noProxyLine])] : []),
  ];
}

/** One table. A cell that a spreadsheet would run as a formula begins with an apostrophe. */
function csv(plan: Plan): string {
  const noProxy = plan.proxy
    ? [{ title: 'install-config.yaml', head: ['Why'], rows: [[plan.proxy.noProxyLine]] }]
    : [];
  const names = [
    'Source',
    'Destination',
    'Address',
    'Protocol',
    'Ports',
    'PTR',
    'Health check',
    'Members',
    'Need',
    'Why',
  ];
  const aliases: Record<string, string> = { Name: 'Destination', Host: 'Destination', Port: 'Ports' };
  const rows = [...sectionsOf(plan), ...noProxy].flatMap(({ title, head, rows: own }) =>
    own.map((row) => [
      title.replace(/ \(.*/, ''),
      ...names.map((name) => row[head.findIndex((each) => (aliases[each] ?? each) === name)] ?? ''),
    ]),
  );
  const cell = (value: string): string => `"${value.replace(/^(?=\s*[=+@-])/, "'").replaceAll('"', '""')}"`;
  return [['Section', ...names], ...rows].map((row) => `${row.map(cell).join(',')}\r\n`).join('');
}

export function renderPlan(
  plan: Plan,
  format: Exclude<PlanFormat, 'ignition'>,
  terminalWidth?: number,
): string {
  if (format === 'text') return planText(plan, notesOf(plan), terminalWidth);
  if (format === 'markdown') return `${markdown(plan).join('\n\n')}\n`;
  return { json: renderJson, csv, bind: bindFragment, dnsmasq: dnsmasqFragment, haproxy: haproxyFragment }[
    format
  ](plan);
}
