import type { Cluster, Finding, Location } from '../../../src/built-in.js';
import { isBelow } from '../../../src/model/releases.js';

export type Judgement = (
  place: string | Location,
  code: string,
  message: string,
  fix: string,
  more?: Partial<Finding>,
) => void;

export interface ConfigFindings {
  fail: Judgement;
  warn: Judgement;
  /** What was found, or a pass when nothing was. */
  orPass(this: void, target: string, message: string): Finding[];
}

/** Collects findings whose target is a config path. */
export function configFindings(cluster: Cluster): ConfigFindings {
  const findings: Finding[] = [];
  const add =
    (status: 'fail' | 'warn'): Judgement =>
    (place, code, message, fix, more) => {
      const location = typeof place === 'string' ? cluster.locate(place) : place;
      findings.push({ status, target: location.path, location, code, message, fix, ...more });
    };
  return {
    fail: add('fail'),
    warn: add('warn'),
    orPass: (target, message) => (findings.length > 0 ? findings : [{ status: 'pass', target, message }]),
  };
}

/** Undefined when the version is unknown. */
export function isAtLeast({ openshiftVersion }: Cluster, version: string): boolean | undefined {
  return openshiftVersion === undefined ? undefined : !isBelow(openshiftVersion, version);
}

/** The value at a path such as `platform.vsphere.vcenters[0].user`. */
export function valueAt({ config }: Cluster, path: string): unknown {
  return (path.match(/[^.[\]]+/g) ?? []).reduce<unknown>(
    (parent, key) => (parent as Record<string, unknown> | undefined)?.[key],
    config,
  );
}
