import { defineBuiltIn, type Context } from '../../src/built-in.js';
import { entriesWithoutLogin, whyMalformed } from '../../src/formats/pull-secret.js';
import { containsPrivateKey, sshKeyTypes } from '../../src/formats/ssh-key.js';
import { orPass } from '../shared/findings.js';
import { list, withLines } from '../shared/words.js';
import { applyRules, codesOf, type Rule } from './lib/rules.js';

function hasPrivateKey({ cluster }: Context): boolean {
  return containsPrivateKey(cluster.config.sshKey);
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
        fix: 'Paste the whole pull secret again, as one line in single quotes.',
      };
    },
  },
  {
    code: 'bad-auth',
    source: 'containers/image: decodeDockerAuth',
    consequence:
      'The installer accepts it, but the nodes cannot read the pull secret or log in to that registry.',
    fix: withLines('Set "auth" to the output of:', "printf '%s' 'USER:PASSWORD' | base64 -w0"),
    find({ cluster }) {
      const { pullSecret = '' } = cluster.config;
      const entries = whyMalformed(pullSecret) ? [] : entriesWithoutLogin(pullSecret).map(String);
      const message = `The pull secret has an "auth" that is not base64 of a real user:password, in entry ${list(entries)} under "auths".`;
      return entries.length > 0 && { at: 'pullSecret', message };
    },
  },
  {
    code: 'private-key',
    source: 'installer: validate.SSHPublicKey',
    find: (context) =>
      hasPrivateKey(context) && {
        at: 'sshKey',
        message: 'sshKey contains a private key.',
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
        message: `Key ${index + 1} of sshKey is not a complete OpenSSH public key.`,
        fix: 'Paste the whole line from the .pub file.',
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
        message: `sshKey has the type ${first}, but with fips it must be RSA or ECDSA.`,
        fix: withLines('Create a new key:', 'ssh-keygen -t ecdsa -b 521'),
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
    does: [
      "Parses pullSecret and each key in sshKey. OKD's dummy pull secret is accepted.",
      'Fails when the pull secret is malformed, or an "auth" in it is a placeholder or is not base64 of user:password.',
      'Fails when sshKey contains a private key, or a line that is not a complete OpenSSH public key.',
      'Fails when fips is set and the first key is not RSA or ECDSA.',
    ],
    fix: 'Paste the pull secret as one quoted line, and the key from the .pub file.',
    waive: 'Never. Remove the entry of a registry that nothing pulls from.',
  },
  run: (context) =>
    orPass(applyRules(RULES, context), 'pullSecret', 'The pull secret and any SSH key are well formed.'),
});
