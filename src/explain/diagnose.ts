// From what the logs show to causes in order.
import type { AnyCheck } from '../engine/any-check.js';
import type { Log } from '../input/logs.js';
import { distinct } from '../util/lists.js';
import type { Diagnosis, LogCause, LogLine } from './diagnosis.js';
import { readLog, type LogSummary } from './read-log.js';
import { SYMPTOMS } from './symptoms/index.js';
import { needsOf, PARTS, type Install, type Option, type Part } from './symptoms/parts.js';
import { STAGES, type Stage } from './symptoms/stages.js';
import type { BuiltInSymptom, Suspects } from './symptoms/symptom.js';

const MOST_SHOWN = 5;
const RANK = { likely: 0, possible: 1, likelyAtAnotherStage: 2, usual: 3 };

interface Suspect extends Pick<LogCause, 'check' | 'cause' | 'advice'> {
  parts: Part[];
}

interface Candidate extends LogCause, Suspect {
  rank: number;
  row?: BuiltInSymptom;
}

/** Those whose parts this install has, and whose check no plugin has replaced. */
function suspectsIn(suspects: Suspects = {}, checks: AnyCheck[], install?: Install): Suspect[] {
  return Object.entries(suspects).flatMap(([id, value]) => {
    const [cause, own] = typeof value === 'string' ? [value] : value;
    const { part, advice } = needsOf(id);
    const parts: Part[] = [own, part].flatMap((name) => (name ? PARTS[name] : []));
    if (install && !parts.every(({ isIn }) => isIn(install.cluster, install))) return [];
    if (id === 'none') return { cause, parts };
    return checks.some((check) => check.id === id && !check.plugin)
      ? { check: id, cause, advice, parts }
      : [];
  });
}

/** The stage, and the logs that still count: not one that ends at an earlier stage. */
function currentOf(readings: LogSummary[]): { stage?: Stage; current: LogSummary[] } {
  // The installer's own log has the last word, since a bundle beside it may be of an earlier attempt.
  const own = readings.find(({ name }) => name === '.openshift_install.log');
  if (own?.stage === 0 && own.seen.size > 0) return { stage: STAGES[0], current: [own] };
  const reached =
    own && own.stage > 0 ? own.stage : readings.reduce((most, { stage }) => Math.max(most, stage), -1);
  return { stage: STAGES[reached], current: readings.filter(({ stage }) => stage < 0 || stage >= reached) };
}

export async function diagnose(
  logs: AsyncIterable<Log> | Log[],
  checks: AnyCheck[],
  install?: Install,
): Promise<Diagnosis & { isEmpty: boolean }> {
  const named = (suspects?: Suspects): Suspect[] => suspectsIn(suspects, checks, install);
  const ofPlugins = checks.flatMap(({ id, symptoms = [] }) =>
    symptoms.map(({ pattern, cause, likelihood }) => ({
      check: id,
      cause,
      likelihood: likelihood === 'likely' ? likelihood : ('possible' as const),
      pattern: new RegExp(pattern, `${pattern.flags.replace(/[gmy]/g, '')}m`),
    })),
  );
  const hints = Object.values<Part>(PARTS).flatMap(({ shownBy, doubtedBy }) => shownBy ?? doubtedBy ?? []);
  const wanted = {
    rows: SYMPTOMS.filter(({ likely, possible }) => named({ ...likely, ...possible }).length > 0),
    patterns: ofPlugins.map(({ pattern }) => pattern),
    words: install ? [] : distinct(hints),
  };
  const readings: LogSummary[] = [];
  for await (const log of logs) readings.push(await readLog(log, wanted));

  const { stage, current } = currentOf(readings);
  if (stage?.name === 'complete')
    return { stage: stage.says, isComplete: true, isEmpty: false, logCauses: [] };
  const first = (key: BuiltInSymptom | RegExp): LogLine | undefined =>
    current.flatMap(({ seen }) => [...(seen.get(key)?.values() ?? [])])[0];

  const fromRow = (row: BuiltInSymptom): Candidate[] => {
    const seen = first(row);
    if (!seen) return [];
    const isOfStage = !stage || !row.stage || row.stage === stage.name;
    const as = (
      suspects: Suspects | undefined,
      likelihood: LogCause['likelihood'],
      rank: number,
    ): Candidate[] => named(suspects).map((suspect) => ({ ...suspect, likelihood, rank, row, seen }));
    return isOfStage
      ? [...as(row.likely, 'likely', RANK.likely), ...as(row.possible, 'possible', RANK.possible)]
      : as(row.likely, 'possible', RANK.likelyAtAnotherStage);
  };
  const candidates: Candidate[] = [
    ...wanted.rows.flatMap(fromRow),
    ...ofPlugins
      .map((symptom) => ({
        ...symptom,
        seen: first(symptom.pattern),
        rank: RANK[symptom.likelihood],
        parts: [],
      }))
      .filter(({ seen }) => seen),
  ];
  const isLogged = (words: RegExp): boolean => current.some((reading) => reading.words.has(words));
  const isUncertain = ({ shownBy, doubtedBy }: Part): boolean =>
    !install && (shownBy ? !isLogged(shownBy) : doubtedBy !== undefined && isLogged(doubtedBy));
  const usual = named(stage?.usual);
  // Where each of them needs a part that is in doubt, the install is of some other platform.
  const isAnyUsual = usual.some(({ parts }) => !parts.some(isUncertain));
  if (isAnyUsual && !candidates.some(({ likelihood }) => likelihood === 'likely'))
    candidates.push(...usual.map((each) => ({ ...each, likelihood: 'usual' as const, rank: RANK.usual })));

  const order = ({ rank, parts }: Candidate): number => rank * 2 + Number(parts.some(isUncertain));
  for (const [index, each] of candidates.sort((a, b) => order(a) - order(b)).entries())
    if (index > 0 && each.likelihood === 'likely' && each.parts.some(isUncertain))
      each.likelihood = 'possible';
  const keyOf = ({ check, cause }: Candidate): string => check ?? cause;
  const ranked = candidates
    .filter((each, index, all) => all.findIndex((other) => keyOf(other) === keyOf(each)) === index)
    .filter(({ check }, index) => index < MOST_SHOWN || ofPlugins.some((symptom) => symptom.check === check));
  return {
    stage: (stage ?? STAGES.find(({ name }) => name === ranked[0]?.row?.stage))?.says,
    isComplete: false,
    isEmpty: readings.every(({ isEmpty }) => isEmpty),
    logCauses: ranked.map(({ check, likelihood, cause, advice, seen }) => ({
      check,
      likelihood,
      cause,
      advice,
      seen,
    })),
  };
}

/** By check, the flag that it still needs. */
export function optionsFor({ logCauses }: Diagnosis, install?: Install): Record<string, Option> {
  return Object.fromEntries(
    logCauses.flatMap(({ check = '' }) => {
      const { option } = needsOf(check);
      return option && !option.isIn(install?.settings ?? {}) ? [[check, option]] : [];
    }),
  );
}
