// Guesses which field an unknown key was meant to be.
import { distance } from 'fastest-levenshtein';

/** Ignores letter case, separators and plurals. */
function stem(key: string): string {
  return key.toLowerCase().replace(/[_-]/g, '').replace(/ies$/, 'y').replace(/s$/, '');
}

/** Names that other platforms, files and tools have for one thing. */
const SYNONYMS = [
  'imageDigestSources imageDigestMirrors',
  'imageContentSources repositoryDigestMirrors',
  'user username',
  'name hostname',
  'server vCenter',
  'computeCluster cluster',
  'datastore defaultDatastore',
  'macAddress bootMACAddress mac',
  'additionalNTPSources additionalNTPServers',
  'ipAddrs ipAddress ipAddresses addresses',
  'nameservers dns dnsServers',
  'cpus numCPUs vcpus',
  'memoryMB memoryMiB memory',
  'diskSizeGB diskSizeGiB sizeGiB sizeGB',
  'subnetUUIDs subnets',
].map((names) => names.split(' ').map(stem));

function typosAllowed({ length }: string): number {
  if (length >= 9) return 2;
  return length >= 5 ? 1 : 0;
}

/** The field that a key was probably meant to be. */
export function nearMiss(key: string, fields: string[]): string | undefined {
  if (key.length > 60) return undefined;
  const allowed = typosAllowed(key);
  const synonyms = SYNONYMS.find((names) => names.includes(stem(key)));
  const gap = (field: string): number =>
    synonyms?.includes(stem(field)) ? 0 : Math.min(distance(stem(key), stem(field)), distance(key, field));
  return fields.filter((field) => gap(field) <= allowed).sort((a, b) => gap(a) - gap(b))[0];
}

/** The field that a key is short for, as installDisk is for installationDisk. */
export function longForm(key: string, fields: string[]): string | undefined {
  const leftOut = (field: string): number => field.length - key.length;
  return fields.find(
    (field) =>
      leftOut(field) <= key.length && distance(key.toLowerCase(), field.toLowerCase()) === leftOut(field),
  );
}
