// The rules of config.fields that weigh the problems met while values were read.
import type { ConfigProblem } from '../../../src/built-in.js';
import { UNREADABLE } from '../../../src/model/lost-fields.js';
import type { Rule } from './rules.js';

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
  {
    ...problemRule('file-name'),
    severity: 'inconclusive',
    doubt: 'The file may be copied to that name before the install.',
  },
];
