// The `plan` command.
import { makePlan } from '../engine/plan.js';
import { renderPlan } from '../report/plan/render.js';
import type { PlanFlags } from './flags.js';
import { textOptionsFor, type Io } from './io.js';
import { resolveOutputs, writeOutput } from './outputs.js';
import { inputOptions, inputsOf, runtimeOf } from './runtime.js';

export async function plan(path: string | undefined, flags: PlanFlags, io: Io): Promise<number> {
  const options = inputOptions(path, flags);
  const outputs = await resolveOutputs(
    flags.output,
    flags.output ? await inputsOf(options, io.cwd) : [],
    io.cwd,
  );
  const runtime = runtimeOf(io);
  const planned = await makePlan(options, runtime);
  io.stdout.write(renderPlan(planned, flags.format, textOptionsFor(io.stdout, runtime.host).width));
  for (const output of outputs) await writeOutput(output, renderPlan(planned, output.format));
  return 0;
}
