// The JSON with which a listen server answers `check`.
import { parseJson, pick, pickList, pickText } from '../../util/json.js';

/**
 * The path that `check` requests. `?about=paths` and `&token=` each fill one more field of the reply.
 * A 1.1.0 server gives its age and its addresses only when the query has `about`.
 */
export const STATUS_PATH = '/ocp-preflight';

/** This field tells a listen server's reply from any other program's JSON. */
const SIGNATURE = { key: 'standIn', value: 'ocp-preflight' };

/** The result of testing the ports from one node's address to another's. */
export interface PeerPath {
  from: string;
  to: string;
  /** Ports go by name, such as `2380/tcp`. */
  open: string[];
  silent: string[];
  /** Refused or unreachable. */
  rejected: string[];
  /** In bytes of an IP packet: the MTU of the sender's interface, and the largest packet that arrived. */
  size?: { full: number; largest: number };
}

export interface ListenReply {
  /** The address and port at which the request arrived. */
  address: string;
  port: number;
  /** The ports of that address that have passed an HTTP health check. */
  healthChecked: number[];
  /** How long all of the server's ports have been open. */
  upMs?: number;
  /** The node's addresses on which the server answers other nodes. Empty without an install directory. */
  holds: string[];
  /** The ports that another program is using, such as `80/tcp`. */
  skipped: string[];
  /** With `?about=paths`, which makes the server test its peers. */
  paths: PeerPath[];
  /** With `?about&token=`: the UDP ports at which the client's datagrams with that token arrived. */
  heard: string[];
}

export function formatListenReply(reply: ListenReply): string {
  return `${JSON.stringify({ [SIGNATURE.key]: SIGNATURE.value, ...reply })}\n`;
}

function pickTexts(value: unknown, key: string): string[] {
  return pickList(value, key).filter((each) => typeof each === 'string');
}

function pickNumber(value: unknown, ...path: string[]): number | undefined {
  const found = pick(value, ...path);
  return typeof found === 'number' ? found : undefined;
}

function parsePath(path: unknown): PeerPath {
  const full = pickNumber(path, 'size', 'full');
  const largest = pickNumber(path, 'size', 'largest');
  return {
    from: pickText(path, 'from'),
    to: pickText(path, 'to'),
    open: pickTexts(path, 'open'),
    silent: pickTexts(path, 'silent'),
    rejected: pickTexts(path, 'rejected'),
    size: full === undefined || largest === undefined ? undefined : { full, largest },
  };
}

/** Undefined when the text is not from a listen server. A missing or malformed field is read as empty. */
export function parseListenReply(text: string): ListenReply | undefined {
  const reply = parseJson(text);
  if (pick(reply, SIGNATURE.key) !== SIGNATURE.value) return undefined;
  return {
    address: pickText(reply, 'address'),
    port: pickNumber(reply, 'port') ?? 0,
    healthChecked: pickList(reply, 'healthChecked').filter((port) => typeof port === 'number'),
    upMs: pickNumber(reply, 'upMs'),
    holds: pickTexts(reply, 'holds'),
    skipped: pickTexts(reply, 'skipped'),
    paths: pickList(reply, 'paths').map(parsePath),
    heard: pickTexts(reply, 'heard'),
  };
}
