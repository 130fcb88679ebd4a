// How the API server, the machine config server and the routers answer a request without a login, such as a health check.

export interface HealthPort {
  /** Undefined where the port takes both TLS and plain HTTP. */
  speaksTls?: boolean;
  /** The paths that are answered with 200, and what is wrong with any other. */
  paths?: RegExp;
  otherwise: string;
  status: number;
  methods?: string[];
  /** The status for another method, where that is not `status`. */
  wrongMethod?: number;
  /** Of a 200. */
  body?: string;
}

const MACHINE_CONFIG = {
  paths: /^\/(healthz(\?|$)|config\/.)/,
  otherwise: 'and the machine config server has only /healthz',
  status: 404,
  methods: ['GET', 'HEAD'],
  wrongMethod: 405,
};
const ROUTER = {
  otherwise: 'which no route has; the routers answer health checks on port 1936',
  status: 503,
};

export const HEALTH_PORTS: Record<'control' | 'ingress', Record<number, HealthPort | undefined>> = {
  control: {
    6443: {
      speaksTls: true,
      paths: /^\/(readyz|healthz|livez|version\/?)(\?|$)/,
      otherwise: 'which needs a login',
      status: 403,
      // Anonymous users have only the verb "get", so HEAD is forbidden too.
      methods: ['GET'],
      body: 'ok',
    },
    22623: { speaksTls: true, ...MACHINE_CONFIG },
    22624: { speaksTls: false, ...MACHINE_CONFIG },
  },
  ingress: {
    80: { speaksTls: false, ...ROUTER },
    443: { speaksTls: true, ...ROUTER },
    1936: {
      paths: /^\/healthz(\/ready)?(\?|$)/,
      otherwise: 'and the routers have only /healthz and /healthz/ready',
      status: 401,
      body: 'ok',
    },
  },
};

/** The status of the answer to a well-formed request. */
export function statusAt(port: HealthPort, method: string, path: string): number {
  if (port.methods && !port.methods.includes(method)) return port.wrongMethod ?? port.status;
  return port.paths?.test(path) ? 200 : port.status;
}
