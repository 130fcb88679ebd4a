import { Command, CommanderError, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { createRedactor, environmentSecrets, printable } from '../engine/redact.js';
import { UserError } from '../model/user-error.js';
import { commaList, parseDuration, repeatable, type CheckFlags } from './flags.js';
import type { Io } from './io.js';

const EXAMPLES = `
Examples:
  ocp-preflight ./my-cluster                       check an install directory
  ocp-preflight --nameserver 192.0.2.53            ask the DNS server that the nodes will use
  ocp-preflight --offline install-config.yaml      check the file alone
  ocp-preflight --only dns,lb --format json        two groups, for a script

Exit codes: 0 no failure, 1 not ready, 2 no verdict.`;

function withInputFlags(command: Command): Command {
  return command
    .option('--dir <DIR>', 'the install directory, as in openshift-install')
    .option('--config <FILE>', 'the settings file')
    .option('--nameserver <IP[:PORT]>', 'a DNS server that the nodes will use; repeatable', repeatable)
    .addOption(
      new Option('--method <METHOD>', 'how you will install; default: inferred').choices([
        'upi',
        'ipi',
        'agent',
      ]),
    )
    .option('--openshift-version <X.Y>', 'the version that you will install')
    .option('--release-image <REF>', 'the release that you will install')
    .option('--installer <PATH>', 'the openshift-install to ask for those two; default: the one on PATH');
}

/** Each command loads its code when it runs, so that `--help` and `--version` stay quick. */
function createProgram(
  io: Io,
  finish: (exitCode: number) => void,
  writeError: (text: string) => void,
): Command {
  const program = new Command('ocp-preflight')
    .description('Finds what would break an OpenShift or OKD install, before it starts.')
    .version(manifest.version, '--version')
    .configureOutput({ writeOut: (text) => io.stdout.write(text), writeErr: writeError })
    .showHelpAfterError('Run ocp-preflight --help for usage.')
    .exitOverride();

  const check = withInputFlags(program.command('check', { isDefault: true }))
    .description('check the config and the network, and give a verdict (the default)')
    .argument('[PATH]', 'install-config.yaml, an install directory, or - for standard input; default: .')
    .option('--only <IDS>', 'run only these checks or groups, comma-separated', commaList)
    .option('--skip <IDS>', 'leave out these checks or groups', commaList)
    .option('--offline', 'run only what needs no network')
    .addOption(
      new Option('--format <FORMAT>', 'of standard output').choices(['text', 'json']).default('text'),
    )
    .option('--strict', 'a warning makes the verdict not-ready')
    .option('--timeout <TIME>', 'per probe; default: 5s', parseDuration)
    .option('--verbose', 'show passes and evidence too')
    .addHelpText('after', EXAMPLES)
    .action(async (path: string | undefined, flags: CheckFlags) =>
      finish(await (await import('./check.js')).check(path, flags, io)),
    );

  // The default command's flags belong in the help that people see first.
  program.addHelpText(
    'after',
    () => `\nOptions of check:${check.helpInformation().split('Options:')[1]}${EXAMPLES}`,
  );
  return program;
}

/** Returns the exit code. */
export async function runCli(argv: string[], io: Io): Promise<number> {
  let exitCode = 2;
  const redact = createRedactor(environmentSecrets(io.host?.env ?? process.env));
  const writeError = (text: string): void => void io.stderr.write(printable(redact(text)));
  try {
    await createProgram(io, (code) => (exitCode = code), writeError).parseAsync(argv, { from: 'user' });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
    if (io.signal?.aborted) return 2;
    const cause = error instanceof Error ? error.message : String(error);
    writeError(`ocp-preflight: ${error instanceof UserError ? '' : 'internal error: '}${cause}\n`);
    return 2;
  }
}
