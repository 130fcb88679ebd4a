// What single server lines get wrong: the port, a wrapper or the address.
import type { Context, Finding } from '../../../../src/built-in.js';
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

const NODE_PORTS = { first: 30000, last: 32767 };
const OWN_ROUTER = 'That works only with a manifest that changes the default IngressController.';
const WAIVE_IF_SO = 'If you have such a manifest, waive this.';

export function checkPorts(
  clusterPort: ClusterPort,
  backend: HaproxySection,
  servers: BackendServer[],
): Finding[] {
  const { port, side } = clusterPort;
  const isOnNodePort = (server: BackendServer): boolean =>
    side === 'ingress' &&
    serverPort(server, port) >= NODE_PORTS.first &&
    serverPort(server, port) <= NODE_PORTS.last;
  const astray = servers.filter((server) => serverPort(server, port) !== port);
  const base = { code: 'wrong-port', fix: `Give the server line port ${port}.` };
  const opening = `must lead to port ${port} of its servers, but leads to`;
  const ofLines = astray
    .filter((server) => !isOnNodePort(server))
    .map((server) => {
      const { label, location } = server;
      const message = `${opening} port ${serverPort(server, port)} of ${label}.`;
      return problemAt(clusterPort, { ...base, message, location }, location.path);
    });
  if (ofLines.length === astray.length) return ofLines;
  const ofPool = { ...base, message: `${opening} a NodePort.`, uncertainty: OWN_ROUTER, step: WAIVE_IF_SO };
  return [
    ...ofLines,
    problemAt(clusterPort, { ...ofPool, location: astray.find(isOnNodePort)?.location }, backend.name),
  ];
}

/** A wrapper is the choice of a whole backend, and often stands once, in `default-server`. */
export function checkWrappers(
  clusterPort: ClusterPort,
  backend: HaproxySection,
  servers: BackendServer[],
): Finding[] {
  return distinct(servers.flatMap(({ wrapper }) => wrapper ?? [])).map((wrapper) => {
    const wrapped = servers.filter((server) => server.wrapper === wrapper);
    const body = {
      code: 'stream-wrapped',
      message: `must pass the client's bytes on as they are, but "${wrapper}" wraps them for ${list(wrapped.map(({ label }) => label))}.`,
      fix:
        wrapper === 'ssl'
          ? 'Write "check-ssl", which is for the health check alone, in place of "ssl".'
          : `Remove "${wrapper}".`,
      location: wrapped[0]?.location,
      ...(wrapper !== 'ssl' &&
        clusterPort.side === 'ingress' && { uncertainty: OWN_ROUTER, step: WAIVE_IF_SO }),
    };
    return problemAt(clusterPort, body, backend.name);
  });
}

/** What DNS has for the machine's name, or for its label in the cluster's domain. */
async function recordOf(
  { offline, probes, cluster }: Context,
  { entries, known }: BackendMachine,
): Promise<{ name: string; addresses: string[] }> {
  const { server } = entries.find((each) => canonicalAddress(each.server.host)) ?? {};
  const given = server && dnsName(known?.name ?? serverNames(server)[0] ?? '');
  if (!given || offline) return { name: '', addresses: [] };
  const name = given.includes('.') ? given : `${given}.${cluster.domain}`;
  return { name, addresses: (await probes.node.resolve(name)).addresses };
}

function wrongAddress({ clusterPort, server }: BackendEntry, right: string[], source: string): Finding {
  const body = {
    code: 'wrong-address',
    message: `must lead to ${serverNames(server)[0] ?? server.label} at ${list(right)}, as ${source} has it, but the server line has ${server.host}.`,
    fix: 'Give the machine one address in both places.',
    location: server.location,
  };
  return problemAt(clusterPort, body, server.location.path);
}

export async function checkAddresses(
  context: Context,
  machines: BackendMachine[],
): Promise<{ clusterPort: ClusterPort; finding: Finding }[]> {
  const records = await Promise.all(machines.map((machine) => recordOf(context, machine)));
  // Labels are DNS names only if some record agrees with its line.
  const areLabelsNames = machines.some(({ entries }, index) =>
    entries.some(({ server }) => records[index]?.addresses.includes(server.host)),
  );
  const balancer = machines.flatMap(({ entries }) =>
    entries.flatMap(({ clusterPort }) => clusterPort.addresses),
  );
  return machines.flatMap(({ entries, known }, index) => {
    const { name = '', addresses = [] } = records[index] ?? {};
    const byAddress = entries.filter(({ server }) => canonicalAddress(server.host));
    const [first] = byAddress;
    if (!first) return [];
    const truthOf = (): [string[], string] => {
      if (known?.address) return [[known.address], lineOf(known.location)];
      const isOwn = (address: string): boolean =>
        !balancer.includes(address) &&
        !machines.some(
          (each, at) => at !== index && each.entries.some(({ server }) => server.host === address),
        );
      if (areLabelsNames && addresses.length > 0 && addresses.every(isOwn))
        return [distinct(addresses), `the DNS record of ${name}`];
      return [[first.server.host], lineOf(first.server.location)];
    };
    const [right, source] = truthOf();
    // Where DNS sides with the line, the other source is the odd one, and its own check says so.
    return byAddress
      .filter(({ server: { host } }) => contradicts(right, host) && !addresses.includes(host))
      .map((entry) => ({
        clusterPort: entry.clusterPort,
        finding: {
          ...wrongAddress(entry, right, source),
          dependsOn: leaseCauses(context, known?.location),
        },
      }));
  });
}
