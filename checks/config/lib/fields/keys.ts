// The rules of config.fields for keys that the installer, or the named release of it, does not have.
import type { Codes, ConfigProblem, Context, Finding, Location } from '../../../../src/built-in.js';
import { FIRST_RELEASE, LAST_RELEASE, RETIRED_PLATFORMS } from '../../../../src/config/keys/history.js';
import { isMainField } from '../../../../src/config/keys/main-fields.js';
import { restsOnField, STRAY } from '../../../../src/config/lost-fields.js';
import { isWithin } from '../../../../src/config/paths.js';
import {
  describeReleases,
  holdsFor,
  isBelow,
  isKnown,
  releasesWith,
} from '../../../../src/config/releases.js';
import { STEPS } from '../../../../src/results/steps.js';
import { isUsersOwnFile } from '../../../shared/state-file.js';
import { fieldsAt, valueAt } from '../finders.js';

export const KEY_CODES: Codes = { 'near-miss': 'fail', misplaced: 'fail', 'unknown-key': 'fail' };

/** The installers that refuse an unknown key in install-config.yaml (LoadFromFile). In agent-config.yaml, all do. */
const STRICT = releasesWith('unknown keys are refused');

const HAS_DEFAULT =
  /^(controlPlane|compute|networking|additionalTrustBundlePolicy|proxy\.(noProxy|httpProxy))\b/;

function isInAgentConfig({ file }: Location): boolean {
  return /agent-config\.ya?ml$/.test(file);
}

/** What the installer does with a key that it does not know. `unless` says why it might know the key after all. */
function outcomeOfUnknownKey(
  location: Location,
  message: string,
  release: string | undefined,
  unless?: string,
): Pick<Finding, 'message' | 'survivable' | 'uncertainty' | 'step'> {
  const isStrict = isInAgentConfig(location) || holdsFor(STRICT, release) === 'yes';
  if (!isStrict) {
    const outcome = release
      ? `The ${release} installer drops it.`
      : `Installers ${describeReleases(STRICT)} refuse the file, and earlier ones ignore it. Give your release with --openshift-version.`;
    return {
      message: `${message} ${outcome}`,
      survivable: 'An installer that drops it goes on without what you meant to set.',
    };
  }
  if (release === undefined || !isKnown(release)) {
    const uncertainty = 'The installer refuses the file unless it knows the field.';
    return { message, uncertainty, step: release ? undefined : STEPS.installer };
  }
  return { message: `${message} The ${release} installer refuses the file.`, uncertainty: unless };
}

/** Whether this key breaks the install on every release: the file is refused, or a main setting is lost. */
function breaksEveryRelease({ kind, location, meant = '' }: ConfigProblem): boolean {
  const isInMainSection = /^((proxy|networking)\.)?[^.]+$/.test(location.path);
  if (isInAgentConfig(location)) return kind === 'near-miss';
  return isInMainSection && (kind === 'near-miss' || (kind === 'misplaced' && isMainField(meant)));
}

/** The model uses no default for a network whose key is misspelt, so no other rule could check that network. */
function losesNetwork({ meant = '' }: ConfigProblem, context: Context): boolean {
  const isNetwork = /^networking(\.(machine|cluster|service)Network)?$/.test(meant);
  return isNetwork && valueAt(context, meant) === undefined;
}

function whyDefaultMayDo({ location, meant = '' }: ConfigProblem, release?: string): string | undefined {
  const isDropped = !isInAgentConfig(location) && holdsFor(STRICT, release) === 'no';
  return isDropped && HAS_DEFAULT.test(meant)
    ? `The ${release} installer drops it, and its default for ${meant} may suit this site.`
    : undefined;
}

/** The retired platform that the file names, if it names no current one. */
export function retiredPlatform({ cluster }: Context): { name: string; lastRelease: string } | undefined {
  if (cluster.platform !== 'unknown') return undefined;
  return Object.entries(RETIRED_PLATFORMS)
    .map(([name, lastRelease]) => ({ name, lastRelease }))
    .find(({ name }) => cluster.problems.some(({ location }) => location.path === `platform.${name}`));
}

function unknownKeys(context: Context, missingFields: Finding[]): Finding[] {
  const { cluster } = context;
  const retired = retiredPlatform(context)?.name;
  return cluster.problems
    .filter(({ kind }) => STRAY.includes(kind))
    .filter(({ location }) => !retired || !location.path.endsWith(`platform.${retired}`))
    .map((problem): Finding => {
      const { kind, location, message, fix, meant } = problem;
      // The installer may only drop the key. If that leaves a required field missing, the key fails.
      const lostField =
        meant && missingFields.find((each) => restsOnField(each, { ...location, path: meant }));
      const finding = {
        status: 'problem',
        target: location.path,
        code: kind,
        message,
        fix,
        location,
      } as const;
      if (breaksEveryRelease(problem) || losesNetwork(problem, context))
        return { ...finding, uncertainty: whyDefaultMayDo(problem, cluster.openshiftVersion) };
      if (lostField) return { ...finding, evidence: [lostField.message] };
      return { ...finding, ...outcomeOfUnknownKey(location, message, cluster.openshiftVersion) };
    });
}

function keysOfOtherReleases(context: Context): Finding[] {
  const release = context.cluster.openshiftVersion;
  if (!release || !isUsersOwnFile(context)) return [];
  const written = (patterns: string[]): Location[] =>
    fieldsAt(context, patterns)
      .filter(({ value }) => value !== undefined)
      .map(({ at }) => at);
  const finding = (location: Location, history: string, unless?: string): Finding => ({
    status: 'problem',
    target: location.path,
    code: 'unknown-key',
    fix: 'Remove it, or install a release that has it.',
    location,
    ...outcomeOfUnknownKey(location, `${location.path} ${history}.`, release, unless),
  });
  const tooNew = Object.entries(FIRST_RELEASE)
    .filter(([first]) => isBelow(release, first))
    .flatMap(([first, patterns]) =>
      written(patterns).map((at) =>
        finding(at, `was added in ${first}`, 'An update of your release may have added it.'),
      ),
    );
  const tooOld = Object.entries(LAST_RELEASE)
    .filter(([last]) => isBelow(last, release))
    .flatMap(([last, patterns]) => written(patterns).map((at) => finding(at, `was removed after ${last}`)));
  const isInsideAnother = ({ target }: Finding): boolean =>
    tooNew.some((other) => target !== other.target && isWithin(target, other.target));
  return [...tooNew.filter((each) => !isInsideAnother(each)), ...tooOld];
}

/** `missingFields` are the failures for required fields. */
export function checkKeys(context: Context, missingFields: Finding[]): Finding[] {
  return [...unknownKeys(context, missingFields), ...keysOfOtherReleases(context)];
}
