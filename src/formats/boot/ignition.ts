// Reads an Ignition config, which may be malformed: what it fetches, and which cluster it belongs to.
import type { X509Certificate } from 'node:crypto';
import { unescape } from 'node:querystring';
import { gunzipSync } from 'node:zlib';
import { MAX_FILE_VALUES, measureJson, parseJson, pick, pickList, pickText } from '../../util/json.js';
import { proxyUrlSecrets, urlSecrets, withBrokenLoginMasked } from '../../util/urls.js';
import { parseCertificate, parseCertificates, pemCertificates } from '../pem.js';
import { firstFault, type IgnitionFault } from './ignition-rules.js';

/** A spec that every supported release's boot image reads. Ignition has had it since 2.7. */
export const READ_BY_ALL = '3.2.0';
export const MAX_IGNITION_BYTES = 32 * 1024 * 1024;
/** The installer's own files hold about forty certificates, of 1 KiB each. */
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

/** A small config that tells Ignition to fetch the real one. */
export interface Pointer {
  version: string;
  /** References to the machine config server are left out, since it does not run before the install. */
  references: ConfigReference[];
  /** PEM. */
  authorities: string;
  /** The config trusts more than `authorities`: it names a CA by URL, or has more CAs than we read. */
  fetchesAuthority: boolean;
  proxy: { HTTP_PROXY: string; HTTPS_PROXY: string; NO_PROXY: string };
  secrets: string[];
  fault?: IgnitionFault;
}

/** What shows the cluster, the run of the installer and the role that a config is for. */
export interface ClusterIdentity {
  role?: string;
  /** The api-int name. */
  server?: string;
  /** The installer's certificates, by their path on the bootstrap node. */
  certificates: Map<string, X509Certificate[]>;
  /** The config fetches another config, which may hold the rest. */
  isPartial: boolean;
  /** Which limit kept a part of the config unread, as a clause. */
  excess?: string;
}

export function specVersionOf(config: unknown): string {
  return pickText(config, 'ignition', 'version');
}

export function tryGunzip(bytes: Buffer, maxOutputLength = MAX_IGNITION_BYTES): Buffer | undefined {
  try {
    return gunzipSync(bytes, { maxOutputLength });
  } catch {
    return undefined;
  }
}

/** Reads data: URLs under one shared size limit, since each may unpack to a thousand times its size. */
class InlineReader {
  #resourcesLeft = MAX_INLINE_RESOURCES;
  #valuesLeft = MAX_FILE_VALUES;
  isOverLimit = false;

  constructor(private bytesLeft: number) {}

  /** Returns '' for a resource that is not a data: URL. */
  text(resource: unknown): string {
    const [, kind = '', data = ''] = /^data:([^,]*),(.*)$/s.exec(pickText(resource, 'source')) ?? [];
    if (this.isOverLimit || data === '') return '';
    const packed = Buffer.from(unescape(data), kind.endsWith(';base64') ? 'base64' : 'utf8');
    const bytes = pickText(resource, 'compression') === 'gzip' ? tryGunzip(packed, this.bytesLeft) : packed;
    this.bytesLeft -= bytes?.length ?? Infinity;
    this.isOverLimit = this.bytesLeft < 0 || --this.#resourcesLeft < 0;
    return this.isOverLimit ? '' : String(bytes);
  }

  json(resource: unknown): unknown {
    const text = this.text(resource);
    this.#valuesLeft -= measureJson(text, this.#valuesLeft).values;
    this.isOverLimit ||= this.#valuesLeft < 0;
    return this.isOverLimit || text === '' ? undefined : parseJson(text, MAX_FILE_VALUES);
  }
}

/** The text of one data: URL. Empty for any other resource, and for one that unpacks to more than `maxBytes`. */
export function inlineText(resource: unknown, maxBytes: number): string {
  return new InlineReader(maxBytes).text(resource);
}

function isRemote(resource: unknown): boolean {
  return !/^(data:|$)/.test(pickText(resource, 'source'));
}

/** An entry of `ignition.config`, with its path in the file. */
interface ConfigResource {
  path: string;
  resource: unknown;
}

/** Spec 2 says `append` for `merge`. With `replace`, Ignition fetches nothing else. */
function resourcesOf(config: unknown): ConfigResource[] {
  const replace = pick(config, 'ignition', 'config', 'replace');
  if (pickText(replace, 'source')) return [{ path: 'ignition.config.replace', resource: replace }];
  return ['merge', 'append'].flatMap((key) =>
    pickList(config, 'ignition', 'config', key).flatMap((resource, index) =>
      pickText(resource, 'source') ? [{ path: `ignition.config.${key}[${index}]`, resource }] : [],
    ),
  );
}

function authoritiesOf(config: unknown): unknown[] {
  return pickList(config, 'ignition', 'security', 'tls', 'certificateAuthorities');
}

function referenceOf({ path, resource }: ConfigResource): ConfigReference {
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

/** Takes JSON, or the base64 of it that vSphere uses. Undefined unless the config fetches another config. */
export function parsePointer(text: string): Pointer | undefined {
  const config =
    parseJson(text.trim(), MAX_FILE_VALUES) ??
    parseJson(Buffer.from(text, 'base64').toString(), MAX_FILE_VALUES);
  const references = resourcesOf(config)
    .filter(({ resource }) => isRemote(resource))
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
  const headerValues = references.flatMap(({ headers }) => Object.values(headers));
  const reader = new InlineReader(MAX_CERTIFICATE_BYTES);
  const authorities = authoritiesOf(config).map((resource) => reader.text(resource));
  return {
    version: specVersionOf(config),
    references,
    authorities: authorities.join('\n'),
    fetchesAuthority: reader.isOverLimit || authoritiesOf(config).some(isRemote),
    proxy,
    fault: firstFault(config),
    secrets: [
      ...headerValues.flatMap((value) => [value, value.replace(/^\w+ /, '')]),
      ...references.flatMap(({ url }) => urlSecrets(url)),
      ...[proxy.HTTP_PROXY, proxy.HTTPS_PROXY].flatMap(proxyUrlSecrets),
    ],
  };
}

/** Prefers the installer's root CA, since the CAs that users add do not identify the cluster. */
function rootsAmong(authorities: X509Certificate[]): X509Certificate[] {
  const roots = authorities.filter(({ subject }) => /^CN=root-ca$/m.test(subject));
  return roots.length > 0 ? roots : authorities;
}

/** The identity does not change when a host name or a network is added, by hand or by Butane (which embeds the original). */
export function identityOf(outer: unknown): ClusterIdentity {
  const configReader = new InlineReader(MAX_IGNITION_BYTES);
  const certificateReader = new InlineReader(MAX_CERTIFICATE_BYTES);
  const embedded = resourcesOf(outer).flatMap(({ resource }) => configReader.json(resource) ?? []);
  const identity = identityOfConfigs([outer, ...embedded], (resource) =>
    pemCertificates(certificateReader.text(resource)).flatMap((pem) => parseCertificate(pem) ?? []),
  );
  return configReader.isOverLimit || certificateReader.isOverLimit
    ? { ...identity, excess: 'the configs or certificates inside it do not unpack within the limits' }
    : identity;
}

function identityOfConfigs(
  configs: unknown[],
  readCertificates: (resource: unknown) => X509Certificate[],
): ClusterIdentity {
  const resources = configs.flatMap(resourcesOf).map(({ resource }) => resource);
  const isPartial = resources.some(isRemote);
  const files = configs
    .flatMap((config) => pickList(config, 'storage', 'files'))
    .filter((file) => INSTALLER_CERTIFICATE.test(pickText(file, 'path')));
  if (files.length > 0) {
    const certificates = new Map(
      files.map((file) => [pickText(file, 'path'), readCertificates(pick(file, 'contents'))]),
    );
    const names = [...certificates.values()].flat().map(({ subjectAltName }) => subjectAltName);
    const server = /DNS:(api-int\.[^,]+)/.exec(names.join())?.[1];
    return { role: 'bootstrap', server, certificates, isPartial };
  }
  const urls = resources.map((resource) => pickText(resource, 'source'));
  const [, server, role] = MACHINE_CONFIG_URL.exec(urls.find(isMachineConfigUrl) ?? '') ?? [];
  const roots = role ? rootsAmong(configs.flatMap(authoritiesOf).flatMap(readCertificates)) : [];
  return { role, server, certificates: new Map([[ROOT_CA, roots]]), isPartial };
}

/** Undefined when the two configs have no certificate at the same path. */
export function isSameCluster(one: ClusterIdentity, other: ClusterIdentity): boolean | undefined {
  const matches = [...one.certificates].flatMap(([path, ours]) => {
    const theirs = other.certificates.get(path) ?? [];
    if (ours.length === 0 || theirs.length === 0) return [];
    return [ours.some(({ raw }) => theirs.some((certificate) => certificate.raw.equals(raw)))];
  });
  return matches.length === 0 ? undefined : matches.every(Boolean);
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

/** The certificates that the installer made. The user's trust bundle is in another directory. */
export function bootstrapCertificates({ storage }: Ignition, ending = '.crt'): X509Certificate[] {
  const files = (storage?.files ?? []).filter(
    ({ path = '' }) => path.startsWith('/opt/openshift/') && path.endsWith(ending),
  );
  return files.flatMap(({ contents }) => certificatesIn(contents));
}

export function pointerAuthorities({ ignition }: Ignition): X509Certificate[] {
  return (ignition?.security?.tls?.certificateAuthorities ?? []).flatMap(certificatesIn);
}
