import { offline, offlineVSphere, sets } from '../../support/configs.js';
import { testCases } from '../../support/cases.js';

const BAD_NAME = ['fail config.names metadata.name bad-name'];
const named = (name, fields) => sets({ metadata: { name }, ...fields });

describe('config.names', () => {
  testCases(offline, [
    ...['OCP', 'my_ocp', 'ocp-', 'a'.repeat(55)].map((name) => ({
      when: `fails the name ${name}`,
      change: named(name),
      finds: BAD_NAME,
    })),
    { when: 'passes a name of 54 characters', change: named('a'.repeat(54)), finds: [] },
    { when: 'passes a dot on platform none', change: named('ocp.lab'), finds: [] },
    { when: 'fails a dot on vSphere', on: offlineVSphere, change: named('ocp.lab'), finds: BAD_NAME },
    {
      when: 'fails a leading digit on GCP',
      change: named('4ocp', { platform: { gcp: { projectID: 'example', region: 'us-east1' } } }),
      finds: BAD_NAME,
    },
    ...[
      ['4.22', BAD_NAME],
      [undefined, ['warn config.names metadata.name bad-name']],
      ['4.21', []],
    ].map(([openshiftVersion, finds]) => ({
      when: `checks a word that Azure reserves on ${openshiftVersion ?? 'an unknown release'}`,
      change: sets(
        { metadata: { name: 'windows' }, platform: { azure: { region: 'eastus' } } },
        { openshiftVersion },
      ),
      finds,
    })),
    ...['example.com.', 'lab', 'example.local'].map((baseDomain) => ({
      when: `passes the base domain ${baseDomain}`,
      change: sets({ baseDomain }),
      finds: [],
    })),
    ...['Example.com', 'my_lab.example.com', '.example.com'].map((baseDomain) => ({
      when: `fails the base domain ${baseDomain}`,
      change: sets({ baseDomain }),
      finds: ['fail config.names baseDomain bad-domain'],
    })),
    {
      when: 'fails a name and a domain that are too long together',
      change: ({ config }) => (config.baseDomain = `${'abcdefghi.'.repeat(24)}example.com`),
      finds: ['fail config.names baseDomain too-long'],
    },
  ]);
});
