// What lb.config's judges have in common.
import type { Finding, FindingBody, Location } from '../../../src/built-in.js';
import { lineOf } from '../../../src/model/location.js';
import type { Entrance } from '../../../src/model/haproxy-routes.js';
import { distinct, groupBy } from '../../../src/model/lists.js';
import { quote } from '../../shared/commands.js';
import { list } from '../../shared/words.js';

/** Something wrong or unknown at one entrance. Faults with the same code and words are one. */
export interface Fault extends FindingBody {
  entrance: Entrance;
  /** Absent for a fault of the listener, which is named as the live checks name it. */
  target?: string;
  /** What follows "Port 6443" or "Ports 6443 and 22623", with a verb that suits both. */
  message: string;
}

export function targetOf({ host, port }: Entrance): string {
  return `${host}:${port}`;
}

export function doubt(entrance: Entrance, message: string, location?: Location): Fault {
  return {
    entrance,
    status: 'skip',
    unverified: true,
    message: `could not be settled: ${message}`,
    location,
  };
}

function showLines(locations: Location[]): string | undefined {
  const [first] = locations;
  const lines = distinct(locations.flatMap(({ line }) => line ?? []));
  return first && lines.length > 0
    ? `sed -n '${lines.map((line) => `${line}p`).join(';')}' ${quote(first.file)}`
    : undefined;
}

export function gather(faults: Fault[]): Finding[] {
  return [...groupBy(faults, ({ code, message }) => `${code} ${message}`).values()].flatMap((alike) => {
    const [{ entrance, ...first }] = alike;
    const byPort = [...groupBy(alike, (each) => String(each.entrance.port))];
    const ports = byPort.map(([port]) => port);
    const places = alike.flatMap(({ location }) => location ?? []);
    const others = distinct(places.map(lineOf)).slice(1);
    const evidence = [...(first.evidence ?? []), ...others.map((line) => `Also at ${line}.`)];
    const finding: Finding = {
      ...first,
      target: first.target ?? targetOf(entrance),
      message: `${ports.length > 1 ? 'Ports' : 'Port'} ${list(ports)} ${first.message}`,
      evidence: evidence.length > 0 ? evidence : undefined,
      reproduce: first.status === 'skip' ? undefined : showLines(places),
    };
    if (first.target || first.status !== 'problem') return [finding];
    // The live check of each further port waits on its own target.
    const dependsOn: Finding['dependsOn'] = [{ check: 'lb.config', target: finding.target }];
    return [
      finding,
      ...byPort.slice(1).map(([, [each]]) => ({ ...finding, target: targetOf(each.entrance), dependsOn })),
    ];
  });
}
