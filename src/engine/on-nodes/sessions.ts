// --on-nodes: the logins to the nodes and their listen servers, which last from round to round.
import { nodesWithAddresses } from '../../../checks/shared/known-addresses.js';
import type { Context, KnownNode, LiveNode } from '../../built-in.js';
import { whyNoLiveBoot } from '../../cluster/nodes/live-boot.js';
import { USER } from '../../input/settings-rules.js';
import type { OpenProbes } from '../../probes/create-probes.js';
import { findDnsSetup } from '../../probes/dns/setup.js';
import type { LocalHost, NodeHost, NodeLogin, ViaHost } from '../../probes/host.js';
import { selfSigned } from '../../probes/listen/certificate.js';
import { logInToNode } from '../../probes/node/login.js';
import { createMachineProbes } from '../../probes/node/probes.js';
import { describeSite } from '../../probes/site.js';
import { Throttle } from '../../probes/throttle.js';
import { familyOf, leadsToSelf } from '../../util/addresses.js';
import { groupBy } from '../../util/lists.js';
import { UserError } from '../../util/user-error.js';
import { DEFAULT_TIMEOUT_MS, type PreflightOptions } from '../options.js';
import type { Prepared } from '../prepare.js';

const LOGINS_AT_ONCE = 64;
/** They share this host's link, and each must still get its heartbeat through. */
const COPIES_AT_ONCE = 4;
/** The bootstrap machine comes last, since it may be on any network and goes away. */
const ROLE_ORDER = ['master', 'worker', undefined, 'bootstrap'];

interface Session extends Pick<LiveNode, 'node' | 'address' | 'listensSince' | 'whyNoListen'> {
  host: NodeHost;
  stopListen?(): Promise<void>;
}

/** Two nodes with one address are one machine, as when the bootstrap machine later becomes a worker. */
async function machinesOf(context: Context): Promise<KnownNode[]> {
  const found = new Map((await nodesWithAddresses(context)).map((each) => [each.location, each.addresses]));
  const isUnusable = (address: string): number => Number(!context.site.families.includes(familyOf(address)));
  const nodes = context.nodes.map((node) => ({
    ...node,
    addresses: (found.get(node.location) ?? node.addresses)
      .filter((address) => !leadsToSelf(address))
      .toSorted((a, b) => isUnusable(a) - isUnusable(b)),
  }));
  nodes.sort((a, b) => ROLE_ORDER.indexOf(a.role) - ROLE_ORDER.indexOf(b.role));
  return [...groupBy(nodes, ({ addresses, label }) => addresses[0] ?? label).values()].map(
    ([first]) => first,
  );
}

/** In each subnet, the first node whose DNS works. One that is cut off must not leave its subnet untested. */
async function chooseSpeakers(nodes: LiveNode[]): Promise<void> {
  const subnetOf = ({ probes, address }: LiveNode): string => {
    const subnet = probes.segment.subnetOf(address);
    return `${subnet?.first}/${subnet?.prefix}`;
  };
  const hasDns = async ({ probes }: LiveNode): Promise<boolean> =>
    (await probes.dns.health()).some(({ state }) => state === 'answers');
  const choose = async (neighbours: [LiveNode, ...LiveNode[]]): Promise<void> => {
    const answers = neighbours.map(hasDns);
    for (const [index, live] of neighbours.entries())
      if (await answers[index]) return void (live.speaksForSubnet = true);
    neighbours[0].speaksForSubnet = true;
  };
  await Promise.all([...groupBy(nodes, subnetOf).values()].map(choose));
}

export class NodeSessions {
  /** By the address that took the login. */
  readonly #sessions = new Map<string, Session>();
  /** The nodes that the running listen servers were told of. */
  #peers = '';
  readonly #user: string;
  #wasLostLastRound = false;

  constructor(
    private readonly prepared: Prepared,
    private readonly host: LocalHost,
    private readonly via: ViaHost | undefined,
    private readonly options: PreflightOptions,
  ) {
    this.#user = prepared.settings.sshUser ?? 'core';
    const why = whyNoLiveBoot(prepared.cluster);
    if (why) throw new UserError(`--on-nodes is for UPI, agent and bare-metal installs. ${why}`);
    if (!USER.normalise(this.#user)) throw new UserError(`--ssh-user takes ${USER.expected}.`);
  }

  async #logIn(node: KnownNode): Promise<NodeLogin> {
    const [address] = node.addresses;
    if (!address) return { why: 'no-address', detail: '' };
    const known = this.#sessions.get(address);
    if (known) return known;
    const { host, via } = this;
    const { timeoutMs = DEFAULT_TIMEOUT_MS, signal } = this.options;
    const asked = { address, user: this.#user, via, timeoutMs, signal };
    const login = await (host.logInToNode?.(asked) ?? logInToNode(host, asked));
    if (login.host) this.#sessions.set(address, { node, address, host: login.host });
    return login;
  }

  /** A listen server knows only the nodes that were reached, so all start again when those change. */
  async #listen(sessions: Session[]): Promise<void> {
    const nodes = sessions.map(({ node: { addresses, role } }) => ({ addresses, role }));
    if (this.#peers === JSON.stringify(nodes) || nodes.length === 0) return;
    this.#peers = JSON.stringify(nodes);
    const certificate = selfSigned();
    const copies = new Throttle(COPIES_AT_ONCE);
    const start = async (session: Session): Promise<void> => {
      await session.stopListen?.();
      this.options.signal?.throwIfAborted();
      const started = await session.host.listen({ nodes, addresses: session.node.addresses, certificate });
      session.stopListen = () => started.stop?.() ?? Promise.resolve();
      session.whyNoListen = started.whyNot;
      session.listensSince = started.whyNot ? undefined : performance.now();
    };
    await Promise.all(
      sessions.map((each) =>
        copies.run(
          () => start(each),
          () => false,
        ),
      ),
    );
  }

  /** Logs in to each node that has no session yet, and gives each its probes for this round. */
  async open(context: Context, opened: OpenProbes, needsListen: boolean): Promise<Context['liveNodes']> {
    await this.#dropLost();
    const throttle = new Throttle(LOGINS_AT_ONCE);
    const machines = await machinesOf(context);
    const attempts = machines.map((node) =>
      throttle.run(
        () => this.#logIn(node),
        () => false,
      ),
    );
    // Every login must have ended before one that failed makes the run close them.
    await Promise.allSettled(attempts);
    const logins = await Promise.all(attempts);
    const sessions = machines.flatMap(({ addresses }) => this.#sessions.get(addresses[0] ?? '') ?? []);
    if (needsListen) await this.#listen(sessions);
    const reached = this.#withProbes(sessions, context, opened);
    await chooseSpeakers(reached);
    const unreached = machines.flatMap((node, index) => {
      const login = logins[index];
      return login && !login.host ? [{ node, why: login.why, detail: login.detail }] : [];
    });
    return { reached, unreached };
  }

  #withProbes(sessions: Session[], { cluster, dhcp, site }: Context, opened: OpenProbes): LiveNode[] {
    const { randomLabel } = site;
    const nodes = sessions.map((session) => {
      const dns = { ...findDnsSetup(this.prepared, session.host, session.host.name, dhcp), randomLabel };
      // A node's own resolv.conf is no guess.
      const seen = { ...dns, nameserversAreAssumed: false, searchDomainsAreAssumed: false };
      return { ...session, addresses: session.node.addresses, dns: seen };
    });
    return opened.onNodes(nodes).map(({ node, address, host, dns, probes, listensSince, whyNoListen }) => ({
      node,
      address,
      probes,
      site: describeSite(cluster, dns, { host: this.host, via: host }, probes.node),
      clockAheadMs: host.now() - this.host.now(),
      machine: createMachineProbes(host.read),
      speaksForSubnet: false,
      listensSince,
      whyNoListen,
    }));
  }

  /** Gives the labels of the nodes whose connection has failed. */
  async #dropLost(): Promise<string[]> {
    const sessions = [...this.#sessions.values()];
    const outcomes = await Promise.allSettled(sessions.map(({ host }) => host.refresh()));
    this.options.signal?.throwIfAborted();
    const lost = sessions.filter((_, index) => outcomes[index]?.status === 'rejected');
    if (lost.length > 0) this.#peers = '';
    await this.#end(lost);
    return lost.map(({ node }) => node.label);
  }

  /** Whether the round must be made again. Rejects if that would be the second time in a row. */
  async wasAnyLost(): Promise<boolean> {
    const [lost] = await this.#dropLost();
    if (lost !== undefined && this.#wasLostLastRound)
      throw new UserError(`--on-nodes: the SSH connection to ${lost} keeps failing.`);
    return (this.#wasLostLastRound = lost !== undefined);
  }

  async #end(sessions: Session[]): Promise<void> {
    await Promise.all(
      sessions.map(async (session) => {
        this.#sessions.delete(session.address);
        await session.stopListen?.();
        await session.host.close();
      }),
    );
  }

  close(): Promise<void> {
    return this.#end([...this.#sessions.values()]);
  }
}
