import { basename, dirname, resolve } from 'node:path';
import { loadBuiltInChecks } from '../../checks/index.js';
import { quote } from '../../checks/shared/commands.js';
import type { AnyCheck } from '../engine/any-check.js';
import { loadPlugins } from '../engine/plugins.js';
import { cleanDeep, createRedactor, environmentSecrets, printable } from '../engine/redact.js';
import { assertKnown, isNamed } from '../engine/select.js';
import type { Install } from '../explain/symptoms/parts.js';
import { kindOf } from '../input/files.js';
import { describeCluster, readFiles } from '../input/load.js';
import type { ReadErrors } from '../input/logs.js';
import { secretsInDirectory } from '../input/secrets.js';
import { readSettings } from '../input/settings.js';
import { explainCheck, explainLog, listChecks, type LogReport } from '../report/explanation.js';
import { createTextStyle } from '../report/text-style.js';
import { distinct } from '../util/lists.js';
import { shownPath } from '../util/shown-path.js';
import { UserError } from '../util/user-error.js';
import type { ExplainFlags } from './flags.js';
import { textOptionsFor, type Io } from './io.js';
import { runtimeOf } from './runtime.js';

/** The first of the places that has a config, or the installer's copy of one. */
async function findInstall(
  places: string[],
  settingsFile: string | undefined,
  cwd: string,
): Promise<{ install?: Install; directory?: string }> {
  for (const path of places) {
    try {
      const files = await readFiles({ path, cwd, settingsFile, readStdin: () => Promise.resolve('') });
      const { cluster } = describeCluster(files, files.settingsFile.value);
      return {
        install: { ...files.configs, cluster, settings: files.settingsFile.value },
        directory: quote(shownPath(cwd, files.configs.directory ?? path)),
      };
    } catch (error) {
      // A config that cannot be read may be the very thing that the log complains of.
      if (!(error instanceof UserError)) throw error;
      if ((await kindOf(resolve(cwd, path, 'install-config.yaml'))) === 'file')
        return { directory: quote(shownPath(cwd, resolve(cwd, path))) };
    }
  }
  return {};
}

/** The directories whose config may be the log's. An unpacked bundle lies inside the install directory. */
async function placesOf(log: string, cwd: string): Promise<string[]> {
  if (log === '-') return [cwd];
  const path = resolve(cwd, log);
  if ((await kindOf(path)) !== 'directory') return [dirname(path)];
  return basename(path).startsWith('log-bundle') ? [path, dirname(path)] : [path];
}

async function fromLog(
  path: string,
  checks: AnyCheck[],
  install: Install | undefined,
  io: Io,
): Promise<LogReport> {
  const [{ diagnose, optionsFor }, { decode, describeLogError, logsAt }] = await Promise.all([
    import('../explain/diagnose.js'),
    import('../input/logs.js'),
  ]);
  const faults: ReadErrors = new Map();
  const logs =
    path === '-' ? [{ text: decode(io.openStdin()) }] : logsAt(resolve(io.cwd, path), faults, io.signal);
  const { isEmpty, ...diagnosis } = await diagnose(logs, checks, install).catch((error: unknown) => {
    throw error instanceof UserError
      ? error
      : new UserError(`Cannot read ${path}: ${describeLogError(error)}.`);
  });
  io.signal?.throwIfAborted();
  const unread = [...faults].map(([file, why]) => ({ file, why }));
  if (isEmpty && unread[0]) {
    const { file, why } = unread[0];
    throw new UserError(`Cannot read ${file === basename(path) ? path : file}: ${why}.`);
  }
  return { ...diagnosis, unread, options: optionsFor(diagnosis, install) };
}

export async function explain(
  id: string | undefined,
  { dir, config, log }: ExplainFlags,
  io: Io,
): Promise<number> {
  if (id !== undefined && log !== undefined) throw new UserError('Give an ID or --log, not both.');
  const { host } = runtimeOf(io);
  const beside = log === undefined ? [] : await placesOf(log, io.cwd);
  const places = log === undefined ? [] : [...beside, dir ?? '.'];
  const secrets = await Promise.all(distinct(places).map((place) => secretsInDirectory(place, io.cwd)));
  const redact = createRedactor([...secrets.flat(), ...environmentSecrets(host.env)]);
  io.onRedactor?.(redact);
  const style = createTextStyle(textOptionsFor(io.stdout, host));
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
  let lines = one ? explainCheck(one, style) : listChecks(listed, style);
  if (log !== undefined) {
    const { install, directory } = await findInstall(dir === undefined ? beside : [dir], config, io.cwd);
    const diagnosis = cleanDeep(await fromLog(log, checks, install, io), redact);
    lines = explainLog(diagnosis, style, { directory, settings: config && quote(config), isRead: !!install });
  }
  io.stdout.write(printable(`${lines.join('\n')}\n`));
  return 0;
}
