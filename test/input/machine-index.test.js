import assert from 'node:assert/strict';
import { MachineIndex } from '../../src/cluster/nodes/machine-index.ts';

describe('the index of machines', () => {
  it('gives each machine that shares an identifier once, in the order of the list', () => {
    const machines = [
      { mac: '00:00:5e:00:53:01' },
      { name: 'master1', address: '192.0.2.11' },
      { address: '192.0.2.10' },
      { name: 'Master0.example.com', address: '192.0.2.10' },
    ];
    const sought = { name: 'master0', address: '192.0.2.10', mac: '00:00:5e:00:53:01' };
    assert.deepEqual(MachineIndex.fromMachines(machines).candidatesFor(sought), machines.toSpliced(1, 1));
    assert.deepEqual(MachineIndex.fromMachines(machines).candidatesFor({}), []);
  });
});
