// What only built-in checks may ask of the probes. It is no part of the plugin API.
import type { PointerFile } from './boot/pointer-files.js';
import type { TftpObservation } from './boot/tftp.js';
import type { LocalHost } from './host.js';
import type { Download, DownloadOptions } from './http/download.js';
import type { About, PeerPath } from './listen/about.js';
import type { NtpObservation } from './net/datagram.js';
import type { SegmentProbes } from './net/segment.js';
import type { RedfishReading } from './redfish/observations.js';
import type { Probes } from './types.js';

export interface BuiltInProbes extends Probes {
  /** What each host's BMC says, by the host's path in the config. Undefined when no login is allowed. */
  redfish(): Promise<Map<string, RedfishReading> | undefined>;
  /** A file's bytes, whole or only the first, after its redirects. */
  download(url: string, options: DownloadOptions): Promise<Download>;
  /** The names in a folder of the install directory. */
  folder(path: string): Promise<string[]>;
  /** A UPI install directory's Ignition configs that fetch another. */
  pointers(): Promise<PointerFile[]>;
  thisHost: Pick<LocalHost, 'addresses' | 'env' | 'hasProgram' | 'hasPath' | 'systemFile'> & {
    /** Whether an installer is on PATH, is named by `--installer`, or lies in the install directory. */
    hasInstaller(): Promise<boolean>;
    /** The URL of the PXE kernel that the installer pins, if one is on PATH or is named. */
    pinnedKernel(): Promise<string | undefined>;
  };
  /** The neighbour table and the ping of the host that the nodes' probes leave from. */
  segment(): Promise<SegmentProbes>;
  /** From this host, also under `--via`: the whole file if it has at most `maxBytes`, else its start. */
  tftp(address: string, path: string, maxBytes: number): Promise<TftpObservation>;
  /** As a node, with a brief wait. Undefined when no stand-in answers. */
  standIn(address: string, port: number): Promise<About | undefined>;
  /** As a node, with a brief wait: whether a stand-in answers a datagram. */
  standInEchoes(address: string): Promise<boolean>;
  /** Has a stand-in probe its peers. */
  peerPaths(address: string, port: number): Promise<PeerPath[]>;
  ntp(address: string): Promise<NtpObservation>;
}
