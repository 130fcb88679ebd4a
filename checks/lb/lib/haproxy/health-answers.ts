// What a healthy node answers to a backend's health check.
import { HEALTH_PORTS, statusAt, type HealthPort } from '../../../../src/cluster/flows/health-ports.js';
import type { ClusterPort } from '../../../../src/cluster/haproxy/cluster-ports.js';
import {
  serverPort,
  type BackendServer,
  type HaproxySection,
} from '../../../../src/formats/haproxy/types.js';

/** Why a healthy server is marked down, or why we cannot tell, as words that follow "the health check". Undefined if it is up. */
export type Outcome = { down?: string; unknown?: string } | undefined;

/** Ports on which a node may run something else: SSH, etcd, host services, Kubernetes itself and NodePorts. */
const OTHER_NODE_PORTS = /^(22|111|2379|2380|6080|6443|22623|17697|9\d{3}|10[23]\d\d|3[0-2]\d{3})$/;

export function checkedPath({ httpCheck, httpCheckRules }: HaproxySection): string | undefined {
  if (!httpCheck) return undefined;
  return [...httpCheckRules, ...httpCheck.value].find((word) => word.startsWith('/')) ?? '/';
}

function wordAfter(words: string[], word: string): string | undefined {
  return words.includes(word) ? words[words.indexOf(word) + 1] : undefined;
}

function requestOf({ httpCheckRules: rules, httpCheck }: HaproxySection): {
  method: string;
  version: string;
  hasHost: boolean;
} {
  const line = httpCheck?.value ?? [];
  const [method = 'OPTIONS', , version = 'HTTP/1.0'] = line.length > 1 ? line : [];
  return {
    method: (wordAfter(rules, 'meth') ?? method).toUpperCase(),
    version: wordAfter(rules, 'ver') ?? version,
    // Newer versions take the host as a fourth word.
    hasHost: line.length > 3 || [...rules, ...line].some((word) => /^host$/i.test(word)),
  };
}

/** The status that the request gets, and the reason for one that is not 200. */
function answerTo(backend: HaproxySection, port: HealthPort): { status: number; why?: string } | undefined {
  const { method, version, hasHost } = requestOf(backend);
  const path = checkedPath(backend) ?? '/';
  if (!/^HTTP\//i.test(version)) return { status: 400, why: 'has a misspelt HTTP version' };
  // A Host header may name a route.
  if (!/^HTTP\/1\.[01]$/.test(version) || (hasHost && !port.paths)) return undefined;
  const status = statusAt(port, method, path);
  if (!port.paths?.test(path)) return { status, why: `asks for ${path}, ${port.otherwise}` };
  if (version === 'HTTP/1.1' && !hasHost) return { status: 400, why: 'uses HTTP/1.1 without a Host header' };
  return status === 200 ? { status } : { status, why: 'does not use GET, and other methods are refused' };
}

/** Undefined for an `expect` rule that we cannot evaluate. */
function isExpected(rules: string[], status: number, port: number): boolean | undefined {
  const at = rules.indexOf('expect');
  if (at < 0) return status < 400;
  const [match, pattern = ''] = rules.slice(at + 1);
  if (rules.lastIndexOf('expect') !== at) return undefined;
  if (match === 'string' && port === 6443 && status === 200) return 'ok'.includes(pattern);
  if (match !== 'status' || !/^[\d,-]+$/.test(pattern)) return undefined;
  return pattern.split(',').some((range) => {
    const [first = 0, last = first] = range.split('-').map(Number);
    return first <= status && status <= last;
  });
}

function outcomeOn(backend: HaproxySection, port: HealthPort, number: number, usesTls: boolean): Outcome {
  const isPlainToTls = port.speaksTls && !usesTls;
  if (!backend.httpCheck) {
    const option = backend.otherCheck?.value ?? 'tcp-check';
    const isAnswered = option === 'tcp-check' || (option === 'ssl-hello-chk' && isPlainToTls);
    return isAnswered ? undefined : { down: `is ${option}, which gets no fitting answer` };
  }
  const answer = isPlainToTls
    ? { status: 400, why: 'sends plain HTTP to a TLS port' }
    : answerTo(backend, port);
  const isUp = answer && isExpected(backend.httpCheckRules, answer.status, number);
  if (!answer || isUp === undefined) return { unknown: 'has a request or a rule that we cannot evaluate' };
  return isUp ? undefined : { down: answer.why ?? 'expects another answer than a healthy server gives' };
}

export function healthOf(server: BackendServer, backend: HaproxySection, clusterPort: ClusterPort): Outcome {
  // A server on the wrong port has a finding of its own.
  const isOnWrongPort = serverPort(server, clusterPort.port) !== clusterPort.port;
  if (!server.isChecked || server.isTracking || isOnWrongPort || backend.httpCheckRules.includes('connect'))
    return undefined;
  const number = server.checkPort ?? clusterPort.port;
  const port = HEALTH_PORTS[clusterPort.side][number];
  if (!port)
    return OTHER_NODE_PORTS.test(String(number))
      ? { unknown: `asks port ${number}` }
      : { down: `asks port ${number}, where nothing listens` };
  const usesTls = server.checksOverTls || (server.wrapper === 'ssl' && !server.checkPort);
  if (usesTls && port.speaksTls === false) return { down: `uses TLS on port ${number}, which has none` };
  return outcomeOn(backend, port, number, usesTls);
}
