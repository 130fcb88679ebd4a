// Checks that a backend's health check would mark its servers up.
import type { Context, Finding } from '../../../../src/built-in.js';
import type { BackendMachine } from '../../../../src/cluster/haproxy/backends.js';
import type { ClusterPort } from '../../../../src/cluster/haproxy/cluster-ports.js';
import {
  serverPort,
  type BackendServer,
  type HaproxySection,
} from '../../../../src/formats/haproxy/types.js';
import { list, withLines } from '../../../shared/words.js';
import { NEEDS_BOOTSTRAP, problemAt } from './findings.js';

const TLS_PORTS = [6443, 22623, 443];
/** The paths that the API server answers without a login. */
const OPEN_PATH = /^\/(readyz|healthz|livez|version)\b/;
const MACHINE_CONFIG_PATH = /^\/(healthz$|config\/.)/;

type Roles = Map<BackendServer, BackendMachine['role']>;

export function checkedPath({ httpCheck, httpCheckRules }: HaproxySection): string | undefined {
  if (!httpCheck) return undefined;
  return [...httpCheckRules, ...httpCheck.value].find((word) => word.startsWith('/')) ?? '/';
}

/** Whether a server must answer the backend's HTTP check with success. Custom `connect` and `expect` rules may allow anything. */
function needsHttpSuccess({ httpCheck, httpCheckRules: rules }: HaproxySection): boolean {
  if (!httpCheck || rules.includes('connect')) return false;
  return !rules.includes('expect') || rules.includes('200') || rules.includes('ok');
}

/** Undefined for a server on the wrong port, which has a finding of its own. */
function checkedPort(server: BackendServer, { port }: ClusterPort): number | undefined {
  return server.checkPort ?? (serverPort(server, port) === port ? port : undefined);
}

/** Why the program on that port would refuse the check's request. */
function whyRequestIsRefused(backend: HaproxySection, port: number): string | undefined {
  const path = checkedPath(backend) ?? '/';
  if (port === 6443) return OPEN_PATH.test(path) ? undefined : `asks for ${path}, which needs a login`;
  if (port !== 22623) return undefined;
  if (!MACHINE_CONFIG_PATH.test(path))
    return `asks for ${path}, and the machine config server has only /healthz`;
  const words = [...backend.httpCheckRules, ...(backend.httpCheck?.value ?? [])];
  const usesGet = words.some((word) => /^(GET|HEAD)$/i.test(word));
  return usesGet ? undefined : 'does not use GET, and the machine config server refuses other methods';
}

/** Why the health check would mark a healthy server down, as words that follow "the health check". */
function whyMarkedDown(
  server: BackendServer,
  backend: HaproxySection,
  clusterPort: ClusterPort,
): string | undefined {
  if (!server.isChecked || server.isTracking || !needsHttpSuccess(backend)) return undefined;
  const port = checkedPort(server, clusterPort);
  if (port === undefined || !TLS_PORTS.includes(port)) return undefined;
  const usesTls = server.checksOverTls || server.wrapper === 'ssl';
  return usesTls ? whyRequestIsRefused(backend, port) : 'sends plain HTTP to a TLS port';
}

function harmfulCheck(
  clusterPort: ClusterPort,
  backend: HaproxySection,
  servers: BackendServer[],
  roles: Roles,
): Finding | undefined {
  const reasons = servers.map((server) => whyMarkedDown(server, backend, clusterPort));
  const reason = reasons.find(Boolean);
  if (!reason) return undefined;
  const down = servers.filter((_, index) => reasons[index]);
  const isEnoughLeft =
    servers.some((server, index) => !reasons[index] && roles.get(server) !== 'bootstrap') &&
    (clusterPort.side === 'ingress' || down.every((server) => roles.get(server) === 'master'));
  const which = down.length < servers.length ? list(down.map(({ label }) => label)) : 'every backend server';
  const body = {
    code: 'harmful-health-check',
    message: `would mark ${which} down, since the health check ${reason}.`,
    survivable: isEnoughLeft
      ? 'The other servers are enough for the install, but none of them may fail.'
      : undefined,
    fix: 'Copy the health check that "ocp-preflight plan --format haproxy" prints for the port.',
    location: backend.httpCheck?.location,
  };
  return problemAt(clusterPort, body, backend.name);
}

/** HAProxy uses a backup only when all other servers are down, and a server with no check is never down. */
function unusedBootstrap(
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
    (cluster.method !== 'agent' && unusedBootstrap(clusterPort, backend, servers, roles));
  if (fault) return [fault];
  if (clusterPort.port !== 6443 || servers.length < 2 || servers.some(({ isChecked }) => isChecked))
    return [];
  const body = {
    code: 'no-health-check',
    message: 'should have a health check, but no server line has "check".',
    consequence:
      'Some requests go to a master that is not up yet, or to the bootstrap machine after it is gone, and must be repeated.',
    fix: withLines(
      'Put these above the server lines:',
      'option httpchk GET /readyz',
      'default-server check check-ssl verify none',
    ),
    location: backend.location,
  };
  return [problemAt(clusterPort, body, backend.name)];
}
