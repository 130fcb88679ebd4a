import { defineBuiltIn, type Finding, type PeerPath } from '../../src/built-in.js';
import { distinct } from '../../src/model/lists.js';
import { NODE_PORTS, type NodePort } from '../../src/model/node-flows.js';
import { nc } from '../shared/commands.js';
import { nodeLabel } from '../shared/stand-ins.js';
import { list } from '../shared/words.js';
import { hasPeers, surveyPaths, whereItFails, type Survey } from './lib/peer-paths.js';

const MOST_PORTS_IN_TARGET = 4;
const MOST_EVIDENCE = 12;

/** Ports that fail on the same paths, and so for one cause. */
interface Fault {
  ports: [NodePort, ...NodePort[]];
  tried: PeerPath[];
  failed: [PeerPath, ...PeerPath[]];
}

function isShut({ silent, rejected }: PeerPath, { name }: NodePort): boolean {
  return silent.includes(name) || rejected.includes(name);
}

function faultsIn(paths: PeerPath[]): Fault[] {
  const ofPorts = NODE_PORTS.flatMap((port): Fault[] => {
    const tried = paths.filter((path) => isShut(path, port) || path.open.includes(port.name));
    const [first, ...more] = tried.filter((path) => isShut(path, port));
    return first ? [{ ports: [port], tried, failed: [first, ...more] }] : [];
  });
  // etcd is tried on fewer paths than the rest, so a port joins a wider fault that agrees wherever it was tried.
  const faults: Fault[] = [];
  for (const fault of ofPorts.sort((a, b) => b.failed.length - a.failed.length)) {
    const [port] = fault.ports;
    const wider = faults.find(({ ports: [other] }) =>
      fault.tried.every((path) => isShut(path, port) === isShut(path, other)),
    );
    if (wider) wider.ports.push(port);
    else faults.push(fault);
  }
  return faults;
}

function spoken({ protocol }: NodePort, ports: string | number): string {
  return `${protocol.toUpperCase()} ${ports}`;
}

function shutPorts({ ports, tried, failed }: Fault, survey: Survey): Finding {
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

function untested({ up, absent, paths }: Survey): Finding[] {
  const probing = new Set(paths.map(({ from }) => from));
  const alone = up.filter(({ holds }) => holds.length === 0);
  const idle = up.filter(
    ({ node, holds }) => holds.length > 0 && !node.addresses.some((each) => probing.has(each)),
  );
  const crowded = up.filter(({ skipped }) => skipped.length > 0);
  const taken = NODE_PORTS.filter(({ name }) => crowded.some(({ skipped }) => skipped.includes(name)));
  const on = (standIns: Survey['up']): string =>
    list(
      standIns.map(({ node }) => nodeLabel(node)),
      3,
    );
  const reasons = {
    'no-stand-in':
      absent.length > 0 &&
      `No stand-in answers on ${list(
        absent.map((node) => nodeLabel(node)),
        3,
      )}; run "ocp-preflight listen" there, with TCP 1936 open.`,
    'no-inputs':
      alone.length > 0 &&
      `The stand-in on ${on(alone)} does not know the nodes; run this release's listen in a copy of the install directory.`,
    'no-peer':
      idle.length > 0 && `No other host's stand-in was probed from ${on(idle)}; run listen on more nodes.`,
    'port-taken':
      taken.length > 0 &&
      `Another program has ${list(taken.map((each) => spoken(each, each.port)))} on ${on(crowded)}; stop it, and start listen again.`,
  };
  return Object.entries(reasons).flatMap(([target, message]): Finding[] =>
    message ? [{ status: 'skip', target, unverified: true, message }] : [],
  );
}

export default defineBuiltIn({
  id: 'net.peers',
  title: 'The ports that nodes need between them are open',
  consequence: 'etcd finds no quorum, or pods and kubelets on different nodes cannot reach each other.',
  drawing: { place: 'Node network' },
  codes: ['port-shut'],
  explain: {
    does: 'Needs "ocp-preflight listen" running in a copy of the install directory on two or more nodes. Has each stand-in try the TCP and UDP ports that plan lists between nodes, and both ends of each range. Fails when one does not get through, and names the direction. A node with no stand-in, or a port that another program has there, is unverified.',
    fix: 'Open the ports between the nodes; ocp-preflight plan prints the rules.',
    waive: 'For the node ports, 30000 to 32767, if no service will use them.',
  },
  skip: (context) => (hasPeers(context) ? undefined : 'The inputs name fewer than two nodes.'),
  async run(context) {
    const survey = await surveyPaths(context);
    const { up, paths } = survey;
    if (up.length === 0) {
      const message =
        'No stand-in answers, so ports between nodes are untested; run "ocp-preflight listen" on the nodes.';
      return [{ status: 'skip', target: 'nodes', unverified: true, message }];
    }
    const findings = faultsIn(paths).map((fault) => shutPorts(fault, survey));
    if (findings.length === 0 && paths.length > 0) {
      const message = `Every port tried is open on ${paths.length} paths between nodes. Stop listen before the install.`;
      findings.push({ status: 'pass', target: 'nodes', message });
    }
    return [...findings, ...untested(survey)];
  },
});
