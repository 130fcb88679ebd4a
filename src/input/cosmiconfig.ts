import { cosmiconfig } from 'cosmiconfig';
import { metaSearchPlaces } from 'cosmiconfig/dist/defaults.js';

// cosmiconfig would otherwise run ./.config/config.js and read package.json, as settings for itself.
// The bundle has its own copy of this list.
metaSearchPlaces.length = 0;

/**
 * The file in this very directory that has one of the names, even if it is empty.
 * cosmiconfig's own loaders are never used: they quote source lines in errors, and read 4.20 as 4.2.
 */
export async function search<T>(
  directory: string,
  searchPlaces: string[],
  parse: (path: string, text: string) => T | undefined,
): Promise<{ filepath: string; config?: T } | null> {
  return cosmiconfig('ocp-preflight', {
    searchPlaces,
    searchStrategy: 'none',
    ignoreEmptySearchPlaces: false,
    loaders: { '.yaml': parse, '.yml': parse, '.json': parse, noExt: parse },
  }).search(directory);
}
