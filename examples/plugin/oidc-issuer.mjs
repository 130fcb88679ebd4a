// The cluster's OAuth server will log users in through your OpenID provider, and must reach it by the nodes' path.
// To use it, change the issuer and add this file under `plugins` in the settings.
const ISSUER = 'https://sso.example.com/realms/staff';
const DISCOVERY_URL = `${ISSUER}/.well-known/openid-configuration`;

function issuerIn(body) {
  try {
    return JSON.parse(body).issuer;
  } catch {
    return undefined;
  }
}

/** @type {import('ocp-preflight').Check} */
export default {
  id: 'site.oidc-issuer',
  title: 'The OpenID provider answers the nodes',
  consequence: 'After the install, nobody but kubeadmin can log in.',
  explain: {
    does: "Fetches the provider's discovery document as a node would, and compares the issuer in it with ours.",
    fix: 'Open the path to the provider, and spell the issuer as the provider does.',
    waive: 'When this cluster uses another identity provider.',
  },
  async run({ probes }) {
    const base = { target: new URL(ISSUER).host, vantage: 'node' };
    const failed = (code, message, more) => [
      { ...base, status: 'fail', code, message, reproduce: `curl -sS ${DISCOVERY_URL}`, ...more },
    ];

    // By the nodes' nameservers, the cluster's proxy and additionalTrustBundle.
    const { response, failure } = await probes.node.http(DISCOVERY_URL, { maxBytes: 1024 * 1024 });
    if (failure) {
      return failed('unreachable', `The nodes must reach it, but ${failure.detail}.`, {
        fix: 'Open the path to it, and add its CA to additionalTrustBundle.',
        dependsOn: failure.kind === 'dns-down' ? [{ check: 'dns.servers' }] : [],
      });
    }
    const issuer = issuerIn(response.body);
    if (issuer === ISSUER) return [{ ...base, status: 'pass', message: `Is the issuer ${ISSUER}.` }];
    const seen = issuer ? `calls itself ${issuer}` : `answers ${response.status} with no discovery document`;
    return failed('other-issuer', `It should be ${ISSUER}, but ${seen}.`, {
      fix: 'Spell the issuer exactly as the provider does.',
    });
  },
};
