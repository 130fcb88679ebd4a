// Shell commands that show a finding. They hold no secret, and quote whatever came from outside.
import { isIP } from 'node:net';
import type { HttpObservation, Nameserver } from '../../src/built-in.js';
import { hostPort } from '../../src/model/addresses.js';

export function quote(word: string): string {
  const safe = word.startsWith('-') ? `\\${word}` : word;
  return /^[\w@%+=:,./-]+$/.test(safe) ? safe : `'${safe.replaceAll("'", `'\\''`)}'`;
}

/** An address in place of the name asks for its PTR record. */
export function dig({ address, port }: Nameserver, name: string, ...options: string[]): string {
  const server = `@${address}${port === 53 ? '' : ` -p ${port}`}`;
  return ['dig', server, isIP(name) ? `-x ${name}` : quote(name), ...options].join(' ');
}

export function getent(name: string): string {
  return `getent ahosts ${quote(name)}`;
}

export function nc(address: string, port: number): string {
  return `nc -vz -w 5 ${quote(address)} ${port}`;
}

export function tlsClient(address: string, port: number, serverName: string): string {
  const target = `-connect ${quote(hostPort(address, port))} -servername ${quote(serverName)}`;
  return `openssl s_client -brief ${target} </dev/null`;
}

/** The same request by the same route, whatever the shell's proxy variables say. */
export function curl({ url, route, failure }: HttpObservation, ...options: string[]): string {
  const path =
    route.via === 'proxy'
      ? [
          `--noproxy '' -x ${quote(route.proxy.url)}`,
          ...(route.proxy.credentials ? ['-U "${PROXY_LOGIN:?set it to user:password}"'] : []),
        ]
      : [`--noproxy '*'`];
  const request = ['-m 5', ...path, ...options, quote(url)].join(' ');
  return failure?.kind === 'untrusted'
    ? `curl -skv --proxy-insecure -o /dev/null ${request} 2>&1 | grep -E 'subject|issuer|date:'`
    : `curl -sSk -o /dev/null -D - ${request}`;
}
