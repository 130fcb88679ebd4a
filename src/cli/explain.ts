import { createReadStream } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { loadBuiltInChecks } from '../../checks/index.js';
import type { AnyCheck } from '../engine/any-check.js';
import { diagnose } from '../engine/diagnose.js';
import { loadPlugins } from '../engine/plugins.js';
import { cleanDeep, createRedactor, environmentSecrets, printable, type Redact } from '../engine/redact.js';
import { assertKnown, isNamed } from '../engine/select.js';
import { describeFileError } from '../input/files.js';
import { secretsIn } from '../input/secrets.js';
import { readSettings } from '../input/settings.js';
import { distinct } from '../model/lists.js';
import { UserError } from '../model/user-error.js';
import { explainCheck, explainLog, listChecks } from '../report/explanation.js';
import { createPen, type Pen } from '../report/pen.js';
import type { ExplainFlags } from './flags.js';
import { textOptionsFor, type Io } from './io.js';
import { runtimeOf } from './runtime.js';

async function fromLog(
  file: string,
  checks: AnyCheck[],
  io: Io,
  pen: Pen,
  redact: Redact,
): Promise<string[]> {
  const log = file === '-' ? io.openStdin() : createReadStream(resolve(io.cwd, file), { signal: io.signal });
  const sightings = await diagnose(log.setEncoding('utf8'), checks).catch((error: unknown) => {
    throw error instanceof UserError
      ? error
      : new UserError(`Cannot read ${file}: ${describeFileError(error)}.`);
  });
  return explainLog(cleanDeep(sightings, redact), pen);
}

export async function explain(
  id: string | undefined,
  { dir, config, log }: ExplainFlags,
  io: Io,
): Promise<number> {
  if (id !== undefined && log !== undefined) throw new UserError('Give an ID or --log, not both.');
  const { host } = runtimeOf(io);
  const places = log === undefined ? [] : [log === '-' ? '.' : dirname(log), dir ?? '.'];
  const secrets = await Promise.all(distinct(places).map((place) => secretsIn(place, io.cwd)));
  const redact = createRedactor([...secrets.flat(), ...environmentSecrets(host.env)]);
  io.onRedactor?.(redact);
  const pen = createPen(textOptionsFor(io.stdout, host));
  const builtInChecks = await loadBuiltInChecks();
  const plugins = await loadPlugins(
    await readSettings(io.cwd, config, resolve(io.cwd, dir ?? '.')),
    builtInChecks,
  );
  for (const { message } of plugins.errors) io.stderr.write(printable(redact(`${message}\n`)));
  const { checks } = plugins;
  assertKnown(id === undefined ? [] : [id], checks, 'explain');

  const one = checks.find((check) => check.id === id);
  const listed = checks.filter((check) => id === undefined || isNamed(check.id, [id]));
  const lines =
    log !== undefined
      ? await fromLog(log, checks, io, pen, redact)
      : one
        ? explainCheck(one, pen)
        : listChecks(listed, pen);
  io.stdout.write(printable(`${lines.join('\n')}\n`));
  return 0;
}
