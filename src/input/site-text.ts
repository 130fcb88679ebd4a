// Refuses a site file that is a template, or of another kind than the user said. No message quotes the file, since a line may hold a password.
import { SITE_FILE_KINDS, type SiteFileKind } from '../formats/site-files.js';
import { fileError } from './files.js';

/** For each kind of file, lines that only that kind has. */
const TYPICAL_LINES: Record<SiteFileKind, RegExp> = {
  haproxy: /^(global|defaults|frontend|backend|listen)($|\s+[^=\s])/,
  dhcpd:
    /^((subnet|shared-network|host|group|class)\s[^=]*\{|(subnet|host|option|include|authoritative|[a-z-]+-lease-time|ddns-update-style)\b[^=]*;)/,
  dnsmasq:
    /^((dhcp|conf|tftp|pxe)-[a-z-]+|interface|listen-address|domain|server|address|host-record|port)\s*=|^(enable-tftp|bind-interfaces|domain-needed)$/,
};

const TEMPLATE_MARKS: { engine: string; mark: RegExp; kinds: readonly SiteFileKind[] }[] = [
  { engine: 'Jinja or Go', mark: /\{\{-?\s*[\w.$('"][^{}]*\}\}/, kinds: SITE_FILE_KINDS },
  { engine: 'Jinja', mark: /\{%[-+]?\s*[a-z]+\b[^{}]*%\}/, kinds: SITE_FILE_KINDS },
  { engine: 'ERB', mark: /<%[-=\s][^<]*%>/, kinds: SITE_FILE_KINDS },
  // HAProxy expands variables itself.
  {
    engine: 'shell or envsubst',
    mark: /\$\{[A-Za-z_][^${}]*\}|(?<![\w$])\$[A-Z][A-Z_\d]+/,
    kinds: ['dhcpd', 'dnsmasq'],
  },
];

/** In a boot file's name, iPXE itself expands variables such as `${mac}` and `${net0/ip}`. */
const BOOT_FILE = /filename|bootfile|dhcp-boot|pxe-service|root-path|[=,]67,/;
const IPXE_VARIABLE = /\$\{[a-z][\w./:-]*\}/g;
/** dhcpd passes a string on as it is, perhaps to a shell. */
const withoutVariablesInStrings = (line: string): string =>
  line.replace(/"[^"]*"/g, (text) => text.replaceAll('$', ''));
/** Longer lines are cut, to keep the patterns quick. */
const LONGEST_LINE_SEEN = 1000;

function statementsOf(text: string): string[] {
  return text.split('\n').map((line) =>
    line
      .slice(0, LONGEST_LINE_SEEN)
      .replace(/(^|\s)#.*/, '')
      .trim(),
  );
}

export function refuseTemplate(kind: SiteFileKind, file: string, text: string): void {
  if (text.includes('\0'))
    throw fileError(file, undefined, 'it is not UTF-8 text. Save it as UTF-8, not as UTF-16.');
  for (const [index, statement] of statementsOf(text).entries()) {
    const bare = kind === 'dhcpd' ? withoutVariablesInStrings(statement) : statement;
    const line = BOOT_FILE.test(bare) ? bare.replace(IPXE_VARIABLE, '') : bare;
    const engine = TEMPLATE_MARKS.find(({ mark, kinds }) => kinds.includes(kind) && mark.test(line))?.engine;
    if (engine)
      throw fileError(
        file,
        index + 1,
        `this is an unrendered template (${engine}). Give the file that the daemon reads.`,
      );
  }
}

export function refuseOtherKind(kind: SiteFileKind, file: string, text: string): void {
  const statements = statementsOf(text).filter(Boolean);
  const found = SITE_FILE_KINDS.filter((each) => statements.some((line) => TYPICAL_LINES[each].test(line)));
  if (found.includes(kind)) return;
  if (found[0])
    throw fileError(
      file,
      undefined,
      `this is a file for ${found[0]}, not ${kind}. Give it as --site-file ${found[0]}=PATH.`,
    );
  if (statements.length === 0)
    throw fileError(file, undefined, `it is empty, or all comments. Give the file that ${kind} reads.`);
  throw fileError(file, undefined, `this is not a file for ${kind}: it has none of the usual statements.`);
}
