// Looks names up as any program on this machine does, through getaddrinfo.
import { spawn, type ChildProcess } from 'node:child_process';

/** Runs in a child process, since `dns.lookup` cannot be cancelled and holds up even `process.exit()`. */
export const LOOKUP_PROGRAM = `
  const { lookup } = process.getBuiltinModule('node:dns');
  process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
  process.on('message', (name) => lookup(name, { all: true }, (error, found = []) => {
    process.send({ name, code: error?.code, addresses: found.map((each) => each.address) });
  }));
`;

interface Answer {
  name: string;
  code?: string;
  addresses: string[];
}

interface Waiter {
  resolve(addresses: string[] | undefined): void;
  reject(error: Error): void;
}

export class SystemLookup {
  #child?: ChildProcess;
  readonly #waiting = new Map<string, Waiter>();

  lookup(name: string): Promise<string[] | undefined> {
    return new Promise((resolve, reject) => {
      this.#waiting.set(name, { resolve, reject });
      (this.#child ??= this.#start()).send(name);
    });
  }

  close(): void {
    this.#child?.removeAllListeners('exit').kill('SIGKILL');
    this.#child = undefined;
    this.#waiting.clear();
  }

  #start(): ChildProcess {
    const child = spawn(process.execPath, ['--eval', LOOKUP_PROGRAM], {
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      // Node.js gives lookups half of its threads. The child needs no certificates, and loading them is slow.
      env: {
        ...process.env,
        UV_THREADPOOL_SIZE: '256',
        NODE_OPTIONS: undefined,
        NODE_EXTRA_CA_CERTS: undefined,
      },
    });
    const fail = (error: Error): void => this.#waiting.forEach((waiter) => waiter.reject(error));
    child.on('error', fail);
    child.on('exit', () => fail(new Error("The process that makes this host's name lookups ended.")));
    child.on('message', ({ name, code, addresses }: Answer) => {
      this.#waiting.get(name)?.resolve(code === 'EAI_AGAIN' ? undefined : addresses);
      this.#waiting.delete(name);
    });
    return child;
  }
}
