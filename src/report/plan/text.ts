// The plan as plain text that can be pasted into a ticket.
import type { Need } from '../../cluster/flows/flows.js';
import type { Plan, PlannedListener } from '../../plan/plan.js';
import type { FirewallRule } from '../../plan/rules.js';
import { groupBy } from '../../util/lists.js';
import { clusterHeading } from '../digest.js';
import { createTextStyle, type TextStyle } from '../text-style.js';

/** A label, and the lines that stand beside it. */
type Row = [label: string, entries: string[]];
type Block = [title: string, rows: Row[]];

export const UNKNOWN = '<unknown>';
const WIDTH = 80;
const WIDEST_LABEL = 32;

export function listOrUnknown(items: string[]): string {
  return items.join(', ') || UNKNOWN;
}

export function healthCheckOf({ healthCheck: { tls, port, path } }: PlannedListener): string {
  return `${tls ? 'HTTPS' : 'HTTP'} ${port} ${path}`;
}

export function membersOf({ members, unknownRoles }: PlannedListener): string {
  return [
    ...members.map(({ name, address }) => address ?? `${name} ${UNKNOWN}`),
    ...unknownRoles.map((role) => `${role} ${UNKNOWN}`),
  ].join(', ');
}

function byNeed<T extends { need: Need }>(title: string, items: T[], rowsOf: (items: T[]) => Row[]): Block[] {
  return ['required', 'advised'].map((need) => [
    `${title}, ${need}`,
    rowsOf(items.filter((item) => item.need === need)),
  ]);
}

/** One row for each port, and in it one entry for the hosts that share a reason. */
function rowsByPort(rules: { port: string; host: string; why: string }[]): Row[] {
  return [...groupBy(rules, ({ port }) => port)].map(([port, samePort]) => [
    port,
    [...groupBy(samePort, ({ why }) => why)].map(([why, alike]) =>
      [alike.flatMap(({ host }) => host || []).join(', '), why].filter(Boolean).join(' - '),
    ),
  ]);
}

function firewallBlocks(firewall: FirewallRule[]): Block[] {
  const titleOf = ({ source, destination }: FirewallRule): string =>
    `Firewall: ${source === destination ? 'within' : 'from'} ${source}`;
  return [...groupBy(firewall, titleOf)].flatMap(([title, rules]) =>
    byNeed(title, rules, (some) =>
      rowsByPort(
        some.map(({ source, destination, protocol, ports, why }) => ({
          port: `${protocol} ${ports}`.trim(),
          host: source === destination ? '' : destination,
          why,
        })),
      ),
    ),
  );
}

function blocksOf({ dns, balancer, firewall, proxy }: Plan): Block[] {
  const listeners = balancer.map((each): Row => [
    `tcp ${each.port}`,
    [
      `${each.host} (${listOrUnknown(each.addresses)})`,
      `members: ${membersOf(each)}`,
      ...(each.note ? [`use ${each.note}`] : []),
      `health check: ${healthCheckOf(each)}`,
    ],
  ]);
  return [
    ...byNeed('DNS records', dns, (records) =>
      records.map(({ name = UNKNOWN, addresses, ptr, why }) => [
        name,
        [`${listOrUnknown(addresses)}${ptr ? ', with PTR' : ''} - ${why}`],
      ]),
    ),
    ['Balancer listeners, with TLS passed through', listeners],
    ...firewallBlocks(firewall),
    ...byNeed('Proxy allowlist', proxy?.allow ?? [], (hosts) =>
      rowsByPort(hosts.map(({ host, port, why }) => ({ port: `port ${port}`, host, why }))),
    ),
  ];
}

/** A label gets a line of its own when it, or an entry beside it, is too long for the columns. */
function formatBlock([title, rows]: Block, style: TextStyle, width: number): string {
  const column = 4 + Math.max(0, ...rows.map(([{ length }]) => (length > WIDEST_LABEL ? 0 : length)));
  const beside = (entries: string[], first: string, indent: number): string[] =>
    entries.flatMap((entry, index) =>
      style.wrap(entry, (index === 0 ? first : '').padEnd(indent), ' '.repeat(indent + 2)).split('\n'),
    );
  const lines = rows.flatMap(([label, entries]) => {
    const tidy = beside(entries, `  ${label}`, column);
    const fits = label.length <= WIDEST_LABEL && tidy.every(({ length }) => length <= width);
    return fits ? tidy : [`  ${label}`, ...beside(entries, '', 4)];
  });
  return [style.wrap(title, '', '    '), ...lines].join('\n');
}

/** In YAML's double quotes, a backslash joins a line to the next with nothing between them. */
function foldYamlLine(line: string, width: number): string {
  const lines: string[] = [];
  let current = '  ';
  for (const entry of line.split(/(?<=,)/)) {
    if (current.trim() && current.length + entry.length >= width) {
      lines.push(current);
      current = '    ';
    }
    current += entry;
  }
  return [...lines, current].join('\\\n');
}

/** Outside a terminal the noProxy line stays whole, for grep. */
export function planText(plan: Plan, notes: string[], terminalWidth?: number): string {
  const width = Math.min(terminalWidth ?? WIDTH, WIDTH);
  const style = createTextStyle({ colour: false, width });
  const noProxy = plan.proxy && foldYamlLine(plan.proxy.noProxyLine, terminalWidth ? width : Infinity);
  return `${[
    [
      style.wrap(clusterHeading(plan.cluster), '', '    '),
      ...notes.map((note) => style.wrap(note, '  - ', '    ')),
    ].join('\n'),
    ...blocksOf(plan).flatMap((block) => (block[1].length > 0 ? formatBlock(block, style, width) : [])),
    ...(noProxy ? [`In install-config.yaml, under proxy\n${noProxy}`] : []),
  ].join('\n\n')}\n`;
}
