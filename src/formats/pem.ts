import { X509Certificate } from 'node:crypto';

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;
/** As Go's decoder sees blocks: each marker alone on its line, from the margin. */
const GO_BLOCK = /^-----BEGIN ([A-Z0-9 ]+)-----[ \t\r]*\n[^-]*^-----END \1-----[ \t\r]*(\n|$)/gm;

/** The PEM text of each certificate, however it is laid out. */
export function pemCertificates(text: string): string[] {
  return text.match(CERTIFICATE) ?? [];
}

/** Undefined for a block that is not a whole certificate. */
export function parseCertificate(pem: string): X509Certificate | undefined {
  try {
    return new X509Certificate(pem);
  } catch {
    return undefined;
  }
}

/** Throws on a damaged one. For files that a program wrote. */
export function parseCertificates(text: string): X509Certificate[] {
  return pemCertificates(text).map((pem) => new X509Certificate(pem));
}

export interface Bundle {
  blocks: { type: string; pem: string }[];
  hasTextAfterLastBlock: boolean;
  /** Some BEGIN line opens no block that Go can read. */
  hasSkippedBlock: boolean;
}

/** Reads a trust bundle as strictly as the installer does. */
export function parseBundle(text: string): Bundle {
  const matches = [...text.matchAll(GO_BLOCK)];
  const last = matches.at(-1);
  return {
    blocks: matches.map(([pem, type = '']) => ({ type, pem })),
    hasTextAfterLastBlock: last !== undefined && last.index + last[0].length < text.length,
    hasSkippedBlock: text.split('-----BEGIN').length - 1 > matches.length,
  };
}
