import { memoize } from '../memo.js';
import type { ProbeSetup } from '../setup.js';
import { findPointers, type PointerFile } from './pointer-files.js';
import { TftpClient, type TftpObservation } from './tftp.js';

export interface BootProbes {
  /** From this host, also under `--via`: the whole file if it has at most `maxBytes`, else its start. */
  tftp(address: string, path: string, maxBytes: number): Promise<TftpObservation>;
  /** Reads the whole file, and gives its last bytes. */
  tftpEnd(address: string, path: string, count: number): Promise<TftpObservation>;
  /** A UPI install directory's Ignition configs that fetch another config. */
  pointers(): Promise<PointerFile[]>;
}

export function createBootProbes({ cluster, directory, cwd, localNetwork, scope }: ProbeSetup): BootProbes {
  // A TFTP server answers from another port, which the relay of --via cannot hear.
  const newClient = (address: string): TftpClient => new TftpClient(address, localNetwork.dialer, scope);
  const clientFor = memoize(newClient);
  return {
    tftp: memoize((address, path, maxBytes) => clientFor(address).read(path, maxBytes)),
    // A server that is too slow for a large file is still asked for small ones.
    tftpEnd: memoize((address, path, count) => newClient(address).readEnd(path, count)),
    pointers: memoize(async () => (cluster.method === 'upi' ? findPointers(directory, cwd) : [])),
  };
}
