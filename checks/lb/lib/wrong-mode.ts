// Findings for a port that answers by itself. Before the install, a layer 4 listener has nothing behind it to answer.
import type { Certificate, Codes, Connection, FindingBody, TlsObservation } from '../../../src/built-in.js';
import { tlsClient } from '../../shared/commands.js';
import { isListenServer } from '../../shared/listen/servers.js';

export type PortReply = TlsObservation & { address: string };

export const WRONG_MODE_CODES = {
  'plain-http': 'fail',
  'tls-terminated': 'fail',
  'old-cluster': 'fail',
} satisfies Codes;

function isFromOpenShift({ subject, issuer }: Certificate): boolean {
  return /OU=openshift|kube-apiserver|ingress-operator@|machine-config-server|system:/i.test(
    `${subject} ${issuer}`,
  );
}

export function wrongMode({ port, url, target }: Connection, seen: PortReply): FindingBody | undefined {
  const reproduce = tlsClient(seen.address, port, new URL(url).hostname);
  const notPassedThrough = (code: keyof typeof WRONG_MODE_CODES, instead: string): FindingBody => ({
    status: 'problem',
    code,
    message: `${target} must pass TLS through, but ${seen.address} ${instead}.`,
    fix: `Balance port ${port} at layer 4 and pass TLS through. In HAProxy: "mode tcp", and no "ssl" on the bind line.`,
    reproduce,
  });
  if (seen.outcome === 'plaintext') return notPassedThrough('plain-http', 'answers in plain text');
  if (seen.outcome === 'alert')
    return notPassedThrough('tls-terminated', 'answers the handshake itself, with an alert');
  if (seen.outcome !== 'handshake' || isListenServer(seen)) return undefined;
  const { issuer, validFrom } = seen.certificate;
  if (!isFromOpenShift(seen.certificate))
    return notPassedThrough('tls-terminated', `terminates it, with a certificate from "${issuer}"`);
  return {
    status: 'problem',
    code: 'old-cluster',
    message: `Nothing should be behind ${target} yet, but an existing cluster answers on ${seen.address}, with a certificate from "${issuer}" dated ${validFrom.slice(0, 10)}.`,
    consequence: "The new cluster's traffic reaches the old one, whose certificates it does not trust.",
    fix: "Destroy the old cluster or remove its nodes from the load balancer's backends, or pick another cluster name.",
    reproduce,
  };
}
