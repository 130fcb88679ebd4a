// What we predict from a DHCP file, compared with what the real daemon gives a real client.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { toNumber } from '../../src/util/addresses.ts';
import { mac, read, REFUSED, SITES, TAKEN, valuesOf } from '../support/dhcp-files.js';
import { ASKERS, withDhcpServer } from './support/udhcpc.js';

/** The lease without what we did not claim to know. A dynamic address need only be in a range. */
function comparable(got, predicted, { dynamicRanges }) {
  const open = predicted.unresolved.map(({ field }) => field);
  const number = toNumber(got.address);
  const isDynamic = dynamicRanges.some(
    ({ first, last }) => toNumber(first) <= number && number <= toNumber(last),
  );
  if (isDynamic && !predicted.address) open.push('address');
  if (!got.bootFile && !predicted.nextServer) open.push('nextServer');
  return Object.fromEntries(Object.entries(got).filter(([field, value]) => value && !open.includes(field)));
}

describe('udhcpc gets the lease that we predicted', () => {
  for (const [name, site] of Object.entries(SITES)) {
    it(`from ${site.kind}: ${name}`, async () => {
      const file = read(site.kind, site.text, site.files);
      const macs = site.clients.map(mac);
      const uncertainties = new Set();
      const follow = async (ask, address) => {
        for (const [as, flags] of ASKERS) {
          const predicted = file.leaseFor({ mac: address, as }, '192.0.2.2');
          const got = await ask(address, flags, predicted ? 5 : 1);
          const who = { mac: address, as };
          assert.deepEqual(
            { ...who, lease: got && predicted ? comparable(got, predicted, file) : got },
            { ...who, lease: predicted && valuesOf(predicted) },
          );
          for (const { field, what } of predicted?.unresolved ?? []) uncertainties.add(field ?? what);
        }
      };
      await withDhcpServer(site, macs, (ask) => Promise.all(macs.map((address) => follow(ask, address))));
      assert.deepEqual([...uncertainties].sort(), site.uncertainties);
    });
  }
});

describe("the daemons' own syntax checks", () => {
  for (const [kind, flags] of [
    ['dhcpd', ['-t', '-cf']],
    ['dnsmasq', ['--test', '-C']],
  ]) {
    it(`${kind} refuses the files that we refuse, and takes those that we take`, () => {
      const path = join(process.env.LAB_DIRECTORY, `${kind}-syntax.conf`);
      const isTaken = (text) => {
        writeFileSync(path, `${text}\n`);
        return spawnSync(kind, [...flags, path]).status === 0;
      };
      assert.deepEqual([...REFUSED[kind].map(([text]) => text), ...TAKEN[kind]].filter(isTaken), TAKEN[kind]);
    });
  }
});
