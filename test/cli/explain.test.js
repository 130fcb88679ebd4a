import assert from 'node:assert/strict';
import { loadBuiltInChecks } from '../../checks/index.ts';
import { FAILURE_LOGS } from '../support/failure-logs.js';
import { check } from '../support/scenario.js';

const builtInChecks = await loadBuiltInChecks();

const explainLog = async (lines) =>
  (await check({ argv: ['explain', '--log', '-'], stdin: lines.join('\r\n') })).stdout;
const causesIn = (text) =>
  [...text.matchAll(/^ ?\d+\. (?:(\w+) \((\S+)\)|(A \w+))/gm)].map(
    ([, likelihood, id, beyond]) => beyond ?? `${likelihood} ${id}`,
  );

describe('explain', () => {
  it('lists every check, and explains each in full', async () => {
    const { stdout } = await check({ argv: ['explain'] });
    assert.deepEqual(
      stdout.match(/^\S+/gm),
      builtInChecks.map(({ id }) => id),
    );
    for (const { id } of builtInChecks) {
      assert.match(
        (await check({ argv: ['explain', id] })).stdout,
        /Why it matters\n[^]*What it does\n[^]*The fix\n[^]*When to waive it\n/,
      );
    }
  });

  const LOOK_ALIKES = ['dns.apps', 'lb.ingress', 'proxy.no-proxy'].map((id) => `Possible ${id}`);
  const expected = {
    hostsFile: ['Likely vsphere.dns', ...LOOK_ALIKES, 'Possible vsphere.esxi'],
    noProxyDrift: ['Likely proxy.no-proxy', 'Likely proxy.manifest'],
    serviceNetwork: ['config.networks', 'config.machine-network', 'proxy.connect', 'proxy.no-proxy'].map(
      (id) => `Possible ${id}`,
    ),
    stuckNode: ['A fault', ...LOOK_ALIKES],
    wrongImage: ['A defect', 'Possible vsphere.dns'],
  };
  for (const [name, causes] of Object.entries(expected)) {
    it(`orders the causes that the ${name} log points to`, async () => {
      assert.deepEqual(causesIn(await explainLog(FAILURE_LOGS[name])), causes);
    });
  }

  it('passes over errors from before the API came up, and counts lines', async () => {
    const text = await explainLog([
      'Still waiting for the Kubernetes API: dial tcp 192.0.2.10:6443: connect: connection refused',
      'API v1.31.2 up',
      'manifest unknown',
    ]);
    assert.deepEqual(causesIn(text), ['Likely registry.release']);
    assert.match(text, /line 3: manifest unknown/);
  });

  it('shows no login from the log', async () => {
    assert.doesNotMatch(
      await explainLog(['Post "https://vc/sdk" by http://user:Invented-Pa55@proxy: no such host']),
      /Invented-Pa55/,
    );
  });

  it('says when it knows nothing', async () => {
    assert.match(await explainLog(['something new']), /no symptom that ocp-preflight knows/);
  });
});
