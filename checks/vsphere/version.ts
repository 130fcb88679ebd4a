import { defineBuiltIn, type Context, type Finding } from '../../src/built-in.js';
import { holdsFor, isBelow, type Releases } from '../../src/model/releases.js';
import { clusterOf } from './lib/inventory.js';
import { unreadVCenter, whyNoVCenter } from './lib/vcenter.js';

interface Minimum {
  releases: Releases;
  minimum: string;
  /** An uncertain minimum is documented for upgrades, and only presumed for installs. */
  isCertain: boolean;
}

const OLDEST: Minimum = { releases: { upTo: '4.10' }, minimum: '6.5', isCertain: true };
/** Newest first, so that an unknown release is held to the newest. */
const MINIMUMS: Minimum[] = [
  { releases: { from: '4.22' }, minimum: '8.0.1', isCertain: true },
  { releases: { from: '4.15' }, minimum: '7.0.2', isCertain: true },
  { releases: { from: '4.12' }, minimum: '7.0.2', isCertain: false },
  { releases: { from: '4.11' }, minimum: '6.7.3', isCertain: false },
];

function judge({ cluster }: Context, target: string, product: string, version: string): Finding {
  const release = cluster.openshiftVersion;
  const { releases, minimum, isCertain } =
    MINIMUMS.find((row) => holdsFor(row.releases, release) !== 'no') ?? OLDEST;
  const base = { target, vantage: 'installer' } as const;
  if (!/^\d/.test(version))
    return { ...base, status: 'skip', unverified: true, message: 'It does not tell its version.' };
  if (!isBelow(version, minimum)) return { ...base, status: 'pass', message: `Runs ${product} ${version}.` };
  return {
    ...base,
    status: isCertain && holdsFor(releases, release) === 'yes' ? 'fail' : 'warn',
    code: 'too-old',
    message: `${target} runs ${product} ${version}, and OpenShift ${release ?? releases.from} needs ${minimum} or later.`,
    fix: release
      ? 'Upgrade vSphere, or install an older release.'
      : 'Name your release with --openshift-version, to have its own minimum applied.',
    reproduce: product === 'vCenter' ? 'govc about' : undefined,
  };
}

export default defineBuiltIn({
  id: 'vsphere.version',
  title: 'vCenter and ESXi are new enough for the release',
  consequence: 'The installer refuses it, or the storage operator does, and the cluster is unsupported.',
  drawing: { place: 'vCenter' },
  codes: ['too-old', 'vcenter-unreadable'],
  explain: {
    does: "Compares the versions of vCenter and of each usable ESXi host with the release's documented minimum. With the release unknown, it warns against the newest minimum.",
    fix: 'Upgrade vSphere, or install an older release.',
    waive: 'In a lab, where an unsupported pairing may still install.',
  },
  skip: whyNoVCenter,
  async run(context) {
    const { cluster, probes } = context;
    const findings = await Promise.all(
      cluster.vcenters.map(async (vcenter) => {
        const { value: about, problem } = await probes.vcenter(vcenter.server).login();
        if (problem) return [unreadVCenter(context, vcenter, problem)];
        const domains = cluster.failureDomains.filter(({ server }) => server === vcenter.server);
        const { value: inventory } =
          domains.length > 0 ? await probes.vcenter(vcenter.server).inventory() : {};
        const hosts = new Set(
          domains.flatMap((domain) => (inventory && clusterOf(inventory, domain)?.hosts) ?? []),
        );
        return [
          judge(context, vcenter.server, 'vCenter', about.version),
          ...[...hosts]
            .filter(({ usable }) => usable)
            .map(({ name, version }) => judge(context, name.toLowerCase(), 'ESXi', version)),
        ];
      }),
    );
    return findings.flat();
  },
});
