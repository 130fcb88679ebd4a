// The Ignition config for a live boot. It lets the config's SSH keys log in as core, and does nothing else.
import { LIVE_USER } from '../cluster/nodes/live-boot.js';
import { READ_BY_ALL } from '../formats/boot/ignition.js';
import { containsPrivateKey, sshKeysAndComments, sshKeyTypes } from '../formats/ssh-key.js';
import { distinct } from '../util/lists.js';
import { lineOf, type Located } from '../util/location.js';
import { UserError } from '../util/user-error.js';

export interface LiveIgnition {
  ignition: { version: string };
  passwd: { users: { name: string; sshAuthorizedKeys: string[] }[] };
}

/** Never quotes the value, which may be a secret. */
function whyUnusable(sshKey: string): string | undefined {
  if (containsPrivateKey(sshKey)) return 'sshKey contains a private key';
  const types = sshKeyTypes(sshKey);
  if (types.length === 0) return 'sshKey is missing, empty or a placeholder';
  const index = types.indexOf(undefined);
  return index < 0 ? undefined : `key ${index + 1} of sshKey is not a complete OpenSSH public key`;
}

/** Only the comments go through `clean`: a key is public, and would not work with a part of it masked. */
export function liveIgnition(
  { value: { sshKey = '' }, locate }: Located<{ sshKey?: string }>,
  clean: (comment: string) => string,
): LiveIgnition {
  const why = whyUnusable(sshKey);
  if (why)
    throw new UserError(
      `${lineOf(locate('sshKey'))}: The Ignition config needs a public key to log in with, but ${why}. Paste the whole line from the .pub file.`,
    );
  const keys = sshKeysAndComments(sshKey).map(({ key, comment }) => `${key} ${clean(comment)}`.trim());
  return {
    ignition: { version: READ_BY_ALL },
    // Ignition refuses a key that is listed twice.
    passwd: { users: [{ name: LIVE_USER, sshAuthorizedKeys: distinct(keys) }] },
  };
}
