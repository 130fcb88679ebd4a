// Which release will be installed: from the flag, else the settings, else openshift-install.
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

/** An installer in the install directory is not run unasked, so this tells how to ask for that. */
async function installerHint(directory: string | undefined, cwd: string): Promise<string | undefined> {
  const found = await findInstallerIn(directory);
  if (found === undefined) return undefined;
  const path = shownPath(cwd, found);
  // A bare name would be looked for on PATH.
  return `The install directory holds an installer, which was not run; --installer ${path.includes('/') ? path : `./${path}`} asks it.`;
}

/** Having no installer at all is normal, and needs no note. */
function unknownRelease(answer: { problem: string; isMissing?: boolean }, hint?: string): string | undefined {
  if (answer.isMissing) return hint && `The release is unknown. ${hint}`;
  const why = `The release is unknown: the openshift-install on PATH ${answer.problem}.`;
  return hint ? `${why} ${hint}` : why;
}

function releaseFrom(source: string, image: string): string {
  return `The release is ${image}, from ${source}.`;
}

export async function findRelease(
  options: PreflightOptions,
  settings: Settings,
  { host, cwd, needsNoRelease }: Runtime,
  directory?: string,
): Promise<FoundRelease> {
  if (needsNoRelease) return {};
  const { installer, signal } = options;
  const named =
    settings.releaseImage &&
    releaseFrom(options.releaseImage ? '--release-image' : 'the settings', settings.releaseImage);
  if (named && !installer) return { assumption: named };

  const answer = await askInstaller(...installerCommand(installer, host.env, cwd), signal);
  if ('problem' in answer) {
    if (installer) throw new UserError(`--installer names ${installer}, which ${answer.problem}.`);
    return { assumption: unknownRelease(answer, await installerHint(directory, cwd)) };
  }
  const override = host.env[OVERRIDE];
  const releaseImage = settings.releaseImage ?? (override || answer.releaseImage);
  const source = override ? OVERRIDE : `${installer ?? 'openshift-install'} version`;
  return {
    additions: { releaseImage, openshiftVersion: settings.openshiftVersion ?? answer.openshiftVersion },
    assumption: named || releaseFrom(source, releaseImage),
  };
}
