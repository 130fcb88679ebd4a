import { defineBuiltIn, type Context, type DomainTopology, type Finding } from '../../src/built-in.js';
import { hostPort } from '../../src/util/addresses.js';
import { checkServerPort, CLOSED_PORT_CODES } from '../shared/closed-port.js';
import { unverified } from '../shared/findings.js';
import { checkHostName, HOST_NAME_CODES } from '../shared/host-name.js';
import { eligibleHosts, uploadHosts, type UploadHost } from '../shared/vsphere/esxi-hosts.js';
import { eachSurvey, unlessIpi, whyNoVCenter } from '../shared/vsphere/vcenter.js';
import { VANTAGE_WORDS } from '../shared/words.js';

const NODE_SIDE =
  'The control plane needs port 443 of the ESXi hosts, by the names that vCenter has for them.';
const NO_UPLOAD =
  'The installer uploads nothing, and the cluster works through vCenter, so the install usually finishes.';

function closedPort(
  context: Context,
  name: string,
  vantage: 'installer' | 'node',
): Promise<Finding | undefined> {
  return checkServerPort(context, name, {
    target: name,
    vantage,
    port: 443,
    expectation: `Port 443 of the ESXi host ${name} must be open to ${VANTAGE_WORDS[vantage]}`,
    fix: `Open port 443 from ${VANTAGE_WORDS[vantage]} to every ESXi host of the cluster.`,
  });
}

async function checkHost(context: Context, { name, domain }: UploadHost): Promise<Finding> {
  const location = domain.computeCluster?.location;
  const vantages = (['installer', 'node'] as const).filter(
    (vantage) => context.probes[vantage].route(`https://${hostPort(name, 443)}`).via === 'direct',
  );
  const [named, ...ports] = await Promise.all([
    checkHostName(context, { host: name, location }, vantages),
    ...vantages.map((vantage) => closedPort(context, name, vantage)),
  ]);
  const cannotResolve =
    vantages.includes('installer') && (await context.probes.installer.resolve(name)).addresses.length === 0;
  const problems = [named, ...ports].filter((finding): finding is Finding => finding?.status === 'problem');
  const stopsUpload = (finding: Finding): boolean =>
    finding === named ? cannotResolve : finding.vantage === 'installer' && !domain.template;
  const upload = problems.find(stopsUpload);
  const worst = upload ?? problems.find(({ vantage }) => vantage === 'node') ?? problems[0];
  if (worst) {
    const finding = { ...worst, location };
    if (context.cluster.method !== 'ipi') return { ...finding, survivable: NO_UPLOAD };
    // This host's own lack stands wherever it is.
    if (upload) return { ...finding, mayBeOurPath: false };
    if (worst.vantage === 'installer') return { ...finding, survivable: NO_UPLOAD };
    const uncertainty = 'The documentation requires it, though some sites install without it.';
    return { ...finding, consequence: NODE_SIDE, ...(worst.code !== 'hosts-file-only' && { uncertainty }) };
  }
  const untried = [named, ...ports].find((finding) => finding?.status === 'skip');
  if (untried) return { ...untried, location };
  if (vantages.length === 0) return { ...named, message: 'Is reached through a proxy.' };
  const butNodes = vantages.includes('node') ? '' : ' The nodes reach it through the proxy.';
  return { ...named, message: `Resolves, and answers on port 443.${butNodes}` };
}

async function unlisted(context: Context, topology: DomainTopology): Promise<Finding[]> {
  if ((await eligibleHosts(context, topology)).length > 0) return [];
  const { domain } = topology;
  const base = {
    target: domain.computeCluster?.name ?? domain.location.path,
    location: domain.computeCluster?.location,
    vantage: 'installer',
  } as const;
  if (!domain.computeCluster)
    return [{ ...base, status: 'skip', message: 'The config names no compute cluster.' }];
  const exists = topology.cluster !== undefined;
  return [
    {
      ...base,
      status: 'problem',
      survivable: unlessIpi(context),
      code: exists ? 'no-usable-host' : 'no-cluster',
      message: exists
        ? `No ESXi host of ${base.target} is connected, out of maintenance and attached to the datastore and the network.`
        : `vCenter lists no cluster ${base.target}, so its hosts are unknown.`,
      fix: exists
        ? 'Bring a host into service, give it the datastore and the port group, and let this account see it.'
        : 'Correct the path of the compute cluster.',
      dependsOn: (exists ? [] : [base.target, domain.datacenter.name]).map((target) => ({
        check: 'vsphere.inventory',
        target,
      })),
    },
  ];
}

export default defineBuiltIn({
  id: 'vsphere.esxi',
  title: 'The ESXi hosts resolve and answer on 443',
  consequence:
    'The installer uploads the boot image straight to one of these hosts, and stops when it cannot.',
  drawing: { place: 'ESXi hosts', bothVantages: true },
  codes: {
    'no-usable-host': 'fail',
    'no-cluster': 'inconclusive',
    'vcenter-unreadable': 'inconclusive',
    ...CLOSED_PORT_CODES,
    ...HOST_NAME_CODES,
  },
  explain: {
    does: "Lists the usable hosts of each failure domain's cluster from vCenter, since no config names them. For IPI, fails when this host cannot resolve or reach one, or only /etc/hosts knows it. One that only the nodes cannot reach is inconclusive. For UPI and agent installs it warns.",
    fix: 'Add the hosts to DNS under the names that vCenter has for them, and open port 443.',
    waive: 'When you know that the upload goes to another host.',
  },
  skip: (context) =>
    whyNoVCenter(context) ??
    (context.cluster.failureDomains.length === 0 ? 'The config names no compute cluster.' : undefined),
  async run(context) {
    const problems = await eachSurvey(context, async ({ survey }) =>
      (await Promise.all(survey.topologies.map((topology) => unlisted(context, topology)))).flat(),
    );
    const hosts = await Promise.all((await uploadHosts(context)).map((host) => checkHost(context, host)));
    const findings = [...problems, ...hosts];
    const message = 'No failure domain names one of the vCenters; correct its server.';
    return findings.length > 0 ? findings : [unverified('platform.vsphere.failureDomains', message)];
  },
});
