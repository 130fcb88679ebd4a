// An Ignition config of any shape: what it fetches, and which cluster it belongs to.
import type { X509Certificate } from 'node:crypto';
import { unescape } from 'node:querystring';
import { gunzipSync } from 'node:zlib';
import { MAX_FILE_VALUES, measureJson, parseJson, pick, pickList, pickText } from '../../util/json.js';
import { proxyUrlSecrets, urlSecrets, withBrokenLoginMasked } from '../../util/urls.js';
import { parseCertificate, parseCertificates, pemCertificates } from '../pem.js';

export const MAX_IGNITION_BYTES = 32 * 1024 * 1024;
/** The installer's own files hold some forty, of 1 KiB each. */
const MAX_CERTIFICATE_BYTES = 1024 * 1024;
const MAX_INLINE_RESOURCES = 1000;
export const ROOT_CA = '/opt/openshift/tls/root-ca.crt';
const INSTALLER_CERTIFICATE = /^\/opt\/openshift\/tls\/.*\.crt$/;
const MACHINE_CONFIG_URL = /^https?:\/\/([^/]+):22623\/config\/([^/?]*)/;

/** Another config that this one merges, or is replaced by. */
export interface ConfigReference {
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
  references: ConfigReference[];
  /** PEM. */
  authorities: string;
  /** It names a CA by a URL, or more than are read, and so trusts more than `authorities`. */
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
  /** The limit that kept a part of it unread, as a clause. */
  excess?: string;
}

export function specOf(config: unknown): string {
  return pickText(config, 'ignition', 'version');
}

export function unzipped(bytes: Buffer, maxOutputLength = MAX_IGNITION_BYTES): Buffer | undefined {
  try {
    return gunzipSync(bytes, { maxOutputLength });
  } catch {
    return undefined;
  }
}

/** Reads data: URLs within one allowance for them all, since each may unpack to a thousand times its size. */
class InlineReader {
  #resourcesLeft = MAX_INLINE_RESOURCES;
  #valuesLeft = MAX_FILE_VALUES;
  isSpent = false;

  constructor(private bytesLeft: number) {}

  /** '' for a resource that is no data: URL. */
  text(resource: unknown): string {
    const [, kind = '', data = ''] = /^data:([^,]*),(.*)$/s.exec(pickText(resource, 'source')) ?? [];
    if (this.isSpent || data === '') return '';
    const packed = Buffer.from(unescape(data), kind.endsWith(';base64') ? 'base64' : 'utf8');
    const bytes = pickText(resource, 'compression') === 'gzip' ? unzipped(packed, this.bytesLeft) : packed;
    this.bytesLeft -= bytes?.length ?? Infinity;
    this.isSpent = this.bytesLeft < 0 || --this.#resourcesLeft < 0;
    return this.isSpent ? '' : String(bytes);
  }

  json(resource: unknown): unknown {
    const text = this.text(resource);
    this.#valuesLeft -= measureJson(text, this.#valuesLeft).values;
    this.isSpent ||= this.#valuesLeft < 0;
    return this.isSpent || text === '' ? undefined : parseJson(text, MAX_FILE_VALUES);
  }
}

function isRemote(resource: unknown): boolean {
  return !/^(data:|$)/.test(pickText(resource, 'source'));
}

/** Spec 2 says `append` for `merge`. With `replace`, Ignition fetches nothing else. */
function resourcesOf(config: unknown): [path: string, resource: unknown][] {
  const replace = pick(config, 'ignition', 'config', 'replace');
  if (pickText(replace, 'source')) return [['ignition.config.replace', replace]];
  return ['merge', 'append'].flatMap((key) =>
    pickList(config, 'ignition', 'config', key).flatMap((resource, index): [string, unknown][] =>
      pickText(resource, 'source') ? [[`ignition.config.${key}[${index}]`, resource]] : [],
    ),
  );
}

function authoritiesOf(config: unknown): unknown[] {
  return pickList(config, 'ignition', 'security', 'tls', 'certificateAuthorities');
}

function referenceOf([path, resource]: [string, unknown]): ConfigReference {
  const headers = pickList(resource, 'httpHeaders').map((header): [string, string] => [
    pickText(header, 'name').toLowerCase(),
    pickText(header, 'value'),
  ]);
  return {
    url: withBrokenLoginMasked(pickText(resource, 'source')),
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
  const config =
    parseJson(text.trim(), MAX_FILE_VALUES) ??
    parseJson(Buffer.from(text, 'base64').toString(), MAX_FILE_VALUES);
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
  const reader = new InlineReader(MAX_CERTIFICATE_BYTES);
  const authorities = authoritiesOf(config).map((resource) => reader.text(resource));
  return {
    version: specOf(config),
    references,
    authorities: authorities.join('\n'),
    fetchesAuthority: reader.isSpent || authoritiesOf(config).some(isRemote),
    proxy,
    secrets: [
      ...values.flatMap((value) => [value, value.replace(/^\w+ /, '')]),
      ...references.flatMap(({ url }) => urlSecrets(url)),
      ...[proxy.HTTP_PROXY, proxy.HTTPS_PROXY].flatMap(proxyUrlSecrets),
    ],
  };
}

/** Users add CAs of their own, which say nothing of the cluster. */
function rootsAmong(authorities: X509Certificate[]): X509Certificate[] {
  const roots = authorities.filter(({ subject }) => /^CN=root-ca$/m.test(subject));
  return roots.length > 0 ? roots : authorities;
}

/** What stays the same when a host name or a network is added, by hand or by Butane, which embeds the original. */
export function identityOf(outer: unknown): Identity {
  const [forConfigs, forCertificates] = [
    new InlineReader(MAX_IGNITION_BYTES),
    new InlineReader(MAX_CERTIFICATE_BYTES),
  ];
  const identity = identityAmong(
    [outer, ...resourcesOf(outer).flatMap(([, resource]) => forConfigs.json(resource) ?? [])],
    (resource) =>
      pemCertificates(forCertificates.text(resource)).flatMap((pem) => parseCertificate(pem) ?? []),
  );
  return forConfigs.isSpent || forCertificates.isSpent
    ? { ...identity, excess: 'the configs or certificates inside it do not unpack within the limits' }
    : identity;
}

function identityAmong(
  configs: unknown[],
  certificatesIn: (resource: unknown) => X509Certificate[],
): Identity {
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
