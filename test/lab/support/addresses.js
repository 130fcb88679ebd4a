import { isIPv6 } from 'node:net';

/** The lab has its own, since the dry install shares no code with the product. */
export const hostPort = (address, port) => `${isIPv6(address) ? `[${address}]` : address}:${port}`;
