import assert from 'node:assert/strict';
import { testCases } from '../../support/cases.js';
import {
  connected,
  disconnected,
  intercepts,
  MIRROR,
  MIRROR_LOGIN,
  pullSecret,
} from '../../support/registries.js';

const fails = (code, target = MIRROR) => [`fail registry.auth ${target} ${code}`];
const secret =
  (entries) =>
  ({ config }) =>
    (config.pullSecret = pullSecret(entries));
const loginsSent =
  (count) =>
  ({ log }) =>
    assert.equal(log.web.filter(({ headers }) => headers.authorization).length, count);

describe('registry.auth', () => {
  for (const scheme of ['basic', 'bearer']) {
    describe(`with ${scheme}`, () => {
      const mirror = () => {
        const scenario = disconnected();
        scenario.registry.scheme = scheme;
        return scenario;
      };
      testCases(mirror, [
        { when: 'passes the right login', finds: [] },
        {
          when: 'fails a wrong one, which is sent once',
          wholeSite: true,
          change: secret({ [MIRROR]: 'puller:wrong' }),
          finds: fails('login-rejected'),
          blocks: ['registry.release'],
          also: loginsSent(1),
        },
        {
          when: 'fails an entry that lacks the port',
          change: secret({ 'mirror.example.com': MIRROR_LOGIN }),
          finds: fails('login-required'),
          blocks: ['registry.release'],
        },
      ]);
    });
  }

  testCases(disconnected, [
    {
      when: 'prefers the entry with the longest path',
      wholeSite: true,
      change: secret({ [MIRROR]: 'puller:wrong', [`${MIRROR}/ocp`]: MIRROR_LOGIN }),
      finds: [],
    },
    {
      when: 'takes an old URL-style key',
      change: secret({ [`https://${MIRROR}/v1/`]: MIRROR_LOGIN }),
      finds: [],
    },
    {
      when: 'ignores an entry without a colon',
      change: secret({ [MIRROR]: 'token' }),
      finds: ['fail config.credentials pullSecret bad-auth'],
      blocks: ['registry.auth', 'registry.release'],
    },
    ...[{ scheme: 'open' }, { scheme: 'bearer', isPublic: true }].map((more) => ({
      when: `passes a public ${more.scheme} mirror without an entry`,
      change(scenario) {
        Object.assign(scenario.registry, more);
        secret({ 'example.com': 'a:b' })(scenario);
      },
      finds: [],
    })),
  ]);

  testCases(connected, [
    {
      when: 'fails when quay.io rejects the secret',
      wholeSite: true,
      change: ({ registry }) => (registry.logins = []),
      finds: fails('login-rejected', 'quay.io:443'),
      blocks: ['registry.release'],
    },
    {
      when: 'fails that with no release known, too',
      change({ registry, settings }) {
        registry.logins = [];
        delete settings.releaseImage;
      },
      finds: fails('login-rejected', 'quay.io:443'),
    },
    {
      when: "warns when Red Hat's other registry rejects it",
      change(scenario) {
        scenario.registry.logins = ['a:right-password'];
        secret({ 'quay.io': 'a:right-password', 'registry.redhat.io': 'a:wrong' })(scenario);
      },
      finds: ['warn registry.auth registry.redhat.io:443 login-rejected'],
    },
    {
      when: 'is inconclusive when an OpenShift secret has nothing for quay.io, and no release is known',
      change(scenario) {
        secret({ 'registry.redhat.io': 'a:right-password' })(scenario);
        delete scenario.settings.releaseImage;
      },
      finds: ['inconclusive registry.auth quay.io:443 maybe-login-required'],
    },
    {
      when: 'fails that when the release is public, since its components are not',
      change(scenario) {
        scenario.registry.isPublic = true;
        secret({ 'registry.redhat.io': 'a:right-password' })(scenario);
      },
      finds: fails('maybe-login-required', 'quay.io:443'),
    },
    {
      when: "sends OKD's dummy secret nowhere",
      wholeSite: true,
      change(scenario) {
        secret({ fake: 'id:pass' })(scenario);
        delete scenario.settings.releaseImage;
      },
      finds: [],
      also: loginsSent(0),
    },
    {
      when: 'is inconclusive on a rate limit',
      change: intercepts(/auth/, (response) => response.writeHead(429).end()),
      finds: ['inconclusive registry.auth quay.io:443 rate-limited'],
      blocks: ['registry.release'],
    },
  ]);
});
