import { defineBuiltIn, type Context, type Finding, type NameserverHealth } from '../../src/built-in.js';
import { configuredHosts, type ConfiguredHost } from '../../src/cluster/nodes/host-networks.js';
import { mayAutoConfigure } from '../../src/cluster/nodes/nmstate.js';
import { familyOf, leadsToSelf } from '../../src/util/addresses.js';
import { dig } from '../shared/commands.js';
import { nameserverCauses } from '../shared/dhcp/causes.js';
import { unverified } from '../shared/findings.js';
import { list, nameserverHint } from '../shared/words.js';

const base = { target: 'nameservers', vantage: 'node' } as const;
const SEEN = {
  silent: 'is silent',
  closed: 'is closed or unreachable',
  malformed: 'sends unreadable replies',
  answers: 'answers',
};

function describe({ nameserver, state }: NameserverHealth): string {
  return `${nameserver.label} ${SEEN[state]}`;
}

/** Nodes ask over UDP, so TCP alone shows no server to be dead. */
function unaskedOverUdp({ via }: Context['site'], dead: NameserverHealth[], all: boolean): Finding {
  const message = `Over TCP, ${list(dead.map(describe))}.`;
  const uncertainty = `UDP was not tried, since ${via?.name} lacks bash or coreutils.`;
  const fix = 'Install them there, name another host with --via, or open TCP port 53.';
  return all
    ? { ...base, status: 'problem', code: 'no-answer', message, uncertainty, fix }
    : { ...base, ...unverified(base.target, `${message} ${uncertainty}`), fix };
}

/** The static hosts that list only dead nameservers. A family that this vantage lacks shows nothing. */
function strandedHosts(context: Context, dead: NameserverHealth[]): ConfiguredHost[] {
  const labels = new Set(dead.map(({ nameserver }) => nameserver.label));
  return configuredHosts(context).filter(
    ({ nameservers, links }) =>
      nameservers.length > 0 &&
      nameservers.every(
        ({ address }) => labels.has(address) && context.site.families.includes(familyOf(address)),
      ) &&
      !mayAutoConfigure(links, 'auto-dns'),
  );
}

function withLine({ name, location, nameservers: [first] }: ConfiguredHost): string {
  return `${name || location.path}${first?.location.line ? ` (line ${first.location.line})` : ''}`;
}

/** This host needs DNS itself, wherever it stands. */
async function hasOtherNameserver({ site, probes, cluster }: Context): Promise<boolean> {
  return !site.nameserversAreAssumed && !(await probes.installer.resolve(`api.${cluster.domain}`)).dnsIsDown;
}

async function deadServers(context: Context, health: NameserverHealth[]): Promise<Finding[]> {
  const { site, cluster } = context;
  const dead = health.filter(({ state }) => state !== 'answers');
  if (!dead[0]) return [];
  const all = dead.length === health.length;
  if (!site.canAskOverUdp) return [unaskedOverUdp(site, dead, all)];
  const stranded = all ? [] : strandedHosts(context, dead);
  const whose = stranded[0] ? ` That leaves no nameserver for ${list(stranded.map(withLine))}.` : '';
  const isFatal = all || stranded.length > 0;
  return [
    {
      ...base,
      ...(stranded[0] && { location: stranded[0].nameservers[0]?.location }),
      status: 'problem',
      code: all ? 'no-answer' : 'some-no-answer',
      message: `${all ? 'No nameserver answers' : 'Not every nameserver answers'}: ${list(dead.map(describe))}.${whose}${site.via ? ` UDP was tried with bash on ${site.via.name}.` : ''}`,
      evidence: health.map(describe),
      survivable: isFatal ? undefined : 'Lookups that try it first wait for seconds, and then go to another.',
      mayBeOurPath: isFatal && (await hasOtherNameserver(context)),
      dependsOn: nameserverCauses(context, 'dead-nameserver'),
      fix: `Make sure that it runs and that port 53 is open to it for UDP and TCP, or stop handing it to the nodes.${nameserverHint(site)}`,
      reproduce: dig(dead[0].nameserver, cluster.baseDomain || 'localhost', '+tries=1'),
    },
  ];
}

async function missingTcp({ probes, cluster }: Context, health: NameserverHealth[]): Promise<Finding[]> {
  const working = health.filter(({ state }) => state === 'answers').map(({ nameserver }) => nameserver);
  const overTcp = await Promise.all(working.map((nameserver) => probes.dns.answersOverTcp(nameserver)));
  const udpOnly = working.filter((_, index) => !overTcp[index]);
  if (!udpOnly[0]) return [];
  return [
    {
      ...base,
      status: 'problem',
      code: 'no-tcp',
      message: `Nameservers must answer over TCP too, but only UDP gets a reply from ${list(udpOnly.map(({ label }) => label))}.`,
      consequence: 'Most lookups work, but not the few whose answer is too long for UDP.',
      fix: 'Open TCP port 53 to it.',
      reproduce: dig(udpOnly[0], cluster.baseDomain || 'localhost', '+tcp', '+tries=1'),
    },
  ];
}

function localResolver({ site }: Context): Finding[] {
  const local = site.nameservers.filter(({ address }) => site.nameserversAreAssumed && leadsToSelf(address));
  if (local.length === 0) return [];
  return [
    {
      ...base,
      status: 'problem',
      code: 'loopback-resolver',
      unverified: true,
      message: `The resolver at ${list(local.map(({ label }) => label))} is local and may answer from /etc/hosts, so the nodes may see something else.`,
      consequence: 'The DNS results hold for the nodes only if they get the same answers.',
      fix: 'Name the DNS server that the nodes will use, with --nameserver.',
    },
  ];
}

export default defineBuiltIn({
  id: 'dns.servers',
  title: "The nodes' nameservers answer",
  consequence: 'Nodes cannot find the API or a registry, so none of them starts.',
  drawing: { place: 'DNS' },
  codes: {
    'none-known': 'fail',
    'no-answer': 'fail',
    'some-no-answer': 'fail',
    'no-tcp': 'warn',
    'loopback-resolver': 'warn',
  },
  nodePaths: ['nameservers'],
  explain: {
    does: 'Asks each nameserver that the nodes will use, over UDP and TCP. Fails when none answers, or none of those that a static host lists. Warns when only some do, when TCP is missing, or when the only known resolver is a local one.',
    fix: 'Start the server, open port 53, or name the right one with --nameserver.',
    waive: 'When a second nameserver is reachable only from the nodes.',
  },
  async run(context) {
    const health = await context.probes.dns.health();
    if (health.length === 0) {
      const fix = 'Name the DNS server that the nodes will use, with --nameserver.';
      return [
        {
          ...base,
          status: 'problem',
          code: 'none-known',
          message: 'No nameserver is known: resolv.conf lists none.',
          fix,
        },
      ];
    }
    const problems = [
      ...(await deadServers(context, health)),
      ...(await missingTcp(context, health)),
      ...localResolver(context),
    ];
    return problems.length > 0
      ? problems
      : [{ ...base, status: 'pass', message: 'Every nameserver answers.', evidence: health.map(describe) }];
  },
});
