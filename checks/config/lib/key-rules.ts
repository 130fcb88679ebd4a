// The rules of config.fields for keys that the installer, or the named release of it, does not have.
import type { ConfigProblem, Context, Finding, Location } from '../../../src/built-in.js';
import { INSTALL_CONFIG } from '../../../src/model/install-config.js';
import {
  FIRST_RELEASE,
  LAST_RELEASE,
  NEWEST_KNOWN,
  RETIRED_PLATFORMS,
} from '../../../src/model/keys/history.js';
import { isBelow } from '../../../src/model/releases.js';
import { fieldsAt, isUsersOwnFile, type Field } from './finders.js';

export const KEY_CODES = ['near-miss', 'misplaced', 'unknown-key'];

/** The first installer to refuse an unknown key in install-config.yaml (LoadFromFile). All do in agent-config.yaml. */
const FIRST_STRICT = '4.22';

function isInAgentConfig({ file }: Location): boolean {
  return /agent-config\.ya?ml$/.test(file);
}

/** Whether the installer is certain to refuse a key that the table lacks, and a sentence on what it does. */
function fateOf(location: Location, release: string | undefined): { isRefused: boolean; fate: string } {
  const isStrict = isInAgentConfig(location) || (release !== undefined && !isBelow(release, FIRST_STRICT));
  const isRefused = isStrict && release !== undefined && !isBelow(NEWEST_KNOWN, release);
  if (isRefused) return { isRefused, fate: `The ${release} installer refuses the file.` };
  if (isStrict) return { isRefused, fate: 'The installer refuses the file unless it knows the field.' };
  if (release) return { isRefused, fate: `The ${release} installer drops it.` };
  return {
    isRefused,
    fate: 'Installers up to 4.21 ignore it, and later ones refuse the file; --openshift-version says which is yours.',
  };
}

/** Whether the model is built from this field, so that a cluster without it is another cluster. */
function isMainField(path: string): boolean {
  const shape = path.split('.').reduce<unknown>((map, key) => Reflect.get(Object(map), key), INSTALL_CONFIG);
  return shape !== undefined && path.split('.').length <= 3;
}

/** Slips that break the install on any release: the file is refused, or a main setting is lost. */
function isCertainSlip({ kind, location, meant = '' }: ConfigProblem): boolean {
  const isInMainSection = /^((proxy|networking)\.)?[^.]+$/.test(location.path);
  if (isInAgentConfig(location)) return kind === 'near-miss';
  return isInMainSection && (kind === 'near-miss' || (kind === 'misplaced' && isMainField(meant)));
}

/** The one that the file names, if it names no other. */
export function retiredPlatform({ cluster }: Context): [name: string, lastRelease: string] | undefined {
  if (cluster.platform !== 'unknown') return undefined;
  return Object.entries(RETIRED_PLATFORMS).find(([name]) =>
    cluster.problems.some(({ location }) => location.path === `platform.${name}`),
  );
}

function placeOf({ at }: Field, { install }: Context): Location {
  return typeof at === 'string' ? install.locate(at) : at;
}

function strayKeys(context: Context): Finding[] {
  const { cluster } = context;
  const [retired] = retiredPlatform(context) ?? [];
  return cluster.problems
    .filter(({ kind }) => KEY_CODES.includes(kind))
    .filter(({ location }) => !retired || !location.path.endsWith(`platform.${retired}`))
    .map((problem) => {
      const { kind, location, message, fix, meant } = problem;
      const { isRefused, fate } = fateOf(location, cluster.openshiftVersion);
      const isSlip = isCertainSlip(problem);
      const [field] = meant ? fieldsAt(context, isInAgentConfig(location) ? `agent:${meant}` : meant) : [];
      return {
        status: isRefused || isSlip ? 'problem' : 'warn',
        target: location.path,
        code: kind,
        message: isSlip ? message : `${message} ${fate}`,
        fix,
        location,
        standsFor: field && field.value === undefined ? placeOf(field, context) : undefined,
      };
    });
}

function keysOfOtherReleases(context: Context): Finding[] {
  const release = context.cluster.openshiftVersion;
  if (!release || !isUsersOwnFile(context)) return [];
  const written = (patterns: string[]): Location[] =>
    fieldsAt(context, patterns)
      .filter(({ value }) => value !== undefined)
      .map((field) => placeOf(field, context));
  const finding = (location: Location, history: string, mayFail: boolean): Finding => {
    const { isRefused, fate } = fateOf(location, release);
    return {
      status: isRefused && mayFail ? 'problem' : 'warn',
      target: location.path,
      code: 'unknown-key',
      message: `${location.path} ${history}. ${isRefused && !mayFail ? `The ${release} installer refuses the file, unless an update has brought it.` : fate}`,
      fix: 'Remove it, or install a release that has it.',
      location,
    };
  };
  // A newer key is sometimes brought to an older release, so it only warns.
  const early = Object.entries(FIRST_RELEASE)
    .filter(([first]) => isBelow(release, first))
    .flatMap(([first, patterns]) => written(patterns).map((at) => finding(at, `came with ${first}`, false)));
  const late = Object.entries(LAST_RELEASE)
    .filter(([last]) => isBelow(last, release))
    .flatMap(([last, patterns]) => written(patterns).map((at) => finding(at, `ended with ${last}`, true)));
  const isInsideAnother = ({ target }: Finding): boolean =>
    early.some((other) => [`${other.target}.`, `${other.target}[`].some((start) => target.startsWith(start)));
  return [...early.filter((each) => !isInsideAnother(each)), ...late];
}

export function judgeKeys(context: Context): Finding[] {
  return [...strayKeys(context), ...keysOfOtherReleases(context)];
}
