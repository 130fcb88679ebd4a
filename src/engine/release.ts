import type { Settings } from '../config/settings.js';
import { findInstallerIn } from '../probes/files.js';
import { askInstaller, installerCommand } from '../probes/system/installer.js';
import { shownPath } from '../util/shown-path.js';
import { UserError } from '../util/user-error.js';
import type { PreflightOptions } from './options.js';
import type { Runtime } from './runtime.js';

const OVERRIDE = 'OPENSHIFT_INSTALL_RELEASE_IMAGE_OVERRIDE';

export interface FoundRelease {
  /** What the installer adds to the settings. */
  additions?: Settings;
  assumption?: string;
}

async function offerInstaller(directory: string | undefined, cwd: string): Promise<string | undefined> {
  const found = await findInstallerIn(directory);
  if (found === undefined) return undefined;
  const path = shownPath(cwd, found);
  // A bare name would be looked for on PATH.
  return `The install directory holds an installer, which was not run; --installer ${path.includes('/') ? path : `./${path}`} asks it.`;
}

/** The release comes from the flag, else the settings, else the installer. */
export async function findRelease(
  options: PreflightOptions,
  settings: Settings,
  { host, cwd, needsNoRelease }: Runtime,
  directory?: string,
): Promise<FoundRelease> {
  if (needsNoRelease) return {};
  const say = (image: string, source: string): string => `The release is ${image}, from ${source}.`;
  const named =
    settings.releaseImage &&
    say(settings.releaseImage, options.releaseImage ? '--release-image' : 'the settings');
  if (named && !options.installer) return { assumption: named };

  const program = options.installer ?? 'openshift-install';
  const answer = await askInstaller(...installerCommand(options.installer, host.env, cwd), options.signal);
  if ('problem' in answer) {
    if (options.installer) throw new UserError(`--installer names ${program}, which ${answer.problem}.`);
    const offer = await offerInstaller(directory, cwd);
    if (answer.isMissing) return { assumption: offer && `The release is unknown. ${offer}` };
    const unknown = `The release is unknown: the ${program} on PATH ${answer.problem}.`;
    return { assumption: offer ? `${unknown} ${offer}` : unknown };
  }
  const releaseImage = settings.releaseImage ?? (host.env[OVERRIDE] || answer.releaseImage);
  return {
    additions: { releaseImage, openshiftVersion: settings.openshiftVersion ?? answer.openshiftVersion },
    assumption: named || say(releaseImage, host.env[OVERRIDE] ? OVERRIDE : `${program} version`),
  };
}
