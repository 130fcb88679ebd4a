import { defineBuiltIn } from '../../src/built-in.js';
import { configFindings } from './lib/config-findings.js';
import { step } from '../shared/words.js';

function pullSecretFault(text: string): string | undefined {
  // The installer does not decode it, but the nodes must.
  if (/"auth": ?"[^" ]+ /.test(text))
    return 'has a space inside an "auth" value, as wrapping it over two lines leaves';
  let auths: unknown;
  try {
    auths = (JSON.parse(text) as { auths?: unknown } | null)?.auths;
  } catch {
    return 'is not valid JSON';
  }
  if (!(auths instanceof Object) || Array.isArray(auths) || Object.keys(auths).length === 0)
    return 'has no registry under "auths"';
  const index = Object.values(auths).findIndex(
    (entry) => !(entry instanceof Object && ('auth' in entry || 'credsStore' in entry)),
  );
  return index < 0 ? undefined : `lacks "auth" in entry ${index + 1} under "auths"`;
}

/** The type of a line in authorized_keys format, if its key is whole and of that type. */
function keyType(line: string): string | undefined {
  const [, type, encoded = ''] =
    /(?:^|\s)((?:ssh|ecdsa|sk)-[\w@.-]+)\s+([A-Za-z0-9+/]+=*)(?:\s|$)/.exec(line) ?? [];
  const blob = Buffer.from(encoded, 'base64');
  const fields: Buffer[] = [];
  let offset = 0;
  while (offset + 4 <= blob.length)
    fields.push(blob.subarray(offset + 4, (offset += 4 + blob.readUInt32BE(offset))));
  const isWhole = type?.includes('-cert-') || (offset === blob.length && fields.length > 1);
  return isWhole && encoded.length % 4 === 0 && fields[0]?.toString() === type ? type : undefined;
}

export default defineBuiltIn({
  id: 'config.credentials',
  title: 'The pull secret and the SSH key are well formed',
  consequence: 'The installer refuses the file.',
  offline: true,
  explain: {
    does: "Parses the pull secret and each SSH key. With fips, the first key must be RSA or ECDSA. OKD's dummy pull secret is fine.",
    fix: 'Paste the pull secret as one quoted line, and the key from the .pub file.',
    waive: 'Never: the installer applies the same rules.',
  },
  symptoms: [
    {
      pattern: /(pullSecret|sshKey): (Invalid|Required) value|into .{0,40}imagePullSecret/,
      cause: 'The pull secret or the SSH key is malformed.',
      likelihood: 'likely',
    },
  ],
  run({ cluster }) {
    const { fail, orPass } = configFindings(cluster);
    const { pullSecret, sshKey = '', fips } = cluster.config;
    const fault = pullSecret && pullSecretFault(pullSecret);
    if (fault)
      fail(
        'pullSecret',
        'bad-pull-secret',
        `The pull secret ${fault}.`,
        'Paste it again whole, as one line in single quotes.',
      );
    const types = sshKey
      .split('\n')
      .filter((line) => /^\s*[^#\s]/.test(line))
      .map(keyType);
    if (sshKey.includes('PRIVATE KEY'))
      fail(
        'sshKey',
        'private-key',
        'sshKey holds a private key.',
        'Use the .pub file instead, and replace the key if this config has been shared.',
      );
    else if (types.includes(undefined)) {
      fail(
        'sshKey',
        'bad-ssh-key',
        `Key ${types.indexOf(undefined) + 1} of sshKey is not a whole OpenSSH public key.`,
        'Paste the one line of the .pub file.',
      );
    } else if (fips && types[0] && !/^(ssh-rsa|ecdsa-sha2-nistp\d+)$/.test(types[0])) {
      fail(
        'sshKey',
        'fips-key',
        `With fips, the key must be RSA or ECDSA, and it is ${types[0]}.`,
        step('Make another:', 'ssh-keygen -t ecdsa -b 521'),
      );
    }
    return orPass('pullSecret', 'The pull secret and any SSH key are well formed.');
  },
});
