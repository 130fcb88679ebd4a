// The rules of config.fields for keys that the installer, or the named release of it, does not have.
import type { Codes, ConfigProblem, Context, Finding, Location } from '../../../../src/built-in.js';
import {
  FIRST_RELEASE,
  LAST_RELEASE,
  NEWEST_KNOWN,
  RETIRED_PLATFORMS,
} from '../../../../src/config/keys/history.js';
import { isMainField } from '../../../../src/config/keys/main-fields.js';
import { restsOnField, STRAY } from '../../../../src/config/lost-fields.js';
import { isWithin, PLAIN_VALUES, walk } from '../../../../src/config/paths.js';
import { isBelow } from '../../../../src/config/releases.js';
import { STEPS } from '../../../../src/results/steps.js';
import { isUsersOwnFile } from '../../../shared/state-file.js';
import { fieldsAt, valueAt } from '../finders.js';

export const KEY_CODES: Codes = { 'near-miss': 'fail', misplaced: 'fail', 'unknown-key': 'fail' };

/** The first installer to refuse an unknown key in install-config.yaml (LoadFromFile). All do in agent-config.yaml. */
const FIRST_STRICT = '4.22';

function isInAgentConfig({ file }: Location): boolean {
  return /agent-config\.ya?ml$/.test(file);
}

/** What the installer does with a key that the table lacks. `unless` is what could still make it known. */
function fateOf(
  location: Location,
  said: string,
  release: string | undefined,
  unless?: string,
): Pick<Finding, 'message' | 'survivable' | 'uncertainty' | 'step'> {
  const isStrict = isInAgentConfig(location) || (release !== undefined && !isBelow(release, FIRST_STRICT));
  if (!isStrict) {
    const fate = release
      ? `The ${release} installer drops it.`
      : 'Installers up to 4.21 ignore it, and later ones refuse the file; --openshift-version says which is yours.';
    return {
      message: `${said} ${fate}`,
      survivable: 'An installer that drops it goes on without what you meant to set.',
    };
  }
  if (release === undefined || isBelow(NEWEST_KNOWN, release)) {
    const uncertainty = 'The installer refuses the file unless it knows the field.';
    return { message: said, uncertainty, step: release ? undefined : STEPS.installer };
  }
  return { message: `${said} The ${release} installer refuses the file.`, uncertainty: unless };
}

/** Slips that break the install on any release: the file is refused, or a main setting is lost. */
function isCertainSlip({ kind, location, meant = '' }: ConfigProblem): boolean {
  const isInMainSection = /^((proxy|networking)\.)?[^.]+$/.test(location.path);
  if (isInAgentConfig(location)) return kind === 'near-miss';
  return isInMainSection && (kind === 'near-miss' || (kind === 'misplaced' && isMainField(meant)));
}

/** The model takes no default for a network that a stray key was meant to give, so no rule could judge it. */
function losesNetwork({ meant = '' }: ConfigProblem, context: Context): boolean {
  const isNetwork = /^networking(\.(machine|cluster|service)Network)?$/.test(meant);
  return isNetwork && valueAt(context, meant) === undefined;
}

/** The one that the file names, if it names no other. */
export function retiredPlatform({ cluster }: Context): [name: string, lastRelease: string] | undefined {
  if (cluster.platform !== 'unknown') return undefined;
  return Object.entries(RETIRED_PLATFORMS).find(([name]) =>
    cluster.problems.some(({ location }) => location.path === `platform.${name}`),
  );
}

function strayKeys(context: Context, lacking: Finding[]): Finding[] {
  const { cluster } = context;
  const [retired] = retiredPlatform(context) ?? [];
  return cluster.problems
    .filter(({ kind }) => STRAY.includes(kind))
    .filter(({ location }) => !retired || !location.path.endsWith(`platform.${retired}`))
    .map((problem): Finding => {
      const { kind, location, message, fix, meant } = problem;
      // A key that would only be dropped is the one to mend, when a required field goes with it.
      const effect = meant && lacking.find((each) => restsOnField(each, { ...location, path: meant }));
      const finding = {
        status: 'problem',
        target: location.path,
        code: kind,
        message,
        fix,
        location,
      } as const;
      if (isCertainSlip(problem) || losesNetwork(problem, context)) return finding;
      if (effect) return { ...finding, evidence: [effect.message] };
      return { ...finding, ...fateOf(location, message, cluster.openshiftVersion) };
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
    ...fateOf(location, `${location.path} ${history}.`, release, unless),
  });
  const early = Object.entries(FIRST_RELEASE)
    .filter(([first]) => isBelow(release, first))
    .flatMap(([first, patterns]) =>
      written(patterns).map((at) =>
        finding(at, `came with ${first}`, 'An update of that release may have brought it.'),
      ),
    );
  const late = Object.entries(LAST_RELEASE)
    .filter(([last]) => isBelow(last, release))
    .flatMap(([last, patterns]) => written(patterns).map((at) => finding(at, `ended with ${last}`)));
  const isInsideAnother = ({ target }: Finding): boolean =>
    early.some((other) => target !== other.target && isWithin(target, other.target));
  return [...early.filter((each) => !isInsideAnother(each)), ...late];
}

/** `lacking` are the failures for required fields. */
export function checkKeys(context: Context, lacking: Finding[]): Finding[] {
  return [...strayKeys(context, lacking), ...keysOfOtherReleases(context)];
}
