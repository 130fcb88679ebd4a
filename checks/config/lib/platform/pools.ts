// The rules of config.platform for machine pools.
import type { Cluster, Context } from '../../../../src/built-in.js';
import { isBelow } from '../../../../src/config/releases.js';
import { list } from '../../../shared/words.js';
import { eachField, eachText, fieldsAt, oneOf, repeated, required } from '../finders.js';
import type { Rule, Violation } from '../rules.js';

const ARCHITECTURES = ['amd64', 'arm64', 'ppc64le', 's390x'];
const MULTI_ARCHITECTURE = ['aws', 'gcp'];

export function inPools(field: string): string[] {
  return ['controlPlane', 'arbiter', 'compute[]'].map((pool) => `${pool}.${field}`);
}

/** A wrong word is usually copied into every pool, and is still one mistake. */
function poolsOneOf(field: string, choices: string[]): Rule['find'] {
  return (context) => {
    const [first, ...others] = oneOf(inPools(field), choices)(context);
    const also =
      others.length > 0
        ? ` So must ${list(others.map(({ at }) => (typeof at === 'string' ? at : at.path)))}.`
        : '';
    return first && { ...first, message: first.message + also };
  };
}

/** A pool that names none gets the one that the installer was built to install. */
function defaultArchitecture({ releaseImage = '' }: Cluster): string {
  return /-(aarch64|ppc64le|s390x)$/.exec(releaseImage)?.[1]?.replace('aarch64', 'arm64') ?? 'amd64';
}

function mayMix({ platform, openshiftVersion = '4.21' }: Cluster, masters: string, workers: string): boolean {
  if (platform !== 'baremetal') return MULTI_ARCHITECTURE.includes(platform);
  return masters === 'amd64' && workers === 'arm64' && !isBelow(openshiftVersion, '4.21');
}

function mixedArchitectures({ cluster }: Context): Violation[] {
  const { controlPlane, compute = [] } = cluster.config;
  const masters = controlPlane?.architecture || defaultArchitecture(cluster);
  // The installer adds a worker pool where there is none.
  return (compute.length > 0 ? compute : [{ architecture: undefined }]).flatMap(({ architecture }, index) => {
    const workers = architecture || defaultArchitecture(cluster);
    const areKnown = ARCHITECTURES.includes(masters) && ARCHITECTURES.includes(workers);
    if (!areKnown || masters === workers || mayMix(cluster, masters, workers)) return [];
    const guess =
      architecture && controlPlane?.architecture
        ? ''
        : " A pool that names no architecture gets the release's, which --release-image tells.";
    return {
      at: `compute[${index}].architecture`,
      message: `On ${cluster.platform}, the installer refuses ${masters} masters with ${workers} workers.${guess}`,
      dependsOn: [{ check: 'config.fields' as const }],
    };
  });
}

const NAME = { code: 'pool-name', source: 'installer: validateCompute' };
const NAME_RULES: Rule[] = [
  { ...NAME, fix: 'Write "name: worker".', find: required('compute[].name') },
  {
    ...NAME,
    fix: 'Keep one pool, named worker. Add other pools after the install.',
    find: eachText('compute[].name', (name, { cluster }) => {
      const names = cluster.platform === 'aws' ? ['worker', 'edge'] : ['worker'];
      return !names.includes(name) && `must be ${names.join(' or ')}`;
    }),
  },
  { ...NAME, fix: 'Merge the two pools.', find: repeated('compute[].name') },
];

const DISK = { code: 'disk-setup', source: 'installer: validateDiskSetup', releases: { from: '4.20' } };
const DISK_SECTIONS = new Map([
  ['etcd', 'etcd'],
  ['swap', 'swap'],
  ['user-defined', 'userDefined'],
]);

function diskTypeFault(path: string, type: string, context: Context): string | undefined {
  const [, pool, index] = /^(.*)\.diskSetup\[(\d+)\]/.exec(path) ?? [];
  const section = DISK_SECTIONS.get(type);
  if (!section) return undefined;
  if (type === 'etcd' && pool !== 'controlPlane') return 'may be etcd only in controlPlane';
  const first = fieldsAt(context, `${pool}.diskSetup[].type`).findIndex(({ value }) => value === type);
  if (type !== 'user-defined' && first !== Number(index)) return `may be ${type} only once in a pool`;
  const lacksSection = required(path.replace(/type$/, section))(context).length > 0;
  return lacksSection ? `is ${type}, which needs the section ${section} beside it` : undefined;
}

export const POOL_RULES: Rule[] = [
  ...NAME_RULES,
  {
    code: 'bad-value',
    source: 'installer: ValidateMachinePool',
    find: poolsOneOf('hyperthreading', ['Enabled', 'Disabled']),
  },
  {
    code: 'architecture',
    source: 'installer: ValidateMachinePool',
    fix: 'Write amd64 for x86_64, and arm64 for aarch64.',
    find: poolsOneOf('architecture', ARCHITECTURES),
  },
  {
    code: 'architecture',
    source: 'installer: validateCompute',
    fix: 'Write the same architecture in every pool, also in one with no replicas.',
    when: ({ cluster }) => cluster.platform !== 'unknown',
    find: mixedArchitectures,
  },
  {
    code: 'pool-platform',
    source: 'installer: validateMachinePoolPlatform',
    fix: 'Remove that section from the pool.',
    when: ({ cluster }) => cluster.platform !== 'unknown',
    find: eachField(inPools('platform'), ({ value }, { cluster: { platform, config } }) => {
      const own = [...Object.keys(config.platform ?? {}), platform === 'powervc' && 'openstack'];
      const foreign = Object.keys(value ?? {}).find((name) => !own.includes(name));
      return foreign && `has a section for ${foreign}, but the cluster's platform is ${platform}`;
    }),
  },
  {
    ...DISK,
    find: eachField(
      inPools('diskSetup[].type'),
      ({ path, value }, context) => typeof value === 'string' && diskTypeFault(path, value, context),
    ),
  },
  {
    ...DISK,
    fix: 'Shorten it.',
    find: eachText(
      inPools('diskSetup[].userDefined.platformDiskID'),
      (id) => id.length > 12 && 'may have at most 12 characters',
    ),
  },
];
