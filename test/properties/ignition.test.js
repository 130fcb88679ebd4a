import assert from 'node:assert/strict';
import fc from 'fast-check';
import { identityOf, isSameCluster, parsePointer } from '../../src/formats/boot/ignition.ts';
import { parseJson } from '../../src/util/json.ts';
import { ignitionOf } from '../support/boot-files.js';
import { holds, mutationsOf } from '../support/property.js';

const pieces = fc.constantFrom(
  '',
  '"',
  '[',
  ']',
  '{}',
  'null',
  '5',
  ',',
  '%',
  'data:,',
  '"compression":"gzip",',
);
const { 'bootstrap.ign': bootstrap, 'master.ign': master } = ignitionOf('today');

/** A value with some of its parts replaced by any JSON. */
function reshaped(value) {
  if (typeof value !== 'object')
    return fc.oneof({ arbitrary: fc.constant(value), weight: 9 }, fc.jsonValue({ maxDepth: 1 }));
  const parts = Array.isArray(value)
    ? fc.tuple(...value.map(reshaped))
    : fc.record(Object.fromEntries(Object.entries(value).map(([key, part]) => [key, reshaped(part)])));
  return fc.oneof({ arbitrary: parts, weight: 9 }, fc.jsonValue({ maxDepth: 1 }));
}

describe('an Ignition config', () => {
  const merge = [
    { source: 'http://helper.example.com/a.ign', httpHeaders: [{ name: 'X-Key', value: 'invented' }] },
  ];
  const pointer = {
    ignition: { ...master.ignition, config: { merge }, proxy: { httpProxy: 'proxy:3128', noProxy: ['a'] } },
  };

  holds(
    'of any shape is the same pointer in base64, and lists its headers as secrets',
    [reshaped(pointer)],
    (config) => {
      const text = JSON.stringify(config);
      const read = parsePointer(text);
      assert.deepEqual(parsePointer(Buffer.from(text).toString('base64')), read);
      for (const { headers } of read?.references ?? [])
        for (const value of Object.values(headers)) assert.ok(read.secrets.includes(value));
    },
  );

  const other = identityOf(ignitionOf('last week')['bootstrap.ign']);
  const damaged = fc.oneof(
    reshaped(bootstrap),
    reshaped(master),
    mutationsOf(JSON.stringify(master), pieces).map(parseJson),
  );
  holds(
    "that is damaged never passes for another run's",
    [damaged],
    (config) => {
      assert.notEqual(isSameCluster(identityOf(config), other), true);
    },
    200,
  );
});
