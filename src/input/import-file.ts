import { pathToFileURL } from 'node:url';

/** Cached code cannot use import(), so the command's bundle is handed this function in place of a copy. */
export function importFile(path: string): Promise<{ default?: unknown }> {
  return import(pathToFileURL(path).href) as Promise<{ default?: unknown }>;
}
