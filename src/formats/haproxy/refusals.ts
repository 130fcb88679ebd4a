// What HAProxy refuses once it has read every line.
import { lineOf } from '../../util/location.js';
import type { HaproxyFile, HaproxySection, Refusal } from './types.js';

/** A frontend and a backend may share a name. */
function repeatedSections(sections: HaproxySection[]): Refusal[] {
  const seen = new Map<string, HaproxySection>();
  return sections.flatMap((section) => {
    const { kind, name, location } = section;
    const keys = (kind === 'listen' ? ['frontend', 'backend'] : [kind]).map((each) => `${each} ${name}`);
    const first = keys.map((key) => seen.get(key)).find(Boolean);
    if (first) return [{ cause: `${lineOf(first.location)} already has a section named ${name}`, location }];
    for (const key of keys) seen.set(key, section);
    return [];
  });
}

function ofServers({ servers }: HaproxySection, { skipsVerify }: HaproxyFile): Refusal[] {
  const labels = new Set<string>();
  return servers.flatMap((server): Refusal[] => {
    const { label, location, hasId, hasCaFile, checksOverTls, wrapper } = server;
    const isRepeated = !hasId && labels.has(label);
    if (!hasId) labels.add(label);
    if (isRepeated) return [{ cause: `two servers are named ${label}`, location, since: '2.0' }];
    const verifies = server.verify ? server.verify === 'required' : !skipsVerify;
    const cause = 'TLS to a server needs "verify none" or a ca-file';
    return (checksOverTls || wrapper === 'ssl') && verifies && !hasCaFile ? [{ cause, location }] : [];
  });
}

function ofChoices(frontend: HaproxySection, backends: Map<string, HaproxySection>): Refusal[] {
  const { defaultBackend, backendRules, mode } = frontend;
  const choices = backendRules.map(({ backend, location }) => ({ value: backend, location }));
  return [...choices, ...(defaultBackend ? [defaultBackend] : [])].flatMap(
    ({ value, location }): Refusal[] => {
      const backend = backends.get(value);
      if (!location || /[%$]/.test(value)) return [];
      if (!backend)
        return [
          { cause: `there is no backend ${value}`, location, uncertainty: 'Another file may have it.' },
        ];
      const isMismatch = mode?.value === 'http' && backend.mode?.value !== 'http';
      const cause = `${frontend.name} is in "mode http", and its backend ${value} is not`;
      return isMismatch && backend.unresolved.length === 0 ? [{ cause, location }] : [];
    },
  );
}

export function refusalsAcrossLines(file: HaproxyFile): Refusal[] {
  const sections = file.sections.filter(({ unresolved }) => unresolved.length === 0);
  const enabled = sections.filter(({ isDisabled }) => !isDisabled);
  const backends = new Map(
    file.sections.filter(({ kind }) => kind !== 'frontend').map((each) => [each.name, each]),
  );
  return [
    ...repeatedSections(sections),
    ...enabled.flatMap((section) => ofServers(section, file)),
    ...enabled.flatMap((section) => (section.kind === 'backend' ? [] : ofChoices(section, backends))),
  ];
}
