import type { Cause, CheckContext, Finding, RegistryProblem } from '../../src/api.js';
import { curl } from './commands.js';
import { isNodesOwnMiss } from './reach.js';
import { failureCode, upstreamCauses } from './requests.js';

/** `host:port`, as the flows name a registry. */
export function registryTarget(repository: string): string {
  const [host = ''] = repository.split('/');
  return /:\d+$/.test(host) ? host.toLowerCase() : `${host.toLowerCase()}:443`;
}

/** The parts of a finding that follow from the problem alone. */
export async function fromProblem(
  context: CheckContext,
  { kind, request }: RegistryProblem,
): Promise<Omit<Finding, 'target' | 'message'>> {
  const { site, flows } = context;
  const target = registryTarget(new URL(request.url).host);
  const { failure, route } = request;
  const isMirror = flows.connections.some((each) => each.kind === 'mirror' && each.target === target);
  const mayBeOurPath =
    kind === 'http' &&
    route.via === 'direct' &&
    !isMirror &&
    !isNodesOwnMiss(context, request) &&
    (await site.isOutside());
  const isUnsure = kind === 'rate-limited' || failure?.kind === 'untried' || mayBeOurPath;
  const reachability: Cause[] = ['registry.mirror', 'egress.hosts'].map((check) => ({ check, target }));
  return {
    status: isUnsure ? 'warn' : 'fail',
    unverified: isUnsure,
    vantage: 'node',
    code: failure ? failureCode(failure) : kind,
    reproduce: kind === 'http' || kind === 'redirect-loop' ? curl(request) : undefined,
    dependsOn:
      kind === 'http' || kind === 'status'
        ? [...upstreamCauses(request, 'node', target), ...reachability]
        : [],
  };
}
