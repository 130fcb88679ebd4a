// Turns what went wrong with a request into an `HttpFailure`.
import type { Certificate, CertificateFlaw, CertificateProblem, HttpFailure } from '../observations.js';

const SCHEMES_GO_LACKS = ['NTLM', 'Negotiate', 'Kerberos', 'Digest'];

/** Thrown by the step of a request that failed. `attemptOnce` and `send` turn it back into an observation. */
export class ProbeFailure extends Error {
  constructor(readonly failure: HttpFailure) {
    super(failure.detail);
  }
}

export function flattenHeaders(
  headers: Record<string, string | string[] | undefined>,
): Record<string, string> {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name, [value].flat().join(', ')]),
  );
}

/**
 * The sign that a reply is a proxy's own error page. `Via` is no such sign, since CDNs send it too.
 * Only a well-formed name is kept, so that no other text from the network reaches the report.
 */
export function proxyMarkOf(headers: Record<string, string>): string | undefined {
  return (
    /^ERR_[A-Z_]{1,40}\b/.exec(headers['x-squid-error'] ?? '')?.[0] ??
    /error=([a-z_]{1,40})\b/.exec(headers['proxy-status'] ?? '')?.[1] ??
    /^(squid|zscaler|tinyproxy)/i.exec(headers.server ?? '')?.[1]
  );
}

export function proxyStatusFailure(
  server: string,
  status: number,
  headers: Record<string, string>,
): HttpFailure {
  const proxyMark = proxyMarkOf(headers);
  // tinyproxy answers a wrong password with 401.
  if (status === 407 || status === 401) {
    const offers = (scheme: string): boolean =>
      new RegExp(`(^|,) *${scheme}\\b`, 'i').test(headers['proxy-authenticate'] ?? '');
    const offersOnly = offers('Basic') ? [] : SCHEMES_GO_LACKS.filter(offers);
    const only = offersOnly.length > 0 ? ` and offers only ${offersOnly.join(' and ')}` : '';
    const detail = `the proxy answered ${status}${only}`;
    return {
      kind: 'proxy-status',
      at: 'proxy',
      status,
      detail,
      login: 'refused',
      ...(only && { offersOnly }),
    };
  }
  const detail = `the proxy answered ${status}${proxyMark ? ` (${proxyMark})` : ''} for ${server}`;
  return { kind: 'proxy-status', at: 'tunnel', status, proxyMark, detail };
}

export function certificateFailure(
  name: string,
  at: HttpFailure['at'],
  certificate: Certificate,
  certificateProblem: CertificateProblem,
  flaw?: CertificateFlaw,
): HttpFailure {
  if (flaw) {
    const what = {
      sha1: 'is signed with SHA-1, or has such a certificate in its chain, and Go refuses those even from a trusted CA',
      'version-1': 'is an X.509 v1 certificate, which can hold no subject alternative name',
    }[flaw];
    // Trusting the issuer would not help, so the issuer is not named as the problem.
    const problem = flaw === 'version-1' && { certificateProblem: 'no-san' as const };
    return {
      kind: 'untrusted',
      at,
      certificate,
      flaw,
      ...problem,
      detail: `the certificate of ${name} ${what}`,
    };
  }
  const what = {
    'unknown-issuer': `comes from an untrusted issuer, "${certificate.issuer}"`,
    expired: `expired on ${certificate.validTo.slice(0, 10)}`,
    'not-yet-valid': `is not valid until ${certificate.validFrom}`,
    'no-san': 'has no subject alternative name, and Go ignores the Common Name',
    'wrong-name': `is for other names (${certificate.names.slice(0, 5).join(', ')})`,
  }[certificateProblem];
  return {
    kind: 'untrusted',
    at,
    certificate,
    certificateProblem,
    detail: `the certificate of ${name} ${what}`,
  };
}

/** For an error from undici while a request was under way. Throws if the fault is this host's own. */
export function failureOfError(error: unknown, name: string, at: HttpFailure['at']): HttpFailure {
  if (error instanceof ProbeFailure) return error.failure;
  const { name: kind, code = '', message } = error as NodeJS.ErrnoException;
  // The HTTP parser is WebAssembly, for which Node.js reserves 10 GB of address space.
  if (/WebAssembly|allocation failed/.test(message) || code === 'ENOMEM') {
    const fix = 'Lift the limit that "ulimit -v" shows, or set NODE_OPTIONS=--disable-wasm-trap-handler';
    throw new Error(`this host gives ocp-preflight too little memory to speak HTTP. ${fix}`, {
      cause: error,
    });
  }
  if (code === 'UND_ERR_HEADERS_OVERFLOW')
    return { kind: 'too-large', at, detail: `${name} sent oversized headers` };
  if (code === 'UND_ERR_INVALID_ARG') {
    return {
      kind: 'malformed',
      at,
      detail: `the request to ${name} holds characters that HTTP cannot carry`,
    };
  }
  if (kind === 'HTTPParserError')
    return { kind: 'malformed', at, detail: `${name} sent a reply that is not valid HTTP` };
  return { kind: 'closed', at, detail: `${name} closed the connection before its reply was complete` };
}
