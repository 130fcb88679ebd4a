import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';

const LOOPBACK = '127.0.0.1';

/** The only code of the site that opens sockets. All are on 127.0.0.1, and all end with `close`. */
export class Loopback {
  #closers = new Set();

  #own(socket, close) {
    this.#closers.add(close);
    // Probes hang up without ceremony.
    return socket.on('error', () => {}).once('close', () => this.#closers.delete(close));
  }

  #udpSocket() {
    const socket = createSocket('udp4');
    return this.#own(socket, () => socket.close());
  }

  async listenTcp(onConnection) {
    const server = createServer({ noDelay: true }, (socket) =>
      onConnection(this.#own(socket, () => socket.destroy())),
    );
    await once(this.#own(server, () => server.close()).listen(0, LOOPBACK), 'listening');
    return server.address().port;
  }

  /** `answer` gives the reply to a packet, or nothing. */
  async listenUdp(answer) {
    const socket = this.#udpSocket().on('message', (packet, sender) => {
      const reply = answer(packet);
      if (reply) socket.send(reply, sender.port, LOOPBACK);
    });
    await once(socket.bind(0, LOOPBACK), 'listening');
    return socket.address().port;
  }

  async connectTcp(port, signal) {
    const socket = connect({ host: LOOPBACK, localAddress: LOOPBACK, port, noDelay: true });
    this.#own(socket, () => socket.destroy());
    await once(socket, 'connect', { signal });
    return socket;
  }

  async connectUdp(port) {
    const socket = this.#udpSocket();
    await once(socket.bind(0, LOOPBACK), 'listening');
    socket.connect(port, LOOPBACK);
    await once(socket, 'connect');
    return socket;
  }

  /** The client's end of a connection: nothing listens on that port, and no other program can take it. */
  async closedTcpPort() {
    return (await this.connectTcp(await this.listenTcp(() => {}))).localPort;
  }

  async closedUdpPort() {
    return (await this.connectUdp(await this.listenUdp(() => {}))).address().port;
  }

  async close() {
    // Lets sockets that their users have just closed report it, since closing a UDP socket twice throws.
    await new Promise(setImmediate);
    this.#closers.forEach((close) => close());
  }
}
