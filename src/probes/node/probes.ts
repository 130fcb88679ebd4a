// What checks may ask about a node's own machine. Each is read once a round.
import type { ReadNode } from '../host.js';
import { memoize } from '../memo.js';
import { readHardware } from './hardware.js';
import { readNetwork } from './network.js';
import { pingFromNode } from './ping.js';

// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- MachineProbes is derived from it.
export function createMachineProbes(read: ReadNode) {
  return {
    hardware: memoize(() => readHardware(read)),
    network: memoize(() => readNetwork(read)),
    ping: (addresses: string[]) => pingFromNode(read, addresses),
  };
}

export type MachineProbes = ReturnType<typeof createMachineProbes>;
