import assert from 'node:assert/strict';
import { isIPv4 } from 'node:net';
import fc from 'fast-check';
import { UserError } from '../../src/util/user-error.ts';
import { mac, read, SITES, valuesOf } from '../support/dhcp-files.js';
import { holds, mutationsOf } from '../support/property.js';

const SIGNS = [
  ...'{};,"#=()!*:.\\\n ',
  '',
  '0',
  '300',
  'constructor',
  '__proto__',
  'tag:',
  'option ',
  'not ',
];
const client = fc.record({
  mac: fc.integer({ min: 1, max: 9 }).map(mac),
  as: fc.constantFrom('bios', 'uefi', 'ipxe', 'system'),
});

describe('DHCP files', () => {
  const sites = Object.values(SITES);
  const damaged = sites.map((site) => {
    const pieces = fc.oneof(
      fc.constantFrom(...SIGNS),
      fc.constantFrom(...site.text.split(/[\s,]+/)),
      fc.string(),
    );
    return fc.tuple(fc.constant(site), mutationsOf(site.text, pieces));
  });

  holds(
    'give a lease of real addresses, or an error with a line and without the key, however they are damaged',
    [fc.oneof(...damaged), client, fc.constantFrom('192.0.2.2', undefined)],
    ([{ kind, files }, text], asker, near) => {
      let file;
      try {
        file = read(kind, text, files);
      } catch (error) {
        assert.ok(error instanceof UserError, error.stack);
        assert.match(error.message, /^\S+:\d+: /);
        assert.doesNotMatch(error.message, /aW52ZW50ZWQ/i);
        return;
      }
      const lease = file.leaseFor(asker, near) ?? { unresolved: [] };
      const { address, nextServer, routers, nameservers, ntpServers } = valuesOf(lease);
      for (const each of [address, nextServer, routers, nameservers, ntpServers].flat()) {
        assert.ok(each === undefined || isIPv4(each), each);
      }
      for (const { field } of lease.unresolved) assert.equal(lease[field], undefined);
    },
  );

  holds(
    'give the same lease with other line ends, indents and comments',
    [fc.constantFrom(...sites), client, fc.constantFrom('\r\n', ' \n\n', '\n\t', ' # a; "b {\n')],
    ({ kind, text, files }, asker, lineEnd) => {
      const [saved, clean] = [text.replace(/\r?\n/g, lineEnd), text].map((each) =>
        read(kind, each, files).leaseFor(asker, '192.0.2.2'),
      );
      assert.deepEqual(saved && valuesOf(saved), clean && valuesOf(clean));
    },
    100,
  );
});
