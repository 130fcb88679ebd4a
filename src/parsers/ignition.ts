import type { X509Certificate } from 'node:crypto';
import { unescape } from 'node:querystring';
import { parseCertificates } from './pem.js';

interface Source {
  source?: string;
}

/** The parts of an Ignition file that hold the installer's certificates. */
export interface Ignition {
  ignition?: { security?: { tls?: { certificateAuthorities?: Source[] } } };
  storage?: { files?: { path?: string; contents?: Source }[] };
}

function certificatesIn({ source = '' }: Source = {}): X509Certificate[] {
  const [, kind = '', data = ''] = /^data:([^,]*),(.*)$/s.exec(source) ?? [];
  return parseCertificates(
    kind.endsWith(';base64') ? Buffer.from(data, 'base64').toString() : unescape(data),
  );
}

/** Those that the installer made. The user's trust bundle lies elsewhere. */
export function bootstrapCertificates({ storage }: Ignition, ending = '.crt'): X509Certificate[] {
  const files = (storage?.files ?? []).filter(
    ({ path = '' }) => path.startsWith('/opt/openshift/') && path.endsWith(ending),
  );
  return files.flatMap(({ contents }) => certificatesIn(contents));
}

export function pointerAuthorities({ ignition }: Ignition): X509Certificate[] {
  return (ignition?.security?.tls?.certificateAuthorities ?? []).flatMap(certificatesIn);
}
