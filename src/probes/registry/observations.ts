// What the probes read from an image registry.
import type { HttpObservation } from '../observations.js';

export interface RegistryProblem {
  /** `http`: the request itself failed, as `request.failure` says. `denied`: the login works, but has no access. */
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
  /** Why the login was not tested: its token service has no TLS, or it was sent and never answered. */
  untested?: 'no-tls' | 'unanswered';
}

export type RegistryResult<T> =
  { value: T; problem?: undefined } | { value?: undefined; problem: RegistryProblem };

export interface ImageManifest {
  /** The digest of this architecture's manifest, which is what gets signed. */
  digest: string;
  /** The digest of the config blob. */
  config: string;
  /** The layers' digests. The last is the top layer. */
  layers: string[];
}

/** One of the images that a release lists. */
export interface Component {
  name: string;
  repository: string;
  digest: string;
}

export interface ReleaseContents {
  /** Such as `4.21.3`. */
  version?: string;
  components: Component[];
}

/** From the node vantage, with the pull secret. A repository includes its registry. A version is a tag or a digest. */
export interface RegistryProbes {
  /** The key of the pull secret's entry that nodes would use for the repository. Needs no network. */
  secretKey(repository: string): string | undefined;
  /** `anonymous`: the registry hands out tokens, and the pull secret has no entry for it. */
  login(repository: string): Promise<RegistryResult<'open' | 'logged-in' | 'anonymous'>>;
  /** Follows a manifest list to the cluster's architecture. */
  manifest(repository: string, version: string): Promise<RegistryResult<ImageManifest>>;
  has(repository: string, version: string): Promise<RegistryResult<true>>;
  /** The same as `has` for each version, in far fewer round trips. */
  hasEach(repository: string, versions: string[]): Promise<RegistryResult<true>[]>;
  /** Starts a download, and gives the host that serves it. */
  blob(repository: string, digest: string): Promise<RegistryResult<string>>;
  /** Reads a release's version and components from its top layer. */
  contents(repository: string, layer: string): Promise<RegistryResult<ReleaseContents>>;
  /** What this shell's OPENSHIFT_INSTALL_* variables tell the installer. */
  shell: { releaseOverride?: string; disablesImagePolicy: boolean };
}
