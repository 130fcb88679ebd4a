import { distance } from 'fastest-levenshtein';

function stem(key: string): string {
  return key.toLowerCase().replace(/[_-]/g, '').replace(/ies$/, 'y').replace(/s$/, '');
}

/** Names that a mirror manifest or the old vSphere layout has for a field. */
const OTHER_NAMES: Record<string, string> = {
  imagedigestmirror: 'imageDigestSources',
  repositorydigestmirror: 'imageContentSources',
  username: 'user',
};

/** The field that a key was probably meant to be. */
export function nearMiss(key: string, fields: string[]): string | undefined {
  const allowed = key.length >= 9 ? 2 : key.length >= 5 ? 1 : 0;
  const gap = (field: string): number =>
    OTHER_NAMES[stem(key)] === field ? 0 : distance(stem(key), stem(field));
  return key.length > 60
    ? undefined
    : fields.filter((field) => gap(field) <= allowed).sort((a, b) => gap(a) - gap(b))[0];
}
