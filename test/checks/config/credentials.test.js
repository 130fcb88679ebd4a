import { offline, sets } from '../../support/configs.js';
import { testCases } from '../../support/cases.js';
import { installConfig } from '../../support/sites.js';

const { sshKey: KEY, pullSecret: SECRET } = installConfig();
const keyFails = (code) => [`fail config.credentials sshKey ${code}`];

describe('config.credentials', () => {
  testCases(offline, [
    ...['{"auths":', '{"auths":{}}', '{"auths":{"example.com":"x"}}', '{"auths":{"example.com":{}}}'].map(
      (pullSecret) => ({
        when: `fails the pull secret ${pullSecret}`,
        change: sets({ pullSecret }),
        finds: ['fail config.credentials pullSecret bad-pull-secret'],
      }),
    ),
    {
      when: "passes OKD's dummy",
      change: sets({ pullSecret: '{"auths":{"fake":{"auth":"aWQ6cGFzcwo="}}}' }),
      finds: [],
    },
    ...[
      'tester:invented',
      btoa('invented-token'),
      'REPLACE_BASE64',
      'xxxxOjox',
      btoa('<user>:<password>'),
    ].map((auth) => ({
      when: `fails the auth ${auth}`,
      change: sets({ pullSecret: JSON.stringify({ auths: { 'quay.io': { auth } } }) }),
      finds: ['fail config.credentials pullSecret bad-auth'],
    })),
    {
      when: 'passes entries that hold no login on purpose',
      change: sets({
        pullSecret:
          '{"auths":{"fake":{"auth":"bar"},"a.example.com":{"auth":""},"b.example.com":{"credsStore":"pass"}}}',
      }),
      finds: [],
    },
    {
      when: 'passes JSON on several lines',
      change: sets({ pullSecret: JSON.stringify(JSON.parse(SECRET), null, 2) }),
      finds: [],
    },
    {
      when: 'fails an auth value that was wrapped',
      change: sets({ pullSecret: SECRET.replace('ZXhh', 'ZX hh') }),
      finds: ['fail config.credentials pullSecret bad-pull-secret'],
    },
    { when: 'passes without a key', change: sets({ sshKey: undefined }), finds: [] },
    { when: 'passes two keys', change: sets({ sshKey: `${KEY}\n${KEY}\n` }), finds: [] },
    {
      when: 'fails a key that is cut short',
      change: sets({ sshKey: KEY.slice(0, 60) }),
      finds: keyFails('bad-ssh-key'),
    },
    {
      when: 'fails a private key',
      change: sets({ sshKey: '-----BEGIN OPENSSH PRIVATE KEY-----\ninvented\n' }),
      finds: keyFails('private-key'),
    },
    { when: 'fails Ed25519 with FIPS', change: sets({ fips: true }), finds: keyFails('fips-key') },
  ]);
});
