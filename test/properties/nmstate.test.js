import assert from 'node:assert/strict';
import fc from 'fast-check';
import { schemaViolations } from '../../checks/config/lib/nmstate/schema-rules.ts';
import { liveAddresses, readNmState } from '../../src/cluster/nodes/nmstate.ts';
import { parseTree } from '../../src/input/yaml-tree.ts';
import { canonicalAddress } from '../../src/util/addresses.ts';
import { holds } from '../support/property.js';

const junk = fc.oneof(
  fc.jsonValue({ maxDepth: 1 }),
  fc.constantFrom('', '0x', '::ffff:192.0.2.1', 'fe80::1%eno1', '192.0.2.1/33', '::/0', '__proto__', 1e40),
);
const orJunk = (arbitrary) => fc.oneof({ arbitrary, weight: 6 }, { arbitrary: junk, weight: 1 });
const map = (fields) => orJunk(fc.record(fields));
const listOf = (item) => orJunk(fc.array(item, { maxLength: 3 }));

const ip = orJunk(fc.oneof(fc.ipV4(), fc.ipV6()));
const stack = map({
  enabled: orJunk(fc.boolean()),
  address: listOf(map({ ip, 'prefix-length': orJunk(fc.nat(140)) })),
});
const ports = map({ port: listOf(junk) });
const state = map({
  interfaces: listOf(
    map({
      name: junk,
      mtu: junk,
      ipv4: stack,
      ipv6: stack,
      'link-aggregation': ports,
      bridge: ports,
      vlan: junk,
    }),
  ),
  routes: map({ config: listOf(map({ destination: ip, 'next-hop-address': ip })) }),
  'dns-resolver': map({ config: map({ server: listOf(ip), search: junk }) }),
});

describe('the NMState reader', () => {
  holds('never throws, and gives only real addresses, each in its own subnet', [state], (value) => {
    const file = 'agent-config.yaml';
    const yaml = {
      tree: parseTree(JSON.stringify(value), file),
      at: { file, line: 1, path: 'networkConfig' },
    };
    const { links, nameservers } = readNmState(yaml);
    for (const { address, subnet } of [...liveAddresses(links), ...nameservers]) {
      assert.equal(canonicalAddress(address), address);
      if (subnet && !subnet.cidr.includes(':')) assert.ok(subnet.contains(address));
    }
    for (const { at } of schemaViolations(yaml)) assert.match(at.path, /^networkConfig/);
  });
});
