import type { Certificate, CertificateProblem, HttpFailure } from '../observations.js';

/** Carries an observation up from the step that made it. */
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
 * `Via` is no mark: CDNs send it too. Only a whole error name is quoted, since a piece of other text
 * could be a piece of an echoed password, which redaction would not know.
 */
export function proxyMarkOf(headers: Record<string, string>): string | undefined {
  const squidError = headers['x-squid-error'];
  if (squidError !== undefined) return /^ERR_[A-Z0-9_]{1,56}(?= |$)/.exec(squidError)?.[0] ?? 'squid';
  return (
    /error=([a-z_]{1,60})(?=[;,\s]|$)/.exec(headers['proxy-status'] ?? '')?.[1] ??
    /^(squid|zscaler|tinyproxy)/i.exec(headers.server ?? '')?.[1]
  );
}

export function proxyStatusFailure(
  server: string,
  status: number,
  headers: Record<string, string>,
): HttpFailure {
  const proxyMark = proxyMarkOf(headers);
  if (status === 407) return { kind: 'proxy-status', at: 'proxy', status, detail: 'the proxy answered 407' };
  const detail = `the proxy answered ${status}${proxyMark ? ` (${proxyMark})` : ''} for ${server}`;
  return { kind: 'proxy-status', at: 'tunnel', status, proxyMark, detail };
}

export function certificateFailure(
  name: string,
  at: HttpFailure['at'],
  certificate: Certificate,
  certificateProblem: CertificateProblem,
): HttpFailure {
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

/** For an error from undici while a request was under way. */
export function failureOfError(error: unknown, name: string, at: HttpFailure['at']): HttpFailure {
  if (error instanceof ProbeFailure) return error.failure;
  const { name: kind, code = '' } = error as NodeJS.ErrnoException;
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
