// Stands in for ssh and the host behind it. The lab holds the same code against OpenSSH.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startSite } from '../site/start-site.ts';

const CHANNEL = { open: 90, opened: 91, failed: 92, window: 93, data: 94, eof: 96, close: 97 };
const [PROHIBITED, CONNECT_FAILED] = [1, 2];
/** Small, so that any sizeable write has to wait for more. */
const WINDOW_BYTES = 1000;
const SSHD_SAYS = { ECONNREFUSED: 'Connection refused', ETIMEDOUT: 'Connection timed out' };

function uint32(value) {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

const string = (bytes) => Buffer.concat([uint32(Buffer.byteLength(bytes)), Buffer.from(bytes)]);

/** Reads the fields of a packet in turn. */
function fieldsOf(packet) {
  let offset = 0;
  const take = (length) => packet.subarray(offset, (offset += length));
  const number = () => take(4).readUInt32BE();
  return { take, number, string: () => take(number()) };
}

function readPackets(socket, onPacket) {
  let unread = Buffer.alloc(0);
  socket.on('data', (chunk) => {
    unread = Buffer.concat([unread, chunk]);
    while (unread.length >= 4 && unread.length >= 4 + unread.readUInt32BE()) {
      const packet = fieldsOf(unread).string();
      unread = unread.subarray(4 + packet.length);
      onPacket(fieldsOf(packet));
    }
  });
}

/** The master's end of the control socket (OpenSSH's PROTOCOL.mux), and sshd's of each channel (RFC 4254). */
function serveControl(control, { dial, forbids, isOld }) {
  const channels = new Map();
  const write = (...parts) => control.write(string(Buffer.concat(parts)));
  const send = (type, id, ...parts) => write(Buffer.from([0, type]), uint32(id), ...parts);

  async function open(fields) {
    fields.string();
    const [id, window, packetBytes] = [fields.number(), fields.number(), fields.number()];
    const endpoint = { address: String(fields.string()), port: fields.number() };
    const fail = (reason, said) => send(CHANNEL.failed, id, uint32(reason), string(said), string(''));
    if (forbids?.(endpoint)) return fail(PROHIBITED, 'open failed');
    const socket = await dial(endpoint).catch(
      ({ code }) => void fail(CONNECT_FAILED, SSHD_SAYS[code] ?? 'open failed'),
    );
    if (!socket) return;
    const channel = { id, socket, mayReceive: WINDOW_BYTES, maySend: window };
    channel.flush = () => {
      for (let chunk; channel.maySend > 0 && (chunk = socket.read());) {
        const size = Math.min(chunk.length, channel.maySend, packetBytes);
        if (size < chunk.length) socket.unshift(chunk.subarray(size));
        channel.maySend -= size;
        send(CHANNEL.data, id, string(chunk.subarray(0, size)));
      }
    };
    // The two ends number a channel differently.
    channels.set(id + 500, channel);
    send(CHANNEL.opened, id, uint32(id + 500), uint32(WINDOW_BYTES), uint32(packetBytes));
    socket.on('readable', channel.flush).on('end', () => send(CHANNEL.eof, id));
    socket.on('close', () => send(CHANNEL.close, id));
  }

  function onChannelPacket(fields) {
    const [, type] = fields.take(2);
    if (type === CHANNEL.open) return open(fields);
    const channel = channels.get(fields.number());
    if (type === CHANNEL.close) return channel.socket.destroy();
    if (type === CHANNEL.window) {
      channel.maySend += fields.number();
      return channel.flush();
    }
    const data = fields.string();
    if ((channel.mayReceive -= data.length) < 0) throw new Error('The client overran its window.');
    channel.socket.write(data, () => {
      channel.mayReceive += data.length;
      send(CHANNEL.window, channel.id, uint32(data.length));
    });
  }

  const handshake = [
    () => write(uint32(1), uint32(4)),
    () => write(uint32(isOld ? 0x80000003 : 0x8000000f), uint32(0)),
  ];
  readPackets(
    control.on('error', () => {}),
    (fields) => (handshake.shift() ?? onChannelPacket)(fields),
  );
}

/**
 * Puts an `ssh` in `directory`. It runs its command in a local shell that sees `nameserver` and `address`.
 * - `dial(endpoint)`: makes a forwarded connection;
 * - `forbids(endpoint)`: sshd does not permit that one;
 * - `udpPort`: the port on loopback that gets every DNS query sent from there. Without it none is sent;
 * - `lacksBash`: there is no bash there;
 * - `isOld`: it has no proxy mode;
 * - `complains`: it says that and exits, in place of logging in.
 */
export async function startSsh(description) {
  const { nameserver = '192.0.2.53', address = '192.0.2.99/24', complains, udpPort } = description;
  const directory = mkdtempSync(join(tmpdir(), 'ssh-'));
  const controlPath = join(directory, 'control');
  const programs = {
    ssh: `export PATH="${directory}:/usr/bin:/bin"
      echo "$@" >>"${directory}/calls"
      ${complains ? `echo '${complains}' >&2; exit 255` : ''}
      while [ "$1" != -S ]; do shift; done
      ln -s "${controlPath}" "$2" && exec sh`,
    cat: `[ "$1" = /etc/resolv.conf ] && echo 'nameserver ${nameserver}'`,
    bash: udpPort
      ? `[ "$4" = 53 ] || { echo closed; exit; }; exec /bin/bash -c "$2" 127.0.0.1 ${udpPort} "$5" "$6"`
      : 'echo closed',
    ip: `echo '2: eth0    inet ${address} scope global eth0'`,
  };
  if (description.lacksBash) programs.bash = 'exit 127';
  for (const [name, script] of Object.entries(programs))
    writeFileSync(join(directory, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });

  const controls = [];
  const server = createServer((control) => {
    controls.push(control);
    serveControl(control, description);
  });
  await once(server.listen(controlPath), 'listening');
  const hangUp = () => controls.forEach((control) => control.destroy());
  return {
    directory,
    controlPath,
    hangUp,
    calls: () => readFileSync(join(directory, 'calls'), 'utf8').trim().split('\n'),
    close() {
      hangUp();
      server.close();
      rmSync(directory, { recursive: true });
    },
  };
}

/** An ssh whose host sees the site of this scenario, and has nothing on its own port 1. */
export async function sshInto({ site, servers }, description) {
  servers['127.0.0.1'] = { 1: 'refused' };
  const { host, log, close } = await startSite(site);
  const dial = (endpoint) => host.dialer.tcp(endpoint, AbortSignal.timeout(1000));
  const socket = await host.dialer.udp({ address: Object.keys(site.nameservers)[0], port: 53 });
  const udpPort = socket.remoteAddress().port;
  const ssh = await startSsh({ dial, udpPort, ...description });
  socket.close();
  const closeBoth = async () => {
    await Promise.all([ssh.close(), close()]);
    assert.deepEqual(log.strays, []);
  };
  return { ...ssh, log, close: closeBoth };
}
