// Keeps accounts from being locked: a server often asks a directory, which counts the failures.

/** With these statuses, a server or its gateway says that it did not look at the login. */
export const LOGIN_NOT_READ = [429, 502, 503];

export interface Login<Failure> {
  /** The server and the credential. */
  id: unknown[];
  /** Tells apart the ways to the server, of which one may be shut and another open. */
  way?: unknown[];
  /** For a password that several servers may check in one directory: how often it may fail at all of them. */
  shared?: { password: string; failures: number; heldBack: Failure };
}

/** `used`: rejected or never answered, which holds for the run. `unreached` holds for one way, in one round. */
export type LoginResult<Value, Failure> =
  ['accepted' | 'undecided', Value | Failure] | ['used' | 'unreached', Failure];

export type SpentLogins<Failure> = Map<string, { account: string; failure: Failure }>;

/** One round's logins of one kind. Until a login is accepted, each request is a trial that others wait for. */
export class LoginGuard<Failure> {
  readonly #accepted = new Set<string>();
  readonly #unreached = new Map<string, Failure>();
  readonly #trials = new Map<Promise<unknown>, string>();

  constructor(private readonly used: SpentLogins<Failure>) {}

  /** What `attempt` gives, or without calling it, the failure that an earlier one met. */
  async send<Value>(
    { id, way, shared }: Login<Failure>,
    attempt: (isTrial: boolean) => Promise<LoginResult<Value, Failure>>,
  ): Promise<Value | Failure> {
    const [key, wayKey] = [JSON.stringify(id), JSON.stringify([id, way])];
    const account = shared?.password ?? key;
    const record = ([verdict, result]: LoginResult<Value, Failure>): Value | Failure => {
      if (verdict === 'accepted') this.#accepted.add(key);
      if (verdict === 'unreached') this.#unreached.set(wayKey, result);
      if (verdict === 'used') this.used.set(key, { account, failure: result });
      return result;
    };
    for (;;) {
      const known = this.used.get(key)?.failure ?? this.#unreached.get(wayKey);
      if (known) return known;
      if (this.#accepted.has(key)) return record(await attempt(false));
      const failed = [...this.used.values()].filter((each) => each.account === account).length;
      if (shared && failed >= shared.failures) return shared.heldBack;
      // Any trial under way may yet fail.
      const others = [...this.#trials].flatMap(([trial, its]) => (its === account ? [trial] : []));
      if (failed + others.length < (shared?.failures ?? 1)) break;
      await Promise.race(others);
    }
    const trial = attempt(true).then(record);
    const ended: Promise<unknown> = Promise.allSettled([trial]).then(() => this.#trials.delete(ended));
    this.#trials.set(ended, account);
    return trial;
  }
}
