import { networkInterfaces } from 'node:os';
import type { Host } from '../host.js';

/** Undefined where the system does not say, which is anywhere but on Linux. */
export function interfaceMtu(host: Host, address: string): number | undefined {
  const [label] =
    Object.entries(networkInterfaces()).find(([, all]) => all?.some((each) => each.address === address)) ??
    [];
  // An alias such as eth0:1 is no interface of its own.
  return (label && Number(host.systemFile(`/sys/class/net/${label.split(':')[0]}/mtu`))) || undefined;
}
