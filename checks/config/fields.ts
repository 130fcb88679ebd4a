import { defineBuiltIn, type ConfigProblem, type Context } from '../../src/built-in.js';
import { UNREADABLE } from '../../src/config/lost-fields.js';
import {
  isBelow,
  NEWEST_KNOWN,
  releasesWith,
  releasesWithKey,
  type Releases,
} from '../../src/config/releases.js';
import { isRepository } from '../../src/util/names.js';
import { orPass } from '../shared/findings.js';
import { isUsersOwnFile } from '../shared/state-file.js';
import { list, methodHint } from '../shared/words.js';
import { AGENT_CONFIG_RULES } from './lib/fields/agent.js';
import { checkKeys, KEY_CODES, retiredPlatform } from './lib/fields/keys.js';
import { eachField, eachText, isUnreadable, oneOf, required } from './lib/finders.js';
import { applyRules, codesOf, type Row, type Rule } from './lib/rules.js';
import { requiredVSphereFields, VSPHERE_FIELD_RULES } from './lib/vsphere/fields.js';

const REPOSITORY_FIELDS = ['imageDigestSources', 'imageContentSources'].flatMap((field) => [
  `${field}[].source`,
  `${field}[].mirrors[]`,
]);

function platformsNamed({ install }: Context): string[] {
  return Object.keys(install.value.platform ?? {});
}

const PRESENCE_RULES: Rule[] = [
  {
    code: 'missing',
    source: 'installer: ValidateInstallConfig',
    fix: 'Add it.',
    find: required(['apiVersion', 'metadata.name', 'baseDomain', 'pullSecret']),
  },
  {
    code: 'missing',
    source: 'installer: vsphere ValidatePlatform',
    find: (context) =>
      required(requiredVSphereFields(context.cluster))(context).map((found) => ({
        ...found,
        fix: `Add it.${methodHint(context.settings, 'agent')}`,
      })),
  },
  {
    code: 'missing',
    source: 'installer: validatePlatform',
    when: ({ cluster }) => ['aws', 'azure', 'gcp'].includes(cluster.platform),
    fix: 'Add it.',
    find: required(['platform.*.region']),
  },
  {
    code: 'several-platforms',
    source: 'installer: validatePlatform',
    fix: 'Keep only one platform.',
    when: (context) => platformsNamed(context).length > 1,
    find: (context) => ({
      at: 'platform',
      message: `platform must name one platform, but names ${list(platformsNamed(context))}.`,
    }),
  },
  {
    code: 'missing',
    source: 'installer: validatePlatform',
    fix: 'Choose a current platform. With "none: {}" you provide the machines yourself.',
    survivable(context) {
      const release = context.cluster.openshiftVersion;
      const retired = retiredPlatform(context);
      if (release === undefined || !retired || isBelow(retired.lastRelease, release)) return undefined;
      return `The ${release} installer still has that platform.`;
    },
    find(context) {
      const retired = retiredPlatform(context);
      if (!retired) return undefined;
      const message = `Installers no longer have the platform ${retired.name}: ${retired.lastRelease} was the last release with it. Its fields were not checked.`;
      return { at: 'platform', message };
    },
  },
  {
    code: 'missing',
    source: 'installer: validatePlatform',
    fix: 'Name a platform. A platform without fields needs its braces, as in "none: {}".',
    when: (context) =>
      !retiredPlatform(context) && !isUnreadable(context, context.install.locate('platform')),
    find: (context) =>
      platformsNamed(context).length === 0 && {
        at: 'platform',
        message: 'platform names no platform that the installer knows.',
      },
  },
];

function badValue(source: string, find: Rule['find']): Rule {
  return { code: 'bad-value', source, find };
}

const VALUE_RULES: Rule[] = [
  badValue('installer: ConvertInstallConfig', oneOf('apiVersion', ['v1', 'v1beta3', 'v1beta4'])),
  badValue('installer: ValidateInstallConfig', oneOf('publish', ['External', 'Internal', 'Mixed'])),
  badValue(
    'installer: validateAdditionalCABundlePolicy',
    oneOf('additionalTrustBundlePolicy', ['Proxyonly', 'Always']),
  ),
  badValue(
    'installer: validateLoadBalancer',
    oneOf('platform.*.loadBalancer.type', ['OpenShiftManagedDefault', 'UserManaged']),
  ),
  badValue(
    'installer: validateImageMirrorSourcePolicy',
    oneOf('imageDigestSources[].sourcePolicy', ['NeverContactSource', 'AllowContactingSource']),
  ),
  badValue(
    'installer: validateNamedRepository',
    eachText(
      REPOSITORY_FIELDS,
      (name) =>
        !isRepository(name) &&
        'must be HOST[:PORT][/PATH], with a full host name, a lower-case path, and no scheme, wildcard, tag or digest',
    ),
  ),
  {
    code: 'bad-value',
    source: 'installer: ValidateInstallConfig',
    fix: 'Remove it.',
    find({ cluster: { publish, platform, isCloud } }) {
      const isRefused = (publish === 'Internal' && !isCloud) || (publish === 'Mixed' && platform !== 'azure');
      return (
        isRefused && { at: 'publish', message: `The installer refuses publish: ${publish} on ${platform}.` }
      );
    },
  },
  {
    code: 'bad-value',
    source: 'installer: validateSupportedPlatforms',
    fix: 'Use baremetal, vsphere, nutanix, none or external. If this is not an agent install, set the method with --method.',
    when: ({ cluster }) => cluster.method === 'agent',
    find: ({ cluster: { platform, isCloud } }) =>
      (isCloud || platform === 'openstack') && {
        at: 'platform',
        message: `The agent installer does not support ${platform}.`,
      },
  },
  {
    code: 'conflict',
    source: 'installer: ValidateInstallConfig',
    fix: 'Move the entries of imageContentSources to imageDigestSources.',
    when: ({ install: { value } }) =>
      Boolean(value.imageContentSources?.length && value.imageDigestSources?.length),
    find: () => ({
      at: 'imageContentSources',
      message: 'imageContentSources and imageDigestSources cannot both be set.',
    }),
  },
];

/** `releases` are those that have the successor, where it is recent. */
const DEPRECATED: { field: string; successor: string; releases?: Releases }[] = [
  { field: 'networking.machineCIDR', successor: 'machineNetwork' },
  { field: 'networking.serviceCIDR', successor: 'serviceNetwork' },
  { field: 'networking.clusterNetworks', successor: 'clusterNetwork' },
  { field: 'networking.type', successor: 'networkType' },
  {
    field: 'imageContentSources',
    successor: 'imageDigestSources',
    releases: releasesWithKey('imageDigestSources'),
  },
  { field: 'platform.*.apiVIP', successor: 'apiVIPs', releases: releasesWith('lists of VIPs') },
  { field: 'platform.*.ingressVIP', successor: 'ingressVIPs', releases: releasesWith('lists of VIPs') },
  { field: 'platform.*.lbFloatingIP', successor: 'apiFloatingIP' },
  { field: 'platform.*.provisioningHostIP', successor: 'clusterProvisioningIP' },
  { field: 'platform.*.provisioningDHCPExternal', successor: 'provisioningNetwork: Unmanaged' },
  {
    field: 'platform.*.vCenter',
    successor: 'vcenters and failureDomains',
    releases: releasesWith('vSphere: failure domains'),
  },
];

const DEPRECATION_RULES = DEPRECATED.map(({ field, successor, releases }): Rule => ({
  code: 'deprecated',
  source: 'installer: ConvertInstallConfig',
  severity: 'warn',
  consequence: 'It works for now, with a warning from the installer.',
  fix: `Replace it with ${successor}.`,
  releases,
  when: isUsersOwnFile,
  find: eachField(field, ({ value }) => value !== undefined && `is deprecated in favour of ${successor}`),
}));

/** Reports the problems of one kind that were found while the files were read. */
function problemRule(kind: ConfigProblem['kind']): Rule {
  return {
    code: kind,
    source: 'installer: LoadFromFile',
    find: ({ cluster }) =>
      cluster.problems
        .filter((problem) => problem.kind === kind)
        .map(({ location, message, fix }) => ({ at: location, message, fix })),
  };
}

const READING_RULES: Rule[] = [
  ...UNREADABLE.map(problemRule),
  {
    ...problemRule('file-name'),
    severity: 'inconclusive',
    uncertainty: 'The file may be copied to that name before the install.',
  },
];

const RULES: Row[] = [
  ...READING_RULES,
  ...AGENT_CONFIG_RULES,
  ...PRESENCE_RULES,
  ...VALUE_RULES,
  ...VSPHERE_FIELD_RULES,
  ...DEPRECATION_RULES,
];

export default defineBuiltIn({
  id: 'config.fields',
  title: 'Every field is present, spelt right and filled in',
  consequence: 'The installer refuses the file, or goes on without what you meant to set.',
  offline: true,
  misreadCodes: ['near-miss', 'misplaced', 'mistyped', 'placeholder'],
  codes: { ...codesOf(RULES), ...KEY_CODES },
  explain: {
    does: [
      `Reads install-config.yaml and agent-config.yaml as the installer does. It knows every key and its type up to ${NEWEST_KNOWN}, except inside networkConfig, and says where an unknown key belongs.`,
      'Fails when a required field is missing, a value has the wrong type or is not allowed, or the platform is retired.',
      'Fails when a value is still a placeholder, or is unquoted so that YAML would change it.',
      'Fails on an unknown key when the named release is certain to refuse it, or a needed field is lost by it.',
      'Is inconclusive on an unknown key when the installer refuses such keys, but may know more keys than this tool.',
      'Is inconclusive on a misspelt pool, network or noProxy where the named release drops the key, since its default may do.',
      'Warns on any other unknown key, and on a deprecated field.',
    ],
    fix: 'Correct the line that the report names.',
    waive: 'For a field that a newer installer knows and this tool does not.',
  },
  run(context) {
    const findings = applyRules(RULES, context);
    const missingFields = findings.filter(({ code, survivable }) => code === 'missing' && !survivable);
    return orPass(
      [...checkKeys(context, missingFields), ...findings],
      'install-config.yaml',
      'Every key is known and has its type, and no placeholder is left. Other checks test the values.',
    );
  },
});
