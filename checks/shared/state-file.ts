import type { Context } from '../../src/built-in.js';

/**
 * False when the config was read from the installer's state file. The installer has already accepted that copy,
 * and has filled in both the deprecated fields and their successors.
 */
export function isUsersOwnFile({ install }: Context): boolean {
  return !install.locate('apiVersion').file.endsWith('state.json');
}
