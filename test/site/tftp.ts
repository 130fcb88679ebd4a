import type { Loopback } from './loopback.js';

export interface TftpDescription {
  /** By path: the content, or the error that the server gives. */
  files: Record<string, string | Buffer | { error: [code: number, text: string] }>;
  /** Like an old server, it sends 512 bytes a block and no size. */
  ignoresOptions?: boolean;
  /** Whether the nth packet that the server sends is lost. */
  loses?: (nth: number) => boolean;
  /** How long each packet takes to arrive. */
  delayMs?: number;
  /** Filled with `read PATH`, `block N PATH` and `ended PATH`. */
  log?: string[];
}

function packet(kind: number, number: number, rest: string | Buffer): Buffer {
  return Buffer.concat([Buffer.from([0, kind, number >> 8, number & 0xff]), Buffer.from(rest)]);
}

/** Answers each request from a new port, as real servers do. Gives the port that takes the requests. */
export async function listenTftp(description: TftpDescription, loopback: Loopback): Promise<number> {
  const { files, ignoresOptions, loses, delayMs, log } = description;
  const blockBytes = ignoresOptions ? 512 : 1408;
  let sent = 0;
  const transfer = async (path: string, client: number): Promise<void> => {
    const socket = await loopback.connectUdp(client);
    let late: NodeJS.Timeout | undefined;
    socket.on('close', () => clearTimeout(late));
    const send = (reply: Buffer): void => {
      if (loses?.(++sent)) return;
      if (!delayMs) return socket.send(reply);
      clearTimeout(late);
      late = setTimeout(() => socket.send(reply), delayMs);
    };
    const file = files[path.replace(/^\/+/, '')] ?? { error: [1, 'File not found'] };
    log?.push(`read ${path}`);
    if (typeof file === 'object' && 'error' in file)
      return send(packet(5, file.error[0], `${file.error[1]}\0`));
    const bytes = Buffer.from(file);
    const sendBlockAfter = (done: number): void => {
      if (done * blockBytes > bytes.length) return;
      log?.push(`block ${done + 1} ${path}`);
      send(packet(3, done + 1, bytes.subarray(done * blockBytes, (done + 1) * blockBytes)));
    };
    socket.on('message', (reply) =>
      reply[1] === 4 ? sendBlockAfter(reply.readUInt16BE(2)) : log?.push(`ended ${path}`),
    );
    if (ignoresOptions) sendBlockAfter(0);
    else send(Buffer.from(['\0\x06tsize', bytes.length, 'blksize', blockBytes, ''].join('\0')));
  };
  const socket = await loopback.bindUdp();
  socket.on(
    'message',
    (request, { port }) => void transfer(request.toString('utf8', 2).split('\0')[0] ?? '', port),
  );
  return socket.address().port;
}
