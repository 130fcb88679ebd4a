// What a built-in check gets and gives. It extends the plugin API, and none of it is promised to anyone.
import type * as Public from './api.js';
import type { CheckId } from './check-ids.js';
import type { SiteFiles } from './cluster/from-site-files.js';
import type { DhcpSurvey } from './cluster/nodes/dhcp.js';
import type { KnownNode } from './cluster/nodes/known-nodes.js';
import type { Document } from './config/document.js';
import type { AgentConfig, FullInstallConfig } from './config/keys/files.js';
import type { BuiltInProbes } from './probes/built-in-probes.js';
import type { Drawing } from './results/picture.js';
import type { Codes } from './results/severity.js';

export type * from './api.js';
export type * from './probes/redfish/observations.js';
export type * from './probes/vsphere/observations.js';
export type { CheckId, Codes, KnownNode };

export interface Context extends Public.CheckContext {
  install: Document<FullInstallConfig>;
  /** agent-config.yaml, where there is one. */
  agent?: Document<AgentConfig>;
  siteFiles: SiteFiles;
  /** What the DHCP servers offered, with `--allow dhcp`. */
  dhcp?: DhcpSurvey;
  /** The cluster's nodes, each with its MAC and with what each input says of it. */
  nodes: KnownNode[];
  /** The place of a path in the settings file, such as `bootUrls[0]`. */
  locateSetting(this: void, path: string): Public.Location;
  probes: BuiltInProbes;
  site: Public.Site & {
    /** Whether the node vantage's probes leave from the machine that has this address. */
    isOwnAddress(this: void, address: string): boolean;
    /** False when the host that `--via` names lacks the programs that send a DNS query over UDP. */
    canAskOverUdp: boolean;
  };
}

export type { Download, DownloadOptions } from './probes/http/download.js';
export type { Neighbour, SegmentProbes } from './probes/net/segment.js';
export type { About, PeerPath } from './probes/listen/about.js';
export type { PointerFile } from './probes/boot/pointer-files.js';
export type { ExplainedFailure } from './probes/http/failures.js';

export type * from './probes/registry/observations.js';

export interface Cause extends Public.Cause {
  check: CheckId;
  /** Only that kind of finding. */
  code?: string;
}

/** What a check saw of one target. Reporters merge like findings; a check never does. */
export interface Finding extends Omit<Public.Finding, 'status'> {
  /** The check's `codes` say how severe a `problem` is. Only the next three fields can lower that. */
  status: 'pass' | 'problem' | 'skip';
  /** Why the install usually finishes in spite of it on this site. It then warns, with this as its consequence. */
  survivable?: string;
  /** A sentence on the fact that we lack, and that could excuse it. It is then inconclusive at most. */
  uncertainty?: string;
  /** Another source address might have got through, so from outside the machine network it is inconclusive at most. */
  mayBeOurPath?: boolean;
  /** What would settle it, if it is unverified or inconclusive. Usually one of `STEPS`. */
  step?: string;
  /** For an unverified entry: it passes when this check does. */
  settledBy?: CheckId;
  /** For a skip: only a look shows that the check does not apply, so `--require` lets it be. */
  isInapplicable?: boolean;
  /** For a pass whose target is no server: the URLs that it fetched as a node. See `nodePaths`. */
  fetched?: string[];
  dependsOn?: Cause[];
  /** Fields besides its location whose loss would cause it, such as `compute[].replicas`. See lost-fields.ts. */
  restsOn?: string[];
}

/** A finding from a helper, held to the codes that its callers declare. */
export type FindingWith<Declared extends Codes> = Finding & { code?: keyof Declared };

/** A finding whose target the caller adds. */
export type FindingBody = Omit<Finding, 'target'>;

/** Its symptoms are rows in src/explain/symptoms/. */
export interface BuiltInCheck extends Omit<Public.Check, 'skip' | 'run' | 'symptoms' | 'explain'> {
  id: CheckId;
  consequence: string;
  explain: {
    /** What it looks at, and then one short sentence for each condition: when it fails, is inconclusive or warns. */
    does: string | string[];
    fix: string;
    /** When waiving it is reasonable. */
    waive: string;
  };
  /** Every code that its findings may carry, with its severity. The reference lists them, and the tests hold it to them. */
  codes: Codes;
  /** The login that it tests. `--skip` of this check withholds that login from the other checks too. */
  needsLogin?: 'vcenter' | 'bmc';
  /** Its codes that mean a misread field. `plan` and `route` refuse a config that draws one. */
  misreadCodes?: readonly string[];
  /** The nodes' paths that it tests, by their targets; `urls` are the targets that are URLs. A pass that did not take such a path is also unverified. */
  nodePaths?: readonly (Public.Connection['kind'] | 'nameservers' | 'urls')[];
  /** Where the HTML report's picture shows its results. */
  drawing?: Drawing;
  skip?(context: Context): string | undefined;
  run(context: Context): Finding[] | Promise<Finding[]>;
}

/** Adds types to a check, and nothing else. */
export function defineBuiltIn(check: BuiltInCheck): BuiltInCheck {
  return check;
}
