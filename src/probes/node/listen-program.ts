// The program that --on-nodes sends to each node: a listen server that ends with its standard input.
import { createInterface } from 'node:readline';
import { withoutPrefix } from '../../util/addresses.js';
import { PeerTester } from '../listen/peers.js';
import { startListenServer } from '../listen/server.js';
import { createSystemHost, interfaceMtu } from '../system/host.js';
import { READY, type NodeListenSetup } from './listen-protocol.js';

async function listen({ nodes, addresses, certificate }: NodeListenSetup): Promise<void> {
  const host = createSystemHost(process.env);
  const own = host.addresses.map(withoutPrefix);
  const holds = addresses.filter((address) => own.includes(address));
  const mtuAt = (address: string): number | undefined => interfaceMtu(host, address);
  const peers = new PeerTester({ nodes, own, holds, dialer: host.dialer, mtuAt });
  await startListenServer({ addresses: holds, peers, certificate, onEvent() {} });
  process.stdout.write(`${READY}\n`);
}

createInterface({ input: process.stdin })
  .once('close', () => process.exit())
  .once('line', (line) => {
    listen(JSON.parse(line) as NodeListenSetup).catch((error: Error) => {
      process.stderr.write(`${error.message}\n`);
      process.exit(1);
    });
  });
