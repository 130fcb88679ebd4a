import assert from 'node:assert/strict';
import { pathAndAncestors, PLAIN_VALUES, walk } from '../../src/config/paths.ts';

const CONFIG = { hosts: [{ bmc: { address: 'ipmi://192.0.2.1' } }, {}] };
const fieldsAt = (pattern) => walk(CONFIG, pattern, PLAIN_VALUES).map(({ path, value }) => [path, value]);

describe('a path in a config', () => {
  it('names every item with [], whether or not the item has the field', () => {
    assert.deepEqual(fieldsAt('hosts[].bmc.address'), [
      ['hosts[0].bmc.address', 'ipmi://192.0.2.1'],
      ['hosts[1].bmc.address', undefined],
    ]);
  });

  it('names one item by its index, even in an absent list', () => {
    assert.deepEqual(fieldsAt('hosts[1]'), [['hosts[1]', {}]]);
    assert.deepEqual(fieldsAt('compute[0].name'), [['compute[0].name', undefined]]);
  });

  it('names nothing with [] in an absent list', () => {
    assert.deepEqual(fieldsAt('compute[].name'), []);
  });

  it('has an ancestor for each key and each index', () => {
    assert.deepEqual(pathAndAncestors('hosts[0].bmc'), ['hosts[0].bmc', 'hosts[0]', 'hosts']);
  });
});
