import assert from 'node:assert/strict';
import { BlockList } from 'node:net';
import fc from 'fast-check';
import { createProxyRules } from '../../src/cluster/proxy/rules.ts';
import { createRedactor, printable } from '../../src/engine/redact.ts';
import { canonicalAddress, parseRange } from '../../src/util/addresses.ts';
import { holds } from '../support/property.js';

describe('address ranges', () => {
  const near = (make) => fc.tuple(fc.nat(3), fc.nat(255), fc.nat(255)).map((parts) => make(...parts));
  const families = {
    ipv4: [near((a, b, c) => `10.${a}.${b}.${c}`), 32],
    ipv6: [near((a, b, c) => `fd0${a}:${b}::${c}`), 128],
  };
  for (const [family, [address, bits]] of Object.entries(families)) {
    holds(
      `contain the ${family} addresses that Node's own list does`,
      [address, fc.nat(bits), address],
      (base, prefix, other) => {
        const list = new BlockList();
        list.addSubnet(base, prefix, family);
        assert.equal(parseRange(`${base}/${prefix}`).contains(other), list.check(other, family));
      },
    );

    holds(
      `overlap in ${family} just when the wider holds the narrower`,
      [address, fc.nat(bits), address, fc.nat(bits)],
      (a, aPrefix, b, bPrefix) => {
        assert.equal(
          parseRange(`${a}/${aPrefix}`).overlaps(`${b}/${bPrefix}`),
          parseRange(`${a}/${Math.min(aPrefix, bPrefix)}`).contains(b),
        );
      },
    );
  }

  holds('have one spelling for each address', [fc.ipV6()], (address) => {
    fc.pre(canonicalAddress(address) !== undefined);
    assert.equal(canonicalAddress(canonicalAddress(address).toUpperCase()), canonicalAddress(address));
  });
});

describe('proxy routing', () => {
  const proxy = { name: 'proxy', value: 'http://proxy.example.com' };
  const via = (entries, host) =>
    createProxyRules({ https: proxy }, entries.join(',')).route(`https://${host}/`).via;

  holds(
    'sends a name direct once it or a parent is listed, whatever else is',
    [fc.array(fc.string()), fc.domain()],
    (entries, host) => {
      for (const entry of [host.toUpperCase(), host.replace(/^[^.]*/, '')])
        assert.equal(via([...entries, entry], host), 'direct');
    },
  );

  holds(
    'never matches a name by a range, or by part of a label',
    [fc.ipV4(), fc.nat(32), fc.domain()],
    (address, prefix, host) => {
      assert.equal(via([`${address}/${prefix}`, host], `x${host}`), 'proxy');
    },
  );
});

describe('redaction', () => {
  const secret = fc.string({ minLength: 5, unit: 'grapheme' }).map((text) => `Zq7${text}9x`);
  holds(
    'removes a secret in each of its encodings',
    [secret, fc.string(), fc.string()],
    (value, before, after) => {
      for (const spelling of [
        value,
        encodeURIComponent(value),
        Buffer.from(value).toString('base64'),
        JSON.stringify(value).slice(1, -1),
      ]) {
        assert.ok(!createRedactor([value])(`${before}${spelling}${after}`).includes(spelling));
      }
    },
  );

  holds('leaves no control character', [fc.string({ unit: 'binary' })], (text) =>
    assert.doesNotMatch(printable(text), /[^\P{Cc}\n]/u),
  );

  it('leaves names and sentences alone when a password is a plain word', () => {
    const text = 'The password for registry.redhat.io and api.ocp4.example.com';
    assert.equal(
      createRedactor(['password', 'redhat', 'ocp4'])(`${text} is user:redhat`),
      `${text} is user:[redacted]`,
    );
  });
});
