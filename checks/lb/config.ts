import { defineBuiltIn, type Context, type Finding } from '../../src/built-in.js';
import type { HaproxyFile } from '../../src/model/haproxy.js';
import { asMachine, pooledMachines } from '../../src/model/haproxy-pools.js';
import type { Entrance } from '../../src/model/haproxy-routes.js';
import type { NamedMachine } from '../../src/model/site-files.js';
import { STEPS } from '../../src/model/steps.js';
import { unverified } from '../shared/findings.js';
import { mayHaveHaproxyFile, siteFileStep } from '../shared/site-file-step.js';
import { NO_DOMAIN } from '../shared/dns.js';
import { list } from '../shared/words.js';
import { whyNoBalancer } from './lib/balancer-addresses.js';
import { gather, targetOf, type Fault } from './lib/config-judges.js';
import { entrancesIn, listenerFault } from './lib/config-listeners.js';
import { memberFaults, type Roster } from './lib/config-members.js';
import { addressFaults, checkedPath, healthFaults, portFaults, wrapperFaults } from './lib/config-servers.js';

async function notRead(context: Context): Promise<Finding> {
  const step = (mayHaveHaproxyFile(context) && (await siteFileStep(context))) || STEPS.listen;
  return {
    ...unverified('cluster', "The balancer's configuration was not read.", step),
    settledBy: 'lb.backends',
  };
}

/** The nodes as the inputs other than the HAProxy file have them. */
function knownElsewhere({ nodes }: Context, file: HaproxyFile): NamedMachine[] {
  return nodes.flatMap((node) => {
    const others = node.statements.filter(({ source }) => source !== 'haproxy');
    const said = others.find(({ address }) => address) ?? others[0];
    if (!said) return [];
    const name = node.name ?? others.find((each) => each.name)?.name;
    const addresses = said.address ? node.addresses : [];
    return [asMachine(file, { name, addresses, role: node.role, location: said.location })];
  });
}

function poolFaults(context: Context, entrance: Entrance, roster: Roster): Fault[] {
  const { backend, bind, unresolved = [] } = entrance.way ?? {};
  if (!backend || unresolved.length > 0) return [];
  const members = backend.members.filter(({ isDisabled }) => !isDisabled);
  // Behind a listener that ends TLS, another port or TLS anew is part of the same design.
  const ofLines = bind?.endsTls
    ? []
    : [
        ...portFaults(entrance, members),
        ...wrapperFaults(entrance, members),
        ...healthFaults(entrance, backend, members),
      ];
  return [...ofLines, ...memberFaults(context, entrance, backend, roster)];
}

function passed(entrance: Entrance): Finding[] {
  const { backend } = entrance.way ?? {};
  if (!backend) return [];
  const labels = backend.members.filter(({ isDisabled }) => !isDisabled).map(({ label }) => label);
  const lacksReadyz = entrance.port === 6443 && !checkedPath(backend)?.startsWith('/readyz');
  const advice =
    'Its health check is not /readyz. That installs, but later sends requests to API servers that are shutting down.';
  const message = `${backend.name} leads to port ${entrance.port} of ${list(labels)}.`;
  return [
    {
      status: 'pass',
      target: targetOf(entrance),
      message,
      evidence: lacksReadyz ? [advice] : undefined,
      location: backend.location,
    },
  ];
}

function unendedLine({ unendedLine: location }: HaproxyFile): Finding[] {
  const message =
    'The last line has no line feed, which newer HAProxy refuses; "haproxy -c -f" tells whether yours does.';
  return location ? [{ status: 'skip', unverified: true, target: location.path, message, location }] : [];
}

export default defineBuiltIn({
  id: 'lb.config',
  title: 'The HAProxy file sends each port to the right nodes',
  consequence: 'Connections through that port miss the node that serves it, and the install stalls.',
  drawing: { place: 'Balancer' },
  offline: true,
  codes: [
    ...[
      'listener-missing',
      'wrong-bind',
      'no-backend',
      'no-inspect-delay',
      'http-mode',
      'tls-terminated',
      'stream-wrapped',
    ],
    ...[
      'member-missing',
      'no-bootstrap',
      'wrong-address',
      'wrong-port',
      'no-health-check',
      'harmful-health-check',
    ],
    NO_DOMAIN.code,
  ],
  explain: {
    does: "Reads the file that --site-file haproxy=PATH names, and finds this cluster's listeners by bind address, SNI rule and members. Fails when a listener, a master or the bootstrap machine is missing, when an address or port is wrong, or when TLS is not passed through. Warns when ports 80 and 443 have different workers, when an SNI rule does not wait for the name, when 6443 has no health check, or when a check would take every member down. A plain check in place of /readyz installs, so it passes with a note. What only HAProxy can evaluate is unverified, and syntax is left to haproxy -c.",
    fix: 'Correct the line, and reload HAProxy; ocp-preflight plan --format haproxy prints a whole configuration.',
    waive: 'For a listener that is in another file, or a member that you add later.',
  },
  skip({ cluster, siteFiles }) {
    if (siteFiles.haproxy && cluster.singleNode) return undefined;
    const isCloudWithoutFile = cluster.isCloud && !siteFiles.haproxy;
    return whyNoBalancer({ cluster }) ?? (isCloudWithoutFile ? "The balancers are the cloud's." : undefined);
  },
  async run(context) {
    const { cluster, siteFiles } = context;
    const file = siteFiles.haproxy;
    if (!file) return [await notRead(context)];
    if (cluster.domain === '') return [NO_DOMAIN];
    const entrances = await entrancesIn(context, file);
    const known = knownElsewhere(context, file);
    const machines = pooledMachines(entrances, cluster.replicas.controlPlane, known);
    const [ofListeners, ofAddresses] = await Promise.all([
      Promise.all(entrances.map((entrance) => listenerFault(context, file, entrance, entrances))),
      addressFaults(context, machines),
    ]);
    const faults = [
      ...ofListeners.filter((fault) => fault !== undefined),
      ...entrances.flatMap((entrance) => poolFaults(context, entrance, { machines, known })),
      ...ofAddresses,
    ];
    const sound = entrances.filter((entrance) => !faults.some((fault) => fault.entrance === entrance));
    return [...gather(faults), ...sound.flatMap(passed), ...unendedLine(file)];
  },
});
