// The findings of lb.config that would explain where a live listener leads.
import type { Cause, Context } from '../../../src/built-in.js';
import { targetOf } from './config-judges.js';
import { entrancesIn } from './config-listeners.js';

/** By the listener's port. lb.config names a listener, its frontend, its pool or a server line. */
export async function causesInFile(context: Context): Promise<(port: number) => Cause[]> {
  const file = context.siteFiles.haproxy;
  const entrances = file ? await entrancesIn(context, file) : [];
  return (port) =>
    entrances
      .filter((entrance) => entrance.port === port)
      .flatMap((entrance) => {
        const { frontend, backend } = entrance.way ?? {};
        const lines = backend?.members.map(({ location }) => location.path) ?? [];
        return [targetOf(entrance), frontend?.name, backend?.name, ...lines];
      })
      .flatMap((target): Cause[] => (target ? [{ check: 'lb.config', target }] : []));
}
