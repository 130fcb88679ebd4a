// Applies the settings' waivers to results.
import type { Settings, Waiver } from '../config/settings.js';
import type { Result } from '../results/report.js';
import type { Located } from '../util/location.js';
import { isNamed } from './select.js';

export class Waivers {
  readonly #waivers: Waiver[];
  readonly #today: string;

  constructor(
    private readonly settings: Located<Settings>,
    now: Date,
  ) {
    this.#waivers = settings.value.waivers ?? [];
    this.#today = now.toISOString().slice(0, 10);
  }

  covering(finding: { check: string; target: string }): Waiver | undefined {
    return this.#waivers.find((waiver) => matches(waiver, finding) && !this.#hasExpired(waiver));
  }

  /** A waiver covers problems and what is unverified, but not a check that broke. */
  apply(result: Result, isUnverified: boolean): Result {
    const { status } = result;
    if (status === 'error' || (status !== 'fail' && status !== 'warn' && !isUnverified)) return result;
    const waiver = this.covering(result);
    if (waiver) {
      const note = `Waived${waiver.expires ? ` until ${waiver.expires}` : ''}: ${waiver.reason}`;
      return { ...result, status: 'waived', message: `${result.message} ${note}` };
    }
    const expired = this.#waivers.find((each) => matches(each, result));
    return expired
      ? { ...result, message: `${result.message} Its waiver expired on ${expired.expires}.` }
      : result;
  }

  /** A warning for each waiver that matches nothing. There is none while its check is unverified, since it may yet match. */
  unused(results: Result[], unverified: { check: string }[]): Result[] {
    return this.#waivers.flatMap((waiver, index): Result[] => {
      const isUsed = results.some(
        (result) => ['fail', 'warn', 'waived'].includes(result.status) && matches(waiver, result),
      );
      if (isUsed || unverified.some(({ check }) => isNamed(check, [waiver.check]))) return [];
      const location = this.settings.locate(`waivers[${index}]`);
      const message = `The waiver for ${waiver.check}${waiver.target ? ` on ${waiver.target}` : ''} matches no failure or warning.`;
      const fix = 'Remove it, or give it the check and target that the report shows.';
      return [
        {
          check: 'waivers.unused',
          status: 'warn',
          target: location.path,
          message,
          code: 'unused-waiver',
          fix,
          location,
        },
      ];
    });
  }

  #hasExpired({ expires }: Waiver): boolean {
    return expires !== undefined && expires < this.#today;
  }
}

function matches(waiver: Waiver, { check, target }: { check: string; target: string }): boolean {
  return isNamed(check, [waiver.check]) && (waiver.target === undefined || waiver.target === target);
}
