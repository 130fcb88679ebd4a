import assert from 'node:assert/strict';
import fc from 'fast-check';
import { decodeOffer, encodeDiscover } from '../../src/formats/dhcp/packet.ts';
import { holds, mutationsOf } from '../support/property.js';

const MAC = '00:00:5e:00:53:a0';
const text = (value) => [...Buffer.from(value)];
const option = (code, bytes) => [code, bytes.length, ...bytes];

function offer(options, { file = [], sname = [] } = {}) {
  const head = encodeDiscover(7, { mac: MAC, as: 'system' }).subarray(0, 240);
  head.set([2]);
  head.set([192, 0, 2, 101], 16);
  head.set(sname, 44);
  head.set(file, 108);
  return [...head, ...option(53, [2]), ...options, 255];
}

const leaseIn = (bytes) => decodeOffer(Buffer.from(bytes), '192.0.2.2').lease;
const SEARCH = [3, ...text('ocp'), 7, ...text('example'), 3, ...text('com'), 0, 3, ...text('lab'), 0xc0, 4];
const OVERLOADED = offer([...option(52, [3]), ...option(119, SEARCH.slice(0, 9))], {
  file: [...option(119, SEARCH.slice(9)), 255],
  sname: [...option(6, [192, 0, 2, 53]), 255],
});

describe('DHCP packets', () => {
  it('give the boot file from option 67, else from the field', () => {
    const file = text('pxelinux.0');
    assert.equal(leaseIn(offer([], { file })).bootFile.value, 'pxelinux.0');
    assert.equal(leaseIn(offer(option(67, text('shim.efi\0')), { file })).bootFile.value, 'shim.efi');
  });

  it('join an option that overflows into the two fields, and follow its pointers', () => {
    const { searchDomains, nameservers, bootFile } = leaseIn(OVERLOADED);
    assert.deepEqual(searchDomains.value, ['ocp.example.com', 'lab.example.com']);
    assert.deepEqual([nameservers.value, bootFile], [['192.0.2.53'], undefined]);
  });

  it('end a name that points at itself', () => {
    assert.equal(leaseIn(offer(option(119, [0xc0, 0]))).searchDomains, undefined);
  });

  holds(
    'give back any list of nameservers, however it is split',
    [
      fc.array(
        fc.ipV4().filter((each) => each !== '0.0.0.0'),
        { minLength: 1, maxLength: 60 },
      ),
      fc.nat(240),
    ],
    (addresses, cut) => {
      const bytes = addresses.flatMap((each) => each.split('.').map(Number));
      const packet = offer([...option(6, bytes.slice(0, cut)), 0, ...option(6, bytes.slice(cut))]);
      assert.deepEqual(leaseIn(packet).nameservers.value, addresses);
    },
  );

  holds(
    'give only well-formed values when damaged',
    [
      mutationsOf(OVERLOADED, fc.array(fc.nat(255), { maxLength: 12 })),
      fc.array(fc.nat(255), { maxLength: 80 }),
    ],
    (damaged, search) => {
      for (const bytes of [damaged, offer(option(119, search))]) {
        const { nameservers, searchDomains } = decodeOffer(Buffer.from(bytes), '192.0.2.2')?.lease ?? {};
        for (const address of nameservers?.value ?? []) assert.match(address, /^\d+(\.\d+){3}$/);
        for (const name of searchDomains?.value ?? []) assert.match(name, /^[\w.-]{1,253}$/);
      }
    },
  );
});
