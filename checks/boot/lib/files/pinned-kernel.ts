// Compares a kernel with the one that the installer pins. The kernel is not downloaded, so only its name is compared.
import type { Context, Finding, FindingBody } from '../../../../src/built-in.js';
import { STEPS } from '../../../../src/results/steps.js';
import { fileNameOf } from '../../../../src/util/urls.js';
import { unverified } from '../../../shared/findings.js';
import { findingOnUrl, type BootUrl } from './fetching.js';

/** As in rhcos-416.94.202501270445-0-live-kernel-x86_64 and rhcos-9.6.20260217-1-live-kernel.x86_64. */
const BUILD = /^(?:rhcos|scos|fedora-coreos)-(\d+\.[\d.]*\d{8}[\d.-]*)-live-/;
/** The mirror names its copies after a release: rhcos-4.16.3-x86_64-live-kernel-x86_64. */
const RELEASE = /^rhcos-(\d\.\d+)\.\d+-.*live-/;
const NOT_COMPARED = 'The kernel was not compared with the one that the installer pins';

export const SERVE_PINNED = {
  fix: 'Serve the kernel, initramfs and rootfs that the installer names.',
  reproduce: `openshift-install coreos print-stream-json | grep -E 'location.*live-(kernel|initramfs|rootfs)'`,
};

/** Undefined when the file's name does not tell. */
export function isOfBuild(name: string, build = ''): boolean | undefined {
  const named = BUILD.exec(name)?.[1];
  if (named && build) return named === build;
  // Up to 4.18, a build number starts with its release. Later builds serve several releases.
  const buildRelease = /^4(\d\d)\./.exec(build)?.[1];
  const release = RELEASE.exec(name)?.[1];
  return release && buildRelease && release !== `4.${buildRelease}` ? false : undefined;
}

function whyNonePinned({ install, installer }: Context): string | undefined {
  if (install.value.osImageStream) return 'osImageStream chooses among several kernels';
  return installer?.difference ? 'the installer is of another release' : undefined;
}

export async function pinnedBuild(context: Context): Promise<string | undefined> {
  const url = whyNonePinned(context) ? undefined : await context.probes.thisHost.pinnedKernel();
  return url && BUILD.exec(fileNameOf(url))?.[1];
}

async function compareWithPinned(context: Context, name: string): Promise<FindingBody> {
  const notCompared = (why: string): FindingBody => ({ status: 'skip', message: `${NOT_COMPARED}: ${why}.` });
  if (!BUILD.test(name) && !RELEASE.test(name)) return notCompared('its name has no version');
  const nonePinned = whyNonePinned(context);
  if (nonePinned) return notCompared(nonePinned);
  const pinnedUrl = await context.probes.thisHost.pinnedKernel();
  if (!pinnedUrl)
    return unverified(name, `${NOT_COMPARED}: no installer gave the pinned name.`, STEPS.installer);
  const pinned = fileNameOf(pinnedUrl);
  const isSame = isOfBuild(name, BUILD.exec(pinned)?.[1]);
  if (isSame === undefined) return notCompared('its name has no build number');
  if (isSame) return { status: 'pass', message: 'The kernel has the build number that the installer pins.' };
  return {
    status: 'problem',
    code: 'other-kernel',
    message: `The kernel ${name} has another version in its name than the kernel that the installer pins, ${pinned}.`,
    consequence:
      "The nodes usually update from this kernel to the release's own system, but only the pinned image was tested.",
    ...SERVE_PINNED,
  };
}

export async function checkKernel(context: Context, kernel: BootUrl): Promise<Finding> {
  const name = fileNameOf(kernel.url);
  return findingOnUrl(kernel, {
    target: name,
    vantage: undefined,
    ...(await compareWithPinned(context, name)),
  });
}
