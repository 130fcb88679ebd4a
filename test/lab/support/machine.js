import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';

const BASE_ENV = { PATH: process.env.PATH, LANG: 'C.UTF-8' };
/** A real installer on PATH would give the release, and make this the installer's host. */
const HIDE_INSTALLERS = `for name in openshift-install openshift-install-fips openshift-baremetal-install; do
  while path=$(which $name); do mount --bind /dev/null "$path" || exit; done
done`;

/** A network and mount namespace with an empty /run, and the processes started in it. */
export class Machine {
  #children = [];

  static async start(directory) {
    const machine = new Machine();
    machine.directory = directory;
    mkdirSync(directory, { recursive: true });
    const setUp = `${HIDE_INSTALLERS} && mount -t tmpfs none /run && mount -t tmpfs none /dev/shm && ip link set lo up`;
    machine.holder = spawn('unshare', ['-nm', 'sh', '-c', `${setUp} && echo up && exec sleep infinity`], {
      stdio: ['ignore', 'pipe', 'inherit'],
      detached: true,
    });
    machine.#children.push(machine.holder);
    await once(machine.holder.stdout, 'data');
    return machine;
  }

  get pid() {
    return this.holder.pid;
  }

  #enter(command, cwd = this.directory) {
    return ['-t', String(this.pid), '-n', '-m', `--wdns=${cwd}`, ...command];
  }

  /** Returns the file's path. */
  write(name, content, options) {
    const path = join(this.directory, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content, options);
    return path;
  }

  /** For setting up: throws when the script fails. */
  shell(script, input) {
    return execFileSync('nsenter', this.#enter(['sh', '-ec', script]), {
      input,
      encoding: 'utf8',
      env: BASE_ENV,
    });
  }

  spawn(command, { env, cwd } = {}) {
    const child = spawn('nsenter', this.#enter(command, cwd), {
      env: { ...BASE_ENV, ...env },
      detached: true,
    });
    this.#children.push(child);
    return child;
  }

  async run(command, options) {
    const child = this.spawn(command, options);
    child.stdin.end();
    const [stdout, stderr, [exitCode]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'exit'),
    ]);
    return { exitCode, stdout, stderr };
  }

  /** Resolves once the daemon has logged `ready`. */
  daemon(command, ready, options) {
    const child = this.spawn(command, options);
    const daemon = { log: '', pid: child.pid, stop: () => end(child) };
    return new Promise((resolve, reject) => {
      const read = (chunk) => ready.test((daemon.log += chunk)) && resolve(daemon);
      child.stdout.on('data', read);
      child.stderr.on('data', read);
      child.once('close', () => reject(new Error(`${command[0]} ended:\n${daemon.log}`)));
    });
  }

  end(child) {
    return end(child);
  }

  stop() {
    return Promise.all(this.#children.map(end));
  }
}

async function end(child) {
  if (child.exitCode !== null || child.signalCode !== null) return;
  const exited = once(child, 'exit');
  try {
    process.kill(-child.pid, 'SIGKILL');
  } catch (error) {
    // It ended by itself a moment ago.
    if (error.code !== 'ESRCH') throw error;
  }
  await exited;
}
