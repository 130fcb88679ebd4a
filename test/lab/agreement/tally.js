// Compares the two verdicts. An outcome has the product's `exitCode`, and the dry install's `stop` if there was one.
const isVisibleStop = ({ stop }) => stop && !stop.seenOnlyByNode;
const finishes = ({ stop }) => !stop;

const LIMITS = [
  { title: 'stop, and exit 0', among: isVisibleStop, exitCode: 0, percent: 2 },
  { title: 'finish, and exit 1', among: finishes, exitCode: 1, percent: 1 },
  { title: 'finish, and exit 2', among: finishes, exitCode: 2, percent: 5 },
];

export const disagrees = (outcome) =>
  LIMITS.some(({ among, exitCode }) => among(outcome) && outcome.exitCode === exitCode);

function countApart(outcomes) {
  const causes = [...new Set(outcomes.map(({ stop }) => stop?.seenOnlyByNode).filter(Boolean))];
  return causes.map((cause) => {
    const all = outcomes.filter(({ stop }) => stop?.seenOnlyByNode === cause);
    const missed = all.filter(({ exitCode }) => exitCode === 0);
    return `${missed.length} of ${all.length} that stop for ${cause}, which only a node can see, exit 0`;
  });
}

export function tally(outcomes) {
  const rows = LIMITS.map(({ title, among, exitCode, percent }) => {
    const all = outcomes.filter(among);
    const wrong = all.filter((outcome) => outcome.exitCode === exitCode).length;
    const holds = wrong * 100 <= all.length * percent;
    return {
      holds,
      line: `${wrong} of ${all.length} ${title}: ${holds ? 'within' : 'OVER'} ${percent} in 100`,
    };
  });
  return {
    holds: rows.every(({ holds }) => holds),
    lines: [...rows.map(({ line }) => line), ...countApart(outcomes)],
  };
}
