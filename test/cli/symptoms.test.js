import assert from 'node:assert/strict';
import { loadBuiltInChecks } from '../../checks/index.ts';
import { diagnose } from '../../src/explain/diagnose.ts';
import { CHECK_NEEDS } from '../../src/explain/symptoms/check-needs.ts';
import { messagesIn, SYMPTOMS } from '../../src/explain/symptoms/index.ts';
import { FAILURE_LOGS } from '../support/failure-logs.js';
import { LOG_SAMPLES } from '../support/log-samples.js';

const checks = await loadBuiltInChecks();
const firstCause = async (text) => {
  const [first] = (await diagnose([{ text: [text] }], checks)).logCauses;
  return first?.seen && (first.check ?? 'none');
};

describe('the symptoms', () => {
  it('name every check that can stop an install', () => {
    const named = SYMPTOMS.flatMap(({ likely, possible }) => Object.keys({ ...likely, ...possible }));
    // node.ssh is about the run, and not about the site.
    const stopping = checks.filter(
      ({ codes, isPartOfOnNodes }) =>
        !isPartOfOnNodes && Object.values(codes).some((each) => each !== 'warn'),
    );
    assert.deepEqual(
      stopping.map(({ id }) => id).filter((id) => !named.includes(id)),
      [],
    );
  });

  it('say what is needed only of checks that exist', () => {
    const names = checks.flatMap(({ id }) => [id, id.split('.')[0]]);
    assert.deepEqual(
      Object.keys(CHECK_NEEDS).filter((name) => !names.includes(name)),
      [],
    );
  });

  it('each take a sample line before any other row does', () => {
    const taken = Object.values({ ...LOG_SAMPLES, ...FAILURE_LOGS })
      .flat()
      .flatMap(messagesIn)
      .map((text) => SYMPTOMS.find(({ pattern, about = /^/ }) => pattern.test(text) && about.test(text)));
    assert.deepEqual(
      SYMPTOMS.filter((row) => !taken.includes(row)).map(({ pattern, about }) => `${pattern} ${about}`),
      [],
    );
  });

  for (const [check, lines] of Object.entries(LOG_SAMPLES)) {
    it(`lead to ${check} from its lines, alone and deep in a log`, async () => {
      for (const line of lines) {
        assert.equal(await firstCause(line), check, line);
        assert.equal(await firstCause(`${'all is well\n'.repeat(300)}${line}`), check, `deep: ${line}`);
      }
    });
  }
});
