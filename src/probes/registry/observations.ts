import type { HttpObservation } from '../observations.js';

export interface RegistryProblem {
  /** `http`: the request itself failed, as `request.failure` says. `denied`: logged in, but not let in. */
  kind:
    | 'http'
    | 'login-rejected'
    | 'login-required'
    | 'denied'
    | 'not-found'
    | 'rate-limited'
    | 'redirect-loop'
    | 'malformed'
    | 'status';
  detail: string;
  /** The last request, without its query, which may hold a signature. */
  request: HttpObservation;
}

export type RegistryResult<T> =
  { value: T; problem?: undefined } | { value?: undefined; problem: RegistryProblem };

export interface ImageManifest {
  /** Digests. The last layer is the top one. */
  config: string;
  layers: string[];
}

export interface Component {
  name: string;
  repository: string;
  digest: string;
}

/** From the node vantage, with the pull secret. A repository includes its registry. */
export interface RegistryProbes {
  /** The key of the pull secret that nodes would use for it. Needs no network. */
  secretKey(repository: string): string | undefined;
  /** `anonymous`: the registry hands out tokens, and the pull secret has no entry for it. */
  login(repository: string): Promise<RegistryResult<'open' | 'logged-in' | 'anonymous'>>;
  /** Through a manifest list, to the cluster's architecture. `version` is a tag or a digest. */
  manifest(repository: string, version: string): Promise<RegistryResult<ImageManifest>>;
  has(repository: string, version: string): Promise<RegistryResult<true>>;
  /** Starts a download, and gives the host that serves it. */
  blob(repository: string, digest: string): Promise<RegistryResult<string>>;
  /** The images that a release's top layer lists. */
  components(repository: string, layer: string): Promise<RegistryResult<Component[]>>;
}
