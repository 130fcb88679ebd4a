import {
  defineBuiltIn,
  type Cluster,
  type ConfigProblem,
  type Location,
  type Settings,
} from '../../src/built-in.js';
import { configFindings, isAtLeast, valueAt, type ConfigFindings } from './lib/config-findings.js';
import { judgeVSphereValues, requiredVSpherePaths } from './lib/vsphere-fields.js';
import { list, methodHint } from '../shared/words.js';

const CHOICES: Record<string, string[]> = {
  apiVersion: ['v1', 'v1beta3', 'v1beta4'],
  publish: ['External', 'Internal', 'Mixed'],
  additionalTrustBundlePolicy: ['Proxyonly', 'Always'],
  'platform.*.loadBalancer.type': ['OpenShiftManagedDefault', 'UserManaged'],
};
const SOURCE_POLICIES = ['NeverContactSource', 'AllowContactingSource'];

const DEPRECATED: Record<string, string> = {
  'networking.machineCIDR': 'machineNetwork',
  'networking.serviceCIDR': 'serviceNetwork',
  'networking.clusterNetworks': 'clusterNetwork',
  'networking.type': 'networkType',
  imageContentSources: 'imageDigestSources',
  'platform.*.apiVIP': 'apiVIPs',
  'platform.*.ingressVIP': 'ingressVIPs',
  'platform.*.lbFloatingIP': 'apiFloatingIP',
  'platform.*.provisioningHostIP': 'clusterProvisioningIP',
  'platform.*.provisioningDHCPExternal': 'provisioningNetwork: Unmanaged',
  'platform.*.vCenter': 'vcenters and failureDomains',
};
/** The release from which a replacement exists, where that is recent. */
const REPLACED_IN: Record<string, string> = {
  imageDigestSources: '4.14',
  apiVIPs: '4.12',
  ingressVIPs: '4.12',
  'vcenters and failureDomains': '4.13',
};

function isInAgentConfig({ file }: Location): boolean {
  return /agent-config\.ya?ml$/.test(file);
}

function isFatal(cluster: Cluster, { kind, location }: ConfigProblem): boolean {
  if (kind === 'file-name') return false;
  // Its list of fields may have grown since.
  if (kind === 'unknown-key' && isInAgentConfig(location)) return false;
  if (kind === 'unknown-key') return isAtLeast(cluster, '4.22') ?? false;
  const isInKnownSection = /^((proxy|networking)\.)?[^.]+$/.test(location.path);
  return isInKnownSection || (kind !== 'near-miss' && kind !== 'misplaced');
}

function isEmpty(value: unknown): boolean {
  return Array.isArray(value) ? value.length === 0 : !value;
}

function requiredPaths(cluster: Cluster): string[] {
  const { platform } = cluster;
  return [
    ...['apiVersion', 'metadata.name', 'baseDomain', 'pullSecret'],
    ...requiredVSpherePaths(cluster),
    ...(['aws', 'azure', 'gcp'].includes(platform) ? [`platform.${platform}.region`] : []),
  ];
}

function judgeRequired(cluster: Cluster, { fail }: ConfigFindings, settings: Settings): void {
  // A field that is misspelt, misplaced or unreadable is reported as that.
  const reported = cluster.problems
    .filter((problem) => isFatal(cluster, problem))
    .map(({ meant, location }) => meant ?? location.path);
  const isExplained = (path: string): boolean =>
    reported.some(
      (each) =>
        `${path}.`.startsWith(`${each}.`) ||
        `${path}[`.startsWith(`${each}[`) ||
        (path === 'platform' && each.startsWith('platform.')),
    );
  for (const path of requiredPaths(cluster).filter(
    (each) => isEmpty(valueAt(cluster, each)) && !isExplained(each),
  )) {
    const hint = path.startsWith('platform.vsphere') ? methodHint(settings, 'agent') : '';
    fail(path, 'missing', `${path} is required, and is missing or empty.`, `Add it.${hint}`);
  }
  const platforms = Object.keys(cluster.config.platform ?? {});
  if (platforms.length > 1)
    fail(
      'platform',
      'several-platforms',
      `platform must name one platform, but names ${list(platforms)}.`,
      'Keep one.',
    );
  if (platforms.length === 0 && !isExplained('platform')) {
    fail(
      'platform',
      'missing',
      'platform names no platform that the installer knows.',
      'Name one. A platform without fields needs its braces, as in "none: {}".',
    );
  }
}

function judgeValues(cluster: Cluster, { fail }: ConfigFindings): void {
  const { config, platform, isCloud, method } = cluster;
  const policies = (config.imageDigestSources ?? []).map(
    (_, index) => [`imageDigestSources[${index}].sourcePolicy`, SOURCE_POLICIES] as const,
  );
  for (const [pattern, choices] of [...Object.entries(CHOICES), ...policies]) {
    const path = pattern.replace('*', platform);
    const value = valueAt(cluster, path);
    if (typeof value === 'string' && value && !choices.includes(value))
      fail(
        path,
        'bad-value',
        `${path} must be one of ${choices.join(', ')}, in that letter case.`,
        'Correct it.',
      );
  }
  if ((cluster.publish === 'Internal' && !isCloud) || (cluster.publish === 'Mixed' && platform !== 'azure')) {
    fail(
      'publish',
      'bad-value',
      `The installer refuses publish: ${cluster.publish} on ${platform}.`,
      'Remove it.',
    );
  }
  if (method === 'agent' && (isCloud || platform === 'openstack'))
    fail(
      'platform',
      'bad-value',
      `The agent installer does not support ${platform}.`,
      'Use baremetal, vsphere, nutanix, none or external. If this is no agent install, say so with --method.',
    );
  if (config.imageContentSources?.length && config.imageDigestSources?.length) {
    fail(
      'imageContentSources',
      'conflict',
      'imageContentSources and imageDigestSources cannot both be set.',
      'Move its entries to imageDigestSources.',
    );
  }
  for (const field of ['imageDigestSources', 'imageContentSources'] as const) {
    config[field]?.forEach(({ source, mirrors = [] }, index) => {
      const names = [[source, 'source'], ...mirrors.map((mirror, at) => [mirror, `mirrors[${at}]`])];
      for (const [, path] of names.filter(
        ([name]) => name && !/^(\*\.)?[\w.-]+(:\d+)?(\/[a-z0-9._-]+)*$/.test(name),
      )) {
        fail(
          `${field}[${index}].${path}`,
          'bad-value',
          `${field}[${index}].${path} must be HOST[:PORT][/PATH], with no scheme, tag or digest.`,
          'Correct it.',
        );
      }
    });
  }
}

function judgeDeprecated(cluster: Cluster, { warn }: ConfigFindings): void {
  // The installer's own copy has the old fields beside the new.
  if (cluster.locate('apiVersion').file.endsWith('state.json')) return;
  for (const [pattern, replacement] of Object.entries(DEPRECATED)) {
    const path = pattern.replace('*', cluster.platform);
    if (valueAt(cluster, path) === undefined || isAtLeast(cluster, REPLACED_IN[replacement] ?? '0') === false)
      continue;
    warn(path, 'deprecated', `${path} is deprecated.`, `Use ${replacement}.`, {
      consequence: 'It works for now, with a warning from the installer.',
    });
  }
}

export default defineBuiltIn({
  id: 'config.fields',
  title: 'Every field is present, spelt right and filled in',
  consequence: 'The installer refuses the file, or goes on without what you meant to set.',
  offline: true,
  readsValues: true,
  misreadCodes: ['near-miss', 'misplaced', 'mistyped', 'placeholder'],
  explain: {
    does: 'Reads the file as the installer does. Fails on a missing or mistyped field, a placeholder, an unquoted value that YAML would change, and a key that is a near miss or misplaced at the top level, in proxy or in networking. Other unknown keys there fail from 4.22 and warn before; deeper down only near misses warn. Deprecated fields warn.',
    fix: 'Correct the line that the report names.',
    waive: 'For a field that a newer installer knows and this tool does not.',
  },
  symptoms: [
    {
      pattern:
        /failed to (unmarshal|parse) install-config|cannot unmarshal \w+ into|did not find expected key|unknown field \\?"/,
      cause: 'A field of install-config.yaml is malformed or misplaced.',
      likelihood: 'likely',
    },
  ],
  run({ cluster, settings }) {
    const findings = configFindings(cluster);
    for (const problem of cluster.problems) {
      const { kind, location, message, fix } = problem;
      const unknown = isInAgentConfig(location)
        ? ' The installer refuses the file unless it knows the field.'
        : ' Installers up to 4.21 ignore it, and later ones refuse the file.';
      const note = kind === 'unknown-key' ? unknown : '';
      findings[isFatal(cluster, problem) ? 'fail' : 'warn'](location, kind, message + note, fix);
    }
    judgeRequired(cluster, findings, settings);
    for (const judge of [judgeValues, judgeVSphereValues, judgeDeprecated]) judge(cluster, findings);
    return findings.orPass('install-config.yaml', 'Every field reads as it was meant.');
  },
});
