import { defineBuiltIn, type Context, type Finding, type PeerPath } from '../../src/built-in.js';
import { ASKING_PORTS, NODE_PORTS, type NodePort } from '../../src/cluster/flows/between-nodes.js';
import { STEPS } from '../../src/results/steps.js';
import { distinct } from '../../src/util/lists.js';
import { isClosed } from '../shared/closed-port.js';
import { nc } from '../shared/commands.js';
import { passed, unverified } from '../shared/findings.js';
import { nodeLabel } from '../shared/listen/servers.js';
import { list } from '../shared/words.js';
import { hasPeers, surveyPaths, whereItFails, type PeerSurvey } from './lib/peer-paths.js';

const MOST_PORTS_IN_TARGET = 4;
const MOST_EVIDENCE = 12;
const NEED_MORE_STAND_INS = ['no-stand-in', 'no-peer'];

/** Ports that fail on the same paths, and so for one cause. */
interface Blockage {
  ports: [NodePort, ...NodePort[]];
  tried: PeerPath[];
  failed: [PeerPath, ...PeerPath[]];
}

function isShut({ silent, rejected }: PeerPath, { name }: NodePort): boolean {
  return silent.includes(name) || rejected.includes(name);
}

function blockagesIn(paths: PeerPath[]): Blockage[] {
  const ofPorts = NODE_PORTS.flatMap((port): Blockage[] => {
    const tried = paths.filter((path) => isShut(path, port) || path.open.includes(port.name));
    const [first, ...more] = tried.filter((path) => isShut(path, port));
    return first ? [{ ports: [port], tried, failed: [first, ...more] }] : [];
  });
  // etcd is tried on fewer paths than the rest, so a port joins a wider blockage that agrees wherever it was tried.
  const blockages: Blockage[] = [];
  for (const blockage of ofPorts.sort((a, b) => b.failed.length - a.failed.length)) {
    const [port] = blockage.ports;
    const wider = blockages.find(({ ports: [other] }) =>
      blockage.tried.every((path) => isShut(path, port) === isShut(path, other)),
    );
    if (wider) wider.ports.push(port);
    else blockages.push(blockage);
  }
  return blockages;
}

function spoken({ protocol }: NodePort, ports: string | number): string {
  return `${protocol.toUpperCase()} ${ports}`;
}

function shutPorts({ ports, tried, failed }: Blockage, survey: PeerSurvey): Finding {
  const [first] = ports;
  const [{ from, to }] = failed;
  const named = list(ports.map((each) => spoken(each, each.port)));
  const rules = distinct(ports.map((each) => spoken(each, each.ports)));
  const datagram = `printf 'ocp-preflight?0123456789' | nc -u -w 2 ${to} ${first.port} | grep -ac ocp-preflight`;
  return {
    status: 'problem',
    target: ports.length > MOST_PORTS_IN_TARGET ? 'many-ports' : ports.map(({ name }) => name).join(','),
    code: 'port-shut',
    message: `${ports.length > 1 ? `${named} do` : `${named} (${first.why}) does`} not get through ${whereItFails(failed, tried, survey)}.`,
    evidence: failed
      .slice(0, MOST_EVIDENCE)
      .map(
        (path) =>
          `${path.from} -> ${path.to} ${first.name}: ${path.silent.includes(first.name) ? 'silent' : 'rejected'}`,
      ),
    fix: `Open ${list(rules, Infinity)} on that path, in the hosts' firewalls and in any between them; ocp-preflight plan prints the rules.`,
    reproduce: `${first.protocol === 'tcp' ? nc(to, first.port) : datagram}  # on ${from}`,
  };
}

/** Stand-ins that answer this host over UDP alone, and that no peer has tried. */
async function withoutTcp(
  { probes }: Context,
  { absent, echoes, paths, label }: PeerSurvey,
): Promise<Finding[]> {
  const [port = 0] = ASKING_PORTS;
  const suspects = echoes
    .filter((address) => absent.some(({ addresses }) => addresses.includes(address)))
    .filter((address) => !paths.some(({ to }) => to === address));
  // The search for stand-ins waits only briefly, so one lost packet could have hidden it.
  const seen = await Promise.all(
    suspects.map(async (address) => ({ address, outcome: await probes.node.tcp(address, port) })),
  );
  return seen.filter(isClosed).map(({ address }) => ({
    status: 'problem',
    target: address,
    vantage: 'node',
    code: 'no-tcp',
    message: `The stand-in on ${label(address)} answers over UDP, but not on TCP ${ASKING_PORTS.join(' or ')}, which other nodes need too.`,
    fix: "Open the TCP ports that ocp-preflight plan prints in that node's firewall. If they are open to the nodes alone, run listen on a second node and name it with --via.",
    reproduce: nc(address, port),
  }));
}

function untested({ up, absent, paths }: PeerSurvey): Finding[] {
  const probing = new Set(paths.map(({ from }) => from));
  const alone = up.filter(({ holds }) => holds.length === 0);
  const idle = up.filter(
    ({ node, holds }) => holds.length > 0 && !node.addresses.some((each) => probing.has(each)),
  );
  const crowded = up.filter(({ skipped }) => skipped.length > 0);
  const taken = NODE_PORTS.filter(({ name }) => crowded.some(({ skipped }) => skipped.includes(name)));
  const on = (listenServers: PeerSurvey['up']): string =>
    list(
      listenServers.map(({ node }) => nodeLabel(node)),
      3,
    );
  const reasons = {
    'no-stand-in':
      absent.length > 0 &&
      `No stand-in answers on ${list(
        absent.map((node) => nodeLabel(node)),
        3,
      )}, on TCP 1936 or 10250.`,
    'no-inputs':
      alone.length > 0 &&
      `The stand-in on ${on(alone)} does not know the nodes; run this release's listen in a copy of the install directory.`,
    'no-peer': idle.length > 0 && `No other host's stand-in was probed from ${on(idle)}.`,
    'port-taken':
      taken.length > 0 &&
      `Another program has ${list(taken.map((each) => spoken(each, each.port)))} on ${on(crowded)}; stop it, and start listen again.`,
  };
  return Object.entries(reasons).flatMap(([target, message]): Finding[] =>
    message
      ? [unverified(target, message, NEED_MORE_STAND_INS.includes(target) ? STEPS.listen : undefined)]
      : [],
  );
}

export default defineBuiltIn({
  id: 'net.peers',
  title: 'The ports that nodes need between them are open',
  consequence: 'etcd finds no quorum, or pods and kubelets on different nodes cannot reach each other.',
  drawing: { place: 'Node network' },
  codes: { 'port-shut': 'fail', 'no-tcp': 'inconclusive' },
  explain: {
    does: 'Needs "ocp-preflight listen" running in a copy of the install directory on two or more nodes. Has each stand-in try the TCP and UDP ports that plan lists between nodes, and both ends of each range. Fails when one does not get through, and names the direction. A stand-in that takes no TCP is found over UDP: it fails once a peer has tried it, and is inconclusive otherwise. A node with no stand-in, or a port that another program has there, is unverified.',
    fix: 'Open the ports between the nodes; ocp-preflight plan prints the rules.',
    waive: 'For the node ports, 30000 to 32767, if no service will use them.',
  },
  skip: (context) => (hasPeers(context) ? undefined : 'The inputs name fewer than two nodes.'),
  async run(context) {
    const survey = await surveyPaths(context);
    const { up, paths } = survey;
    if (up.length === 0) {
      const message = 'No stand-in answers, so ports between nodes are untested.';
      return [...(await withoutTcp(context, survey)), unverified('nodes', message, STEPS.listen)];
    }
    const findings = blockagesIn(paths).map((blockage) => shutPorts(blockage, survey));
    if (findings.length === 0 && paths.length > 0) {
      const message = `Every port tried is open on ${paths.length} paths between nodes. Stop listen before the install.`;
      findings.push(passed('nodes', message));
    }
    return [...findings, ...(await withoutTcp(context, survey)), ...untested(survey)];
  },
});
