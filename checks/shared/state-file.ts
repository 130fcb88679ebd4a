import type { Context } from '../../src/built-in.js';

/** The installer has accepted the copy in its state file, and has put old fields beside the new in it. */
export function isUsersOwnFile({ install }: Context): boolean {
  return !install.locate('apiVersion').file.endsWith('state.json');
}
