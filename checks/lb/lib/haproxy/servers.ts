// Checks each server line's port and address, and that it adds neither TLS nor the PROXY protocol.
import type { Context } from '../../../../src/built-in.js';
import { HEALTH_PORTS } from '../../../../src/cluster/flows/health-ports.js';
import {
  serverNames,
  type BackendEntry,
  type BackendMachine,
} from '../../../../src/cluster/haproxy/backends.js';
import type { ClusterPort } from '../../../../src/cluster/haproxy/cluster-ports.js';
import {
  serverPort,
  type BackendServer,
  type HaproxySection,
} from '../../../../src/formats/haproxy/types.js';
import { canonicalAddress } from '../../../../src/util/addresses.js';
import { distinct } from '../../../../src/util/lists.js';
import { lineOf } from '../../../../src/util/location.js';
import { dnsName } from '../../../../src/util/names.js';
import { leaseCauses } from '../../../shared/dhcp/causes.js';
import { contradicts } from '../../../shared/dns.js';
import { list } from '../../../shared/words.js';
import { problemAt } from './findings.js';
import type { ServerFinding } from './survival.js';

const NODE_PORTS = { first: 30000, last: 32767 };
const OWN_ROUTER = 'That works only with a manifest that changes the default IngressController.';
const WAIVE_IF_SO = 'If you have such a manifest, waive this.';

export function checkPorts(
  clusterPort: ClusterPort,
  backend: HaproxySection,
  servers: BackendServer[],
): ServerFinding[] {
  const { port, side } = clusterPort;
  const isOnNodePort = (server: BackendServer): boolean =>
    side === 'ingress' &&
    serverPort(server, port) >= NODE_PORTS.first &&
    serverPort(server, port) <= NODE_PORTS.last;
  const onWrongPort = servers.filter((server) => serverPort(server, port) !== port);
  const base = { code: 'wrong-port', fix: `Give the server line port ${port}.` };
  const opening = `must lead to port ${port} of its backend servers, but leads to`;
  const ofLines = onWrongPort
    .filter((server) => !isOnNodePort(server))
    .map((server) => {
      const { label, location } = server;
      const message = `${opening} port ${serverPort(server, port)} of ${label}.`;
      const isOpen =
        server.checkPort !== undefined ||
        Object.values(HEALTH_PORTS).some((ports) => serverPort(server, port) in ports);
      const finding = problemAt(clusterPort, { ...base, message, location }, location.path);
      return { ...finding, servers: [server], areDown: server.isChecked && !isOpen };
    });
  if (ofLines.length === onWrongPort.length) return ofLines;
  const onNodePort = onWrongPort.filter(isOnNodePort);
  const ofBackend = {
    ...base,
    message: `${opening} a NodePort.`,
    uncertainty: OWN_ROUTER,
    step: WAIVE_IF_SO,
  };
  return [
    ...ofLines,
    {
      ...problemAt(clusterPort, { ...ofBackend, location: onNodePort[0]?.location }, backend.name),
      servers: onNodePort,
    },
  ];
}

/** One finding for the whole backend, since the keyword is often written once, in `default-server`. */
export function checkWrappers(
  clusterPort: ClusterPort,
  backend: HaproxySection,
  servers: BackendServer[],
): ServerFinding[] {
  return distinct(servers.flatMap(({ wrapper }) => wrapper ?? [])).map((wrapper) => {
    const wrapped = servers.filter((server) => server.wrapper === wrapper);
    const body = {
      code: 'stream-wrapped',
      message: `must pass the client's connection on unchanged, but "${wrapper}" changes it for ${list(wrapped.map(({ label }) => label))}.`,
      fix:
        wrapper === 'ssl'
          ? 'Write "check-ssl", which applies only to the health check, instead of "ssl".'
          : `Remove "${wrapper}".`,
      location: wrapped[0]?.location,
      ...(wrapper !== 'ssl' &&
        clusterPort.side === 'ingress' && { uncertainty: OWN_ROUTER, step: WAIVE_IF_SO }),
    };
    // The PROXY line also goes before a health check, which fails if it needs an answer.
    const needsAnswer = ({ isChecked, checkPort, checksOverTls }: BackendServer): boolean =>
      isChecked && !checkPort && (checksOverTls || backend.httpCheck !== undefined);
    const areDown = wrapper !== 'ssl' && wrapped.every(needsAnswer);
    return { ...problemAt(clusterPort, body, backend.name), servers: wrapped, areDown };
  });
}

/** The addresses that a machine should have, and the source that says so. */
interface ExpectedAddresses {
  addresses: string[];
  source: string;
}

interface MachineInDns extends BackendMachine {
  record: { name: string; addresses: string[] };
}

function hasAddress({ server }: BackendEntry): boolean {
  return canonicalAddress(server.host) !== undefined;
}

/** Looks up the machine's name, or its label in the cluster's domain. */
async function lookUp({ offline, probes, cluster }: Context, machine: BackendMachine): Promise<MachineInDns> {
  const server = machine.entries.find(hasAddress)?.server;
  const given = server && dnsName(machine.known?.name ?? serverNames(server)[0] ?? '');
  if (!given || offline) return { ...machine, record: { name: '', addresses: [] } };
  const name = given.includes('.') ? given : `${given}.${cluster.domain}`;
  return { ...machine, record: { name, addresses: (await probes.node.resolve(name)).addresses } };
}

/** A record that points to the load balancer, or to another machine in the file, is not this machine's. */
function isOwnRecord(machine: MachineInDns, all: MachineInDns[]): boolean {
  const isSomeoneElses = (address: string): boolean =>
    all.some((each) =>
      each.entries.some(
        ({ clusterPort, server }) =>
          clusterPort.addresses.includes(address) || (each !== machine && server.host === address),
      ),
    );
  const { addresses } = machine.record;
  return addresses.length > 0 && !addresses.some(isSomeoneElses);
}

function wrongAddress(
  { clusterPort, server }: BackendEntry,
  { addresses, source }: ExpectedAddresses,
): ServerFinding {
  const body = {
    code: 'wrong-address',
    message: `must lead to ${serverNames(server)[0] ?? server.label} at ${list(addresses)}, as ${source} says, but the server line has ${server.host}.`,
    fix: 'Give the machine the same address in both places.',
    location: server.location,
  };
  return {
    ...problemAt(clusterPort, body, server.location.path),
    servers: [server],
    areDown: server.isChecked,
  };
}

/** Compares each server line's address with the other inputs, or else with DNS, or else with the machine's first line. */
export async function checkAddresses(
  context: Context,
  backendMachines: BackendMachine[],
): Promise<{ clusterPort: ClusterPort; finding: ServerFinding }[]> {
  const machines = await Promise.all(backendMachines.map((machine) => lookUp(context, machine)));
  // The labels are DNS names only if some record agrees with its line.
  const areLabelsDnsNames = machines.some(({ entries, record }) =>
    entries.some(({ server }) => record.addresses.includes(server.host)),
  );
  const expectedFor = (machine: MachineInDns, first: BackendServer): ExpectedAddresses => {
    const { known, record } = machine;
    if (known?.address) return { addresses: [known.address], source: lineOf(known.location) };
    if (areLabelsDnsNames && isOwnRecord(machine, machines))
      return { addresses: distinct(record.addresses), source: `the DNS record of ${record.name}` };
    return { addresses: [first.host], source: lineOf(first.location) };
  };
  return machines.flatMap((machine) => {
    const entries = machine.entries.filter(hasAddress);
    if (!entries[0]) return [];
    const expected = expectedFor(machine, entries[0].server);
    // If DNS agrees with the line, then the other source is wrong, and another check reports that.
    const isWrong = ({ server: { host } }: BackendEntry): boolean =>
      contradicts(expected.addresses, host) && !machine.record.addresses.includes(host);
    return entries.filter(isWrong).map((entry) => ({
      clusterPort: entry.clusterPort,
      finding: { ...wrongAddress(entry, expected), dependsOn: leaseCauses(context, machine.known?.location) },
    }));
  });
}
