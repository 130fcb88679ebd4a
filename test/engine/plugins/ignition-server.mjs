// Under UPI, nodes fetch bootstrap.ign from a web server of yours. Serving last week's copy is a classic failure.
// To use it, change the URL and add this file under `plugins` in the settings.
const IGNITION_URL = 'http://helper.example.com:8080/bootstrap.ign';
const MAX_BYTES = 16 * 1024 * 1024;

/** @type {import('ocp-preflight').Check} */
export default {
  id: 'site.ignition-server',
  title: 'The web server has the current bootstrap.ign',
  consequence:
    'The bootstrap node does not boot, or starts a cluster whose certificates the masters do not trust.',
  explain: {
    does: 'Fetches bootstrap.ign as a node would, and compares it with the one in the install directory.',
    fix: 'Copy the file to the web server again, and let the server read it.',
    waive: 'When you embed the Ignition config in the boot image.',
  },
  skip: ({ cluster }) => (cluster.method === 'upi' ? undefined : 'Only UPI serves Ignition files itself.'),
  async run({ probes }) {
    const base = { target: new URL(IGNITION_URL).host, vantage: 'node' };
    const local = await probes.file('bootstrap.ign');
    if (!local)
      return [{ ...base, status: 'skip', unverified: true, message: 'There is no bootstrap.ign yet.' }];

    // Ignition knows no proxy.
    const { response, failure } = await probes.node.http(IGNITION_URL, {
      via: 'direct',
      maxBytes: MAX_BYTES,
    });
    const failed = {
      ...base,
      status: 'fail',
      fix: 'Copy bootstrap.ign to the web server, readable by it.',
      reproduce: `curl -sS ${IGNITION_URL} | cmp - bootstrap.ign`,
    };
    if (failure) {
      const dependsOn = failure.kind === 'dns-down' ? [{ check: 'dns.servers' }] : [];
      return [
        {
          ...failed,
          code: 'unreachable',
          message: `The nodes must fetch it, but ${failure.detail}.`,
          dependsOn,
        },
      ];
    }
    if (response.status !== 200)
      return [{ ...failed, code: 'not-served', message: `The server answers ${response.status}.` }];
    if (response.body !== local.text)
      return [{ ...failed, code: 'stale', message: `The server's copy differs from ${local.file}.` }];
    return [{ ...base, status: 'pass', message: 'Serves the current bootstrap.ign.' }];
  },
};
