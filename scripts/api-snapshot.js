// All that a release promises, as text. test/package/public-api.js compares it with the accepted copy.
import { loadBuiltInChecks } from '../checks/index.ts';
import { createProgram } from '../src/cli/program.ts';
import { SETTINGS } from '../src/input/settings-rules.ts';
import { printDeclaration } from './public-types.js';

export const SNAPSHOT_PATH = 'test/public-api.txt';
const LONGEST_LINE = 300;

async function checkLines() {
  const checks = await loadBuiltInChecks();
  return checks.flatMap(({ id, codes }) => [
    `check ${id}`,
    ...Object.keys(codes).map((code) => `check ${id} code ${code}`),
  ]);
}

function flagsOf({ options }) {
  return options.flatMap(({ long, argChoices }) => argChoices?.map((choice) => `${long}=${choice}`) ?? long);
}

function commandLines() {
  const program = createProgram();
  return [program, ...program.commands].flatMap((command) => [
    `command ${command.name()}`,
    ...flagsOf(command).map((flag) => `command ${command.name()} flag ${flag}`),
  ]);
}

function settingLines() {
  return Object.entries(SETTINGS).flatMap(([key, shape]) => {
    const item = Array.isArray(shape) ? shape[0] : shape;
    const paths = typeof item === 'string' ? [key] : Object.keys(item).map((field) => `${key}.${field}`);
    return paths.map((path) => `setting ${path}`);
  });
}

/** Without comments, and each on one line unless a difference would be hard to see there. */
function typeLines({ statements, exportLine }) {
  const printed = statements.map((statement) => {
    const text = printDeclaration(statement, { removeComments: true });
    const line = text.replace(/\s+/g, ' ');
    return line.length > LONGEST_LINE ? text : line;
  });
  return [exportLine, ...printed];
}

export async function snapshot(declarations) {
  const names = [...(await checkLines()), ...commandLines(), ...settingLines()].sort();
  return `${[...names, '', ...typeLines(declarations)].join('\n')}\n`;
}
