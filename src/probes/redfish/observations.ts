// What a Redfish BMC says of a machine. Nothing here says whether that is good or bad.
import type { HttpFailure } from '../observations.js';

export type RedfishProblem =
  /** No login was sent. `held-back`: its password has failed at two other BMCs. */
  | { kind: 'unreached' | 'no-credentials' | 'in-the-clear' | 'held-back' | 'out-of-time' }
  | { kind: 'not-redfish'; detail: string }
  /** `takesBasic` is false when the BMC asks for another kind of login. */
  | { kind: 'rejected'; path: string; status: number; messageId?: string; takesBasic: boolean }
  /** It took a connection, and never finished a reply. With `neverSent`, the request had not left. */
  | { kind: 'unanswered'; path: string; detail: string; neverSent?: boolean }
  | {
      kind: 'unreadable';
      path: string;
      detail: string;
      status?: number;
      failure?: HttpFailure;
      neverSent?: boolean;
    };

/** What was found, and whether every link on the way to it could be read. */
export interface RedfishCollection<Item> {
  items: Item[];
  isWhole: boolean;
}

export interface RedfishSystem {
  path: string;
  model?: string;
  powerState?: string;
  memoryGiB?: number;
  /** Threads, and not sockets. */
  processors?: number;
  /** Empty when the BMC does not say. */
  bootModes: string[];
  macs: RedfishCollection<string>;
  /** The media types of its virtual drives, up to the first that takes a disc. Read only where the scheme needs one. */
  media?: RedfishCollection<string>;
  /** How far the BMC's clock is ahead of this host's. */
  clockAheadMs?: number;
}

export type SystemReading =
  | { outcome: 'found'; system: RedfishSystem }
  /** `other`: something is at that path, and has this `type`. */
  | { outcome: 'absent' | 'other'; type?: string; systems: string[] }
  | { outcome: 'unread'; problem: RedfishProblem };

export type RedfishReading =
  { problem: RedfishProblem; system?: undefined } | { problem?: undefined; system: SystemReading };
