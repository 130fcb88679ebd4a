// Sends a wrong login only once. A server often asks a directory such as LDAP, which counts failures and locks the account.

/** With these statuses, a server or its gateway says that it did not look at the login. */
export const LOGIN_NOT_READ = [429, 502, 503];

export interface Login<Failure> {
  /** The server and the credential. */
  id: unknown[];
  /** Tells apart the network paths to the server, since one may be blocked and another open. */
  path?: unknown[];
  /** For a password that several servers may check in one directory: how often it may fail at all of them together. */
  shared?: { password: string; failures: number; heldBack: Failure };
}

/**
 * `used`: the login was rejected or never answered, and is not sent again in this run.
 * `unreached`: the server was not reached, and that path is not tried again in this round.
 */
export type LoginResult<Value, Failure> =
  | [verdict: 'accepted' | 'undecided', result: Value | Failure]
  | [verdict: 'used' | 'unreached', result: Failure];

/** The logins that are not sent again, each with the failure that it met. */
export type SpentLogins<Failure> = Map<string, { account: string; failure: Failure }>;

/** One round's logins of one kind. Until a login is accepted, each request is a trial that the others wait for. */
export class LoginGuard<Failure> {
  readonly #accepted = new Set<string>();
  readonly #unreached = new Map<string, Failure>();
  /** Each trial under way, with its account. */
  readonly #trials = new Map<Promise<unknown>, string>();

  constructor(private readonly spent: SpentLogins<Failure>) {}

  /** Gives the result of `attempt`. If an earlier attempt failed, gives that failure and sends nothing. */
  async send<Value>(
    { id, path, shared }: Login<Failure>,
    attempt: (isTrial: boolean) => Promise<LoginResult<Value, Failure>>,
  ): Promise<Value | Failure> {
    const key = JSON.stringify(id);
    const pathKey = JSON.stringify([id, path]);
    const account = shared?.password ?? key;
    const allowedFailures = shared?.failures ?? 1;
    const record = ([verdict, result]: LoginResult<Value, Failure>): Value | Failure => {
      if (verdict === 'accepted') this.#accepted.add(key);
      if (verdict === 'unreached') this.#unreached.set(pathKey, result);
      if (verdict === 'used') this.spent.set(key, { account, failure: result });
      return result;
    };
    for (;;) {
      const known = this.spent.get(key)?.failure ?? this.#unreached.get(pathKey);
      if (known) return known;
      if (this.#accepted.has(key)) return record(await attempt(false));
      const failures = [...this.spent.values()].filter((each) => each.account === account).length;
      if (shared && failures >= allowedFailures) return shared.heldBack;
      // Each trial under way may still fail, so it counts against the account too.
      const trials = [...this.#trials.keys()].filter((trial) => this.#trials.get(trial) === account);
      if (failures + trials.length < allowedFailures) break;
      await Promise.race(trials);
    }
    const trial = attempt(true).then(record);
    const ended: Promise<unknown> = Promise.allSettled([trial]).then(() => this.#trials.delete(ended));
    this.#trials.set(ended, account);
    return trial;
  }
}
