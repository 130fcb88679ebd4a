import assert from 'node:assert/strict';
import fc from 'fast-check';
import { earlierOverlaps, parseRange } from '../../src/util/addresses.ts';

const byte = fc.integer({ min: 0, max: 255 });
const cidr = fc.oneof(
  fc.tuple(byte, fc.integer({ min: 22, max: 32 })).map(([last, prefix]) => `192.0.2.${last}/${prefix}`),
  fc.tuple(byte, fc.integer({ min: 116, max: 128 })).map(([last, prefix]) => `2001:db8::${last}/${prefix}`),
);

describe('earlierOverlaps', () => {
  it('finds what comparing every pair finds', () =>
    fc.assert(
      fc.property(fc.array(cidr, { maxLength: 12 }), (cidrs) => {
        const ranges = cidrs.map(parseRange);
        const found = earlierOverlaps(ranges);
        ranges.forEach((range, index) =>
          assert.equal(
            found.get(range),
            ranges.slice(0, index).find((each) => each.overlaps(range.cidr)),
          ),
        );
      }),
    ));
});
