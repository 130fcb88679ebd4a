// Checks the bytes that a server gave for an Ignition URL. They may hold the cluster's keys, so no message quotes them.
import { createHash, type X509Certificate } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Codes, Context, FindingBody } from '../../../../src/built-in.js';
import { isBelow, valueIn } from '../../../../src/config/releases.js';
import {
  identityOf,
  isSameCluster,
  READ_BY_ALL,
  ROOT_CA,
  specVersionOf,
  type ClusterIdentity,
} from '../../../../src/formats/boot/ignition.js';
import type { IgnitionFault } from '../../../../src/formats/boot/ignition-rules.js';
import { parseCertificate } from '../../../../src/formats/pem.js';
import { STATE_FILE } from '../../../../src/formats/state-file.js';
import { STEPS } from '../../../../src/results/steps.js';
import { MAX_FILE_VALUES, parseJson, pick, pickText } from '../../../../src/util/json.js';
import { fileNameOf } from '../../../../src/util/urls.js';
import { curlUrl, quote } from '../../../shared/commands.js';
import { unverified } from '../../../shared/findings.js';
import { FETCH_CODES, hasNoCredentials, looksLikeHtml, urlTarget, type BootUrl } from './fetching.js';

export const IGNITION_CODES = {
  ...FETCH_CODES,
  'not-ignition': 'fail',
  'wrong-spec': 'fail',
  'bad-field': 'fail',
  'wrong-hash': 'fail',
  'wrong-role': 'fail',
  stale: 'fail',
} satisfies Codes;

const ROLES = ['bootstrap', 'master', 'worker'];
const GENERATED = [...ROLES.map((role) => `${role}.ign`), 'bootstrap-in-place-for-live-iso.ign'];
const COPY_AGAIN =
  "Copy the install directory's file to the web server again, and redo any edits to the copy.";

export interface LocalIgnition {
  name: string;
  file: string;
  config?: unknown;
  identity: ClusterIdentity;
}

async function readLocal({ probes }: Context, name: string): Promise<LocalIgnition[]> {
  const found = await probes.file(name);
  const config = parseJson(found?.text ?? '', MAX_FILE_VALUES);
  return found ? [{ name, file: found.file, config, identity: identityOf(config) }] : [];
}

/** The files that "create ignition-configs" made. If they were moved away, the state file still has the root CA. */
export async function generatedFiles(context: Context): Promise<LocalIgnition[]> {
  const files = (await Promise.all(GENERATED.map((name) => readLocal(context, name)))).flat();
  const found = files.length === 0 ? await context.probes.file(STATE_FILE) : undefined;
  const state = parseJson(found?.text ?? '', MAX_FILE_VALUES);
  if (!found || !pick(state, '*machine.Master')) return files;
  const root = parseCertificate(Buffer.from(pickText(state, '*tls.RootCA', 'CertRaw'), 'base64').toString());
  const certificates = new Map<string, X509Certificate[]>([[ROOT_CA, root ? [root] : []]]);
  return [{ name: STATE_FILE, file: found.file, identity: { certificates, isPartial: false } }];
}

function describeContent(bytes: Buffer): string {
  const start = bytes.toString('utf8', 0, 512);
  if (bytes.length === 0) return 'is empty';
  if (looksLikeHtml(bytes)) return 'is a web page';
  if (start.startsWith('\ufeff')) return 'starts with a byte order mark';
  if (bytes[0] === 0x1f && bytes[1] === 0x8b) return 'is compressed with gzip';
  if (/^(eyJ|ewo|ew0)/.test(start)) return 'is in base64';
  if (/^variant:/m.test(start)) return 'is Butane, which must be converted first';
  const isJson = parseJson(bytes.toString(), MAX_FILE_VALUES) !== undefined;
  return isJson ? 'has no ignition.version' : 'is not valid JSON, and may be cut short';
}

export function checkFormat(bytes: Buffer, config: unknown): FindingBody | undefined {
  if (specVersionOf(config)) return undefined;
  const message = `The nodes expect an Ignition config, but what the server sends ${describeContent(bytes)}.`;
  return { status: 'problem', code: 'not-ignition', message, fix: COPY_AGAIN };
}

export function checkSpecVersion(
  { cluster }: Context,
  spec: string,
  subject: string,
  target: string,
): FindingBody | undefined {
  const release = cluster.openshiftVersion;
  const shown = /^\d{1,3}(\.\d{1,3}){0,2}(-experimental)?$/.test(spec) ? `spec ${spec}` : 'no known spec';
  const base = {
    code: 'wrong-spec',
    fix: `Write it in spec ${READ_BY_ALL}, where "append" is called "merge".`,
  };
  // The release's boot image may read newer ones.
  const newest = release ? valueIn(release, 'ignitionSpec') : READ_BY_ALL;
  // An experimental spec is refused once it has become stable.
  const stable = spec.replace(/-experimental$/, '');
  if (!/^3\.\d{1,3}\.0$/.test(stable) || (stable !== spec && !isBelow(newest, stable)))
    return {
      ...base,
      status: 'problem',
      message: `${subject} has ${shown}, but the nodes read only Ignition 3.N.0.`,
    };
  if (!isBelow(newest, spec)) return undefined;
  if (!release)
    return unverified(
      target,
      `The release is not known, so it may not read Ignition ${shown}.`,
      STEPS.installer,
    );
  const message = `${subject} has ${shown}, but ${release} is only known to read up to ${newest}.`;
  const uncertainty = "The release's boot image may read newer specs.";
  return { ...base, status: 'problem', message, uncertainty, fix: `Write it in spec ${newest}.` };
}

export function refusedField(found: IgnitionFault | undefined, file: string): FindingBody | undefined {
  if (!found) return undefined;
  const message = `Ignition refuses ${file}: ${found.path} ${found.fault}.`;
  return { status: 'problem', code: 'bad-field', message, fix: found.fix };
}

export function checkHash(bytes: Buffer, hash: string, pointer: string): FindingBody | undefined {
  const [, algorithm, digest = ''] = /^(sha256|sha512)-(.*)$/s.exec(hash) ?? [];
  if (!hash || (algorithm && createHash(algorithm).update(bytes).digest('hex') === digest)) return undefined;
  return {
    status: 'problem',
    code: 'wrong-hash',
    message: `The served file does not have the verification.hash that ${pointer} asks for.`,
    fix: 'Set the hash to "sha512-" and what sha512sum prints for the served file, or remove it. Then redo any base64 copy.',
  };
}

function describeRootCa({ certificates }: ClusterIdentity): string {
  const made = new Date(certificates.get(ROOT_CA)?.[0]?.validFrom ?? '').toJSON();
  return made ? `root CA of ${made.slice(0, 16).replace('T', ' ')} UTC` : 'no root CA';
}

/** For a file without certificates. If it differs from the local file, it may be either edited or old. */
function compareContent(
  file: BootUrl,
  config: unknown,
  { role }: ClusterIdentity,
  sameName: LocalIgnition | undefined,
): FindingBody {
  if (!sameName && !role)
    return { status: 'pass', message: "The file is an Ignition config, and not one of the installer's own." };
  if (sameName && isDeepStrictEqual(config, sameName.config))
    return { status: 'pass', message: `The file is the same as ${sameName.file}.` };
  return unverified(
    urlTarget(file),
    'The file matches no file in the install directory, and there are no certificates to show whether it is older.',
  );
}

/** A file that is served as master.ign must be the masters' file. `localRole` is that of the local file of that name. */
function checkRole(name: string, served: ClusterIdentity, localRole = ''): FindingBody | undefined {
  const isOtherRole = served.role
    ? ROLES.includes(served.role) && served.role !== localRole
    : !served.isPartial;
  if (name !== `${localRole}.ign` || !isOtherRole) return undefined;
  const found = served.role
    ? `the ${served.role}'s file`
    : "a config with none of the cluster's certificates";
  return {
    status: 'problem',
    code: 'wrong-role',
    message: `The server gives ${found} as ${name}.`,
    fix: COPY_AGAIN,
  };
}

/** Checks that a served file is for the right role, and from the same run of the installer as the local files. */
export async function checkIdentity(
  context: Context,
  file: BootUrl,
  config: unknown,
  served: ClusterIdentity,
  generated: LocalIgnition[],
): Promise<FindingBody> {
  const name = fileNameOf(file.url);
  const sameName = /^[\w.-]+\.ign$/.test(name) ? await readLocal(context, name) : [];
  const wrongRole = checkRole(name, served, sameName[0]?.identity.role);
  if (wrongRole) return wrongRole;
  if (!served.role && served.isPartial)
    return unverified(
      urlTarget(file),
      'The file fetches another config, which was not checked. Add that URL to bootUrls.',
    );
  // The installer's own files come first, since an edited copy beside them may be as old as the served one.
  const candidates = [
    ...generated.filter(({ identity }) => identity.role === served.role),
    ...generated,
    ...sameName,
  ];
  const local = candidates.find(({ identity }) => isSameCluster(served, identity) !== undefined);
  if (!local) return compareContent(file, config, served, sameName[0]);
  if (isSameCluster(served, local.identity))
    return { status: 'pass', message: `The file has the certificates of ${local.file}.` };
  return {
    status: 'problem',
    code: 'stale',
    message: `The served ${name || 'file'} is from another run of the installer than the local ${local.file}: their certificates differ.`,
    evidence: [`served: ${describeRootCa(served)}`, `${local.file}: ${describeRootCa(local.identity)}`],
    consequence:
      'The nodes do not trust each other, and fail with "x509: certificate signed by unknown authority".',
    fix: COPY_AGAIN,
    reproduce:
      hasNoCredentials(file) && local.identity.role === served.role
        ? `curl -sSkL -m 5 --noproxy '*' ${curlUrl(file.url)} | cmp - ${quote(local.file)}`
        : undefined,
    dependsOn: [{ check: 'dir.state', target: local.name }],
  };
}
