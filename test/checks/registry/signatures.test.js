import assert from 'node:assert/strict';
import { testCases } from '../../support/cases.js';
import { connected, contentOf, disconnected } from '../../support/registries.js';
import { listOf, RELEASE_REPOSITORY, releaseOf, SHORT, signatureTag } from '../../support/release.js';

const { components, release, releaseList } = SHORT;
const found = (status) => [`${status} registry.release ${RELEASE_REPOSITORY} signatures-missing`];
const manifests = components.map(({ manifest }) => manifest);
const lists = components.slice(0, 3).map((image) => ({ name: image.name, manifest: listOf(image) }));
const [v421, v422, multi, candidate, nameless] = await Promise.all([
  releaseOf('4.21.3', components),
  releaseOf('4.22.1', components),
  releaseOf('4.22.1', lists),
  releaseOf('4.22.0-ec.1', components),
  releaseOf(undefined, components),
]);

/** The mirror holds this release, and a signature for each of `signed`. */
function mirrors(image, signed, more, source = RELEASE_REPOSITORY) {
  return (scenario) => {
    const { registry, settings, config } = scenario;
    const signatures = Object.fromEntries(signed.map((each) => [signatureTag(each), Buffer.from('{}')]));
    const content = contentOf(image.manifest, ...image.blobs, ...lists.map(({ manifest }) => manifest));
    for (const repository of Object.values(registry.repositories))
      Object.assign(repository, content, signatures);
    config.imageDigestSources[0].source = source;
    settings.releaseImage = `${source}@${(image === release ? releaseList : image.manifest).digest}`;
    more?.(scenario);
  };
}

const is421 = ({ settings }) => (settings.openshiftVersion = '4.21');

describe('registry.release, on signatures', () => {
  testCases(disconnected, [
    {
      when: 'wants only the release signed on 4.21',
      wholeSite: true,
      change: mirrors(v421, [v421.manifest]),
      finds: [],
    },
    {
      when: 'fails an unsigned 4.21, by the version in its image',
      wholeSite: true,
      change: mirrors(v421, []),
      finds: found('fail'),
      says: [/no sigstore signature for the release\./, /oc-mirror 4.21/],
    },
    { when: 'passes a fully signed 4.22', change: mirrors(v422, [v422.manifest, ...manifests]), finds: [] },
    {
      when: 'names the one unsigned component of 4.22',
      change: mirrors(v422, [v422.manifest, ...manifests.slice(0, -1)]),
      finds: found('fail'),
      says: /no sigstore signature for component-187\./,
    },
    {
      when: "passes a list whose architecture's manifest is signed",
      change: mirrors(release, [release.manifest], is421),
      finds: [],
    },
    {
      when: 'fails when only the list is',
      change: mirrors(release, [releaseList], is421),
      finds: found('fail'),
    },
    {
      when: 'looks through lists of components too',
      change: mirrors(multi, [multi.manifest, ...manifests]),
      finds: [],
    },
    {
      when: 'wants one from 4.17 under TechPreviewNoUpgrade',
      change: ({ config }) => (config.featureSet = 'TechPreviewNoUpgrade'),
      finds: found('fail'),
    },
    {
      when: 'wants none for OKD',
      change: mirrors(v421, [], undefined, 'quay.io/okd/scos-release'),
      finds: [],
    },
    {
      when: 'is inconclusive for an engineering candidate',
      change: mirrors(candidate, []),
      finds: found('inconclusive'),
    },
    {
      when: 'only warns when the shell turns the policy off',
      change: mirrors(
        v421,
        [],
        ({ workstation }) => (workstation.env.OPENSHIFT_INSTALL_EXPERIMENTAL_DISABLE_IMAGE_POLICY = 'true'),
      ),
      finds: found('warn'),
    },
    {
      when: 'leaves them unverified when no version is known',
      change: mirrors(nameless, []),
      finds: [],
      also: ({ report }) => assert.match(JSON.stringify(report.unverified), /signatures were not looked for/),
    },
    { when: 'does not ask the publisher for its own', on: connected, change: is421, finds: [] },
  ]);
});
