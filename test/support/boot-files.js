// Ignition files in the installer's shape, and a web server for them.
import assert from 'node:assert/strict';
import { authorityPem } from '../site/certificates.ts';
import { ADDRESS } from './sites.js';

export const WEB = 'http://helper.example.com:8080';
export const CLUSTER_KEY = 'invented-private-key-of-the-cluster';

export const dataUrl = (text) =>
  `data:text/plain;charset=utf-8;base64,${Buffer.from(text).toString('base64')}`;

/** What one run of "create ignition-configs" writes. */
export function ignitionOf(run, domain = 'ocp.example.com') {
  const root = { source: dataUrl(authorityPem(`root-ca of ${run}`)) };
  const pointer = (role) => ({
    ignition: {
      version: '3.2.0',
      config: { merge: [{ source: `https://api-int.${domain}:22623/config/${role}` }] },
      security: { tls: { certificateAuthorities: [root] } },
    },
  });
  const files = [
    { path: '/opt/openshift/tls/root-ca.crt', contents: root },
    {
      path: '/opt/openshift/tls/kubelet-signer.crt',
      contents: { source: dataUrl(authorityPem(`signer of ${run}`)) },
    },
    { path: '/opt/openshift/tls/root-ca.key', contents: { source: `data:,${CLUSTER_KEY}` } },
  ];
  return {
    'bootstrap.ign': { ignition: { version: '3.2.0' }, storage: { files } },
    'master.ign': pointer('master'),
    'worker.ign': pointer('worker'),
  };
}

/** Serves `scenario.served`, by name: a status, a handler, bytes, text, or an object as JSON. */
export function withWebServer(scenario, served = {}) {
  const handler = (request, response) => {
    const file = scenario.served[request.url.slice(1).replace(/\?.*/, '')] ?? 404;
    if (typeof file === 'function') return file(request, response);
    if (typeof file === 'number') return response.writeHead(file).end('<html>Sorry</html>');
    response.end(typeof file === 'string' || Buffer.isBuffer(file) ? file : JSON.stringify(file));
  };
  const certificate = { names: ['helper.example.com'], issuer: 'Helper CA' };
  scenario.records['helper.example.com'] = ADDRESS.spare;
  scenario.servers[ADDRESS.spare] = {
    8080: { type: 'web', handler },
    443: { type: 'web', certificate, handler },
  };
  return Object.assign(scenario, { served });
}

/** An `also` that holds one check's results, in order, to 'status target', with '?' for the unverified. */
export function gives(id, ...expected) {
  return ({ report }) => {
    const own = (entries) => entries.filter(({ check }) => check === id);
    const doubted = own(report.unverified).map(({ target }) => target);
    const results = own(report.results).map(
      ({ status, target }) =>
        `${status}${status !== 'pass' && doubted.includes(target) ? '?' : ''} ${target.replace(`${WEB}/`, '')}`,
    );
    assert.deepEqual(results, expected);
  };
}
