import type { ProxyServer } from '../../model/proxy-rules.js';
import type { RejectedLogins } from '../host.js';
import type { HttpFailure } from '../observations.js';

/**
 * Lets one request try a proxy's credentials before any other sends them: proxies often check against
 * a directory that locks the account after a few failures.
 */
export class ProxyLogins {
  readonly #firstAttempts = new Map<string, Promise<HttpFailure | undefined>>();

  constructor(private readonly rejected: RejectedLogins) {}

  /** `vantage` tells apart the places that the proxy is reached from. */
  async guard<T extends { failure?: HttpFailure }>(
    proxy: ProxyServer,
    vantage: string,
    request: () => Promise<T>,
  ): Promise<T | { failure: HttpFailure }> {
    if (!proxy.credentials) return request();
    const key = JSON.stringify([proxy.host, proxy.port, proxy.credentials]);
    const send = async (): Promise<T | { failure: HttpFailure }> => {
      const detail = this.rejected.get(key);
      if (detail) return { failure: { kind: 'proxy-status', at: 'proxy', status: 407, detail } };
      const outcome = await request();
      if (outcome.failure?.status === 407) this.rejected.set(key, outcome.failure.detail);
      return outcome;
    };

    const path = `${key} ${vantage} ${proxy.scheme}`;
    const first = this.#firstAttempts.get(path);
    if (first) {
      const failure = await first;
      return failure?.at === 'proxy' && failure.kind !== 'untried' ? { failure } : send();
    }
    const outcome = Promise.resolve(this.#firstAttempts.get(key)).then(send);
    const settled = outcome.then(
      ({ failure }) => failure,
      () => undefined,
    );
    this.#firstAttempts.set(path, settled).set(key, settled);
    return outcome;
  }
}
