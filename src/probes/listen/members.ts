// How the programs behind the load balancer answer a request that has no login, such as a health check.

interface Member {
  /** Undefined where the port takes both TLS and plain HTTP. */
  tls?: boolean;
  /** Undefined where any method will do. */
  methods?: string[];
  /** The paths that get a 200, and its body. */
  healthy?: { paths: RegExp; body: string };
  /** The status for another path, and for another method if that differs. */
  refusal: number;
  wrongMethod?: number;
}

/** The API server, the machine config server and the router. A router has no route for a health check's request. */
const MEMBERS: Record<number, Member> = {
  // Anonymous users have only the verb "get", so HEAD is forbidden too.
  6443: {
    tls: true,
    methods: ['GET'],
    healthy: { paths: /^\/(readyz|healthz|livez|version\/?)$/, body: 'ok' },
    refusal: 403,
  },
  22623: {
    tls: true,
    methods: ['GET', 'HEAD'],
    healthy: { paths: /^\/(healthz|config\/(master|worker))$/, body: '' },
    refusal: 404,
    wrongMethod: 405,
  },
  80: { tls: false, refusal: 503 },
  443: { tls: true, refusal: 503 },
  1936: { healthy: { paths: /^\/healthz(\/ready)?$/, body: 'ok' }, refusal: 401 },
};

export function memberAnswer(
  port: number,
  request: { method: string; path: string; isTls: boolean },
): { status: number; body?: string } {
  const member: Member = MEMBERS[port] ?? { refusal: 404 };
  const { tls = request.isTls, methods, healthy, refusal, wrongMethod = refusal } = member;
  if (tls !== request.isTls) return { status: 400 };
  if (methods && !methods.includes(request.method)) return { status: wrongMethod };
  return healthy?.paths.test(request.path) ? { status: 200, body: healthy.body } : { status: refusal };
}
