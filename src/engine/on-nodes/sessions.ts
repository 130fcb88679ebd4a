// --on-nodes: the logins to the nodes and their listen servers, which last from round to round.
import type { Context, KnownNode, LiveNode } from '../../built-in.js';
import { LIVE_USER, whyNoLiveBoot } from '../../cluster/nodes/live-boot.js';
import { USER } from '../../input/settings-rules.js';
import type { OpenProbes } from '../../probes/create-probes.js';
import { resolverOf } from '../../probes/dns/resolver-files.js';
import { findDnsSetup } from '../../probes/dns/setup.js';
import type { LocalHost, NodeHost, NodeListenServer, NodeLogin, ViaHost } from '../../probes/host.js';
import { selfSigned } from '../../probes/listen/certificate.js';
import { logInToNode } from '../../probes/node/login.js';
import { createMachineProbes } from '../../probes/node/probes.js';
import { describeSite } from '../../probes/site.js';
import { Throttle } from '../../probes/throttle.js';
import { UserError } from '../../util/user-error.js';
import { DEFAULT_TIMEOUT_MS, type PreflightOptions } from '../options.js';
import type { Prepared } from '../prepare.js';
import { chooseSpeakers, machinesOf, withoutOthers } from './choose.js';

const LOGINS_AT_ONCE = 64;
/** Below sshd's default MaxStartups, for a jump host that dropped some of those. */
const SECOND_TRIES_AT_ONCE = 8;
const KEEPS_FAILING = 'its connection or its listen server ended twice during the run.';
/** They share this host's link, and each must still get its heartbeat through. */
const COPIES_AT_ONCE = 4;

interface Session extends Pick<LiveNode, 'node' | 'address' | 'listensSince'> {
  host: NodeHost;
  /** `peers` are the nodes that it was told of. */
  server?: NodeListenServer & { peers: string };
}

/** Waits for them all even if one fails, so that nothing is opened after the run has closed its sessions. */
async function mapAtMost<T, R>(limit: number, items: T[], work: (item: T) => Promise<R>): Promise<R[]> {
  const throttle = new Throttle(limit);
  const results = items.map((item) =>
    throttle.run(
      () => work(item),
      () => false,
    ),
  );
  await Promise.allSettled(results);
  return (await Promise.all(results)) as R[];
}

export class NodeSessions {
  /** By the address that took the login. */
  readonly #sessions = new Map<string, Session>();
  /** An address for each time that its node was lost since the last whole round. */
  #losses: string[] = [];
  readonly #user: string;

  constructor(
    private readonly prepared: Prepared,
    private readonly host: LocalHost,
    private readonly via: ViaHost | undefined,
    private readonly options: PreflightOptions,
  ) {
    this.#user = prepared.settings.sshUser ?? LIVE_USER;
    const why = whyNoLiveBoot(prepared.cluster);
    if (why) throw new UserError(`--on-nodes is for UPI, agent and bare-metal installs. ${why}`);
    if (!USER.normalise(this.#user)) throw new UserError(`--ssh-user takes ${USER.expected}.`);
  }

  async #logIn(node: KnownNode): Promise<NodeLogin> {
    const [address] = node.addresses;
    if (!address) return { why: 'no-address', detail: '' };
    const known = this.#sessions.get(address);
    if (known) return known;
    if (this.#losses.filter((each) => each === address).length > 1)
      return { why: 'no-login', detail: KEEPS_FAILING };
    const { host, via } = this;
    const { timeoutMs = DEFAULT_TIMEOUT_MS, signal } = this.options;
    signal?.throwIfAborted();
    const asked = { address, user: this.#user, via, timeoutMs, signal };
    const login = await (host.logInToNode?.(asked) ?? logInToNode(host, asked));
    if (login.host) this.#sessions.set(address, { node, address, host: login.host });
    return login;
  }

  /** A listen server knows only the nodes that were reached, so all start again when those change. */
  async #listen(sessions: Session[]): Promise<void> {
    const nodes = sessions.map(({ node: { addresses, role } }) => ({ addresses, role }));
    const peers = JSON.stringify(nodes);
    const untold = sessions.filter(({ server }) => server?.peers !== peers);
    if (untold.length === 0) return;
    const certificate = selfSigned();
    await mapAtMost(COPIES_AT_ONCE, untold, async (session) => {
      await session.server?.stop?.();
      this.options.signal?.throwIfAborted();
      const server = await session.host.listen({ nodes, addresses: session.node.addresses, certificate });
      session.server = { ...server, peers };
      session.listensSince = server.whyNot ? undefined : performance.now();
    });
  }

  /** Logs in to each node that has no session yet, and gives each its probes for this round. */
  async open(context: Context, opened: OpenProbes, needsListen: boolean): Promise<Context['liveNodes']> {
    await this.#dropLost();
    // What kept a listen server from starting may have been mended since.
    await this.#end([...this.#sessions.values()].filter(({ server }) => server?.whyNot));
    const machines = await machinesOf(context);
    const tried = await mapAtMost(LOGINS_AT_ONCE, machines, async (node) => ({
      node,
      login: await this.#logIn(node),
    }));
    const dropped = tried.filter(({ login }) => !login.host && login.wasDropped);
    await mapAtMost(
      SECOND_TRIES_AT_ONCE,
      dropped,
      async (each) => (each.login = await this.#logIn(each.node)),
    );
    const sessions = machines.flatMap(({ addresses }) => this.#sessions.get(addresses[0] ?? '') ?? []);
    if (needsListen) await this.#listen(sessions);
    this.options.signal?.throwIfAborted();
    const reached = this.#withProbes(sessions, context, opened);
    await chooseSpeakers(reached);
    const unreached = tried.flatMap(({ node, login }) =>
      login.host ? [] : [{ node, why: login.why, detail: login.detail }],
    );
    return { reached, unreached };
  }

  #withProbes(sessions: Session[], { cluster, dhcp, site }: Context, opened: OpenProbes): LiveNode[] {
    const { randomLabel } = site;
    const inUse = new Set(sessions.flatMap(({ host }) => resolverOf(host).nameservers));
    const nodes = sessions.map((session) => {
      const dns = { ...findDnsSetup(this.prepared, session.host, session.host.name, dhcp), randomLabel };
      const nameservers = withoutOthers(dns.nameservers, resolverOf(session.host).nameservers, inUse);
      // A node's own resolv.conf is no guess.
      const seen = { ...dns, nameservers, nameserversAreAssumed: false, searchDomainsAreAssumed: false };
      return { ...session, addresses: session.node.addresses, dns: seen };
    });
    return opened.onNodes(nodes).map(({ node, address, host, dns, probes, listensSince, server }) => ({
      node,
      address,
      probes,
      site: describeSite(cluster, dns, { host: this.host, via: host }, probes.node),
      clockAheadMs: host.now() - this.host.now(),
      machine: createMachineProbes(host.read),
      speaksForSubnet: false,
      listensSince,
      whyNoListen: server?.whyNot,
    }));
  }

  /** Gives the addresses of the nodes whose connection has failed, or whose listen server has ended. */
  async #dropLost(): Promise<string[]> {
    const sessions = [...this.#sessions.values()];
    const outcomes = await Promise.allSettled(sessions.map(({ host }) => host.refresh()));
    this.options.signal?.throwIfAborted();
    const lost = sessions.filter(
      ({ server }, index) => outcomes[index]?.status === 'rejected' || server?.hasEnded?.(),
    );
    await this.#end(lost);
    return lost.map(({ address }) => address);
  }

  /** Whether the round must be made again. A node that is lost twice is left out of it. */
  async wasAnyLost(): Promise<boolean> {
    const lost = await this.#dropLost();
    this.#losses = lost.length > 0 ? [...this.#losses, ...lost] : [];
    return lost.length > 0;
  }

  async #end(sessions: Session[]): Promise<void> {
    await Promise.all(
      sessions.map(async (session) => {
        this.#sessions.delete(session.address);
        await session.server?.stop?.();
        await session.host.close();
      }),
    );
  }

  close(): Promise<void> {
    return this.#end([...this.#sessions.values()]);
  }
}
