import assert from 'node:assert/strict';
import { PUBLIC_ADDRESS } from '../../site/public-hosts.ts';
import { NEED_MIRROR } from '../../support/blocked.js';
import { testCases } from '../../support/cases.js';
import { alsoConnected, disconnected, MIRROR, MIRROR_ADDRESS } from '../../support/registries.js';
import { RELEASE_REPOSITORY, SHORT } from '../../support/release.js';
import { behindProxy } from '../../support/sites.js';

const { components, releaseList } = SHORT;
const TAG = '4.18.1-x86_64';
const found = (status, code) => [`${status} registry.release ${RELEASE_REPOSITORY} ${code}`];
const leavesSourceAlone = ({ log }) =>
  assert.deepEqual(
    log.dns.filter(({ name }) => name.includes('quay.io')),
    [],
  );
const lacksComponents = ({ registry }) => (registry.repositories['ocp/release'] = {});

function forbidsSource({ config, settings }, openshiftVersion) {
  for (const rule of config.imageDigestSources) rule.sourcePolicy = 'NeverContactSource';
  settings.openshiftVersion = openshiftVersion;
}

function namesTag({ registry, settings }) {
  registry.repositories['ocp/images'][TAG] = releaseList.bytes;
  settings.releaseImage = `${RELEASE_REPOSITORY}:${TAG}`;
}

function overridesByTag(scenario) {
  namesTag(scenario);
  scenario.workstation.env.OPENSHIFT_INSTALL_RELEASE_IMAGE_OVERRIDE = scenario.settings.releaseImage;
}

describe('registry.release, with a source behind the mirror', () => {
  testCases(alsoConnected, [
    {
      when: 'does not ask the source while the mirror is complete',
      wholeSite: true,
      finds: [],
      also: leavesSourceAlone,
    },
    {
      when: 'is inconclusive on components that only the source has',
      change: lacksComponents,
      finds: found('inconclusive', 'components-missing'),
      says: /will try quay.io\/openshift-release-dev\/ocp-v4.0-art-dev/,
    },
    {
      when: 'is inconclusive on a release that only the source has',
      change: ({ registry }) => (registry.repositories['ocp/images'] = {}),
      finds: found('inconclusive', 'not-found'),
    },
    {
      when: "only warns of them where the source serves through the cluster's proxy",
      on: () => behindProxy(alsoConnected()),
      change: lacksComponents,
      finds: found('warn', 'components-missing'),
    },
    {
      when: 'fails when the source lacks one of them too',
      wholeSite: true,
      change(scenario) {
        lacksComponents(scenario);
        delete scenario.source.repositories['openshift-release-dev/ocp-v4.0-art-dev'][
          components[9].manifest.digest
        ];
      },
      finds: found('fail', 'components-missing'),
    },
    {
      when: "fails when the source's CDN is blocked",
      change(scenario) {
        lacksComponents(scenario);
        scenario.source.blobHost = 'cdn01.quay.io';
        scenario.servers[PUBLIC_ADDRESS.cdn][443] = 'refused';
      },
      finds: found('fail', 'components-missing'),
      says: /nodes cannot use the source instead: .*cdn01/,
    },
    {
      when: 'fails when sourcePolicy forbids the source, and does not ask it',
      wholeSite: true,
      change(scenario) {
        scenario.registry.repositories = {};
        forbidsSource(scenario, '4.21');
      },
      finds: found('fail', 'not-found'),
      says: /sourcePolicy/,
      also: leavesSourceAlone,
    },
    {
      when: 'turns to the source on a release whose installer drops sourcePolicy',
      change(scenario) {
        lacksComponents(scenario);
        forbidsSource(scenario, '4.20');
      },
      finds: [
        ...found('inconclusive', 'components-missing'),
        ...[0, 1].map((index) => `warn config.fields imageDigestSources[${index}].sourcePolicy unknown-key`),
      ],
    },
    {
      when: "fails a dead mirror when the route to the source may be this host's alone",
      wholeSite: true,
      change: ({ servers }) => (servers[MIRROR_ADDRESS][5000] = 'refused'),
      finds: [`fail registry.mirror ${MIRROR} refused`],
      blocks: NEED_MIRROR,
      also: leavesSourceAlone,
    },
    {
      when: "lets no dead mirror's warning hide that the source behind the proxy lacks the components",
      on: () => behindProxy(alsoConnected()),
      change({ servers, source }) {
        servers[MIRROR_ADDRESS][5000] = 'refused';
        delete source.repositories['openshift-release-dev/ocp-v4.0-art-dev'];
      },
      finds: [...found('fail', 'refused'), `warn registry.mirror ${MIRROR} refused`],
      blocks: NEED_MIRROR,
      says: /nodes cannot use the source instead/,
    },
    {
      when: 'passes an override by a tag that the source serves',
      change(scenario) {
        overridesByTag(scenario);
        scenario.source.repositories['openshift-release-dev/ocp-release'][TAG] = releaseList.bytes;
      },
      finds: [],
    },
  ]);

  testCases(disconnected, [
    {
      when: 'fails an override by a tag that only the mirror has',
      change: overridesByTag,
      finds: found('fail', 'tag-not-mirrored'),
    },
    {
      when: 'leaves a tag unverified that the installer may never be given',
      change: namesTag,
      finds: [],
      also: ({ report }) => assert.match(JSON.stringify(report.unverified), /named by a tag/),
    },
  ]);
});
