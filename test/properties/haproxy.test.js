import assert from 'node:assert/strict';
import fc from 'fast-check';
import { machinesInBackends } from '../../src/cluster/from-site-files.ts';
import { parseHaproxy } from '../../src/formats/haproxy/parse.ts';
import { splitHaproxyLine } from '../../src/formats/haproxy/words.ts';
import { UserError } from '../../src/util/user-error.ts';
import { HAPROXY_CFG } from '../support/haproxy.js';
import { holds, mutationsOf } from '../support/property.js';

const CLUSTER = {
  domain: 'ocp.example.com',
  method: 'upi',
  replicas: { controlPlane: 3, workers: 0 },
  networks: { machine: [], machineIsDefault: true },
  nodes: [],
};
const RULES =
  'acl a req.ssl_sni -m reg ^api.*$\n use_backend api if a !{ dst 192.0.2.0/24 } or { dst_port 1:9 }';
const SYNTAX = [
  '\n',
  ' ',
  '"',
  "'",
  '\\',
  '#',
  '$',
  ':',
  '[',
  '{ ',
  ' }',
  '*',
  '\n.if x\n',
  '\n.endif\n',
  '\ndefaults from a\n',
  ' constructor ',
];

describe('the HAProxy parser', () => {
  holds(
    'gives machines with lines, or a clear error, for any damaged file',
    [
      mutationsOf(
        HAPROXY_CFG.replace('default_backend api', RULES),
        fc.oneof(fc.constantFrom(...SYNTAX), fc.string({ unit: 'binary' })),
      ),
    ],
    (text) => {
      try {
        for (const { name, address, location } of machinesInBackends(
          CLUSTER,
          {},
          { haproxy: parseHaproxy(text, 'f') },
        )) {
          assert.ok(name ?? address);
          assert.equal(splitHaproxyLine(text.split('\n')[location.line - 1])[0], 'server');
        }
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
      }
    },
  );

  holds('reads back any quoted words', [fc.array(fc.string())], (words) => {
    const quoted = words.map((word) => `"${word.replace(/["\\$]/g, '\\$&')}"`);
    assert.deepEqual(splitHaproxyLine(quoted.join(' ')), words);
  });

  holds(
    'reads the same whatever the spacing, comments and line ends',
    [fc.constantFrom(' ', '\t', ' \t '), fc.string(), fc.constantFrom('\n', '\r\n')],
    (space, comment, end) => {
      const text = HAPROXY_CFG.replaceAll(' ', space).replaceAll('\n', () => `#${comment}${end}`);
      assert.deepEqual(parseHaproxy(text, 'f'), parseHaproxy(HAPROXY_CFG, 'f'));
    },
  );
});
