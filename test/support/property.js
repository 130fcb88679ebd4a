import fc from 'fast-check';

/** How many of a property's generated inputs to try: all of them under THOROUGH=1, else the first quarter. */
export const shareOf = (runs) => (process.env.THOROUGH ? runs : Math.ceil(runs / 4));

/** Seeded and quick. FUZZ_RUNS and FUZZ_SEED make it a long search. */
export function holds(title, arbitraries, predicate, runs = 500) {
  it(title, function () {
    const { FUZZ_RUNS, FUZZ_SEED = 4 } = process.env;
    if (FUZZ_RUNS) this.timeout(0);
    return fc.assert(
      fc.asyncProperty(...arbitraries, async (...values) => void (await predicate(...values))),
      { includeErrorInReport: true, seed: Number(FUZZ_SEED), numRuns: Number(FUZZ_RUNS ?? shareOf(runs)) },
    );
  });
}

/** The text or bytes with a few stretches replaced. */
export function mutationsOf(original, pieces) {
  const edit = fc.tuple(fc.nat(original.length), fc.nat(12), pieces);
  return fc
    .array(edit, { minLength: 1, maxLength: 4 })
    .map((edits) =>
      edits.reduce(
        (whole, [at, length, piece]) => whole.slice(0, at).concat(piece, whole.slice(at + length)),
        original,
      ),
    );
}
