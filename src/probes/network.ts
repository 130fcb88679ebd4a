// The sockets of one machine. All probes that leave from that machine share these, and so share their limits.
import { DnsClient } from './dns/client.js';
import type { Dialer, Host } from './host.js';
import { Peer } from './http/peer.js';
import { memoize } from './memo.js';
import { createDatagramExchange, type DatagramExchange } from './net/datagram.js';
import { createPortProbes, type PortProbes } from './net/ports.js';
import { createDial, type Dial } from './net/tcp.js';
import type { Nameserver } from './observations.js';
import type { Scope } from './scope.js';

export interface ProbeNetwork {
  host: Host;
  scope: Scope;
  /** Opens a TCP connection. A new TCP probe starts here. */
  dial: Dial;
  /** Sends a UDP request and waits for its reply. A new UDP probe starts here. */
  exchangeDatagram: DatagramExchange;
  /** Raw sockets, with no timeout and no limit. */
  dialer: Dialer;
  ports: PortProbes;
  dnsClientFor(this: void, nameserver: Nameserver): DnsClient;
  /** The open HTTP connections to a server or a proxy. */
  peerAt(this: void, origin: string): Peer;
}

export function createProbeNetwork(host: Host, scope: Scope): ProbeNetwork {
  const { dialer } = host;
  const dial = createDial(dialer, scope);
  return {
    host,
    scope,
    dial,
    exchangeDatagram: createDatagramExchange(dialer, scope),
    dialer,
    ports: createPortProbes(dial, scope),
    dnsClientFor: memoize((nameserver: Nameserver) => new DnsClient(nameserver, { dialer, dial, scope })),
    peerAt: memoize<[origin: string], Peer>(() => new Peer()),
  };
}
