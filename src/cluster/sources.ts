import type { Document } from '../config/document.js';
import type { ConfigProblem, InstallConfig } from '../config/install-config.js';
import type { AgentConfig, FullInstallConfig } from '../config/keys/files.js';
import type { Settings } from '../config/settings.js';
import { canonicalAddress } from '../util/addresses.js';
import type { Located, Location } from '../util/location.js';
import type { LocatedAddress } from './cluster.js';

/** All that a cluster is built from. */
export interface Sources {
  install: Document<FullInstallConfig>;
  agent?: Document<AgentConfig>;
  settings: Located<Settings>;
  /** The part of install-config.yaml that plugins get. */
  promised: InstallConfig;
  problems: ConfigProblem[];
  /** The config is the installer's own copy, with defaults filled in. */
  isFromState: boolean;
}

/** Empty for text that is no address. */
export function addressAt(text: string | undefined, location: Location): LocatedAddress[] {
  const address = canonicalAddress(text ?? '');
  return address === undefined ? [] : [{ address, location }];
}
