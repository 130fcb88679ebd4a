import type { Socket } from 'node:dgram';
import { canonicalAddress, type Endpoint } from '../../util/addresses.js';

/** Datagrams to and from one address, on any of its ports. */
export interface UdpChannel {
  /** `port` defaults to the port that was dialled. */
  send(packet: Buffer, port?: number): void;
  onPacket(receive: (packet: Buffer, port: number) => void): void;
  /** Closes the socket once the last packet has left. */
  close(): void;
}

/** Takes over a socket that is not connected. What comes from any other address is dropped. */
export function channelTo({ address, port: dialled }: Endpoint, socket: Socket): UdpChannel {
  let sent = Promise.resolve();
  socket.on('error', () => {});
  return {
    send(packet, port = dialled) {
      // A sender may give port 0, to which nothing can be sent.
      if (port > 0) sent = new Promise((resolve) => socket.send(packet, port, address, () => resolve()));
    },
    onPacket(receive) {
      socket.on('message', (packet, from) => {
        if (canonicalAddress(from.address) === canonicalAddress(address)) receive(packet, from.port);
      });
    },
    close: () => void sent.then(() => socket.close()).catch(() => {}),
  };
}
