// The rules of config.fields that weigh the problems met while values were read.
import type { ConfigProblem, Context } from '../../../src/built-in.js';
import { judgeKeys } from './key-rules.js';
import type { Rule } from './rules.js';

const UNREADABLE: ConfigProblem['kind'][] = ['mistyped', 'placeholder', 'respelled', 'cut-short'];

function problemRule(kind: ConfigProblem['kind']): Rule {
  return {
    code: kind,
    source: 'installer: LoadFromFile',
    find: ({ cluster }) =>
      cluster.problems
        .filter((problem) => problem.kind === kind)
        .map(({ location, message, fix }) => ({ at: location, message, fix })),
  };
}

export const READING_RULES: Rule[] = [
  ...UNREADABLE.map(problemRule),
  { ...problemRule('file-name'), status: 'warn' },
];

/** The fields that already fail as misspelt, misplaced or unreadable, and so are not called missing too. */
export function unreadPaths(context: Context): string[] {
  return [
    ...context.cluster.problems
      .filter(({ kind }) => UNREADABLE.includes(kind))
      .map(({ location }) => location.path),
    ...judgeKeys(context)
      .filter(({ status }) => status === 'problem')
      .map(({ standsFor, target }) => standsFor?.path ?? target),
  ];
}
