import {
  defineBuiltIn,
  type Context,
  type Finding,
  type FindingBody,
  type PointerFile,
} from '../../src/built-in.js';
import { shellProxyRules } from '../../src/model/proxy-rules.js';

import {
  identityOf,
  isMachineConfigUrl,
  MAX_IGNITION_BYTES,
  specOf,
  unzipped,
  type Reference,
} from '../../src/parsers/ignition-config.js';
import { jsonExcess, MAX_FILE_VALUES, parseJson } from '../../src/parsers/json.js';
import { bootUrlsFromMenus } from './lib/boot-paths.js';
import {
  about,
  FETCH_CODES,
  gathered,
  judgeDelivery,
  judgeScheme,
  namedInSettings,
  seeIt,
  howToName,
  unverified,
  type BootFile,
} from './lib/fetching.js';
import {
  generatedFiles,
  judgeFormat,
  judgeHash,
  judgeIdentity,
  judgeSpec,
  type LocalFile,
} from './lib/served-ignition.js';

const NOT_YET =
  'The install directory has no Ignition files yet, so what is served cannot be judged; run again after "create ignition-configs".';

interface IgnitionFile extends BootFile {
  pointer?: PointerFile;
  reference?: Reference;
}

function namedInPointer(pointer: PointerFile): IgnitionFile[] {
  const { file, authorities, proxy, lines } = pointer;
  return pointer.references.map((reference, index) => ({
    url: reference.url,
    namedBy: file,
    location: { file, line: lines[index], path: reference.path },
    // Ignition gives its proxy fields the meaning that Go gives the shell's variables.
    options: {
      headers: reference.headers,
      alsoTrust: authorities || undefined,
      proxy: shellProxyRules(proxy),
    },
    pointer,
    reference,
  }));
}

async function namedInMenus(context: Context): Promise<IgnitionFile[]> {
  return (await bootUrlsFromMenus(context))
    .filter(({ kind }) => kind === 'ignition' || kind === 'live-ignition')
    .map(({ url, location, isCertain }) => ({
      url,
      location,
      namedBy: 'The boot menu',
      isDoubtful: !isCertain,
    }));
}

/** At first boot a node has no additionalTrustBundle. Only a pointer shows all that it trusts instead. */
function judgeTrust({ pointer }: IgnitionFile, problem: FindingBody): FindingBody {
  if (pointer?.fetchesAuthority)
    return unverified(`${pointer.file} names a CA by a URL, which was not fetched.`);
  const place = pointer
    ? `ignition.security.tls.certificateAuthorities in ${pointer.file}`
    : "the boot image, with coreos-installer's --ignition-ca";
  const fix = `Add the server's CA to ${place}. A node has no additionalTrustBundle at first boot.`;
  return { ...problem, status: pointer ? 'problem' : 'warn', fix };
}

/** Before the files are made, the way to the server holds already, and what it has or lacks does not. */
function beforeGeneration(problem: FindingBody | undefined): FindingBody {
  if (!problem || problem.code === 'missing' || problem.code === 'forbidden') return unverified(NOT_YET);
  // Some start the web server only once there is something to serve.
  return problem.code === 'refused'
    ? unverified(`${problem.message} That is no fault until there are Ignition files to serve.`)
    : problem;
}

async function judge(context: Context, file: IgnitionFile, generated: LocalFile[]): Promise<FindingBody> {
  const { url, options, reference, namedBy } = file;
  const unusable = judgeScheme(file);
  if (unusable) return unusable;
  if (options?.proxy?.route(url).via === 'unusable-proxy')
    return unverified(`The proxy in ${namedBy} is no http or https URL, so the file was not fetched.`);
  const seen = await context.probes.download(url, { ...options, read: { whole: MAX_IGNITION_BYTES } });
  if (seen.failure?.kind === 'too-large')
    return unverified(`It is too large to compare: ${seen.failure.detail}.`);
  const problem = await judgeDelivery(context, file, seen);
  if (problem?.code === 'unknown-issuer') return judgeTrust(file, problem);
  if (generated.length === 0) return beforeGeneration(problem);
  if (problem) return problem;

  const bytes = reference?.isGzipped ? unzipped(seen.bytes) : seen.bytes;
  if (!bytes) {
    const message = `${namedBy} declares gzip compression, but the served file is not gzip.`;
    return {
      status: 'problem',
      code: 'not-ignition',
      message,
      fix: 'Remove "compression", or compress the file.',
    };
  }
  const config = parseJson(bytes.toString(), MAX_FILE_VALUES);
  const served = identityOf(config);
  const excess = config ? served.excess : jsonExcess(bytes.toString(), MAX_FILE_VALUES);
  if (excess) return unverified(`It is too large to compare: ${excess}.`);
  const malformed = judgeFormat(bytes, config);
  if (malformed) return { ...malformed, reproduce: seeIt(file, seen) };
  const isOtherCluster =
    served.server?.startsWith('api-int.') && served.server !== `api-int.${context.cluster.domain}`;
  if (file.isDoubtful && isOtherCluster)
    return { status: 'skip', message: "Is another cluster's, in a shared menu." };
  const identity = await judgeIdentity(context, file, config, served, generated);
  if (identity.status === 'problem') return identity;
  return (
    judgeHash(bytes, reference?.hash ?? '', namedBy) ??
    judgeSpec(context, specOf(config), 'The served file') ??
    identity
  );
}

function judgePointer(context: Context, { file, version, references }: PointerFile): Finding[] {
  const ignored: FindingBody | false = references.some(({ path }) => path.includes('.append[')) && {
    status: 'problem',
    code: 'wrong-spec',
    message: `${file} has "append", which Ignition 3 ignores, so the node fetches nothing.`,
    fix: 'Rename "append" to "merge".',
  };
  const problem = judgeSpec(context, version, file) ?? ignored;
  return problem ? [{ ...problem, target: file, location: { file, path: 'ignition.version' } }] : [];
}

function nothingNamed(context: Context): FindingBody {
  const { cluster } = context;
  if (cluster.method !== 'upi' || cluster.isCloud || cluster.config.bootstrapInPlace)
    return { status: 'skip', message: 'Nothing names an Ignition URL.' };
  return unverified(`No menu or pointer file was seen to name an Ignition URL; ${howToName(context)}.`);
}

export default defineBuiltIn({
  id: 'boot.ignition',
  title: 'The nodes can fetch the current Ignition files',
  consequence: 'The node stops at its first boot, before anything can be reached to ask why.',
  drawing: { place: 'Ignition, images' },
  codes: [...FETCH_CODES, 'not-ignition', 'wrong-spec', 'wrong-hash', 'wrong-role', 'stale'],
  nodePaths: ['urls'],
  explain: {
    does: "Fetches each Ignition URL in the boot menus, in bootUrls and in the install directory's pointer files, such as merge-bootstrap.ign or its base64 copy. It asks as a node at first boot does: with no proxy, CA or header but a pointer's own. Fails when one does not answer 200, is not Ignition 3, lacks the pointer's hash, or has other certificates than the install directory's file. A copy that was reformatted, or given a host name or a network, passes. A spec that the release may not read warns, as does a private CA where no pointer shows what is trusted. Before \"create ignition-configs\", only the way to the server is judged.",
    fix: 'Copy the Ignition files to the web server after each run of the installer, and let the server read them.',
    waive: 'When the nodes get their Ignition config another way, such as inside the boot image.',
  },
  skip: ({ cluster, settings }) =>
    cluster.method === 'upi' || settings.bootUrls?.length
      ? undefined
      : 'The installer delivers the Ignition configs itself.',
  async run(context) {
    const [pointers, inMenus, inSettings] = await Promise.all([
      context.probes.pointers(),
      namedInMenus(context),
      namedInSettings(context, 'ignition'),
    ]);
    const files = [...pointers.flatMap(namedInPointer), ...inMenus, ...inSettings].filter(
      ({ url }) => !isMachineConfigUrl(url),
    );
    if (files.length === 0) return [{ target: 'cluster', ...nothingNamed(context) }];
    const generated = await generatedFiles(context);
    const findings = await Promise.all(
      files.map(async (file) => about(file, await judge(context, file, generated))),
    );
    // A base64 copy has its original's faults.
    const ofPointers = pointers.flatMap((pointer) => judgePointer(context, pointer)).slice(0, 1);
    return gathered([...ofPointers, ...findings]);
  },
});
