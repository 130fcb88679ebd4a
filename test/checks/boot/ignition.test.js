import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { authorityPem } from '../../site/certificates.ts';
import { CLUSTER_KEY, dataUrl, gives, ignitionOf, WEB, withWebServer } from '../../support/boot-files.js';
import { testCases } from '../../support/cases.js';
import { IGNITION_EDITS } from '../../support/ignition-edits.js';
import { check } from '../../support/scenario.js';
import { ADDRESS, behindProxy, outside, PROXY, PROXY_LOGIN, upi } from '../../support/sites.js';

const NAMES = ['bootstrap.ign', 'master.ign', 'worker.ign'];
const BOOTSTRAP = JSON.stringify(ignitionOf('today')['bootstrap.ign']);
const TOKEN = 'invented-token-0123456789';
const shows = (...results) => gives('boot.ignition', ...results);
const allPass = shows(...NAMES.map((name) => `pass ${name}`));
const found = (code, name = 'bootstrap.ign', status = 'fail') => [
  `${status} boot.ignition ${WEB}/${name} ${code}`,
];
const serves =
  (files) =>
  ({ served }) =>
    Object.assign(served, files);
const ofSpec =
  (version, openshiftVersion) =>
  ({ served, settings }) => {
    served['bootstrap.ign'].ignition.version = version;
    settings.openshiftVersion = openshiftVersion;
  };

function site(base = upi()) {
  const scenario = withWebServer(base, ignitionOf('today'));
  for (const [name, config] of Object.entries(ignitionOf('today')))
    scenario.files[name] = JSON.stringify(config);
  scenario.settings.bootUrls = NAMES.map((name) => `${WEB}/${name}`);
  scenario.args.push('--only', 'boot.ignition,config.fields');
  return scenario;
}

function pointerTo(reference = {}, more = {}) {
  const config = { merge: [{ source: `${WEB}/bootstrap.ign`, ...reference }] };
  return JSON.stringify({ ignition: { config, version: '3.2.0', ...more } }, null, 2);
}

/** The site with a pointer file in the place of bootUrls. */
const pointing =
  (reference, more, base = upi) =>
  () => {
    const scenario = site(base());
    delete scenario.settings.bootUrls;
    scenario.files['merge-bootstrap.ign'] = pointerTo(reference, more);
    return scenario;
  };

function beforeGeneration() {
  const scenario = site();
  for (const name of NAMES) delete scenario.files[name];
  return scenario;
}

describe('boot.ignition, after an edit by hand', () => {
  testCases(site, [
    ...IGNITION_EDITS.map(({ title, config, refused }) => ({
      when: `${refused ? 'fails' : 'passes'} ${title}`,
      change({ served }) {
        const { ignition, ...sections } = config;
        Object.assign(served['master.ign'], sections).ignition = {
          ...served['master.ign'].ignition,
          ...ignition,
        };
      },
      finds: refused ? found('bad-field', 'master.ign') : [],
      also: ({ report }) =>
        assert.equal(JSON.stringify(report).includes(`file: ${refused} `), Boolean(refused)),
    })),
    {
      when: "fails a pointer file whose CA's base64 is wrapped",
      on: pointing(
        {},
        { security: { tls: { certificateAuthorities: [{ source: 'data:;base64,bm9k\nZTAK' }] } } },
      ),
      finds: ['fail boot.ignition merge-bootstrap.ign bad-field'],
      says: /certificateAuthorities\[0\]\.source has a line break/,
    },
  ]);
});

describe('boot.ignition', () => {
  testCases(site, [
    { when: 'passes the current files', finds: [], also: allPass },
    {
      when: 'passes copies that were reformatted, given a host name or a CA, or embedded by Butane',
      change({ served }) {
        served['bootstrap.ign'].storage.files.unshift({
          path: '/etc/hostname',
          contents: { source: 'data:,bootstrap' },
        });
        served['bootstrap.ign'] = JSON.stringify(served['bootstrap.ign'], null, 4).replaceAll('\n', '\r\n');
        served['master.ign'].ignition.security.tls.certificateAuthorities.unshift({
          source: dataUrl(authorityPem('Ours')),
        });
        const embedded = {
          compression: 'gzip',
          source: dataUrl(gzipSync(JSON.stringify(served['worker.ign']))),
        };
        served['worker.ign'] = { ignition: { version: '3.2.0', config: { merge: [embedded] } } };
      },
      finds: [],
      also: allPass,
    },
    {
      when: "fails each of last week's files",
      change: serves(ignitionOf('last week')),
      finds: NAMES.flatMap((name) => found('stale', name)),
      says: /another run/,
    },
    {
      when: "lets one file's waiver cover no other",
      change({ served, settings }) {
        served['bootstrap.ign'] = served['master.ign'] = 404;
        settings.waivers = [
          { check: 'boot.ignition', target: `${WEB}/bootstrap.ign`, reason: 'Copied last.' },
        ];
      },
      finds: [...found('missing', 'bootstrap.ign', 'waived'), ...found('missing', 'master.ign')],
    },
    {
      when: 'is inconclusive on a private CA, and still looks at the file',
      change({ served, settings }) {
        settings.bootUrls = NAMES.map((name) => `https://helper.example.com/${name}`);
        served['master.ign'] = 404;
      },
      finds: [
        'inconclusive boot.ignition helper.example.com:443 unknown-issuer',
        'fail boot.ignition https://helper.example.com/master.ign missing',
      ],
    },
    {
      when: "fails last week's file under a node's own name",
      change({ served, settings }) {
        served['master0.ign'] = ignitionOf('last week')['master.ign'];
        settings.bootUrls.push(`${WEB}/master0.ign`);
      },
      finds: found('stale', 'master0.ign'),
    },
    {
      when: 'fails other certificates under the same root CA',
      change: ({ served }) =>
        (served['bootstrap.ign'].storage.files[1] =
          ignitionOf('last week')['bootstrap.ign'].storage.files[1]),
      finds: found('stale'),
    },
    {
      when: "fails the worker's file as master.ign",
      change: serves({ 'master.ign': ignitionOf('today')['worker.ign'] }),
      finds: found('wrong-role', 'master.ign'),
    },
    {
      when: 'fails a missing file',
      change: serves({ 'worker.ign': 404 }),
      finds: found('missing', 'worker.ign'),
    },
    {
      when: 'names the mode and the label for a 403',
      change: serves({ 'bootstrap.ign': 403 }),
      finds: found('forbidden'),
      says: /mode or its SELinux label[^]*chmod 644 \S+bootstrap\.ign\n {2}restorecon/,
    },
    {
      when: 'tells the same file from a changed one where there are no certificates',
      change({ served, files, settings }) {
        settings.bootUrls = ['same.ign', 'changed.ign'].map((name) => `${WEB}/${name}`);
        files['same.ign'] = files['changed.ign'] = '{ "ignition": { "version": "3.2.0" } }';
        served['same.ign'] = { ignition: { version: '3.2.0' } };
        served['changed.ign'] = { ...served['same.ign'], passwd: {} };
      },
      finds: [],
      also: shows('pass same.ign', 'skip? changed.ign'),
    },
    { when: 'fails a 500', change: serves({ 'bootstrap.ign': 500 }), finds: found('wrong-status') },
    ...[
      ['is a web page', '<!DOCTYPE html><title>Log in</title>'],
      ['is empty', ''],
      ['cut short', BOOTSTRAP.slice(0, -9)],
      ['byte order mark', `\ufeff${BOOTSTRAP}`],
      ['base64', btoa(BOOTSTRAP)],
      ['gzip', gzipSync(BOOTSTRAP)],
    ].map(([cause, body]) => ({
      when: `names what is no Ignition: ${cause}`,
      change: serves({ 'bootstrap.ign': body }),
      finds: found('not-ignition'),
      says: new RegExp(cause),
    })),
    {
      when: 'fails an experimental spec that is stable by now',
      change: ofSpec('3.2.0-experimental', '4.16'),
      finds: found('wrong-spec'),
    },
    { when: 'fails spec 2', change: ofSpec('2.2.0'), finds: found('wrong-spec') },
    {
      when: 'is inconclusive on a spec above the release',
      change: ofSpec('3.5.0', '4.16'),
      finds: found('wrong-spec', 'bootstrap.ign', 'inconclusive'),
    },
    {
      when: 'passes a spec that the release reads',
      change: ofSpec('3.4.0', '4.16'),
      finds: [],
      also: allPass,
    },
    {
      when: 'follows a redirect, and knows Ignition under any name',
      change({ served, settings }) {
        served.latest = (_, response) => response.writeHead(302, { location: '/master.ign' }).end();
        settings.bootUrls = [`${WEB}/latest`];
      },
      finds: [],
      also: shows('pass latest'),
    },
    {
      when: 'fails a closed port once',
      change: ({ servers }) => (servers[ADDRESS.spare][8080] = 'refused'),
      finds: ['fail boot.ignition helper.example.com:8080 refused'],
    },
    {
      when: 'is inconclusive on it from outside',
      on: () => outside(site()),
      change: ({ servers }) => (servers[ADDRESS.spare][8080] = 'refused'),
      finds: ['inconclusive boot.ignition helper.example.com:8080 refused'],
    },
    {
      when: 'leaves the path unverified when the server is this host',
      change: ({ workstation }) => workstation.addresses.push(`${ADDRESS.spare}/24`),
      finds: [],
      also: shows(...NAMES.map((name) => `pass ${name}`), 'skip? own-server'),
    },
    {
      when: "is unverified when nothing names a URL, and leaves master.ign's own pointer alone",
      change: ({ settings }) => delete settings.bootUrls,
      finds: [],
      also: shows('skip? cluster'),
    },
  ]);

  describe('before "create ignition-configs"', () => {
    const state = (more) =>
      JSON.stringify({ '*tls.RootCA': { CertRaw: btoa(authorityPem('root-ca of today')) }, ...more });
    testCases(beforeGeneration, [
      {
        when: "expects a 404, a 403 or last week's file",
        change: serves({ ...ignitionOf('last week'), 'master.ign': 404, 'worker.ign': 403 }),
        finds: [],
        also: shows(...NAMES.map((name) => `skip? ${name}`)),
      },
      {
        when: 'still fails a name that does not resolve',
        change: ({ records }) => delete records['helper.example.com'],
        finds: ['fail boot.ignition helper.example.com:8080 nxdomain'],
      },
      {
        when: 'does not stop the install for a server that is not started',
        change: ({ servers, args }) => {
          servers[ADDRESS.spare][8080] = 'refused';
          args.push('--strict');
        },
        finds: [],
        also: ({ report }) =>
          assert.match(JSON.stringify(report.unverified), /not a problem until there are Ignition files/),
      },
      {
        when: 'expects a 404 after "create manifests"',
        change: ({ files, served }) =>
          ([files['.openshift_install_state.json'], served['master.ign']] = [state(), 404]),
        finds: [],
      },
      {
        when: 'knows by the state file that the files were made and moved away',
        change({ files, served }) {
          files['.openshift_install_state.json'] = state({ '*machine.Master': {} });
          served['master.ign'] = ignitionOf('last week')['master.ign'];
        },
        finds: found('stale', 'master.ign'),
      },
    ]);
  });

  describe('with a pointer file', () => {
    const passes = { finds: [], also: shows('pass bootstrap.ign') };
    const secure = { source: 'https://helper.example.com/bootstrap.ign' };
    const hashOf = (text) => ({
      verification: { hash: `sha512-${createHash('sha512').update(text).digest('hex')}` },
    });
    testCases(pointing(), [
      {
        when: 'finds one problem in it and its base64 copy, at its line',
        change: ({ files, served }) => ([files['a.64'], served['bootstrap.ign']] = [btoa(pointerTo()), 404]),
        finds: found('missing'),
        also: ({ report }) =>
          assert.match(JSON.stringify(report.results), /"file":"merge-bootstrap.ign","line":6/),
      },
      {
        when: 'reads a wrapped base64 copy alone, and no backup',
        change({ files }) {
          files['merge-bootstrap.ign'] = undefined;
          files['merge-bootstrap.ign.bak'] = pointerTo({ source: `${WEB}/gone.ign` });
          files['boot.txt'] = btoa(pointerTo()).replace(/.{76}/g, '$&\r\n');
        },
        ...passes,
      },
      {
        when: 'fails a pointer of spec 2',
        on: pointing({}, { version: '2.1.0' }),
        finds: ['fail boot.ignition merge-bootstrap.ign wrong-spec'],
      },
      {
        when: 'leaves the spec of a base64 copy to its original',
        on: pointing({}, { version: '2.1.0' }),
        change: ({ files }) => (files['a.64'] = btoa(files['merge-bootstrap.ign'])),
        finds: ['fail boot.ignition merge-bootstrap.ign wrong-spec'],
        blocks: ['boot.ignition'],
      },
      {
        when: 'fails a placeholder',
        on: pointing({ source: '<bootstrap_ignition_config_url>' }),
        finds: ['fail boot.ignition merge-bootstrap.ign bad-url'],
      },
      {
        when: 'hashes what it has decompressed',
        on: pointing({ compression: 'gzip', ...hashOf(BOOTSTRAP) }),
        change: serves({ 'bootstrap.ign': gzipSync(BOOTSTRAP) }),
        ...passes,
      },
      {
        when: 'fails "append" in spec 3',
        change: ({ files }) => (files['merge-bootstrap.ign'] = pointerTo().replace('merge', 'append')),
        finds: ['fail boot.ignition merge-bootstrap.ign wrong-spec'],
      },
      { when: 'fails another hash', on: pointing(hashOf('other')), finds: found('wrong-hash') },
      {
        when: 'trusts its CA',
        on: pointing(secure, {
          security: { tls: { certificateAuthorities: [{ source: dataUrl(authorityPem('Helper CA')) }] } },
        }),
        finds: [],
        also: shows(`pass ${secure.source}`),
      },
      {
        when: 'does not trust additionalTrustBundle',
        on: pointing(secure),
        change: ({ config }) => (config.additionalTrustBundle = authorityPem('Helper CA')),
        finds: ['fail boot.ignition helper.example.com:443 unknown-issuer'],
        says: /certificateAuthorities in merge-bootstrap\.ign/,
      },
      {
        when: 'takes its proxy',
        on: pointing({}, { proxy: { httpProxy: `http://${PROXY_LOGIN}@${PROXY}:3128` } }, () =>
          behindProxy(upi()),
        ),
        change({ records, proxy }) {
          proxy.records['helper.example.com'] = ADDRESS.spare;
          delete records['helper.example.com'];
        },
        ...passes,
      },
      {
        when: 'sends its headers',
        on: pointing({ httpHeaders: [{ name: 'Authorization', value: `Bearer ${TOKEN}` }] }),
        change: serves({
          'bootstrap.ign': ({ headers }, response) =>
            response.end(headers.authorization === `Bearer ${TOKEN}` ? BOOTSTRAP : ''),
        }),
        ...passes,
      },
      {
        when: 'survives a header that cannot be sent',
        on: pointing({ httpHeaders: [{ name: 'X-Key', value: `${TOKEN}\n` }] }),
        finds: ['fail boot.ignition helper.example.com:8080 malformed'],
      },
    ]);
  });

  describe('prints no secret', () => {
    const secrets = [TOKEN, 'header-secret-value', 'login-secret', CLUSTER_KEY];
    const reference = {
      source: `http://me:login-secret@helper.example.com:8080/bootstrap.ign?token=${TOKEN}`,
      httpHeaders: [{ name: 'X-Key', value: 'Key header-secret-value' }],
    };
    const stale = JSON.stringify(ignitionOf('last week')['bootstrap.ign']);
    const answers = {
      'a stale file': stale,
      'a damaged file': stale.replace('"data:,', 'data:,'),
      'a key in the place of the version': { ignition: { version: CLUSTER_KEY } },
      'a server that echoes': (_, response) =>
        response.writeHead(302, { location: `/${TOKEN}/header-secret-value` }).end(),
    };
    it('of a pointer, in a log that is explained', async () => {
      const scenario = pointing(reference)();
      scenario.files['console.log'] = `Error: downloading source Ignition config ${reference.source}\n`;
      const { stdout } = await check({ ...scenario, argv: ['explain', '--log', 'console.log'] });
      assert.match(stdout, /Likely \(boot\.ignition\)/);
      assert.deepEqual(
        secrets.filter((secret) => stdout.includes(secret)),
        [],
      );
    });

    for (const [what, answer] of Object.entries(answers)) {
      it(`of ${what}`, async () => {
        const scenario = pointing(reference)();
        scenario.served['bootstrap.ign'] = answer;
        const { exitCode, stdout, stderr } = await check(scenario);
        assert.equal(exitCode, 1);
        const pieces = [...secrets, ...`${stale}${BOOTSTRAP}`.match(/[\w+/]{24}/g)];
        assert.deepEqual(
          pieces.filter((piece) => `${stdout}${stderr}`.includes(piece)),
          [],
        );
      });
    }
  });
});
