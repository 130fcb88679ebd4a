// The rules of config.fields that weigh the problems met while the files were read.
import type { ConfigProblem, Context, Location } from '../../../src/built-in.js';
import { applyRules, type Row, type Rule } from './rules.js';

const RELEASES_DIFFER = ' Installers up to 4.21 ignore it, and later ones refuse the file.';
const MAY_BE_NEW = ' The installer refuses the file unless it knows the field.';

function isInAgentConfig({ file }: Location): boolean {
  return /agent-config\.ya?ml$/.test(file);
}

/** Where we know every key. */
function isInKnownSection({ path }: Location): boolean {
  return /^((proxy|networking)\.)?[^.]+$/.test(path);
}

function problemRule(
  kind: ConfigProblem['kind'],
  isAt: (location: Location) => boolean = () => true,
  note = '',
): Rule {
  return {
    code: kind,
    source: 'installer: LoadFromFile',
    find: ({ cluster }) =>
      cluster.problems
        .filter((problem) => problem.kind === kind && isAt(problem.location))
        .map(({ location, message, fix }) => ({ at: location, message: message + note, fix })),
  };
}

const UNKNOWN_KEY = problemRule('unknown-key', (location) => !isInAgentConfig(location), RELEASES_DIFFER);

export const READING_RULES: Row[] = [
  problemRule('mistyped'),
  problemRule('placeholder'),
  problemRule('respelled'),
  problemRule('cut-short'),
  { firstOf: [problemRule('near-miss', isInKnownSection), { ...problemRule('near-miss'), status: 'warn' }] },
  { firstOf: [problemRule('misplaced', isInKnownSection), { ...problemRule('misplaced'), status: 'warn' }] },
  {
    firstOf: [
      { ...UNKNOWN_KEY, releases: { upTo: '4.21' }, status: 'warn' },
      { ...UNKNOWN_KEY, releases: { from: '4.22' } },
    ],
  },
  // Its list of fields may have grown since.
  {
    ...problemRule('unknown-key', isInAgentConfig, MAY_BE_NEW),
    source: 'installer: unmarshalJSON',
    status: 'warn',
  },
  { ...problemRule('file-name'), status: 'warn' },
];

/** The fields that already fail as misspelt, misplaced or unreadable, and so are not called missing too. */
export function unreadPaths(context: Context): string[] {
  const failures = applyRules(READING_RULES, context).filter(({ status }) => status === 'fail');
  const failed = new Set(failures.map(({ location }) => location));
  return context.cluster.problems
    .filter(({ location }) => failed.has(location))
    .map(({ meant, location }) => meant ?? location.path);
}
