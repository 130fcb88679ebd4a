import assert from 'node:assert/strict';
import { NEED_MIRROR } from '../../support/blocked.js';
import { testCases } from '../../support/cases.js';
import {
  disconnected,
  intercepts,
  MIRROR,
  MIRROR_ADDRESS,
  MIRROR_CA,
  MIRROR_LOGIN,
  pullSecret,
} from '../../support/registries.js';
import { RELEASE_REPOSITORY } from '../../support/release.js';
import { vsphereIpi } from '../../support/sites.js';

const fails = (code) => [`fail registry.mirror ${MIRROR} ${code}`];
const certificate =
  (more) =>
  ({ registry }) =>
    Object.assign(registry.certificate, more);

const SPARE = 'mirror.example.com:5001';
/** Lists a second server first, for each source. */
function addSpare({ config, servers }, server) {
  servers[MIRROR_ADDRESS][5001] = server;
  for (const { mirrors } of config.imageDigestSources) mirrors.unshift(mirrors[0].replace(MIRROR, SPARE));
}

describe('registry.mirror', () => {
  testCases(disconnected, [
    {
      when: 'passes a complete mirror, and no public name is even looked up',
      wholeSite: true,
      on: () => disconnected(vsphereIpi()),
      finds: [],
      also: ({ log }) =>
        assert.deepEqual(
          log.dns.filter(({ name }) => !/example\.com$|arpa$|^localhost$/.test(name)),
          [],
        ),
    },
    {
      when: 'fails when its name does not resolve',
      wholeSite: true,
      change: ({ records }) => delete records['mirror.example.com'],
      finds: fails('nxdomain'),
      blocks: NEED_MIRROR,
    },
    {
      when: 'fails when it refuses',
      change: ({ servers }) => (servers[MIRROR_ADDRESS][5000] = 'refused'),
      finds: fails('refused'),
      blocks: NEED_MIRROR,
    },
    {
      when: 'fails when it speaks no TLS',
      change: ({ registry }) => delete registry.certificate,
      finds: fails('not-tls'),
      blocks: NEED_MIRROR,
    },
    {
      when: 'fails an expired certificate',
      change: certificate({ expired: true }),
      finds: fails('expired'),
      blocks: NEED_MIRROR,
    },
    {
      when: 'fails a certificate with no SAN',
      change: certificate({ noSan: true }),
      finds: fails('no-san'),
      blocks: NEED_MIRROR,
    },
    {
      when: 'fails a certificate for another name',
      change: certificate({ names: ['other.example.com'] }),
      finds: fails('wrong-name'),
      blocks: NEED_MIRROR,
    },
    {
      when: 'fails a CA that only this host trusts, and sends it no login',
      wholeSite: true,
      change({ config, workstation }) {
        delete config.additionalTrustBundle;
        workstation.trusts.push(MIRROR_CA);
      },
      finds: fails('unknown-issuer'),
      blocks: NEED_MIRROR,
      says: /This host trusts it/,
      also: ({ log }) =>
        assert.deepEqual(
          log.web.filter(({ headers }) => headers.authorization),
          [],
        ),
    },
    {
      when: 'fails a web server that is no registry',
      change: intercepts(/./, (response) => response.writeHead(404).end()),
      finds: fails('not-a-registry'),
      blocks: NEED_MIRROR,
    },
    {
      when: 'warns of a dead mirror whose sources each have a working one',
      change: (site) => addSpare(site, 'refused'),
      finds: [`warn registry.mirror ${SPARE} refused`],
      blocks: ['registry.auth'],
      says: /The nodes can use mirror.example.com:5000 instead/,
    },
    {
      when: 'warns of a spare mirror that the pull secret has no entry for',
      change: (site) => addSpare(site, { ...site.registry }),
      finds: [`warn registry.auth ${SPARE} login-required`],
    },
    {
      when: 'fails a dead mirror that one source has no other for',
      change(site) {
        addSpare(site, 'refused');
        site.config.imageDigestSources[1].mirrors.pop();
      },
      finds: [`fail registry.mirror ${SPARE} refused`],
      blocks: NEED_MIRROR,
    },
    {
      when: 'fails two dead mirrors',
      change(site) {
        addSpare(site, 'refused');
        site.servers[MIRROR_ADDRESS][5000] = 'refused';
      },
      finds: [...fails('refused'), `fail registry.mirror ${SPARE} refused`],
      blocks: NEED_MIRROR,
    },
    ...Object.entries({ 'ocp/images': 'not-found', 'ocp/release': 'components-missing' }).map(
      ([path, code]) => ({
        when: `lets no dead spare hide that ${path} is empty on the working mirror`,
        change(site) {
          addSpare(site, 'refused');
          site.registry.repositories[path] = {};
        },
        finds: [
          `warn registry.mirror ${SPARE} refused`,
          `fail registry.release ${RELEASE_REPOSITORY} ${code}`,
        ],
        blocks: ['registry.auth'],
      }),
    ),
    {
      when: 'lets no two mirrors that want a login vouch for each other',
      change(site) {
        site.registry.scheme = 'bearer';
        addSpare(site, { ...site.registry });
        site.config.pullSecret = pullSecret({ 'other.example.com': MIRROR_LOGIN });
      },
      finds: [MIRROR, SPARE].map((server) => `fail registry.auth ${server} login-required`),
      blocks: ['registry.release'],
    },
    {
      when: 'lets no spare that wants a login hide that the working mirror is empty',
      change(site) {
        addSpare(site, { ...site.registry, scheme: 'bearer' });
        site.registry.repositories = {};
      },
      finds: [
        `warn registry.auth ${SPARE} login-required`,
        `fail registry.release ${RELEASE_REPOSITORY} not-found`,
      ],
    },
  ]);
});
