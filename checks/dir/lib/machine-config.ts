// Judges one MachineConfig as the machine config operator does.
import type { Context, Finding } from '../../../src/built-in.js';
import { needsWorkers } from '../../../src/cluster/routers.js';
import { PLAIN_VALUES, walk } from '../../../src/config/paths.js';
import { OLDEST_SUPPORTED } from '../../../src/config/release-table.js';
import { hasTrait, isBelow, isKnown, NEWEST_KNOWN, valueIn } from '../../../src/config/releases.js';
import { specVersionOf } from '../../../src/formats/boot/ignition.js';
import { fieldFaults } from '../../../src/formats/boot/ignition-rules.js';
import type { Manifest } from '../../../src/formats/manifests.js';
import { STEPS } from '../../../src/results/steps.js';
import { pick, pickText } from '../../../src/util/json.js';
import { distinct } from '../../../src/util/lists.js';
import { list } from '../../shared/words.js';
import { FIELD_RULES, FILES, type Stage } from './machine-config-rules.js';
import { describe, LEFT_OUT, problemAt, shown, type Fault } from './manifest-findings.js';
import { poolsFor, ROLE, type Pool } from './pools.js';

/** `message` follows the name of the MachineConfig. */
type ConfigFault = Fault & { path: string; stage: Stage };

const MAX_MODE = 0o777;
/** Modes that lack their leading 0. 420 is not one: it is 0644. */
const LOOKS_OCTAL = /^(400|440|444|500|5[45][0-7]|[67][0-7]{2})$/;
/** One mistake in a template repeats in every entry. */
const MAX_FAULTS = 10;

const CONSEQUENCES: Record<Stage, string> = {
  decode: 'The bootstrap node cannot create the object, and bootstrap never completes.',
  render: 'The bootstrap node renders no config for the masters, which then wait on port 22623.',
  boot: 'The nodes of its pool stop in Ignition.',
  daemon: 'The nodes of its pool are degraded, and the machine config operator never becomes ready.',
};

/** `safe` is the newest spec that the release is sure to read. */
function whyTooNew(spec: string, safe: string, release: string | undefined): Omit<Fault, 'code'> {
  const newest = valueIn(release, 'ignitionSpec');
  if (!isBelow(newest, spec))
    return {
      message: `has Ignition spec ${spec}, but ${OLDEST_SUPPORTED} reads only up to ${safe}. Give your release with --openshift-version.`,
      survivable: 'Newer releases install anyway.',
    };
  const isSure = release !== undefined && isKnown(release);
  const message = `has Ignition spec ${spec}, but the machine config operator of ${isSure ? release : NEWEST_KNOWN} reads only up to ${newest}.`;
  if (!isSure)
    return {
      message,
      uncertainty: 'A newer release may read it.',
      step: release ? undefined : STEPS.installer,
    };
  const mayRead = hasTrait(release, 'Ignition 3.4, in some updates') === 'yes' && !isBelow('3.4.0', spec);
  return { message, uncertainty: mayRead ? 'Its later updates read up to 3.4.0.' : undefined };
}

function specFaults({ cluster: { openshiftVersion: release } }: Context, config: unknown): ConfigFault[] {
  if (config === undefined || config === null) return [];
  const spec = specVersionOf(config);
  const safe = valueIn(release ?? OLDEST_SUPPORTED, 'ignitionSpec');
  const base = {
    code: 'wrong-spec',
    stage: 'render',
    path: 'spec.config.ignition.version',
    fix: `Set ignition.version to ${safe}.`,
  } as const;
  if (/^(2\.[012]|3\.\d{1,3})\.0$/.test(spec))
    return isBelow(safe, spec) ? [{ ...base, ...whyTooNew(spec, safe, release) }] : [];
  const written = pick(config, 'ignition', 'version') ?? '';
  const seen =
    written === '' ? 'no Ignition spec' : `the Ignition spec ${shown(spec || JSON.stringify(written))}`;
  return [{ ...base, message: `names ${seen}, but the machine config operator needs one such as ${safe}.` }];
}

function modeFaults({ cluster: { openshiftVersion: release } }: Context, { value }: Manifest): ConfigFault[] {
  const spec = specVersionOf(pick(value, 'spec', 'config'));
  // Up to 2.20, Ignition clears the setuid, setgid and sticky bits as it converts spec 3 to 3.4, before the operator looks.
  const clears = /^3\.[0-3]\./.test(spec) ? hasTrait(release, 'Ignition clears special mode bits') : 'no';
  return walk(value, `${FILES}.mode`, PLAIN_VALUES).flatMap(({ path, value: mode }): ConfigFault[] => {
    if (typeof mode !== 'number' || !Number.isInteger(mode)) return [];
    const isRefused = mode < 0 || mode > (clears === 'no' ? MAX_MODE : 0o7777);
    const isDecimal = LOOKS_OCTAL.test(String(mode));
    if (!isRefused && !isDecimal) return [];
    return [
      {
        code: isDecimal ? 'decimal-mode' : 'bad-field',
        stage: 'render',
        path,
        message: `has the mode ${mode}, which is 0${mode.toString(8)} in octal${isRefused ? ', but the machine config operator allows at most 0777' : ` and not 0${mode}`}.`,
        survivable: isRefused
          ? undefined
          : `The file gets the mode 0${(mode & MAX_MODE).toString(8)}${clears === 'maybe' && mode > MAX_MODE ? ', and the newest releases refuse it' : ''}.`,
        fix: isDecimal
          ? `Write 0${mode}, or ${parseInt(String(mode), 8)}.`
          : 'Use a mode such as 0644, with no setuid, setgid or sticky bit.',
      },
    ];
  });
}

function refusedFields({ value }: Manifest): ConfigFault[] {
  const faults = fieldFaults(value, FIELD_RULES, specVersionOf(pick(value, 'spec', 'config')));
  return [...faults].map(({ path, fault, rule: { stage, fix, yamlFix = fix } }) => ({
    code: 'bad-field',
    stage,
    path,
    message: `is refused: ${path} ${fault}.`,
    fix: yamlFix,
  }));
}

/** Why the install finishes in spite of a fault, given the pools that select the config. */
function excuseFor({ cluster }: Context, stage: Stage, pools: string[]): string | undefined {
  if (stage === 'decode' || pools.includes('master') || pools.includes('arbiter')) return undefined;
  if (pools.length === 0) return 'Nothing, until a pool selects it.';
  if (stage === 'render' || (stage === 'boot' && pools.includes('worker') && needsWorkers(cluster)))
    return undefined;
  return `The install can finish, but nodes of the pool ${list(pools.map(shown))} ${stage === 'boot' ? 'cannot boot' : 'are degraded'}.`;
}

function checkRole(object: Manifest, pools: Pool[]): Finding {
  const role = pickText(object.value, 'metadata', 'labels', ROLE);
  const names = list(distinct(pools.map(({ name }) => shown(name))));
  return problemAt(object, 'metadata.labels', {
    code: 'no-pool',
    message: `${describe(object)} has ${role ? `the role ${shown(role)}` : 'no role'}, so none of the pools ${names} selects it.`,
    consequence: LEFT_OUT,
    fix: `Set the label ${ROLE} to a pool's role, such as master or worker, or add a MachineConfigPool.`,
  });
}

export function checkMachineConfig(context: Context, object: Manifest, pools: Pool[]): Finding[] {
  const selecting = poolsFor(pools, object);
  const faults = [
    ...specFaults(context, pick(object.value, 'spec', 'config')),
    ...refusedFields(object),
    ...modeFaults(context, object),
  ];
  const findings = faults.slice(0, MAX_FAULTS).map(({ path, stage, message, survivable, ...fault }) =>
    problemAt(object, path, {
      ...fault,
      message: `${describe(object)} ${message}`,
      consequence: CONSEQUENCES[stage],
      survivable: survivable ?? excuseFor(context, stage, selecting),
    }),
  );
  return selecting.length > 0 ? findings : [checkRole(object, pools), ...findings];
}
