import { ECHO_PORT } from '../../cluster/flows/between-nodes.js';
import type { Dialer } from '../host.js';
import { memoize } from '../memo.js';
import type { Dial } from '../net/tcp.js';
import type { Scope } from '../scope.js';
import { Throttle } from '../throttle.js';
import type { About, PeerPath } from './about.js';

/** A stand-in may have to finish another's round first, and a round that meets silence takes three seconds. */
const ROUND_MS = 8000;
const ROUNDS_AT_ONCE = 128;

export interface ListenProbes {
  /** As a node, with a brief wait. Undefined when no listen server answers. */
  standIn(address: string, port: number): Promise<About | undefined>;
  /** As a node, with a brief wait: whether a listen server answers a datagram. */
  standInEchoes(address: string): Promise<boolean>;
  /** Has a listen server probe its peers. */
  peerPaths(address: string, port: number): Promise<PeerPath[]>;
}

export function createListenProbes(network: { dial: Dial; dialer: Dialer; scope: Scope }): ListenProbes {
  const throttle = new Throttle(ROUNDS_AT_ONCE);
  return {
    standIn: memoize(async (address: string, port: number) =>
      (await import('./about.js')).askAbout(network, address, port, 'about', 'brief'),
    ),
    standInEchoes: memoize(async (address: string) =>
      (await import('./echo.js')).echoes(network, { address, port: ECHO_PORT }),
    ),
    peerPaths: memoize(async (address: string, port: number) => {
      const { askAbout } = await import('./about.js');
      const about = await throttle.run(
        () => askAbout(network, address, port, 'about=paths', ROUND_MS),
        () => false,
      );
      return about?.paths ?? [];
    }),
  };
}
