import { defineBuiltIn, type Context, type Finding } from '../../src/built-in.js';
import { configuredHosts, type ConfiguredHost } from '../../src/cluster/nodes/host-networks.js';
import { defaultRoutes, liveAddresses } from '../../src/cluster/nodes/nmstate.js';
import { child } from '../../src/config/yaml-node.js';
import { isAsSevere, severityOf } from '../../src/results/severity.js';
import { groupBy } from '../../src/util/lists.js';
import { orPass } from '../shared/findings.js';
import { hostLabel, type HostContext } from './lib/nmstate/host-rules.js';
import { ACCEPTED_LINK_RULES, LINK_RULES, mtuOf } from './lib/nmstate/links.js';
import { INTERFACE_NAME_RULES } from './lib/nmstate/names.js';
import { ADDRESS_RULES_IN_ORDER } from './lib/nmstate/routes.js';
import { SCHEMA_RULES, schemaViolations, TYPE_RULES } from './lib/nmstate/schema-rules.js';
import { SUBNET_RULES } from './lib/nmstate/subnets.js';
import { applyRules, codesOf, type Rule } from './lib/rules.js';

interface Peers extends Context {
  hosts: ConfiguredHost[];
}

const GATEWAY_RULE: Rule<Peers> = {
  code: 'bad-gateway',
  source: 'RFC 1122: 3.3.1',
  consequence: 'The host sends its traffic to another node, and has no way out of its subnet.',
  fix: "Name the subnet's router as the gateway, and give no host its address.",
  find({ hosts }) {
    const owners = new Map(
      hosts.flatMap((host) => liveAddresses(host.links).map(({ address }) => [address, host] as const)),
    );
    const gateways = hosts.flatMap((host) =>
      defaultRoutes(host).flatMap(({ gateway }) => (gateway ? { ...gateway, host } : [])),
    );
    // A host that is its own gateway has the router's address, and is the one to mend.
    const taken = new Set(
      gateways.filter(({ address, host }) => owners.get(address) === host).map(({ address }) => address),
    );
    return gateways.map(({ address, location: at, host }) => {
      const owner = owners.get(address);
      return (
        owner &&
        !taken.has(address) && {
          at,
          message: `The gateway ${address} of ${hostLabel(host)} is the address of ${hostLabel(owner)}.`,
        }
      );
    });
  },
};

/** For the hosts that are sound by themselves. */
const PEER_RULES: Rule<Peers>[] = [
  {
    code: 'mtu-differs',
    source: 'docs: Changing the MTU for the cluster network',
    severity: 'warn',
    consequence: 'TCP adapts, but other large packets between the hosts are lost.',
    fix: 'Give every host the same MTU on the machine network.',
    find({ hosts, cluster }) {
      const main = hosts.flatMap((host) => {
        const link = host.links.find((each) =>
          liveAddresses([each]).some(({ address }) =>
            cluster.networks.machine.some((net) => net.contains(address)),
          ),
        );
        return link ? { host, link, mtu: mtuOf(link, host) } : [];
      });
      const [usual, ...odd] = [...groupBy(main, ({ mtu }) => `${mtu}`).values()].sort(
        (a, b) => b.length - a.length,
      );
      return odd.flat().map(({ host, link, mtu }) => ({
        at: child(link.yaml, 'mtu').at,
        message: `The MTU is ${mtu} on ${hostLabel(host)}, but ${usual?.[0].mtu} on ${hostLabel(usual?.[0].host ?? host)}.`,
      }));
    },
  },
  {
    code: 'prefix-differs',
    source: 'assisted-service: belongsToL2MajorityGroup',
    severity: 'warn',
    consequence: 'The host reaches some addresses by another way than its peers do.',
    fix: 'Give it the prefix length of the machine network.',
    find({ hosts, cluster }) {
      const addresses = hosts.flatMap(({ links }) => liveAddresses(links));
      return cluster.networks.machine.flatMap((network) => {
        const inside = addresses.filter(({ address }) => network.contains(address));
        // Where no host has its prefix, the machine network may gather several subnets.
        if (!inside.some(({ subnet }) => subnet?.prefix === network.prefix)) return [];
        return inside.map(
          ({ subnet, location: at }) =>
            subnet &&
            subnet.prefix !== network.prefix &&
            subnet.prefix !== (network.family === 4 ? 32 : 128) && {
              at,
              message: `${subnet.cidr} has another prefix length than other addresses in ${network.cidr}.`,
            },
        );
      });
    },
  },
];

const NMSTATE_STAGES = [SCHEMA_RULES, [{ firstOf: TYPE_RULES }], LINK_RULES];
const SHARED_STAGES = [
  ...ADDRESS_RULES_IN_ORDER.map((rule) => [rule]),
  [...INTERFACE_NAME_RULES, ...ACCEPTED_LINK_RULES, ...SUBNET_RULES],
];

const CODES = codesOf([...NMSTATE_STAGES.flat(), ...SHARED_STAGES.flat(), GATEWAY_RULE, ...PEER_RULES]);

/** A stage's fault would show again in the later ones, so their findings wait on it. */
function checkHost(context: Context, host: ConfiguredHost): Finding[] {
  const isNmState = host.list !== 'vsphere';
  const own: HostContext = { ...context, host, faults: isNmState ? schemaViolations(host.yaml) : [] };
  const findings: Finding[] = [];
  for (const rules of [...(isNmState ? NMSTATE_STAGES : []), ...SHARED_STAGES]) {
    const earlier = findings.map(({ target }) => ({ check: 'config.nmstate', target }) as const);
    for (const finding of applyRules(rules, own)) {
      // One place has one waiver, so a second finding there adds nothing unless it is worse.
      const isRepeat = findings.some(
        (each) =>
          each.target === finding.target && isAsSevere(severityOf(CODES, each), severityOf(CODES, finding)),
      );
      if (!isRepeat) findings.push({ ...finding, dependsOn: [...earlier, ...(finding.dependsOn ?? [])] });
    }
  }
  return findings;
}

function staticHosts(context: Context): ConfiguredHost[] {
  return configuredHosts(context).filter(({ yaml }) => yaml.tree);
}

export default defineBuiltIn({
  id: 'config.nmstate',
  title: "The hosts' static networks can work",
  consequence: 'The boot image cannot be built, or the host comes up without a working network.',
  offline: true,
  codes: CODES,
  explain: {
    does: "Reads each host's networkConfig as nmstate does, and the networkDevice of vSphere's static hosts. Fails on what nmstate refuses: a misspelt or misplaced key, a malformed value, a bond, port or route that cannot be. Under the agent method it also fails on what assisted-service refuses after boot: no default route, overlapping subnets, a NIC that the table of MACs lacks. Fails a host with no nameserver, or whose gateway is off its subnet or is a host's own address. Warns of what spoils only a side network, and of MTUs that do not nest or differ between hosts. Keys that it does not know are not judged.",
    fix: 'Correct the line that the report names. `nmstatectl gc FILE` shows what nmstate makes of one networkConfig.',
    waive:
      'For a key that a newer nmstate knows, or a host that gets its default route from a NIC that networkConfig leaves out.',
  },
  skip: (context) => (staticHosts(context).length > 0 ? undefined : 'No host has a static network.'),
  run(context) {
    const misread = groupBy(context.cluster.problems, ({ location }) => location.path.replace(/\].*/, ']'));
    const judged = staticHosts(context).map((host) => {
      // A key that slipped out of the host's network would otherwise be missed here too.
      const causes = (misread.get(host.location.path) ?? []).map(
        ({ location }) => ({ check: 'config.fields', target: location.path }) as const,
      );
      const findings = checkHost(context, host).map((finding) => ({
        ...finding,
        dependsOn: [...causes, ...(finding.dependsOn ?? [])],
      }));
      return { host, findings };
    });
    const sound = judged.filter(({ findings }) => findings.length === 0).map(({ host }) => host);
    return orPass(
      [
        ...judged.flatMap(({ findings }) => findings),
        ...applyRules([GATEWAY_RULE], { ...context, hosts: staticHosts(context) }),
        ...applyRules(PEER_RULES, { ...context, hosts: sound }),
      ],
      'hosts',
      'The interfaces, routes and nameservers of each static host fit together.',
    );
  },
});
