import type { Method } from '../config/settings.js';

export const DEFAULT_TIMEOUT_MS = 5000;

export interface PreflightOptions {
  /** install-config.yaml or an install directory. Default: the current directory. */
  path?: string;
  /** The settings file. */
  config?: string;
  /** `IP` or `IP:PORT` of each DNS server that the nodes will use. */
  nameservers?: string[];
  method?: Method;
  /** `X.Y`. */
  openshiftVersion?: string;
  releaseImage?: string;
  /** The openshift-install to ask for its version and release. Default: the one on PATH. */
  installer?: string;
  /** The site's own files, which are read and never run. Each takes the place of that kind in the settings. */
  siteFiles?: { haproxy?: string; dhcpd?: string; dnsmasq?: string };
  /** Probes that are sent only when they are named here. */
  allow?: ('dhcp' | 'bmc-login')[];
  /** Check ids or groups. */
  only?: string[];
  skip?: string[];
  /** Check ids, groups or `all`. While one of them is unverified, the verdict cannot be `ready`. */
  require?: string[];
  /** Run only what needs no network. */
  offline?: boolean;
  /** A warning makes the verdict `not-ready`. */
  strict?: boolean;
  /** Per probe. Default: 5000. */
  timeoutMs?: number;
  /** Repeat until ready, for at most this long. */
  waitMs?: number;
  /** `[USER@]HOST` to make the node vantage's probes from, over SSH. */
  via?: string;
  /** Reach every known node over SSH, and test from there. */
  onNodes?: boolean;
  /** For `onNodes`. Default: `core`. */
  sshUser?: string;
  /** Ends the run, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}
