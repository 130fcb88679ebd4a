import { format, resolveConfig } from 'prettier';
import { createGenerator } from 'ts-json-schema-generator';
import { loadBuiltInChecks } from '../checks/index.ts';
import { escapeMarkdown } from '../src/report/markdown-syntax.ts';

const builtInChecks = await loadBuiltInChecks();

function schema(path, type, additionalProperties) {
  const options = { path, type, additionalProperties, topRef: false, skipTypeCheck: true };
  return createGenerator(options).createSchema(type);
}

const HEADINGS = { fail: 'Fails', inconclusive: 'Inconclusive', warn: 'Warns' };

function codeLines(codes) {
  return Object.entries(HEADINGS).flatMap(([severity, heading]) => {
    const names = Object.keys(codes).filter((code) => codes[code] === severity);
    return names.length > 0 ? `- **${heading}:** \`${names.sort().join('`, `')}\`` : [];
  });
}

function checkReference() {
  const sections = builtInChecks.map(({ id, title, offline, consequence, explain, codes }) =>
    [
      `## ${id}`,
      `${escapeMarkdown(title)}.${offline ? ' Runs offline too.' : ''}`,
      explain.does.map(escapeMarkdown).join('\n- '),
      Object.entries({ 'Why it matters': consequence, Fix: explain.fix, Waive: explain.waive })
        .map(([name, text]) => `**${name}:** ${escapeMarkdown(text)}`)
        .join('\n\n'),
      codeLines(codes).join('\n'),
    ].join('\n\n'),
  );
  const note =
    '`npm run generate` writes this page from the checks themselves. `ocp-preflight explain ID` prints the same.';
  const severities =
    'Each code is listed under its [severity](verdicts.md). A finding is less severe than its code only where the check says so below, or where a blocked path was seen from outside the machine network.';
  return ['# Checks', note, severities, ...sections].join('\n\n');
}

/** The checks name each other by id, and importing their index for that type would make a circle. */
function checkIds() {
  const ids = builtInChecks.map(({ id }) => `'${id}'`).join(' | ');
  return `// "npm run generate" writes this file from checks/index.ts.\nexport type CheckId = ${ids};`;
}

export async function generatedFiles() {
  const settings = schema('src/config/settings.ts', 'Settings', false);
  settings.properties.$schema = { type: 'string' };
  settings.properties.$import = {
    description: 'YAML or JSON settings to start from, relative to this file.',
    anyOf: [{ type: 'string' }, { type: 'array', items: { type: 'string' } }],
  };
  const files = {
    // Later releases may add fields to a report.
    'schemas/report.schema.json': JSON.stringify(schema('src/results/report.ts', 'Report', true)),
    'schemas/settings.schema.json': JSON.stringify(settings),
    'src/check-ids.ts': checkIds(),
    'docs/checks.md': checkReference(),
  };
  const formatted = async ([filepath, text]) => [
    filepath,
    await format(text, { ...(await resolveConfig(filepath)), filepath }),
  ];
  return Object.fromEntries(await Promise.all(Object.entries(files).map(formatted)));
}
