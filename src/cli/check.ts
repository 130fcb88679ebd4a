import { loadBuiltInChecks } from '../../checks/index.js';
import { runPreflight } from '../engine/preflight.js';
import { render } from '../report/render.js';
import type { CheckFlags } from './flags.js';
import { textOptionsFor, type Io } from './io.js';
import { resolveOutputs, writeOutput } from './outputs.js';
import { createProgress } from './progress.js';
import { inputOptions, runtimeOf } from './runtime.js';

const EXIT_CODES = { ready: 0, 'not-ready': 1, 'no-verdict': 2 };

export async function check(path: string | undefined, flags: CheckFlags, io: Io): Promise<number> {
  const {
    only,
    skip,
    offline,
    via,
    timeout: timeoutMs,
    wait: waitMs,
    strict = false,
    verbose = false,
  } = flags;
  const options = {
    ...inputOptions(path, flags),
    only,
    skip,
    offline,
    strict,
    via,
    timeoutMs,
    waitMs,
    signal: io.signal,
  };
  const outputs = await resolveOutputs(flags, path, io.cwd);
  const runtime = runtimeOf(io);
  const progress = await createProgress(io.stderr, runtime.host, offline && waitMs === undefined);
  const report = await runPreflight(options, { ...runtime, onProgress: progress.show }).finally(() => {
    runtime.host.close();
    return progress.finish();
  });
  const drawings = new Map((await loadBuiltInChecks()).map(({ id, drawing }) => [id, drawing]));
  const style = { verbose, strict, drawings };
  io.stdout.write(render(report, flags.format, { ...textOptionsFor(io.stdout, runtime.host), ...style }));
  for (const output of outputs)
    await writeOutput(output, render(report, output.format, { colour: false, ...style }));
  return EXIT_CODES[report.verdict];
}
