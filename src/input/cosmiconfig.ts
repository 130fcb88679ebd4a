import { extname } from 'node:path';
import { cosmiconfig, type Loader } from 'cosmiconfig';
import { metaSearchPlaces } from 'cosmiconfig/dist/defaults.js';

// cosmiconfig would otherwise run ./.config/config.js, as settings for itself. The bundle has its own copy of this list.
metaSearchPlaces.length = 0;

/** Its own loaders are never used: they quote source lines in errors, and read 4.20 as 4.2. */
export async function loadWith(loader: Loader, path: string): Promise<unknown> {
  const loaders = { [extname(path) || 'noExt']: loader };
  return (await cosmiconfig('ocp-preflight', { cache: false, searchPlaces: [], loaders }).load(path))?.config;
}
