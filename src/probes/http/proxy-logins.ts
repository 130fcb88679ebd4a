import { setTimeout as sleep } from 'node:timers/promises';
import type { ProxyServer } from '../../model/proxy-rules.js';
import type { RejectedLogins } from '../host.js';
import { memoize } from '../memo.js';
import type { RoutedRequest } from './attempt.js';
import type { ExplainedFailure } from './failures.js';
import type { Outcome } from './send.js';

/** How long a request whose server may rightly be silent leaves the trial of a login to another. */
const GIVE_WAY_MS = 300;

interface Login {
  isAccepted: boolean;
  /** Settles when every trial so far has ended. */
  trials: Promise<unknown>;
  firstTrialEnded: Promise<void>;
  onTrialEnded(): void;
  /** Why the proxy could not be reached, for each way to it. */
  unreached: Map<string, ExplainedFailure>;
}

function unknownOutcome(what: string): ExplainedFailure {
  const detail = `${what}, so its login counts as used and is not sent again`;
  return { kind: 'untried', at: 'proxy', detail, login: 'unknown' };
}

/**
 * Lets one request at a time try a proxy's credentials until they are accepted: proxies often check
 * against a directory that locks the account after a few failures.
 */
export class ProxyLogins {
  readonly #loginFor = memoize<[key: string], Login>(() => {
    let onTrialEnded = (): void => {};
    const firstTrialEnded = new Promise<void>((resolve) => (onTrialEnded = resolve));
    return {
      isAccepted: false,
      trials: Promise.resolve(),
      firstTrialEnded,
      onTrialEnded,
      unreached: new Map(),
    };
  });

  constructor(private readonly used: RejectedLogins) {}

  /** `vantage` tells apart the places that the proxy is reached from. */
  async guard(
    request: RoutedRequest & { proxy: ProxyServer },
    vantage: string,
    send: (request: RoutedRequest) => Promise<Outcome>,
  ): Promise<Outcome> {
    const { proxy, options } = request;
    if (!proxy.credentials) return send(request);
    const key = JSON.stringify([proxy.host, proxy.port, proxy.credentials]);
    const [login, way] = [this.#loginFor(key), `${vantage} ${proxy.scheme}`];
    const markUsed = (failure: ExplainedFailure): Outcome => {
      this.used.set(key, JSON.stringify(failure));
      return { failure };
    };

    const trial = async (): Promise<Outcome | undefined> => {
      const used = this.used.get(key);
      const known = used ? (JSON.parse(used) as ExplainedFailure) : login.unreached.get(way);
      if (known) return { failure: known };
      if (login.isAccepted) return undefined;
      markUsed(unknownOutcome('the proxy did not answer'));
      const outcome = await send({ ...request, options: { ...options, brief: false }, triesProxyLogin: true })
        // Only a local error is thrown, before anything is sent.
        .finally(() => this.used.delete(key));
      const { failure } = outcome;
      if (failure?.login === 'refused') return markUsed(failure);
      if (failure?.at === 'tunnel' && !failure.status) return markUsed(unknownOutcome(failure.detail));
      if (failure?.kind === 'untried') return outcome;
      if (failure?.at === 'proxy') login.unreached.set(way, failure);
      // A proxy may deny a host before it looks at the login.
      else login.isAccepted = failure?.status !== 403;
      return outcome;
    };

    if (options.brief || options.insecure) await Promise.race([login.firstTrialEnded, sleep(GIVE_WAY_MS)]);
    const tried = login.trials.then(trial);
    login.trials = Promise.allSettled([tried]).then(() => login.onTrialEnded());
    const outcome = (await tried) ?? (await send(request));
    return outcome.failure?.login === 'refused' ? markUsed(outcome.failure) : outcome;
  }
}
