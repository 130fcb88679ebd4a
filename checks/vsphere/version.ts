import { defineBuiltIn, type Context, type Finding } from '../../src/built-in.js';
import { holdsFor, isBelow, type Releases } from '../../src/config/releases.js';
import { unverified } from '../shared/findings.js';
import { unlessOtherRelease } from '../shared/unknown-release.js';
import { unreadVCenter, whyNoVCenter } from '../shared/vsphere/vcenter.js';

interface Minimum {
  releases: Releases;
  minimum: string;
  /** Who refuses less. Without one, the minimum is only documented. */
  stops?: 'all' | 'ipi';
}

/** Newest first. */
const MINIMUMS: Minimum[] = [
  { releases: { from: '4.22' }, minimum: '8.0.1' },
  { releases: { from: '4.15' }, minimum: '7.0.2', stops: 'all' },
  { releases: { from: '4.13' }, minimum: '7.0.2', stops: 'ipi' },
  { releases: { from: '4.12' }, minimum: '7.0.2' },
  { releases: { from: '4.11' }, minimum: '6.7.3' },
  { releases: { upTo: '4.10' }, minimum: '6.5', stops: 'all' },
];

function judge({ cluster }: Context, target: string, product: string, version: string): Finding {
  const release = cluster.openshiftVersion;
  const base = { target, vantage: 'installer' } as const;
  if (!/^\d/.test(version))
    return {
      ...base,
      ...unverified(target, `${target} does not tell its version; look it up in the vSphere Client.`),
    };
  const missed = MINIMUMS.filter(
    (row) => holdsFor(row.releases, release) !== 'no' && isBelow(version, row.minimum),
  );
  const fatal = missed.find(({ stops }) => stops === 'all' || stops === cluster.method);
  const row = fatal ?? missed[0];
  if (!row) return { ...base, status: 'pass', message: `Runs ${product} ${version}.` };
  const { releases, minimum } = row;
  const problem: Finding = {
    ...base,
    status: 'problem',
    code: 'too-old',
    message: `${target} runs ${product} ${version}, and OpenShift ${release ?? releases.from} ${fatal ? 'needs' : 'is supported on'} ${minimum} or later.`,
    survivable: fatal ? undefined : 'The cluster may install, but the pairing is unsupported.',
    fix:
      release || fatal
        ? 'Upgrade vSphere, or install an older release.'
        : 'Name your release with --openshift-version, to have its own minimum applied.',
    reproduce: product === 'vCenter' ? 'govc about' : undefined,
  };
  return unlessOtherRelease(problem, releases, release);
}

export default defineBuiltIn({
  id: 'vsphere.version',
  title: 'vCenter and ESXi are new enough for the release',
  consequence: 'The installer refuses it, or the storage operator does, and the cluster is unsupported.',
  drawing: { place: 'vCenter' },
  codes: { 'too-old': 'fail', 'vcenter-unreadable': 'inconclusive' },
  explain: {
    does: "Compares the versions of vCenter and of each usable ESXi host with the release's documented minimum. Fails only where the release refuses it: 4.22 on 7.0.2 or later warns. With the release unknown, less than 7.0.2 is inconclusive, and less than the newest minimum warns.",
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
        const { value: survey, problem: unread } = await probes.vcenter(vcenter.server).survey();
        const hosts = new Set(survey?.topologies.flatMap((topology) => topology.cluster?.hosts ?? []));
        return [
          judge(context, vcenter.server, 'vCenter', about.version),
          ...(unread ? [unreadVCenter(context, vcenter, unread)] : []),
          ...[...hosts]
            .filter(({ usable }) => usable)
            .map(({ name, version }) => judge(context, name.toLowerCase(), 'ESXi', version)),
        ];
      }),
    );
    return findings.flat();
  },
});
