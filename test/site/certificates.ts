import { generateKeyPairSync, randomBytes, sign, type KeyPairSyncResult } from 'node:crypto';
import { isIP } from 'node:net';
import forge from 'node-forge';

const { asn1, pki } = forge;
const ECDSA_WITH_SHA256 = '1.2.840.10045.4.3.2';
const ECDSA_WITH_SHA1 = '1.2.840.10045.4.1';
const PUBLIC_KEY_FIELD = 6;
const DAY_MS = 24 * 60 * 60 * 1000;

/** Stands in for the roots that every machine trusts. */
export const PUBLIC_CA = 'Example Public Root';

export interface CertificateDescription {
  names: string[];
  issuer?: string;
  expired?: boolean;
  noSan?: boolean;
  flaw?: 'sha1' | 'version-1';
}

interface Contents {
  subject?: string;
  issuer: string;
  keys: Keys;
  extensions: object[];
  expired?: boolean;
  flaw?: CertificateDescription['flaw'];
}

type Keys = KeyPairSyncResult<Buffer, string>;

function generateKeys(): Keys {
  return generateKeyPairSync('ec', {
    namedCurve: 'P-256',
    publicKeyEncoding: { type: 'spki', format: 'der' },
    privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
  });
}

// Issuers are told apart by name, so two pairs serve every certificate.
const authorityKeys = generateKeys();
const serverKeys = generateKeys();
const minted = new Map<string, string>();

function mint({ subject, issuer, keys, extensions, expired, flaw }: Contents): string {
  const certificate = pki.createCertificate();
  // node-forge knows only RSA, whose keys are slow to make. It lays out the rest around this placeholder.
  certificate.publicKey = pki.setRsaPublicKey(forge.jsbn.BigInteger.ONE, forge.jsbn.BigInteger.ONE);
  certificate.serialNumber = `01${randomBytes(8).toString('hex')}`;
  certificate.validity.notBefore = new Date(Date.now() - 30 * DAY_MS);
  certificate.validity.notAfter = new Date(Date.now() + (expired ? -1 : 3650) * DAY_MS);
  certificate.setSubject([{ name: 'commonName', value: subject }]);
  certificate.setIssuer([{ name: 'commonName', value: issuer }]);
  certificate.setExtensions(flaw === 'version-1' ? [] : extensions);
  certificate.signatureOid = certificate.siginfo.algorithmOid =
    flaw === 'sha1' ? ECDSA_WITH_SHA1 : ECDSA_WITH_SHA256;
  // certificateToAsn1 starts with the part to be signed, and keeps one that it is given.
  const [toBeSigned] = pki.certificateToAsn1(certificate).value as [forge.asn1.Asn1];
  certificate.tbsCertificate = toBeSigned;
  (toBeSigned.value as forge.asn1.Asn1[])[PUBLIC_KEY_FIELD] = asn1.fromDer(keys.publicKey.toString('binary'));
  if (flaw === 'version-1') (toBeSigned.value as forge.asn1.Asn1[]).shift();
  const signed = Buffer.from(asn1.toDer(toBeSigned).getBytes(), 'binary');
  certificate.signature = sign(flaw === 'sha1' ? flaw : 'sha256', signed, authorityKeys.privateKey).toString(
    'binary',
  );
  return pki.certificateToPem(certificate).replaceAll('\r\n', '\n');
}

function mintOnce(contents: Contents): string {
  const key = JSON.stringify(contents);
  const pem = minted.get(key) ?? mint(contents);
  minted.set(key, pem);
  return pem;
}

/** The root certificate of the CA with this name, as PEM. */
export function authorityPem(name: string): string {
  const extensions = [
    { name: 'basicConstraints', cA: true, critical: true },
    { name: 'keyUsage', keyCertSign: true, critical: true },
  ];
  return mintOnce({ subject: name, issuer: name, keys: authorityKeys, extensions });
}

/** `key` and `cert` for a TLS server. */
export function serverCredentials(description: CertificateDescription): { key: string; cert: string } {
  const { names, issuer = PUBLIC_CA, expired = false, noSan = false, flaw } = description;
  const altNames = names.map((name) => (isIP(name) ? { type: 7, ip: name } : { type: 2, value: name }));
  const extensions = [
    { name: 'extKeyUsage', serverAuth: true },
    ...(noSan ? [] : [{ name: 'subjectAltName', altNames }]),
  ];
  const cert = mintOnce({ subject: names[0], issuer, keys: serverKeys, extensions, expired, flaw });
  return { key: serverKeys.privateKey, cert };
}
