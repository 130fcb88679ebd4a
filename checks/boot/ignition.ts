import {
  defineBuiltIn,
  type Context,
  type Finding,
  type FindingBody,
  type PointerFile,
} from '../../src/built-in.js';
import { shellProxyRules } from '../../src/cluster/proxy/rules.js';
import { isMachineConfigUrl } from '../../src/formats/boot/ignition.js';
import { inapplicable, unverified } from '../shared/findings.js';
import { dhcpFileStep, NAME_BOOT_URLS, namedInSettings, worstForEachTarget } from './lib/files/fetching.js';
import { checkIgnition, type IgnitionFile } from './lib/files/ignition-files.js';
import { checkSpec, generatedFiles, IGNITION_CODES } from './lib/files/served-ignition.js';
import { checkMenuUrls } from './lib/menu-urls.js';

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

function checkPointer(context: Context, pointer: PointerFile, originals: PointerFile[]): Finding[] {
  const { file, version, references } = pointer;
  const ignored: FindingBody | false = references.some(({ path }) => path.includes('.append[')) && {
    status: 'problem',
    code: 'wrong-spec',
    message: `${file} has "append", which Ignition 3 ignores, so the node fetches nothing.`,
    fix: 'Rename "append" to "merge".',
  };
  const problem = version.startsWith('3.') && ignored ? ignored : checkSpec(context, version, file, file);
  if (!problem) return [];
  // A base64 copy has its original's faults.
  const dependsOn = originals
    .filter((each) => !originals.includes(pointer) && each.version === version)
    .map((each) => ({ check: 'boot.ignition', target: each.file, code: problem.code }) as const);
  return [{ ...problem, target: file, location: { file, path: 'ignition.version' }, dependsOn }];
}

async function nothingNamed(context: Context): Promise<Finding> {
  const { cluster } = context;
  if (cluster.method !== 'upi' || cluster.isCloud || cluster.config.bootstrapInPlace)
    return inapplicable('cluster', 'Nothing names an Ignition URL.');
  const step = (await dhcpFileStep(context)) ?? NAME_BOOT_URLS;
  return unverified('cluster', 'No menu or pointer file was seen to name an Ignition URL.', step);
}

export default defineBuiltIn({
  id: 'boot.ignition',
  title: 'The nodes can fetch the current Ignition files',
  consequence: 'The node stops at its first boot, before anything can be reached to ask why.',
  drawing: { place: 'Ignition, images' },
  codes: IGNITION_CODES,
  nodePaths: ['urls'],
  explain: {
    does: "Fetches each Ignition URL in the boot menus, in bootUrls and in the install directory's pointer files, such as merge-bootstrap.ign or its base64 copy. It asks as a node at first boot does: with no proxy, CA or header but a pointer's own. Fails when one does not answer 200, is not Ignition 3, lacks the pointer's hash, or has other certificates than the install directory's file. A copy that was reformatted, or given a host name or a network, passes. A spec that the release may not read is inconclusive, as is a private CA where no pointer shows what is trusted. A URL in a menu only warns if each node has another boot path that works. Before \"create ignition-configs\", only the way to the server is judged.",
    fix: 'Copy the Ignition files to the web server after each run of the installer, and let the server read them.',
    waive: 'When the nodes get their Ignition config another way, such as inside the boot image.',
  },
  skip: ({ cluster, settings }) =>
    cluster.method === 'upi' || settings.bootUrls?.length
      ? undefined
      : 'The installer delivers the Ignition configs itself.',
  async run(context) {
    const [pointers, inMenus, inSettings, generated] = await Promise.all([
      context.probes.pointers(),
      checkMenuUrls(context, 'ignition'),
      namedInSettings(context, 'ignition'),
      generatedFiles(context),
    ]);
    const judge = async (files: IgnitionFile[]): Promise<Finding[]> => {
      const asked = files.filter(({ url }) => !isMachineConfigUrl(url));
      const judged = await Promise.all(asked.map((file) => checkIgnition(context, file, generated)));
      return judged.flatMap(({ findings }) => findings);
    };
    const [ofPointers, ofSettings] = await Promise.all([
      judge(pointers.flatMap(namedInPointer)),
      judge(inSettings),
    ]);
    const served = [...ofPointers, ...inMenus, ...ofSettings];
    if (served.length === 0) return [await nothingNamed(context)];
    const originals = pointers.filter(({ lines }) => lines[0]);
    const written = pointers.flatMap((pointer) => checkPointer(context, pointer, originals));
    return worstForEachTarget(IGNITION_CODES, [...written, ...served]);
  },
});
