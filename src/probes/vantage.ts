// The probes of one vantage: a machine, with its own DNS servers, proxy rules and trusted CAs.
import type { Http, HttpNetwork } from './http/client.js';
import { memoize } from './memo.js';
import type { PortProbes } from './net/ports.js';
import type { VantageProbes } from './types.js';

export interface VantageSetup extends HttpNetwork {
  resolve: VantageProbes['resolve'];
  route: VantageProbes['route'];
  ports: PortProbes;
}

/** Its `http` also takes the options that other probes need. */
export interface VantageClient extends VantageProbes {
  http: Http;
}

export function createVantage(setup: VantageSetup): VantageClient {
  // undici is the largest dependency, and an offline run needs no HTTP at all.
  const client = memoize(async () => (await import('./http/client.js')).createHttp(setup));
  const request: Http = async (url, options) => (await client())(url, options);
  const requestOnce = memoize(request);
  return {
    ...setup.ports,
    resolve: (name, options) => {
      const resolution = setup.resolve(name, options);
      // A check may start a lookup and never await it.
      resolution.catch(() => {});
      return resolution;
    },
    route: setup.route,
    async http(url, { headers = {}, ...rest } = {}) {
      // No headers and empty headers make the same request.
      const options = Object.keys(headers).length > 0 ? { ...rest, headers } : rest;
      // The memo's key cannot hold a function, so it would take a streamed request for a plain one.
      if (options.method === 'POST' || options.stream || options.needsNewConnection)
        return request(url, options);
      // A URL with its default port is the same request as one without.
      return { ...(await requestOnce(URL.parse(url)?.href ?? url, options)), url };
    },
  };
}
