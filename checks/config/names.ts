import { defineBuiltIn, type Cluster } from '../../src/built-in.js';
import { isSubdomain } from '../../src/model/names.js';
import { configFindings, isAtLeast } from './lib/config-findings.js';

const MAX_NAME_LENGTH = 54;
const NO_DOTS = ['vsphere', 'baremetal', 'openstack', 'nutanix', 'powervc'];
const CHARACTERS = 'may hold only lower-case letters, digits, dots and inner hyphens';

function brokenRule(cluster: Cluster): string | undefined {
  const { name, platform } = cluster;
  if (!isSubdomain(name)) return CHARACTERS;
  if (name.length > MAX_NAME_LENGTH) return `may have at most ${MAX_NAME_LENGTH} characters`;
  if (name.includes('.') && NO_DOTS.includes(platform)) return `may hold no dot on ${platform}`;
  if (/^\d/.test(name) && (platform === 'gcp' || platform === 'azure'))
    return `must begin with a letter on ${platform}`;
  if (platform === 'azure' && isAtLeast(cluster, '4.22') && /microsoft|windows|^login/.test(name))
    return 'may hold no word that Azure reserves';
  return undefined;
}

export default defineBuiltIn({
  id: 'config.names',
  title: "The cluster name and base domain follow the installer's rules",
  consequence: 'The installer refuses the file.',
  offline: true,
  explain: {
    does: 'Applies the rules for metadata.name and baseDomain, with those of the platform.',
    fix: 'Rename the cluster, and its DNS records with it.',
    waive: 'Never: the installer applies the same rules.',
  },
  run({ cluster }) {
    const { fail, orPass } = configFindings(cluster);
    const { name, config } = cluster;
    const rule = name && brokenRule(cluster);
    if (rule)
      fail(
        'metadata.name',
        'bad-name',
        `The cluster name "${name}" ${rule}.`,
        'Rename it, and the DNS records with it.',
      );
    const baseDomain = config.baseDomain?.replace(/\.$/, '');
    if (baseDomain && !isSubdomain(baseDomain))
      fail('baseDomain', 'bad-domain', `The base domain "${baseDomain}" ${CHARACTERS}.`, 'Correct it.');
    else if (baseDomain && name && !rule && !isSubdomain(`${name}.${baseDomain}`)) {
      fail(
        'baseDomain',
        'too-long',
        'The name and the base domain together may have at most 253 characters.',
        'Shorten one of them.',
      );
    }
    if (name && baseDomain) return orPass('metadata.name', `${cluster.domain} is a valid cluster domain.`);
    return orPass('metadata.name', 'The cluster name or the base domain is missing.').map((finding) =>
      finding.status === 'pass'
        ? { ...finding, status: 'skip', unverified: true, dependsOn: [{ check: 'config.fields' }] }
        : finding,
    );
  },
});
