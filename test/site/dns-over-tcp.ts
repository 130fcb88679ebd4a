// Over TCP, each DNS message follows its length in two bytes.
import type { Duplex } from 'node:stream';

export function writeMessage(socket: Duplex, message: Buffer): void {
  socket.write(Buffer.concat([Buffer.from([message.length >> 8, message.length & 0xff]), message]));
}

export function readMessages(socket: Duplex, onMessage: (message: Buffer) => void): void {
  let unread = Buffer.alloc(0);
  socket.on('data', (chunk: Buffer) => {
    unread = Buffer.concat([unread, chunk]);
    while (unread.length >= 2 && unread.length >= 2 + unread.readUInt16BE()) {
      const end = 2 + unread.readUInt16BE();
      onMessage(unread.subarray(2, end));
      unread = unread.subarray(end);
    }
  });
}
