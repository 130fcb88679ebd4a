// Opens the DHCP client's port on one of this machine's interfaces.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { networkInterfaces } from 'node:os';
import type { DhcpPort } from '../host.js';

const SERVER_PORT = 67;
const CLIENT_PORT = 68;

/**
 * It takes two sockets. A broadcast leaves by the interface whose address its socket is bound to,
 * but only a socket that is bound to no address receives broadcasts. A reply to this host's address
 * arrives on the bound one. Needs root, and rejects with the system's error code.
 */
export async function openDhcpPort(ownAddress: string): Promise<DhcpPort> {
  // Both sockets share the port with this host's own DHCP client. Errors reach the caller through promises.
  const open = (): ReturnType<typeof createSocket> =>
    createSocket({ type: 'udp4', reuseAddr: true }).on('error', () => {});
  const [listener, sender] = [open(), open()];
  const close = (): void => [listener, sender].forEach((socket) => socket.close());
  try {
    await once(listener.bind(CLIENT_PORT), 'listening');
    await once(sender.bind(CLIENT_PORT, ownAddress), 'listening');
    sender.setBroadcast(true);
  } catch (error) {
    close();
    throw error;
  }
  const own = Object.values(networkInterfaces())
    .flat()
    .find((each) => each?.address === ownAddress);
  return {
    // The caller took the address from this same list, so it is missing only if the interface just went away.
    mac: own?.mac ?? '00:00:00:00:00:00',
    send: (packet) =>
      new Promise((resolve, reject) =>
        sender.send(packet, SERVER_PORT, '255.255.255.255', (error) => (error ? reject(error) : resolve())),
      ),
    onMessage: (receive) =>
      [listener, sender].forEach((socket) =>
        socket.on('message', (packet, from) => receive(packet, from.address)),
      ),
    close,
  };
}
