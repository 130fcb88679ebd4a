// Finds and parses certificates in PEM text.
import { X509Certificate } from 'node:crypto';

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;
/** A block that Go's decoder accepts: each marker is alone on its line, and is not indented. */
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

/** Throws on a damaged certificate, so use it only for files that a program wrote. */
export function parseCertificates(text: string): X509Certificate[] {
  return pemCertificates(text).map((pem) => new X509Certificate(pem));
}

export interface Bundle {
  blocks: { type: string; pem: string }[];
  hasTextAfterLastBlock: boolean;
  /** True when a BEGIN line starts a block that Go cannot read. */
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
