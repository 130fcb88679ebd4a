import type { Vantage } from '../cluster/flows/flows.js';
import type { StreamOptions } from './http/client.js';
import type { Peer } from './http/peer.js';
import type { ProxyLogins } from './http/proxy-logins.js';
import { memoize } from './memo.js';
import type { Dial } from './net/tcp.js';
import { handshake, NO_TRUST, type Trust } from './net/tls.js';
import type { HttpObservation, TlsObservation } from './observations.js';
import type { Scope, Wait } from './scope.js';
import type { VantageProbes } from './types.js';

export type PortProbes = Pick<VantageProbes, 'tcp' | 'tls'>;

/** These depend only on the machine, so two vantages on one machine share them. */
export function createPortProbes(dial: Dial, scope: Scope): PortProbes {
  const tls = memoize(
    async (address: string, port: number, serverName: string, ms: Wait): Promise<TlsObservation> => {
      const { socket, outcome } = await dial([address], port, ms);
      if (!socket) return { outcome: outcome === 'reset' ? 'closed' : outcome };
      const result = await scope.within(
        'brief',
        () => handshake(socket, serverName, NO_TRUST),
        () => undefined,
      );
      socket.destroy();
      if (result?.outcome === 'handshake') return { outcome: 'handshake', certificate: result.certificate };
      return { outcome: result?.outcome ?? 'quiet' };
    },
  );
  return {
    tcp: memoize(async (address: string, port: number) => {
      const { socket, outcome } = await dial([address], port, scope.timeoutMs);
      socket?.destroy();
      return outcome === 'reset' ? 'connected' : outcome;
    }),
    tls: (address, port, { serverName = address, brief = false } = {}) =>
      tls(address, port, serverName, brief ? 'brief' : scope.timeoutMs),
  };
}

export interface VantageSetup extends Pick<VantageProbes, 'resolve' | 'route'> {
  vantage: Vantage | 'first-boot';
  ports: PortProbes;
  dial: Dial;
  trust: Trust;
  logins: ProxyLogins;
  peerAt(origin: string): Peer;
  scope: Scope;
  downloadHosts?: string[];
  isForBmcLogins?: boolean;
}

export function createVantage(setup: VantageSetup): VantageProbes {
  // undici is the largest dependency, and many sites need no HTTP at all.
  const client = memoize(async () => (await import('./http/client.js')).createHttp(setup));
  const request = async (url: string, options: StreamOptions): Promise<HttpObservation> =>
    (await client())(url, options);
  const requestOnce = memoize(request);
  return {
    ...setup.ports,
    resolve: (name, options) => {
      const resolution = setup.resolve(name, options);
      // A check may start a lookup that it turns out not to need.
      resolution.catch(() => {});
      return resolution;
    },
    route: setup.route,
    async http(url, { headers = {}, ...rest }: StreamOptions = {}) {
      // No headers and empty headers make the same request.
      const options = Object.keys(headers).length > 0 ? { ...rest, headers } : rest;
      // The memo's key cannot hold a function, so it would take a streamed request for a plain one.
      if (options.method === 'POST' || options.stream || options.needsNewLink) return request(url, options);
      // A URL with its default port is the same request as one without.
      return { ...(await requestOnce(URL.parse(url)?.href ?? url, options)), url };
    },
  };
}
