import { defineBuiltIn, type Context, type Finding } from '../../src/built-in.js';
import { RELEASE_REPOSITORIES } from '../../src/cluster/images.js';
import { STEPS } from '../../src/results/steps.js';
import { groupBy } from '../../src/util/lists.js';
import { quote } from '../shared/commands.js';
import {
  fromProblem,
  loginTarget,
  REGISTRY_CODES,
  registryTarget,
  softenedIfSpare,
} from '../shared/registry/registry.js';
import { asSentence, step } from '../shared/words.js';

interface Candidate {
  repository: string;
  isNeeded: boolean;
}

const OCP_NAMESPACE = 'quay.io/openshift-release-dev/';
const OCP_RELEASE = `${OCP_NAMESPACE}ocp-release`;
const RED_HAT_REGISTRIES = ['quay.io', 'registry.redhat.io'];

/** Where the release will be pulled from. With none named, the usual place is presumed. */
function releaseRepositories({ cluster, flows, probes }: Context): string[] {
  const { release, releaseIsMirrored, mirrorsOf } = flows;
  if (release) {
    const mirrors = mirrorsOf(release.repository);
    return mirrors.length > 0 ? mirrors : [release.repository];
  }
  const isOcp = cluster.distribution === 'ocp' || probes.registry.secretKey(OCP_RELEASE) !== undefined;
  return isOcp && !releaseIsMirrored ? [OCP_RELEASE] : [];
}

function candidates(context: Context): Candidate[] {
  const { cluster, flows, probes } = context;
  const hasEntry = (repository: string): boolean => probes.registry.secretKey(repository) !== undefined;
  const mirrors = cluster.mirrors.flatMap((rule) => rule.mirrors.map(({ repository }) => repository));
  const isContacted = (host: string): boolean =>
    flows.connections.some((each) => each.kind === 'egress' && each.host === host);
  const all = [
    ...[...releaseRepositories(context), ...mirrors].map((repository) => ({ repository, isNeeded: true })),
    ...RED_HAT_REGISTRIES.filter((host) => isContacted(host) && hasEntry(host)).map((repository) => ({
      repository,
      isNeeded: false,
    })),
  ];
  // One login for each registry and entry.
  const byLogin = groupBy(
    all,
    ({ repository }) => `${registryTarget(repository)} ${probes.registry.secretKey(repository)}`,
  );
  return [...byLogin.values()].map(([first]) => first);
}

/** For a registry that hands out tokens to anyone, and may still keep its repositories private. */
function weighMissingEntry({ cluster, flows }: Context, repository: string): Partial<Finding> {
  const uncertainty = 'The repositories that the install needs there may be public.';
  // OpenShift's components are not.
  if (repository.startsWith(OCP_NAMESPACE))
    return flows.release && cluster.mirrors.length === 0 ? {} : { uncertainty, step: STEPS.installer };
  const holdsRelease = RELEASE_REPOSITORIES.flatMap(flows.mirrorsOf).some(
    (mirror) => registryTarget(mirror) === registryTarget(repository),
  );
  return holdsRelease && !flows.release
    ? { uncertainty, step: STEPS.installer }
    : { survivable: 'Images in its private repositories cannot be pulled. The release is tested apart.' };
}

async function judge(context: Context, { repository, isNeeded }: Candidate): Promise<Finding> {
  const { probes, cluster, flows } = context;
  const [host = ''] = repository.split('/');
  const base = {
    target: loginTarget(context, repository),
    location: cluster.locate('pullSecret'),
    vantage: 'node',
  } as const;
  const addEntry = step(
    `Add an entry named exactly ${host} to the pull secret, then paste the file into the config:`,
    `podman login --authfile pull-secret.json ${quote(host)}`,
  );
  const login = await probes.registry.login(repository);
  // A registry that hands out tokens to anyone shows only at a real image whether it wants a login.
  const servesRelease =
    flows.release &&
    [flows.release.repository, ...flows.mirrorsOf(flows.release.repository)].includes(repository);
  const pull =
    login.value === 'anonymous' && servesRelease
      ? await probes.registry.has(repository, flows.release?.version ?? '')
      : undefined;
  const problem = login.problem ?? (pull?.problem?.kind === 'login-required' ? pull.problem : undefined);

  if (!problem) {
    if (login.value !== 'anonymous')
      return {
        ...base,
        status: 'pass',
        message: login.value === 'open' ? 'Needs no login.' : 'Accepts the pull secret.',
      };
    if (pull && !repository.startsWith(OCP_NAMESPACE))
      return { ...base, status: 'pass', message: 'Serves the release without a login.' };
    const message = `The pull secret has no entry for ${host}, which serves only its public repositories without a login.`;
    return {
      ...base,
      status: 'problem',
      ...weighMissingEntry(context, repository),
      code: 'maybe-login-required',
      message,
      fix: addEntry,
    };
  }
  const finding: Finding = {
    ...(await fromProblem(context, problem)),
    ...base,
    message: `The login could not be tested. ${asSentence(problem.detail)}`,
    survivable: isNeeded ? undefined : 'Operators and samples from that registry cannot be installed.',
  };
  if (problem.kind === 'login-required') {
    return {
      ...finding,
      message: `${host} needs a login, and the pull secret has no usable entry for it. The name must match, port included.`,
      fix: addEntry,
    };
  }
  if (problem.kind !== 'login-rejected') {
    // egress.hosts warns of such a registry that cannot be reached.
    const { message, dependsOn, step: todo = STEPS.fixFirst } = finding;
    return isNeeded ? finding : { ...base, status: 'skip', unverified: true, message, dependsOn, step: todo };
  }
  return {
    ...finding,
    message: `${host} rejects the pull secret's entry for it.`,
    fix: RED_HAT_REGISTRIES.includes(host)
      ? 'Download a current pull secret from console.redhat.com/openshift/install/pull-secret.'
      : addEntry,
    reproduce: `podman login --authfile pull-secret.json ${quote(host)} </dev/null`,
  };
}

export default defineBuiltIn({
  id: 'registry.auth',
  title: 'The registries accept the pull secret',
  consequence:
    'The bootstrap node cannot pull the release, and the installer waits for the API with no word of why.',
  drawing: { place: 'Registries' },
  codes: { 'maybe-login-required': 'fail', ...REGISTRY_CODES },
  explain: {
    does: "Logs in once, with Basic, a token or an identity token, to the registry that serves the release and to each mirror, using the entry that nodes would pick. Fails on a rejection, or when a mirror needs a login and no entry matches. A rejection by Red Hat's other registries, or by a spare mirror, warns. A rate limit, and a login that is never answered, are inconclusive. So is a missing entry for the release's registry while no release is known to try. A token service without TLS is sent nothing, and is left unverified.",
    fix: 'Renew the pull secret, or add an entry whose name matches the mirror, port included.',
    waive: 'For a registry that you will not pull from.',
  },
  skip: (context) =>
    candidates(context).length === 0
      ? 'The pull secret has no entry for a registry that this install is known to use.'
      : undefined,
  run: (context) =>
    Promise.all(
      candidates(context).map(async (candidate) =>
        softenedIfSpare(context, registryTarget(candidate.repository), await judge(context, candidate)),
      ),
    ),
});
