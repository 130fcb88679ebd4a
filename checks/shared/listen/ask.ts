import type { Context, TlsObservation } from '../../../src/built-in.js';
import { hostPort } from '../../../src/util/addresses.js';

/** What `ocp-preflight listen` says of a connection. */
export interface ListenReply {
  address: string;
  port: number;
  /** The ports on which it has had a health check. */
  healthChecked: number[];
  /** The ports that another program has there, such as `80/tcp`. */
  skipped?: unknown;
}

export function isListenServer(seen: TlsObservation): boolean {
  return seen.outcome === 'handshake' && seen.certificate.subject === 'CN=ocp-preflight listen';
}

/** Each `attempt` is a connection of its own. Undefined when no stand-in answers. */
export async function askListenServer(
  { probes }: Context,
  address: string,
  port: number,
  attempt = 0,
): Promise<ListenReply | undefined> {
  const url = `${port === 80 ? 'http' : 'https'}://${hostPort(address, port)}/ocp-preflight?${attempt}`;
  const { response } = await probes.node.http(url, { via: 'direct', insecure: true, maxBytes: 4096 });
  try {
    const reply = JSON.parse(response?.body ?? '') as ListenReply & { standIn: unknown };
    return reply.standIn === 'ocp-preflight' && Array.isArray(reply.healthChecked) ? reply : undefined;
  } catch {
    return undefined;
  }
}
