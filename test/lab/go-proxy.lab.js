import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { isIP } from 'node:net';
import fc from 'fast-check';
import { createProxyRules } from '../../src/cluster/proxy/rules.ts';

const PAIRS = 50_000;
const pick = (...values) => fc.constantFrom(...values);
const joined = (...parts) => fc.tuple(...parts).map((each) => each.join(''));

const name = fc
  .array(
    pick(
      'a',
      'b',
      'example',
      'Example',
      'badexample',
      'com',
      'localhost',
      'LOCALHOST',
      '1',
      'bücher',
      'xn--bcher-kva',
    ),
    { minLength: 1, maxLength: 3 },
  )
  .map((labels) => labels.join('.'));
const ipv4 = joined(
  pick('10.0.', '10.1.', '127.0.', '192.0.', '010.0.'),
  pick('0.', '1.', '2.'),
  pick('0', '1', '5', '255', '300'),
);
const ipv6 = pick(
  'fd00::1',
  'FD00:0:0:0:0:0:0:1',
  'fd00::2',
  'fd00:1::1',
  '::1',
  '::',
  '::ffff:10.0.1.1',
  '::ffff:a00:101',
  '::ffff:127.0.0.1',
  '::10.0.1.1',
);
const port = pick('', '', '', ':80', ':443', ':6443', ':');
const bracketed = ipv6.map((address) => `[${address}]`);

const entry = joined(
  pick('', '', '', ' '),
  fc.oneof(
    {
      weight: 6,
      arbitrary: joined(pick('', '', '.', '*.', '*', 'https://'), name, pick('', '', '', '.'), port),
    },
    { weight: 2, arbitrary: joined(ipv4, port) },
    { weight: 3, arbitrary: joined(ipv4, pick('/0', '/8', '/16', '/24', '/32', '/33', '/016', '/')) },
    { weight: 2, arbitrary: joined(ipv6, pick('', '', '/0', '/32', '/64', '/96', '/112', '/128')) },
    joined(bracketed, port),
    pick('*', '', '.', '10.0.', '.1.1', ':443', 'a.com b.com', '*:443'),
  ),
  pick('', '', '', ' ', '\t'),
);
const host = fc.oneof({ weight: 3, arbitrary: joined(name, pick('', '', '', '.')) }, ipv4, bracketed);
const pair = fc.record({
  entries: fc.array(entry, { maxLength: 5 }),
  scheme: pick('http', 'https'),
  host,
  port,
});

/**
 * The one known difference: this version of the library lets a domain entry such as `.1.1` match the
 * end of an IP address. Current ones do not, so Go is asked without such entries.
 */
function entriesForGo({ entries, host }) {
  const address = host.replace(/^\[|\]$/g, '').toLowerCase();
  const isSuffix = (each) =>
    address.endsWith(
      `.${each
        .trim()
        .toLowerCase()
        .replace(/:\d*$/, '')
        .replace(/^\*?\./, '')}`,
    );
  const isOwnSuffix = (each) => /^\*?\./.test(each.trim()) || !isIP(each.trim().replace(/:\d*$/, ''));
  return isIP(address) ? entries.filter((each) => !(isSuffix(each) && isOwnSuffix(each))) : entries;
}

describe('proxy routing', () => {
  it(`agrees with golang.org/x/net/http/httpproxy on ${PAIRS} pairs`, () => {
    const cases = fc
      .sample(pair, { numRuns: PAIRS, seed: 1776767 })
      .map((each) => ({ ...each, url: `${each.scheme}://${each.host}${each.port}/` }));
    const input = cases.map((each) => JSON.stringify([entriesForGo(each).join(','), each.url])).join('\n');
    const theirs = execFileSync('build/lab/httpproxy', { input, encoding: 'utf8' }).trim().split('\n');
    const proxy = { name: 'proxy', value: 'http://proxy.example.com:3128' };
    const disagreements = cases.flatMap(({ entries, url }, index) => {
      const ours = createProxyRules({ http: proxy, https: proxy }, entries.join(',')).route(url).via;
      return ours === theirs[index] ? [] : [{ noProxy: entries.join(','), url, ours, theirs: theirs[index] }];
    });
    assert.deepEqual(disagreements.slice(0, 10), []);
    const direct = theirs.filter((route) => route === 'direct').length;
    assert.ok(direct > PAIRS / 10 && direct < PAIRS * 0.9, `a lopsided sample: ${direct} direct`);
  });
});
