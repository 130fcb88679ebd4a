import { memoize } from '../memo.js';
import type { ProbeSetup } from '../setup.js';
import { findPointers, type PointerFile } from './pointer-files.js';
import { TftpClient, type TftpObservation } from './tftp.js';

export interface BootProbes {
  /** From this host, also under `--via`: the whole file if it has at most `maxBytes`, else its start. */
  tftp(address: string, path: string, maxBytes: number): Promise<TftpObservation>;
  /** A UPI install directory's Ignition configs that fetch another config. */
  pointers(): Promise<PointerFile[]>;
}

export function createBootProbes({ cluster, directory, cwd, localNetwork, scope }: ProbeSetup): BootProbes {
  // A TFTP server answers from another port, which the relay of --via cannot hear.
  const clientFor = memoize((address: string) => new TftpClient(address, localNetwork.dialer, scope));
  return {
    tftp: memoize((address, path, maxBytes) => clientFor(address).read(path, maxBytes)),
    pointers: memoize(async () => (cluster.method === 'upi' ? findPointers(directory, cwd) : [])),
  };
}
