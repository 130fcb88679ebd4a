import { runPreflight } from '../engine/preflight.js';
import { renderText } from '../report/text.js';
import type { CheckFlags } from './flags.js';
import { textOptionsFor, type Io } from './io.js';
import { createProgress } from './progress.js';
import { inputOptions, runtimeOf } from './runtime.js';

const EXIT_CODES = { ready: 0, 'not-ready': 1, 'no-verdict': 2 };

export async function check(path: string | undefined, flags: CheckFlags, io: Io): Promise<number> {
  const { only, skip, offline, strict, timeout: timeoutMs, verbose = false } = flags;
  const options = { ...inputOptions(path, flags), only, skip, offline, strict, timeoutMs, signal: io.signal };
  const runtime = runtimeOf(io);
  const progress = await createProgress(io.stderr, runtime.host, offline);
  const report = await runPreflight(options, { ...runtime, onProgress: progress.show }).finally(() => {
    runtime.host.close();
    return progress.finish();
  });
  io.stdout.write(
    flags.format === 'json'
      ? `${JSON.stringify(report, undefined, 2)}\n`
      : renderText(report, { ...textOptionsFor(io.stdout, runtime.host), verbose }),
  );
  return EXIT_CODES[report.verdict];
}
