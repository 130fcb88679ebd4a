// Scenarios in which skopeo, set up as a node is, must agree with the verdict.
import assert from 'node:assert/strict';
import { COMPONENT_REPOSITORY } from '../../support/release.js';
import { SAMPLE } from '../daemons/registry.js';
import { registriesConf } from './registries-conf.js';
import { scenario as plainScenario } from './scenario.js';

/**
 * Pulls the release, and one component if there are mirrors. Gives skopeo's error, if any. Debian builds it without
 * sigstore, so it fetches the site's `signatures` as the images that they are.
 */
async function pull({
  host,
  description: { config, args, signatures = [], componentRepository = COMPONENT_REPOSITORY },
}) {
  const env = {
    SSL_CERT_FILE: host.write('node/trust/bundle.pem', config.additionalTrustBundle ?? ''),
    SSL_CERT_DIR: 'node/trust',
    HTTPS_PROXY: config.proxy?.httpsProxy,
    NO_PROXY: config.proxy?.noProxy,
  };
  const copy = [
    ...['skopeo', '--command-timeout', '10s', '--override-arch', 'amd64', '--insecure-policy'],
    ...['--registries-conf', host.write('node/registries.conf', registriesConf(config.imageDigestSources))],
    ...['copy', '--authfile', 'pull-secret.json'],
  ];
  const component = config.imageDigestSources ? [`${componentRepository}@${SAMPLE.manifest.digest}`] : [];
  for (const image of [args[args.indexOf('--release-image') + 1], ...component, ...signatures]) {
    const run = () => host.run([...copy, `docker://${image}`, 'dir:node/image'], { env });
    const first = await run();
    // A node repeats a pull that failed.
    const { exitCode, stderr } = first.stderr.includes('Bad Gateway') ? await run() : first;
    if (exitCode !== 0) return stderr;
  }
  return undefined;
}

/** As the plain one. `refusal` is matched against skopeo's error. */
export function scenario(
  title,
  site,
  change,
  expected,
  { then, refusal = /docker:\/\/|blob/, ...more } = {},
) {
  const withSecretFile = (description) => {
    change(description);
    description.files['pull-secret.json'] = description.config.pullSecret;
  };
  plainScenario(title, site, withSecretFile, expected, {
    ...more,
    async then(lab, outcome, first) {
      await then?.(lab, outcome, first);
      const error = await pull(lab);
      if (outcome.exitCode !== 1) assert.equal(error, undefined);
      else assert.match(error ?? 'skopeo pulled everything', refusal);
    },
  });
}

export function healthy(title, site, change, warnings = [], more = {}) {
  scenario(title, site, change, warnings, more);
}
