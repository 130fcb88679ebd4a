// The installer pins a kernel by its build and its checksum. With no download, only a file's name can be held to that.
import type { Context, Finding } from '../../../../src/built-in.js';
import { STEPS } from '../../../../src/results/steps.js';
import { fileNameOf } from '../../../../src/util/urls.js';
import { unverified } from '../../../shared/findings.js';
import { findingOnUrl, type BootUrl } from './fetching.js';

/** As in rhcos-416.94.202501270445-0-live-kernel-x86_64 and rhcos-9.6.20260217-1-live-kernel.x86_64. */
const BUILD = /^(?:rhcos|scos|fedora-coreos)-(\d+\.[\d.]*\d{8}[\d.-]*)-live-kernel/;
/** The mirror names its copies after a release: rhcos-4.16.3-x86_64-live-kernel-x86_64. */
const RELEASE = /^rhcos-(4\.\d+)\.\d+-.*live-kernel/;

function isPinned(name: string, pinned: string): boolean | undefined {
  const [build, pinnedBuild] = [name, pinned].map((each) => BUILD.exec(each)?.[1]);
  if (build && pinnedBuild) return build === pinnedBuild;
  // Up to 4.18, a build starts with its release. Later ones serve several releases.
  const pinnedRelease = /^4(\d\d)\./.exec(pinnedBuild ?? '')?.[1];
  const release = RELEASE.exec(name)?.[1];
  return release && pinnedRelease && release !== `4.${pinnedRelease}` ? false : undefined;
}

export async function checkKernel(context: Context, kernel: BootUrl): Promise<Finding> {
  const name = fileNameOf(kernel.url);
  const base = { target: name, vantage: undefined };
  const unknown = 'Whether the kernel is the one that the installer pins is unknown';
  const untold = (why: string): Finding =>
    findingOnUrl(kernel, { ...base, status: 'skip', message: `${unknown}: ${why}.` });
  if (!BUILD.test(name) && !RELEASE.test(name)) return untold('its name has no version');
  if (context.install.value.osImageStream) return untold('osImageStream chooses among several');
  const location = await context.probes.thisHost.pinnedKernel();
  if (!location)
    return findingOnUrl(kernel, {
      ...base,
      ...unverified(name, `${unknown}: no installer told.`, STEPS.installer),
    });
  const pinned = fileNameOf(location);
  const verdict = isPinned(name, pinned);
  if (verdict === undefined) return untold('its name has no build');
  if (verdict)
    return findingOnUrl(kernel, {
      ...base,
      status: 'pass',
      message: 'By its name, it is the kernel that the installer pins.',
    });
  return findingOnUrl(kernel, {
    ...base,
    status: 'problem',
    code: 'other-kernel',
    message: `By its name, ${name} is not the kernel that the installer pins, ${pinned}.`,
    consequence:
      "The nodes usually update from it to the release's own system, but only the pinned image was tested.",
    fix: 'Serve the kernel, initramfs and rootfs that the installer names.',
    reproduce: `openshift-install coreos print-stream-json | grep -E 'location.*live-(kernel|initramfs|rootfs)'`,
  });
}
