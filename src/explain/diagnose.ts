// Reads the logs of a failed install, and finds the causes that they point to. rank-causes.ts orders them.
import type { AnyCheck } from '../engine/any-check.js';
import type { Log } from '../input/logs.js';
import { distinct } from '../util/lists.js';
import type { Diagnosis, LogCause, LogLine } from './diagnosis.js';
import { rankCauses, type CandidateCause } from './rank-causes.js';
import { readLog, type LogQuery, type LogSummary } from './read-log.js';
import { needsOf, type RequiredFlag } from './symptoms/check-needs.js';
import { SYMPTOMS } from './symptoms/index.js';
import { PARTS, type InstallFiles, type InstallPart } from './symptoms/parts.js';
import { STAGES, type InstallStage } from './symptoms/stages.js';
import type { BuiltInSymptom, CausesByCheck } from './symptoms/symptom.js';
import { NO_STAGE } from './trackers.js';

const INSTALLER_LOG = '.openshift_install.log';
const CONFIG_STAGE = STAGES.findIndex(({ name }) => name === 'config');

/** What is known before any log is read. */
interface Setup {
  checks: AnyCheck[];
  /** Undefined when no config could be read. */
  install?: InstallFiles;
}

/** What the logs show together. */
interface CurrentRun {
  stage?: InstallStage;
  /** Without the logs that end at an earlier stage. */
  logs: LogSummary[];
}

interface ApplicableCause extends Pick<LogCause, 'check' | 'cause' | 'advice'> {
  /** The parts that an install must have for this cause. */
  parts: InstallPart[];
}

interface PluginSymptom extends Pick<CandidateCause, 'cause' | 'evidence'> {
  check: string;
  pattern: RegExp;
}

/** Leaves out a cause if the install lacks a part that it needs, or if a plugin has replaced its check. */
function applicableCauses(causes: CausesByCheck | undefined, { checks, install }: Setup): ApplicableCause[] {
  return Object.entries(causes ?? {}).flatMap(([id, written]) => {
    const { cause, part } = typeof written === 'string' ? { cause: written, part: undefined } : written;
    const needs = needsOf(id);
    const parts: InstallPart[] = [part, needs.part].flatMap((name) => (name ? PARTS[name] : []));
    if (install && !parts.every(({ isIn }) => isIn(install.cluster, install))) return [];
    if (id === 'none') return { cause, parts };
    const isBuiltIn = checks.some((check) => check.id === id && !check.plugin);
    return isBuiltIn ? { check: id, cause, advice: needs.advice, parts } : [];
  });
}

function pluginSymptomsOf(checks: AnyCheck[]): PluginSymptom[] {
  return checks.flatMap(({ id, symptoms = [] }) =>
    symptoms.map(({ pattern, cause, likelihood }) => ({
      check: id,
      cause,
      evidence: likelihood === 'likely' ? 'likely' : 'possible',
      // The pattern must keep no state between blocks, and ^ and $ must match at each line.
      pattern: new RegExp(pattern, `${pattern.flags.replace(/[gmy]/g, '')}m`),
    })),
  );
}

function createQuery(setup: Setup, pluginSymptoms: PluginSymptom[]): LogQuery {
  const hints = Object.values<InstallPart>(PARTS).flatMap(
    ({ shownBy, contradictedBy }) => shownBy ?? contradictedBy ?? [],
  );
  return {
    symptoms: SYMPTOMS.filter(
      ({ likely, possible }) => applicableCauses({ ...likely, ...possible }, setup).length > 0,
    ),
    pluginPatterns: pluginSymptoms.map(({ pattern }) => pattern),
    hints: setup.install ? [] : distinct(hints),
  };
}

function currentRunOf(logs: LogSummary[]): CurrentRun {
  // The installer's own log decides the stage, since a bundle beside it may be from an earlier attempt.
  const own = logs.find(({ name }) => name === INSTALLER_LOG);
  if (own?.stageIndex === CONFIG_STAGE && own.matches.size > 0)
    return { stage: STAGES[CONFIG_STAGE], logs: [own] };
  const furthest = logs.reduce((most, { stageIndex }) => Math.max(most, stageIndex), NO_STAGE);
  const reached = own && own.stageIndex > CONFIG_STAGE ? own.stageIndex : furthest;
  return {
    stage: STAGES[reached],
    logs: logs.filter(({ stageIndex }) => stageIndex === NO_STAGE || stageIndex >= reached),
  };
}

function firstLineWith(symptom: BuiltInSymptom | RegExp, { logs }: CurrentRun): LogLine | undefined {
  return logs.flatMap(({ matches }) => [...(matches.get(symptom)?.values() ?? [])])[0];
}

/** Without a config, only the words in the log tell whether the install has a part. */
function seemsAbsent({ shownBy, contradictedBy }: InstallPart, { logs }: CurrentRun): boolean {
  const isLogged = (hint: RegExp): boolean => logs.some(({ hints }) => hints.has(hint));
  if (shownBy) return !isLogged(shownBy);
  return contradictedBy !== undefined && isLogged(contradictedBy);
}

function candidatesOf(
  causes: CausesByCheck | undefined,
  evidence: CandidateCause['evidence'],
  setup: Setup,
  run: CurrentRun,
): CandidateCause[] {
  return applicableCauses(causes, setup).map(({ parts, ...cause }) => ({
    ...cause,
    evidence,
    mayNotApply: !setup.install && parts.some((part) => seemsAbsent(part, run)),
  }));
}

function candidatesOfSymptom(symptom: BuiltInSymptom, setup: Setup, run: CurrentRun): CandidateCause[] {
  const seen = firstLineWith(symptom, run);
  if (!seen) return [];
  const { stage, likely, possible } = symptom;
  const isOtherStage = stage && run.stage && stage !== run.stage.name;
  const candidates = isOtherStage
    ? candidatesOf(likely, 'other-stage', setup, run)
    : [...candidatesOf(likely, 'likely', setup, run), ...candidatesOf(possible, 'possible', setup, run)];
  return candidates.map((candidate) => ({ ...candidate, seen, stage }));
}

function candidatesOfPlugin({ pattern, ...cause }: PluginSymptom, run: CurrentRun): CandidateCause[] {
  const seen = firstLineWith(pattern, run);
  return seen ? [{ ...cause, seen, mayNotApply: false }] : [];
}

export async function diagnose(
  logs: AsyncIterable<Log> | Log[],
  checks: AnyCheck[],
  install?: InstallFiles,
): Promise<Diagnosis & { isEmpty: boolean }> {
  const setup = { checks, install };
  const pluginSymptoms = pluginSymptomsOf(checks);
  const query = createQuery(setup, pluginSymptoms);
  const summaries: LogSummary[] = [];
  for await (const log of logs) summaries.push(await readLog(log, query));

  const run = currentRunOf(summaries);
  if (run.stage?.name === 'complete')
    return { stage: run.stage.description, isComplete: true, isEmpty: false, logCauses: [] };

  const fromLines = [
    ...query.symptoms.flatMap((symptom) => candidatesOfSymptom(symptom, setup, run)),
    ...pluginSymptoms.flatMap((symptom) => candidatesOfPlugin(symptom, run)),
  ];
  const usual = candidatesOf(run.stage?.usual, 'usual', setup, run);
  const pluginChecks = pluginSymptoms.map(({ check }) => check);
  const ranked = rankCauses(fromLines, usual, pluginChecks);
  // Where no line shows the stage, the first cause may.
  const stage = run.stage ?? STAGES.find(({ name }) => name === ranked[0]?.stage);
  return {
    stage: stage?.description,
    isComplete: false,
    isEmpty: summaries.every(({ isEmpty }) => isEmpty),
    logCauses: ranked.map(({ check, likelihood, cause, advice, seen }) => ({
      check,
      likelihood,
      cause,
      advice,
      seen,
    })),
  };
}

/** By check, the flag that the check needs and that the settings do not already give. */
export function requiredFlagsFor(
  { logCauses }: Diagnosis,
  install?: InstallFiles,
): Record<string, RequiredFlag> {
  return Object.fromEntries(
    logCauses.flatMap(({ check = '' }) => {
      const { requiredFlag } = needsOf(check);
      return requiredFlag && !requiredFlag.isSetIn(install?.settings ?? {}) ? [[check, requiredFlag]] : [];
    }),
  );
}
