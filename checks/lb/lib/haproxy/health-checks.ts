// Whether a backend's health check would let its servers come up.
import type { Context, Finding } from '../../../../src/built-in.js';
import type { BackendMachine } from '../../../../src/cluster/haproxy/backends.js';
import type { ClusterPort } from '../../../../src/cluster/haproxy/cluster-ports.js';
import {
  serverPort,
  type BackendServer,
  type HaproxySection,
} from '../../../../src/formats/haproxy/types.js';
import { list, step } from '../../../shared/words.js';
import { NEEDS_BOOTSTRAP, problemAt } from './findings.js';

const TLS_PORTS = [6443, 22623, 443];
/** What the API server answers without a login. */
const OPEN_PATH = /^\/(readyz|healthz|livez|version)\b/;
const MACHINE_CONFIG_PATH = /^\/(healthz$|config\/.)/;

type Roles = Map<BackendServer, BackendMachine['role']>;

export function checkedPath({ httpCheck, httpCheckRules }: HaproxySection): string | undefined {
  if (!httpCheck) return undefined;
  return [...httpCheckRules, ...httpCheck.value].find((word) => word.startsWith('/')) ?? '/';
}

/** Why the server would count as down. */
function harmTo(
  server: BackendServer,
  backend: HaproxySection,
  clusterPort: ClusterPort,
): string | undefined {
  const { isChecked, isTracking, checksOverTls, wrapper, checkPort } = server;
  const path = checkedPath(backend);
  const rules = backend.httpCheckRules;
  const wantsSuccess = !rules.includes('expect') || rules.includes('200') || rules.includes('ok');
  if (path === undefined || !isChecked || isTracking || rules.includes('connect') || !wantsSuccess)
    return undefined;
  // A server on the wrong port has a finding of its own.
  const port =
    checkPort ?? (serverPort(server, clusterPort.port) === clusterPort.port ? clusterPort.port : 0);
  if (!TLS_PORTS.includes(port)) return undefined;
  if (!checksOverTls && wrapper !== 'ssl') return 'sends plain HTTP to a TLS port';
  if (port === 6443 && !OPEN_PATH.test(path)) return `asks for ${path}, which needs a login`;
  if (port !== 22623) return undefined;
  if (!MACHINE_CONFIG_PATH.test(path))
    return `asks for ${path}, and the machine config server has only /healthz`;
  const isRead = [...rules, ...(backend.httpCheck?.value ?? [])].some((word) => /^(GET|HEAD)$/i.test(word));
  return isRead ? undefined : 'does not use GET, and the machine config server refuses other methods';
}

function harmfulCheck(
  clusterPort: ClusterPort,
  backend: HaproxySection,
  servers: BackendServer[],
  roles: Roles,
): Finding | undefined {
  const harms = servers.map((server) => harmTo(server, backend, clusterPort));
  const harm = harms.find(Boolean);
  if (!harm) return undefined;
  const down = servers.filter((_, index) => harms[index]);
  const isEnoughLeft =
    servers.some((server, index) => !harms[index] && roles.get(server) !== 'bootstrap') &&
    (clusterPort.side === 'ingress' || down.every((server) => roles.get(server) === 'master'));
  const whom = down.length < servers.length ? list(down.map(({ label }) => label)) : 'every server';
  const body = {
    code: 'harmful-health-check',
    message: `would have ${whom} down, since the health check ${harm}.`,
    survivable: isEnoughLeft ? 'The other servers carry the install, with none to spare.' : undefined,
    fix: 'Copy the health check that "ocp-preflight plan --format haproxy" prints for the port.',
    location: backend.httpCheck?.location,
  };
  return problemAt(clusterPort, body, backend.name);
}

/** HAProxy turns to a backup only when all the others are down, and one that has no check never is. */
function idleBootstrap(
  clusterPort: ClusterPort,
  backend: HaproxySection,
  servers: BackendServer[],
  roles: Roles,
): Finding | undefined {
  const bootstrap = servers.find((server) => roles.get(server) === 'bootstrap');
  const alwaysUp = servers.filter(({ isBackup, isChecked }) => !isBackup && !isChecked);
  if (clusterPort.side !== 'control' || !bootstrap?.isBackup || alwaysUp.length === 0) return undefined;
  const body = {
    code: 'no-bootstrap',
    message: `never leads to the backup ${bootstrap.label}, since without "check" HAProxy counts ${list(alwaysUp.map(({ label }) => label))} as up.`,
    consequence: NEEDS_BOOTSTRAP,
    fix: 'Add "check" to every server line of the backend.',
    location: alwaysUp[0]?.location,
  };
  return problemAt(clusterPort, body, backend.name);
}

export function checkHealthCheck(
  { cluster }: Context,
  clusterPort: ClusterPort,
  backend: HaproxySection,
  servers: BackendServer[],
  machines: BackendMachine[],
): Finding[] {
  const roles: Roles = new Map(
    machines.flatMap(({ entries, role }) => entries.map(({ server }) => [server, role])),
  );
  const fault =
    harmfulCheck(clusterPort, backend, servers, roles) ??
    (cluster.method !== 'agent' && idleBootstrap(clusterPort, backend, servers, roles));
  if (fault) return [fault];
  if (clusterPort.port !== 6443 || servers.length < 2 || servers.some(({ isChecked }) => isChecked))
    return [];
  const body = {
    code: 'no-health-check',
    message: 'should have a health check, but no server line has "check".',
    consequence:
      'Requests that go to a master that is not up yet, or to the bootstrap machine once it is gone, must be repeated.',
    fix: step(
      'Put these above the server lines:',
      'option httpchk GET /readyz',
      'default-server check check-ssl verify none',
    ),
    location: backend.location,
  };
  return [problemAt(clusterPort, body, backend.name)];
}
