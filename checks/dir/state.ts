import type { X509Certificate } from 'node:crypto';
import {
  defineBuiltIn,
  type Context,
  type Finding,
  type FindingBody,
  type InstallConfig,
  type InstallFile,
} from '../../src/built-in.js';
import { bootstrapCertificates, pointerAuthorities, type Ignition } from '../../src/formats/boot/ignition.js';
import {
  holdsOnlyTemplates,
  STATE_FILE,
  storedCertificates,
  storedInstallConfig,
  type State,
} from '../../src/formats/state-file.js';
import { jsonExcess, MAX_FILE_VALUES } from '../../src/util/json.js';
import { passed } from '../shared/findings.js';
import { list } from '../shared/words.js';

const BOOTSTRAP = 'bootstrap.ign';
const HOUR_MS = 3_600_000;
const START_AFRESH =
  'Start from an empty directory that holds only your config files. The state file is hidden, so "rm *" leaves it.';

/** Fields that the installer stores as they were written. */
const COMPARED: Record<string, (config: InstallConfig) => unknown> = {
  'metadata.name': ({ metadata }) => metadata?.name,
  baseDomain: ({ baseDomain }) => baseDomain,
  platform: ({ platform }) => Object.keys(platform ?? {})[0],
  proxy: ({ proxy }) => [proxy?.httpProxy, proxy?.httpsProxy, proxy?.noProxy].join(),
  pullSecret: ({ pullSecret }) => pullSecret?.trim(),
  sshKey: ({ sshKey = '' }) => sshKey.trim(),
  additionalTrustBundle: ({ additionalTrustBundle = '' }) => additionalTrustBundle.trim(),
};

function hoursSince({ now }: Context, time: Date | string): number {
  return (now().getTime() - new Date(time).getTime()) / HOUR_MS;
}

function describeExpiry(context: Context, file: string, certificates: X509Certificate[]): string | undefined {
  const expired = certificates.find(({ validTo }) => hoursSince(context, validTo) > 0);
  return expired && `Certificates in ${file} expired on ${new Date(expired.validTo).toISOString()}.`;
}

function checkState(context: Context, { file, modified }: InstallFile, state: State): FindingBody {
  // Editing the file after "create install-config" is the usual way.
  if (holdsOnlyTemplates(state))
    return { status: 'pass', message: 'Holds nothing that was generated from a config.' };
  const stored = storedInstallConfig(state);
  const differing = Object.entries(COMPARED).filter(
    ([, read]) => stored && read(stored) !== read(context.cluster.config),
  );
  if (differing.length > 0) {
    const message = `${file} comes from another config, with a different ${list(differing.map(([name]) => name))}.`;
    return { status: 'problem', code: 'other-config', message };
  }
  // Each run of the installer rewrites the file, but keeps the certificates in it.
  const expiry = describeExpiry(context, file, storedCertificates(state));
  if (expiry) return { status: 'problem', code: 'stale-state', message: expiry };
  const hours = hoursSince(context, modified);
  if (hours <= 24) return { status: 'pass', message: 'Is recent, and from this config.' };
  return {
    status: 'problem',
    code: 'stale-state',
    message: `${file} is ${Math.floor(hours)} hours old, and the certificates in it last 24.`,
  };
}

function checkBootstrap(context: Context, { file }: InstallFile, ignition: Ignition): FindingBody {
  const certificates = bootstrapCertificates(ignition);
  if (certificates.length === 0)
    return { status: 'skip', message: "Holds none of the installer's certificates." };
  const expiry = describeExpiry(context, file, certificates);
  if (expiry) return { status: 'problem', code: 'expired', message: expiry };
  const hours = Math.min(...certificates.map(({ validFrom }) => hoursSince(context, validFrom)));
  if (hours <= 12) return { status: 'pass', message: 'Its certificates are fresh.' };
  return {
    status: 'problem',
    code: 'ageing',
    consequence: 'The certificates still work, but the install has less time before they are rotated.',
    message: `${file} is ${Math.floor(hours)} hours old, and should be used within 12.`,
  };
}

function checkPointer(
  { file }: InstallFile,
  pointer: Ignition,
  bootstrap: Ignition | undefined,
): FindingBody {
  const roots = bootstrap ? bootstrapCertificates(bootstrap, '/root-ca.crt') : [];
  const authorities = pointerAuthorities(pointer);
  if (roots.length === 0 || authorities.length === 0)
    return { status: 'skip', message: `There is no root CA to compare with ${BOOTSTRAP}.` };
  if (authorities.some(({ raw }) => roots.some((root) => root.raw.equals(raw))))
    return { status: 'pass', message: `Is from the same run as ${BOOTSTRAP}.` };
  return {
    status: 'problem',
    code: 'mixed-runs',
    message: `${file} and ${BOOTSTRAP} come from different runs: their root CAs differ.`,
  };
}

export default defineBuiltIn({
  id: 'dir.state',
  title: 'The install directory holds nothing stale',
  consequence: 'The installer reuses old certificates, and the nodes fail with x509 errors.',
  offline: true,
  codes: {
    'other-config': 'fail',
    'stale-state': 'fail',
    expired: 'fail',
    'mixed-runs': 'fail',
    unreadable: 'inconclusive',
    ageing: 'warn',
  },
  explain: {
    does: 'Fails when the state file comes from another config, is more than a day old or holds expired certificates, when certificates in bootstrap.ign have expired, or when master.ign or worker.ign come from another run. Ignition files older than 12 hours warn, and a file that cannot be read is inconclusive.',
    fix: START_AFRESH,
    waive: 'When you are checking the site of a cluster that is already installed.',
  },
  async run(context) {
    const findings: Finding[] = [];
    const judge = async <T>(
      name: string,
      verdict: (file: InstallFile, content: T) => FindingBody,
    ): Promise<T | undefined> => {
      const file = await context.probes.file(name);
      if (!file) return undefined;
      const earlier = findings.filter(({ status }) => status === 'problem');
      const base: Pick<Finding, 'target' | 'fix' | 'dependsOn'> = {
        target: name,
        fix: START_AFRESH,
        dependsOn: earlier.map(({ target }) => ({ check: 'dir.state', target })),
      };
      const excess = jsonExcess(file.text ?? '', MAX_FILE_VALUES);
      try {
        const content = JSON.parse(excess ? '' : (file.text ?? '')) as T;
        const finding = verdict(file, content);
        findings.push(finding.code ? { ...base, ...finding } : { target: name, ...finding });
        return content;
      } catch {
        findings.push({
          ...base,
          status: 'problem',
          consequence: 'The installer or a node stops at a file that it cannot read.',
          code: 'unreadable',
          message: `${file.file} cannot be read as the installer writes it${excess ? `: ${excess}` : ''}.`,
        });
        return undefined;
      }
    };
    await judge<State>(STATE_FILE, (file, state) => checkState(context, file, state));
    const bootstrap = await judge<Ignition>(BOOTSTRAP, (file, ignition) =>
      checkBootstrap(context, file, ignition),
    );
    for (const name of ['master.ign', 'worker.ign'])
      await judge<Ignition>(name, (file, pointer) => checkPointer(file, pointer, bootstrap));
    if (findings.some(({ status }) => status !== 'skip')) return findings;
    const message =
      findings.length > 0 ? 'No earlier run has left a state file.' : 'No earlier run has left anything.';
    return [passed(STATE_FILE, message), ...findings];
  },
});
