// What a stand-in tells of itself, and how it is asked.
import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { parseJson, pick, pickList, pickText } from '../../util/json.js';
import type { Dial } from '../net/tcp.js';
import type { Scope, Wait } from '../scope.js';

/** What one of a stand-in's addresses saw of another node's. */
export interface PeerPath {
  from: string;
  to: string;
  /** By name, such as `2380/tcp`. */
  open: string[];
  silent: string[];
  /** Refused or unreachable. */
  rejected: string[];
  /** In bytes of an IP packet: what the sender's interface allows, and the largest that arrived. */
  size?: { full: number; largest: number };
}

export interface About {
  /** Absent from a stand-in of the first release. */
  upMs?: number;
  /** The nodes' addresses at which it answers other nodes. None without an install directory. */
  holds: string[];
  /** The ports that another program has there. */
  skipped: string[];
  /** With `?about=paths`, which has it probe its peers. */
  paths: PeerPath[];
  /** With `&token=`: the UDP ports at which the asker's datagrams with that token arrived. */
  heard: string[];
}

const MAX_BYTES = 64 * 1024;

function texts(value: unknown, key: string): string[] {
  return pickList(value, key).filter((each) => typeof each === 'string');
}

function readPath(path: unknown): PeerPath {
  const [full, largest] = [pick(path, 'size', 'full'), pick(path, 'size', 'largest')];
  return {
    from: pickText(path, 'from'),
    to: pickText(path, 'to'),
    open: texts(path, 'open'),
    silent: texts(path, 'silent'),
    rejected: texts(path, 'rejected'),
    size: typeof full === 'number' && typeof largest === 'number' ? { full, largest } : undefined,
  };
}

function readAbout(text: string): About | undefined {
  const reply = parseJson(text);
  if (pick(reply, 'standIn') !== 'ocp-preflight') return undefined;
  const upMs = pick(reply, 'upMs');
  return {
    upMs: typeof upMs === 'number' ? upMs : undefined,
    holds: texts(reply, 'holds'),
    skipped: texts(reply, 'skipped'),
    paths: pickList(reply, 'paths').map(readPath),
    heard: texts(reply, 'heard'),
  };
}

/** Plain HTTP and gzip keep the reply in one small packet, which crosses a path that loses full ones. */
async function exchange(socket: Duplex, query: string): Promise<About | undefined> {
  const request = get({
    createConnection: () => socket,
    path: `/ocp-preflight?${query}`,
    headers: { 'accept-encoding': 'gzip' },
  });
  let received = 0;
  const [response] = (await once(
    request.on('error', () => {}),
    'response',
  )) as [IncomingMessage];
  socket.on('data', (chunk: Buffer) => (received += chunk.length) > MAX_BYTES && socket.destroy());
  const body = await buffer(response);
  const isPacked = response.headers['content-encoding'] === 'gzip';
  return readAbout(String(isPacked ? gunzipSync(body, { maxOutputLength: MAX_BYTES }) : body));
}

/** Undefined when no stand-in answers. */
export async function askAbout(
  { dial, scope }: { dial: Dial; scope: Scope },
  address: string,
  port: number,
  query: string,
  wait: Wait,
): Promise<About | undefined> {
  const { socket } = await dial([address], port, wait);
  if (!socket) return undefined;
  return scope
    .within(
      wait,
      () => exchange(socket, query).catch(() => undefined),
      () => undefined,
    )
    .finally(() => socket.destroy());
}
