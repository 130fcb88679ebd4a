// Fetches one Ignition URL as a node at first boot does, and judges what comes.
import type { Context, Download, Finding, FindingBody, PointerFile } from '../../../../src/built-in.js';
import {
  identityOf,
  MAX_IGNITION_BYTES,
  specVersionOf,
  tryGunzip,
  type ConfigReference,
} from '../../../../src/formats/boot/ignition.js';
import { jsonExcess, MAX_FILE_VALUES, parseJson } from '../../../../src/util/json.js';
import { unverified } from '../../../shared/findings.js';
import {
  checkDelivery,
  checkScheme,
  findingOnUrl,
  isPlain,
  seeIt,
  urlTarget,
  type BootUrl,
} from './fetching.js';
import { checkFormat, checkHash, checkIdentity, checkSpec, type LocalFile } from './served-ignition.js';

const NOT_YET = 'The install directory has no Ignition files yet, so what is served cannot be judged.';
const GENERATE = 'Check again after "create ignition-configs", with the files on the web server.';

export interface IgnitionFile extends BootUrl {
  pointer?: PointerFile;
  reference?: ConfigReference;
}

export interface IgnitionFindings {
  findings: Finding[];
  /** What is served is another cluster's. */
  isForeign?: boolean;
}

/** At first boot a node has no additionalTrustBundle. Only a pointer shows all that it trusts instead. */
function checkTrust(file: IgnitionFile, problem: FindingBody): FindingBody {
  const { pointer } = file;
  if (pointer?.fetchesAuthority)
    return unverified(urlTarget(file), `${pointer.file} names a CA by a URL, which was not fetched.`);
  const place = pointer
    ? `ignition.security.tls.certificateAuthorities in ${pointer.file}`
    : "the boot image, with coreos-installer's --ignition-ca";
  const fix = `Add the server's CA to ${place}. A node has no additionalTrustBundle at first boot.`;
  return {
    ...problem,
    uncertainty: pointer ? undefined : 'The boot image may have been given that CA.',
    fix,
  };
}

/** Before the files are made, the way to the server holds already, and what it has or lacks does not. */
function beforeGeneration(file: IgnitionFile, problem: FindingBody | undefined): FindingBody {
  if (!problem || problem.code === 'missing' || problem.code === 'forbidden')
    return unverified(urlTarget(file), NOT_YET, GENERATE);
  if (problem.code !== 'refused') return problem;
  // Some start the web server only once there is something to serve.
  const message = `${problem.message} That is no fault until there are Ignition files to serve.`;
  return unverified(urlTarget(file), message, GENERATE);
}

async function checkServed(
  context: Context,
  file: IgnitionFile,
  seen: Download,
  generated: LocalFile[],
): Promise<IgnitionFindings> {
  const { reference, namedBy } = file;
  const only = (body: FindingBody): IgnitionFindings => ({ findings: [findingOnUrl(file, body)] });
  const tooLarge = (why: string): IgnitionFindings =>
    only(unverified(urlTarget(file), `It is too large to compare: ${why}.`));
  if (seen.failure?.kind === 'too-large') return tooLarge(seen.failure.detail);
  const problem = await checkDelivery(context, file, seen);
  if (problem?.code === 'unknown-issuer') return only(checkTrust(file, problem));
  if (generated.length === 0) return only(beforeGeneration(file, problem));
  if (problem) return only(problem);

  const bytes = reference?.isGzipped ? tryGunzip(seen.bytes) : seen.bytes;
  if (!bytes) {
    const message = `${namedBy} declares gzip compression, but the served file is not gzip.`;
    return only({
      status: 'problem',
      code: 'not-ignition',
      message,
      fix: 'Remove "compression", or compress the file.',
    });
  }
  const config = parseJson(bytes.toString(), MAX_FILE_VALUES);
  const served = identityOf(config);
  const excess = config ? served.excess : jsonExcess(bytes.toString(), MAX_FILE_VALUES);
  if (excess) return tooLarge(excess);
  const malformed = checkFormat(bytes, config);
  if (malformed) return only({ ...malformed, reproduce: seeIt(file, seen) });
  const identity = await checkIdentity(context, file, config, served, generated);
  const other =
    checkHash(bytes, reference?.hash ?? '', namedBy) ??
    checkSpec(context, specVersionOf(config), 'The served file', urlTarget(file));
  return {
    ...only(identity.status === 'problem' ? identity : (other ?? identity)),
    isForeign: served.server?.startsWith('api-int.') && served.server !== `api-int.${context.cluster.domain}`,
  };
}

export async function checkIgnition(
  context: Context,
  file: IgnitionFile,
  generated: LocalFile[],
): Promise<IgnitionFindings> {
  const { url, options, namedBy } = file;
  const unusable = checkScheme(file);
  if (unusable) return { findings: [findingOnUrl(file, unusable)] };
  if (options?.proxy?.route(url).via === 'unusable-proxy') {
    const message = `The proxy in ${namedBy} is no http or https URL, so the file was not fetched.`;
    return { findings: [findingOnUrl(file, unverified(urlTarget(file), message))] };
  }
  const fetch = (insecure?: true): Promise<Download> =>
    context.probes.download(url, { ...options, insecure, read: { whole: MAX_IGNITION_BYTES } });
  const seen = await fetch();
  const judged = await checkServed(context, file, seen, generated);
  if (seen.failure?.certificateProblem !== 'unknown-issuer' || !isPlain(file)) return judged;
  // The nodes may trust that CA, and a waiver that says so must not cover a missing or stale file.
  const { findings, isForeign } = await checkServed(context, file, await fetch(true), generated);
  return {
    findings: [...judged.findings, ...findings.filter(({ status }) => status === 'problem')],
    isForeign,
  };
}
