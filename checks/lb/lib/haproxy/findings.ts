// What lb.config's judges have in common.
import type { Finding, FindingBody, Location } from '../../../../src/built-in.js';
import type { ClusterPort } from '../../../../src/cluster/haproxy/cluster-ports.js';
import { STEPS } from '../../../../src/results/steps.js';
import { quote } from '../../../shared/commands.js';
import { unverified } from '../../../shared/findings.js';

export const NEEDS_BOOTSTRAP =
  'Only the bootstrap machine serves the API and the Ignition configs at first, so no master ever starts.';

/** A listener is named as the live checks name it. */
export function listenerTarget({ host, port }: ClusterPort): string {
  return `${host}:${port}`;
}

/** The message is what follows "Port 6443". */
export function problemAt(
  clusterPort: ClusterPort,
  body: Omit<FindingBody, 'status'>,
  target = listenerTarget(clusterPort),
): Finding {
  const { message, location } = body;
  return {
    ...body,
    status: 'problem',
    target,
    message: `Port ${clusterPort.port} ${message}`,
    reproduce: location?.line ? `sed -n '${location.line}p' ${quote(location.file)}` : undefined,
  };
}

/** What the file leaves open, and stand-ins behind the balancer would show. */
export function unsettled(
  clusterPort: ClusterPort,
  why: string,
  location?: Location,
  step = STEPS.listen,
): Finding {
  return {
    ...unverified(listenerTarget(clusterPort), `Port ${clusterPort.port} could not be settled: ${why}`, step),
    settledBy: 'lb.backends',
    location,
  };
}
