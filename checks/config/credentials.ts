import { defineBuiltIn, type Context } from '../../src/built-in.js';
import { entriesWithoutLogin, whyMalformed } from '../../src/formats/pull-secret.js';
import { sshKeyTypes } from '../../src/formats/ssh-key.js';
import { orPass } from '../shared/findings.js';
import { list, step } from '../shared/words.js';
import { applyRules, codesOf, type Rule } from './lib/rules.js';

function hasPrivateKey({ cluster }: Context): boolean {
  return (cluster.config.sshKey ?? '').includes('PRIVATE KEY');
}

const RULES: Rule[] = [
  {
    code: 'bad-pull-secret',
    source: 'installer: validate.ImagePullSecret',
    find({ cluster: { config } }) {
      const why = config.pullSecret && whyMalformed(config.pullSecret);
      if (!why) return undefined;
      return {
        at: 'pullSecret',
        message: `The pull secret ${why}.`,
        fix: 'Paste it again whole, as one line in single quotes.',
      };
    },
  },
  {
    code: 'bad-auth',
    source: 'containers/image: decodeDockerAuth',
    consequence:
      'The installer accepts it, but the nodes cannot read the pull secret or log in to that registry.',
    fix: step('Use what this prints:', "printf '%s' 'USER:PASSWORD' | base64 -w0"),
    find({ cluster }) {
      const { pullSecret = '' } = cluster.config;
      const entries = whyMalformed(pullSecret) ? [] : entriesWithoutLogin(pullSecret).map(String);
      const message = `In the pull secret, "auth" is not base64 of a real user:password in entry ${list(entries)} under "auths".`;
      return entries.length > 0 && { at: 'pullSecret', message };
    },
  },
  {
    code: 'private-key',
    source: 'installer: validate.SSHPublicKey',
    find: (context) =>
      hasPrivateKey(context) && {
        at: 'sshKey',
        message: 'sshKey holds a private key.',
        fix: 'Use the .pub file instead, and replace the key if this config has been shared.',
      },
  },
  {
    code: 'bad-ssh-key',
    source: 'installer: validate.SSHPublicKey',
    when: (context) => !hasPrivateKey(context),
    find({ cluster }) {
      const index = sshKeyTypes(cluster.config.sshKey ?? '').indexOf(undefined);
      if (index < 0) return undefined;
      return {
        at: 'sshKey',
        message: `Key ${index + 1} of sshKey is not a whole OpenSSH public key.`,
        fix: 'Paste the one line of the .pub file.',
      };
    },
  },
  {
    code: 'fips-key',
    source: 'installer: validateFIPSconfig',
    when: (context) => Boolean(context.cluster.config.fips) && !hasPrivateKey(context),
    find({ cluster }) {
      const types = sshKeyTypes(cluster.config.sshKey ?? '');
      const [first] = types;
      if (!first || types.includes(undefined) || /^(ssh-rsa|ecdsa-sha2-nistp\d+)$/.test(first))
        return undefined;
      return {
        at: 'sshKey',
        message: `With fips, the key must be RSA or ECDSA, and it is ${first}.`,
        fix: step('Make another:', 'ssh-keygen -t ecdsa -b 521'),
      };
    },
  },
];

export default defineBuiltIn({
  id: 'config.credentials',
  title: 'The pull secret and the SSH key are well formed',
  consequence: 'The installer refuses the file.',
  offline: true,
  codes: codesOf(RULES),
  explain: {
    does: "Parses the pull secret and each SSH key, and fails an auth that is a placeholder or is not base64 of user:password. With fips, the first key must be RSA or ECDSA. OKD's dummy pull secret is fine.",
    fix: 'Paste the pull secret as one quoted line, and the key from the .pub file.',
    waive: 'Never. Remove the entry of a registry that nothing pulls from.',
  },
  run: (context) =>
    orPass(applyRules(RULES, context), 'pullSecret', 'The pull secret and any SSH key are well formed.'),
});
