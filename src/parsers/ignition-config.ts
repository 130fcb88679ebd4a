// An Ignition config of any shape: what it fetches, and which cluster it belongs to.
import type { X509Certificate } from 'node:crypto';
import { unescape } from 'node:querystring';
import { gunzipSync } from 'node:zlib';
import { proxyUrlSecrets } from '../model/proxy-rules.js';
import { urlSecrets } from '../model/urls.js';
import { parseJson, pick, pickList, pickText } from './json.js';
import { parseCertificate, pemCertificates } from './pem.js';

export const MAX_IGNITION_BYTES = 32 * 1024 * 1024;
export const ROOT_CA = '/opt/openshift/tls/root-ca.crt';
const INSTALLER_CERTIFICATE = /^\/opt\/openshift\/tls\/.*\.crt$/;
const MACHINE_CONFIG_URL = /^https?:\/\/([^/]+):22623\/config\/([^/?]*)/;

/** Another config that this one merges, or is replaced by. */
export interface Reference {
  url: string;
  path: string;
  headers: Record<string, string>;
  /** Such as `sha512-HEX`, or ''. */
  hash: string;
  isGzipped: boolean;
}

export interface Pointer {
  version: string;
  /** Without those to the machine config server, which the bootstrap node has yet to start. */
  references: Reference[];
  /** PEM. */
  authorities: string;
  /** It names a CA by a URL, and so trusts more than `authorities`. */
  fetchesAuthority: boolean;
  proxy: { HTTP_PROXY: string; HTTPS_PROXY: string; NO_PROXY: string };
  secrets: string[];
}

export interface Identity {
  role?: string;
  /** The api-int name. */
  server?: string;
  /** The installer's certificates, by their path on the bootstrap node. */
  certificates: Map<string, X509Certificate[]>;
  /** It fetches another config, which may hold the rest. */
  isPartial: boolean;
}

export function specOf(config: unknown): string {
  return pickText(config, 'ignition', 'version');
}

export function unzipped(bytes: Buffer): Buffer | undefined {
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_IGNITION_BYTES });
  } catch {
    return undefined;
  }
}

/** '' for a resource that is no data: URL. */
function inlineText(resource: unknown): string {
  const [, kind = '', data = ''] = /^data:([^,]*),(.*)$/s.exec(pickText(resource, 'source')) ?? [];
  const bytes = Buffer.from(unescape(data), kind.endsWith(';base64') ? 'base64' : 'utf8');
  return (pickText(resource, 'compression') === 'gzip' ? unzipped(bytes) : bytes)?.toString() ?? '';
}

function isRemote(resource: unknown): boolean {
  return !/^(data:|$)/.test(pickText(resource, 'source'));
}

/** Spec 2 says `append` for `merge`. With `replace`, Ignition fetches nothing else. */
function resourcesOf(config: unknown): [path: string, resource: unknown][] {
  const replace = pick(config, 'ignition', 'config', 'replace');
  if (pickText(replace, 'source')) return [['ignition.config.replace', replace]];
  return ['merge', 'append'].flatMap((key) =>
    pickList(config, 'ignition', 'config', key).map((resource, index): [string, unknown] => [
      `ignition.config.${key}[${index}]`,
      resource,
    ]),
  );
}

function authoritiesOf(config: unknown): unknown[] {
  return pickList(config, 'ignition', 'security', 'tls', 'certificateAuthorities');
}

function referenceOf([path, resource]: [string, unknown]): Reference {
  const headers = pickList(resource, 'httpHeaders').map((header): [string, string] => [
    pickText(header, 'name').toLowerCase(),
    pickText(header, 'value'),
  ]);
  return {
    url: pickText(resource, 'source'),
    path: `${path}.source`,
    headers: Object.fromEntries(headers.filter(([name, value]) => name && value)),
    hash: pickText(resource, 'verification', 'hash'),
    isGzipped: pickText(resource, 'compression') === 'gzip',
  };
}

export function isMachineConfigUrl(url: string): boolean {
  return MACHINE_CONFIG_URL.test(url);
}

/** From JSON, or from the base64 of it that vSphere takes. Undefined for anything that points nowhere. */
export function parsePointer(text: string): Pointer | undefined {
  const config = parseJson(text.trim()) ?? parseJson(Buffer.from(text, 'base64').toString());
  const references = resourcesOf(config)
    .filter(([, resource]) => isRemote(resource))
    .map(referenceOf)
    .filter(({ url }) => !isMachineConfigUrl(url));
  if (references.length === 0) return undefined;
  const settings = pick(config, 'ignition', 'proxy');
  const proxy = {
    HTTP_PROXY: pickText(settings, 'httpProxy'),
    HTTPS_PROXY: pickText(settings, 'httpsProxy'),
    NO_PROXY: pickList(settings, 'noProxy')
      .map((entry) => pickText(entry))
      .join(),
  };
  const values = references.flatMap(({ headers }) => Object.values(headers));
  return {
    version: specOf(config),
    references,
    authorities: authoritiesOf(config).map(inlineText).join('\n'),
    fetchesAuthority: authoritiesOf(config).some(isRemote),
    proxy,
    secrets: [
      ...values.flatMap((value) => [value, value.replace(/^\w+ /, '')]),
      ...references.flatMap(({ url }) => urlSecrets(url)),
      ...[proxy.HTTP_PROXY, proxy.HTTPS_PROXY].flatMap(proxyUrlSecrets),
    ],
  };
}

function certificatesIn(resource: unknown): X509Certificate[] {
  return pemCertificates(inlineText(resource)).flatMap((pem) => parseCertificate(pem) ?? []);
}

/** Users add CAs of their own, which say nothing of the cluster. */
function rootsAmong(authorities: X509Certificate[]): X509Certificate[] {
  const roots = authorities.filter(({ subject }) => /^CN=root-ca$/m.test(subject));
  return roots.length > 0 ? roots : authorities;
}

/** What stays the same when a host name or a network is added, by hand or by Butane, which embeds the original. */
export function identityOf(outer: unknown): Identity {
  const configs = [outer, ...resourcesOf(outer).map(([, resource]) => parseJson(inlineText(resource)))];
  const resources = configs.flatMap(resourcesOf).map(([, resource]) => resource);
  const isPartial = resources.some(isRemote);
  const files = configs
    .flatMap((config) => pickList(config, 'storage', 'files'))
    .filter((file) => INSTALLER_CERTIFICATE.test(pickText(file, 'path')));
  if (files.length > 0) {
    const certificates = new Map(
      files.map((file) => [pickText(file, 'path'), certificatesIn(pick(file, 'contents'))]),
    );
    const names = [...certificates.values()].flat().map(({ subjectAltName }) => subjectAltName);
    const server = /DNS:(api-int\.[^,]+)/.exec(names.join())?.[1];
    return { role: 'bootstrap', server, certificates, isPartial };
  }
  const urls = resources.map((resource) => pickText(resource, 'source'));
  const [, server, role] = MACHINE_CONFIG_URL.exec(urls.find(isMachineConfigUrl) ?? '') ?? [];
  const roots = role ? rootsAmong(configs.flatMap(authoritiesOf).flatMap(certificatesIn)) : [];
  return { role, server, certificates: new Map([[ROOT_CA, roots]]), isPartial };
}

/** Undefined when the two have no certificate in the same place. */
export function isSameCluster(one: Identity, other: Identity): boolean | undefined {
  const verdicts = [...one.certificates].flatMap(([path, ours]) => {
    const theirs = other.certificates.get(path) ?? [];
    if (ours.length === 0 || theirs.length === 0) return [];
    return [ours.some(({ raw }) => theirs.some((certificate) => certificate.raw.equals(raw)))];
  });
  return verdicts.length === 0 ? undefined : verdicts.every(Boolean);
}
