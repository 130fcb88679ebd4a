// Which machines a backend of the HAProxy file has, and which it lacks.
import type { Finding, FindingBody } from '../../../../src/built-in.js';
import {
  formOf,
  serverNames,
  type BackendEntry,
  type BackendMachine,
} from '../../../../src/cluster/haproxy/backends.js';
import type { ClusterPort } from '../../../../src/cluster/haproxy/cluster-ports.js';
import type { HaproxySection } from '../../../../src/formats/haproxy/types.js';
import type { NamedMachine } from '../../../../src/formats/site-files.js';
import { distinct } from '../../../../src/util/lists.js';
import { lineOf } from '../../../../src/util/location.js';
import { problemAt } from './findings.js';

export interface NodeInventory {
  /** The machines in this cluster's backends. */
  machines: BackendMachine[];
  /** The nodes that the other inputs name. */
  known: NamedMachine[];
  /** Whether workers will boot with the masters, whatever the config asks for. */
  expectsWorkers: boolean;
}

/** A machine that a backend lacks. Its location is the line that names it elsewhere. */
type MissingMachine = NamedMachine & { label: string; isInOtherBackend: boolean };

/** Which machines the backend of one cluster port has, and which it lacks. */
export interface BackendContents {
  clusterPort: ClusterPort;
  backend: HaproxySection;
  present: BackendMachine[];
  absent: MissingMachine[];
}

export function hostsOf(machines: BackendMachine[]): string[] {
  return machines.flatMap(({ entries }) => entries.map(({ server }) => server.host));
}

/** The machines that the side's other backend lists, and then the nodes that only the other inputs name. */
export function missingFrom(
  { side }: ClusterPort,
  present: BackendMachine[],
  { machines, known }: NodeInventory,
): MissingMachine[] {
  const entryOnSide = ({ entries }: BackendMachine): BackendEntry | undefined =>
    entries.find(({ clusterPort }) => clusterPort.side === side);
  const inOtherBackend = machines.flatMap((machine): MissingMachine[] => {
    const server = entryOnSide(machine)?.server;
    if (!server || present.includes(machine)) return [];
    const label = `${serverNames(server).at(-1) ?? server.label} (${server.host})`;
    return [{ label, role: machine.role, location: server.location, isInOtherBackend: true }];
  });
  const unidentifiedForms = distinct(hostsOf(present.filter((machine) => !machine.known)).map(formOf));
  const mayBeListedInOtherForm = ({ address, name }: NamedMachine): boolean => {
    const host = address ?? name;
    return unidentifiedForms.some((form) => !host || form !== formOf(host));
  };
  const isOnSide = (node: NamedMachine): boolean =>
    machines.some((each) => each.known === node && entryOnSide(each));
  const inOtherInputs = known
    .filter((node) => !isOnSide(node) && !mayBeListedInOtherForm(node))
    .map((node) => ({ ...node, label: node.name ?? node.address ?? '', isInOtherBackend: false }));
  return [...inOtherBackend, ...inOtherInputs];
}

export function backendProblem(
  { clusterPort, backend }: BackendContents,
  absent: MissingMachine[],
  body: Omit<FindingBody, 'status'>,
): Finding {
  const base = {
    code: 'member-missing',
    location: backend.location,
    evidence: absent.map(({ label, location }) => `${label} is at ${lineOf(location)}.`),
    fix: 'Add its server line, or enable the one that is there.',
  };
  return problemAt(clusterPort, { ...base, ...body }, backend.name);
}
