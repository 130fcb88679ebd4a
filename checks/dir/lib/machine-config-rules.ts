// What a MachineConfig's fields must be: Ignition's rules, and those of the operator's helpers.go and on_disk_validation.go.
import {
  ENCODE,
  IGNITION_RULES,
  isRemoteSource,
  isText,
  needsSource,
  ofType,
  type FieldRule,
} from '../../../src/formats/boot/ignition-rules.js';
import { isSubdomain } from '../../../src/util/names.js';

/**
 * When a fault shows:
 * - `decode`: as the bootstrap node reads the file;
 * - `render`: as it renders a pool that selects the config;
 * - `boot`: as a node of that pool asks for its Ignition config;
 * - `daemon`: as the machine config daemon compares that node's files with the config.
 */
export type Stage = 'decode' | 'render' | 'boot' | 'daemon';

type StagedRule = FieldRule & { stage: Stage };

const CONFIG = 'spec.config';
export const FILES = `${CONFIG}.storage.files[]`;

function inConfig(rule: FieldRule): StagedRule {
  return { ...rule, path: `${CONFIG}.${rule.path}`, stage: rule.isLate ? 'boot' : 'render' };
}

export const FIELD_RULES: StagedRule[] = [
  ...[
    ...ofType('a list', ['spec.kernelArguments', 'spec.extensions']),
    ...ofType('text', ['spec.kernelArguments[]']),
    ...ofType('true or false', ['spec.fips']),
  ].map((rule): StagedRule => ({ ...rule, stage: 'decode' })),
  {
    path: 'apiVersion',
    stage: 'decode',
    fault: (version) => !String(version).endsWith('/v1') && 'must end in /v1',
    fix: 'Write machineconfiguration.openshift.io/v1.',
  },
  {
    path: 'metadata.name',
    stage: 'decode',
    fault: (name) => !isSubdomain(String(name)) && 'may have only lower-case letters, digits, "-" and "."',
    fix: 'Change metadata.name. The name of the file may stay.',
  },
  {
    path: 'spec.kernelType',
    stage: 'render',
    fault: (type) =>
      isText(type) && !['', 'default', 'realtime', '64k-pages'].includes(type) && 'is no kernel type',
    fix: 'Use default, realtime or 64k-pages.',
  },
  ...IGNITION_RULES.map(inConfig),
  {
    path: `${FILES}.contents.source`,
    stage: 'daemon',
    fault: (source) =>
      isText(source) &&
      isRemoteSource(source) &&
      'names a server, but the machine config daemon reads only data: URLs',
    fix: ENCODE,
  },
  {
    path: `${FILES}.append`,
    stage: 'daemon',
    spec: 3,
    fault: (append) =>
      Array.isArray(append) &&
      append.length > 0 &&
      'is a field that the machine config daemon does not support',
    fix: 'Write the whole file in "contents", or add a file to a drop-in directory.',
  },
  inConfig(needsSource(true)),
];
