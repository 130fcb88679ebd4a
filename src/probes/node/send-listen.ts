// Starts a listen server on a node. A live system has no Node.js, so it gets the one that runs this command.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { NodeHost } from '../host.js';
import { memoize } from '../memo.js';
import { quoted, type SshCommand, type SshProcess } from '../ssh/ssh-process.js';
import { PROGRAM_FILE, READY } from './listen-protocol.js';

/** listen-program.ts as one script. The build fills it in. */
declare const LISTEN_PROGRAM: string;

const MAX_REASON = 300;
/** Node.js prints this as it aborts. A distribution's build does, since it reads parts of itself from /usr/share. */
const NATIVE_STACK = /\d+: 0x[\da-f]+ /;
const ABORTS = "this host's Node.js aborts there, as a distribution's own build may";

interface SentFile {
  name: string;
  size: number;
  open(): Readable;
}

async function fileAt(path: string, name = basename(path)): Promise<SentFile> {
  return { name, size: (await stat(path)).size, open: () => createReadStream(path) };
}

/** With its own loader and libraries, a distribution's Node.js runs on another distribution too. */
const filesToSend = memoize(async (): Promise<{ files: SentFile[]; start: string }> => {
  const linked = await new Promise<string>((resolve) =>
    execFile('ldd', [process.execPath], (_error, output) => resolve(output)),
  );
  const paths = [...new Set(linked.match(/\/\S+(?= \(0x)/g))];
  const libraries = await Promise.all(paths.map((path) => fileAt(path)));
  const loader = libraries.find(({ name }) => name.startsWith('ld'));
  const program = Buffer.from(LISTEN_PROGRAM);
  return {
    files: [
      await fileAt(process.execPath, 'ocp-preflight'),
      ...libraries,
      { name: PROGRAM_FILE, size: program.length, open: () => Readable.from([program]) },
    ],
    start: `${loader ? `./${loader.name} --library-path . ` : ''}./ocp-preflight ${PROGRAM_FILE}`,
  };
});

/** The files are in memory that only this process can see, so they go when it does. A core dump would stay. */
function startScript(files: Pick<SentFile, 'name' | 'size'>[], start: string): string {
  const copies = files.map(({ name, size }) => `head -c ${size} >${quoted(name)}`);
  const before = ['ulimit -c 0', 'mount -t tmpfs none /tmp', 'cd /tmp'];
  return [...before, ...copies, 'chmod +x *', `exec ${start}`].join(' && ');
}

/** False if the node stops taking them. */
async function copy(files: SentFile[], { stdin }: SshCommand, stallMs: number): Promise<boolean> {
  try {
    for (const file of files)
      for await (const chunk of file.open())
        if (!stdin.write(chunk)) await once(stdin, 'drain', { signal: AbortSignal.timeout(stallMs) });
    return true;
  } catch {
    return false;
  }
}

async function whyNotStarted(
  command: SshCommand,
  files: SentFile[],
  setup: string,
  stallMs: number,
): Promise<string | undefined> {
  const ready = new Promise<undefined>((resolve) =>
    command.stdout.on('data', (chunk: Buffer) => chunk.includes(READY) && resolve(undefined)),
  );
  const failed = command.whyEnded.then(
    (cause) =>
      `it cannot run what it was sent: ${NATIVE_STACK.test(cause) ? ABORTS : cause.slice(0, MAX_REASON)}`,
  );
  const sent = async (): Promise<string> => {
    if (await copy(files, command, stallMs)) command.stdin.write(setup);
    return sleep(stallMs, 'it did not start in time', { ref: false });
  };
  return Promise.race([ready, failed, sent()]);
}

/** `prefix` makes it run as root. */
export function sendListen(ssh: SshProcess, prefix: string, stallMs: number): NodeHost['listen'] {
  return async (setup) => {
    if (process.platform !== 'linux') return { whyNot: "this host's Node.js is not built for Linux" };
    const { files, start } = await filesToSend();
    const command = ssh.run(`exec ${prefix} unshare -m sh -c ${quoted(startScript(files, start))}`);
    const whyNot = await whyNotStarted(command, files, `${JSON.stringify(setup)}\n`, stallMs);
    let hasEnded = false;
    void command.whyEnded.then(() => (hasEnded = true));
    if (whyNot === undefined) return { hasEnded: () => hasEnded, stop: () => command.stop() };
    await command.stop();
    return { whyNot };
  };
}
