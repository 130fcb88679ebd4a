import assert from 'node:assert/strict';
import { applyRules, codesOf } from '../../../checks/config/lib/rules.ts';

const rule = (code, more) => ({
  code,
  find: () => ({ at: { file: 'a', path: 'b' }, message: 'Wrong.' }),
  ...more,
});
const codesFound = (...worstOf) => applyRules([{ worstOf }], { cluster: {} }).map(({ code }) => code);

describe('a table of rules', () => {
  it('cannot give one code two severities', () => {
    assert.throws(
      () => codesOf([rule('a'), { worstOf: [rule('a', { severity: 'warn' })] }]),
      /two severities/,
    );
  });

  it('reports the first rule that a place breaks', () => {
    assert.deepEqual(codesFound(rule('a'), rule('b')), ['a']);
  });

  it('lets no milder rule hide a later one', () => {
    for (const milder of [{ severity: 'warn' }, { uncertainty: 'Maybe.' }, { releases: { from: '4.22' } }])
      assert.deepEqual(codesFound(rule('a', milder), rule('b')), ['b']);
  });
});
