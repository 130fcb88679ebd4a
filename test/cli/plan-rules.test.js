// Each kind of site, and the rules that it must and must not have.
import assert from 'node:assert/strict';
import { check } from '../support/scenario.js';
import * as sites from '../support/sites.js';

const { ADDRESS, agent, agentWithVips, API, awsIpi, behindProxy, singleNode, upi, vsphereIpi } = sites;
const NODES = 'nodes (192.0.2.0/24)';
const SHELL = { HTTPS_PROXY: 'http://desk-proxy.example.com:8080', NO_PROXY: '.example.com' };
const MIRRORED = {
  imageDigestSources: ['ocp-release', 'ocp-v4.0-art-dev'].map((name) => ({
    source: `quay.io/openshift-release-dev/${name}`,
    mirrors: [`mirror.example.com:5000/${name}`],
  })),
};

async function planOf(scenario) {
  const { stdout, stderr } = await check({
    ...scenario,
    site: undefined,
    argv: ['plan', '--format', 'json'],
  });
  assert.equal(stderr, '');
  return JSON.parse(stdout);
}

/** An advised one ends in "?". */
function linesOf({ firewall, proxy, assumptions }) {
  const mark = (need) => (need === 'required' ? '' : '?');
  return [
    ...firewall.map(({ source, destination, protocol, ports, need }) =>
      `${source} > ${destination} ${protocol} ${ports}`.trim().replaceAll(NODES, 'nodes').concat(mark(need)),
    ),
    ...(proxy?.allow ?? []).map(({ host, port, need }) => `allow ${host} ${port}${mark(need)}`),
    ...assumptions,
  ];
}

function changed(scenario, { config, settings, files, env, agentConfig }) {
  Object.assign(scenario.config, config);
  Object.assign(scenario.settings, settings);
  Object.assign(scenario.files, files);
  if (agentConfig) Object.assign(scenario.files['agent-config.yaml'], agentConfig);
  return { ...scenario, env };
}

function metal(schemes, fields = {}, settings = {}) {
  const hosts = [0, 1, 2].map((index) => ({
    name: `master${index}`,
    bootMACAddress: `00:00:5e:00:53:0${index}`,
    bmc: {
      address: `${schemes[index] ?? schemes[0]}198.51.100.2${index}`,
      username: 'u',
      password: 'invented',
    },
  }));
  const baremetal = { apiVIPs: [ADDRESS.api], ingressVIPs: [ADDRESS.ingress], hosts, ...fields };
  return changed(upi(), { config: { platform: { baremetal } }, settings });
}

function nutanix(fields) {
  const vips = { apiVIPs: [ADDRESS.api], ingressVIPs: [ADDRESS.ingress] };
  return changed(upi(), {
    config: { platform: { nutanix: { ...sites.prismFields(), ...vips, ...fields } } },
  });
}

const oneMaster = (settings) =>
  changed(
    { ...upi(), settings: {} },
    { config: { controlPlane: { name: 'master', replicas: 1 } }, settings },
  );
const withDhcpd = (lines) =>
  changed(
    { ...upi(), settings: {} },
    {
      settings: { siteFiles: { dhcpd: 'dhcpd.conf' } },
      files: {
        'dhcpd.conf': `subnet 192.0.2.0 netmask 255.255.255.0 { range 192.0.2.200 192.0.2.250; ${lines} }`,
      },
    },
  );
const pointer = (more) =>
  JSON.stringify({
    ignition: {
      version: '3.2.0',
      config: { merge: [{ source: 'http://web.example.com:8080/b.ign?t=1' }] },
      ...more,
    },
  });
const networking = (fields) => ({ config: { networking: { ...upi().config.networking, ...fields } } });
const DUAL_STACK = networking({
  machineNetwork: [{ cidr: '192.0.2.0/24' }, { cidr: '2001:db8::/64' }],
  clusterNetwork: [
    { cidr: '10.128.0.0/14', hostPrefix: 23 },
    { cidr: 'fd01::/48', hostPrefix: 64 },
  ],
  serviceNetwork: ['172.30.0.0/16', 'fd02::/112'],
});
const FENCED = [0, 1].map((index) => ({
  hostname: `master${index}`,
  address: `redfish://198.51.100.2${index}/redfish/v1/Systems/1`,
  username: 'u',
  password: 'invented',
}));
const SEGMENT = 'provisioning network (172.22.0.0/24)';
const OWN_IMAGE = 'http://web.example.com:8080/rhcos.img';

// A string must be a whole line, and a pattern must match none.
// prettier-ignore
const CASES = [
  ['UPI', upi(), 'nodes > DHCP server udp 67', 'DHCP server > nodes udp 68', 'nodes > NTP servers udp 123?', 'nodes > 2.rhel.pool.ntp.org udp 123?', 'installer host > its own nameservers udp 53', 'installer host > nodes tcp 22?', 'installer host > quay.io tcp 443?', 'nodes > boot web server tcp 80, 443, 8080?', /8090|4789|vrrp|547|arbiter|2224/],
  ['the documented hosts', upi(), ...['cert-api.access.redhat.com', 'api.access.redhat.com', 'storage.googleapis.com', 'registry.connect.redhat.com'].map((host) => `nodes > ${host} tcp 443?`)],
  ['named servers', changed(upi(), { settings: { ntpServers: ['ntp.example.com'], nameservers: ['192.0.2.53', '192.0.2.54:5353'] } }), 'nodes > ntp.example.com udp 123?', 'nodes > nameservers (192.0.2.53) udp 53', 'nodes > nameservers (192.0.2.54) udp 5353', /NTP servers|pool\.ntp/],
  ['dual stack', changed(upi(), DUAL_STACK), ...[67, 547].map((port) => `nodes (192.0.2.0/24, 2001:db8::/64) > DHCP server udp ${port}`)],
  ['OpenShiftSDN', changed(upi(), networking({ networkType: 'OpenShiftSDN' })), 'nodes > nodes udp 4789'],
  ['another plugin', changed(upi(), networking({ networkType: 'Calico' })), 'The network plugin Calico has ports of its own, which are not listed.'],
  ['OKD', changed(upi(), { settings: { releaseImage: 'registry.ci.openshift.org/origin/release:4.19' } }), 'nodes > registry.ci.openshift.org tcp 443', 'nodes > quay.io tcp 443', /redhat|rhel/],

  ['bootUrls behind a proxy', changed(behindProxy(upi()), { settings: { bootUrls: ['https://web.example.net/a.ign'] } }), 'nodes > web.example.net tcp 443', /boot web server|allow web/],
  ['a pointer file', changed(upi(), { files: { 'merge.ign': pointer() } }), 'nodes > web.example.com tcp 8080', /boot web server/],
  ['a pointer file with a proxy', changed(upi(), { files: { 'merge.ign': pointer({ proxy: { httpProxy: 'http://192.0.2.9:3128' } }) } }), 'nodes > 192.0.2.9 tcp 3128', 'proxy > web.example.com tcp 8080'],
  ['PXE', withDhcpd('next-server 192.0.2.69; filename "pxelinux.0";'), 'nodes > 192.0.2.69 udp 69', 'nodes > boot web server (192.0.2.69) tcp 80, 443, 8080', "No input names the web server for the first boot, so the boot loader's server is assumed. Name it under bootUrls in the settings."],
  ['HTTP boot', withDhcpd('filename "http://192.0.2.69:8081/boot.ipxe";'), 'nodes > 192.0.2.69 tcp 8081', 'nodes > boot web server (192.0.2.69) tcp 80, 443, 8080', /udp 69/],
  ['DHCP without PXE', withDhcpd(''), /udp 69/],

  ['a single node', singleNode(), /nodes > nodes|balancer >|bootstrap|boot web server/],
  ['a single node with a worker', changed(singleNode(), { config: { compute: [{ name: 'worker', replicas: 1 }] } }), 'nodes > nodes udp 6081', 'nodes > masters tcp 6443'],
  ['one master and a bootstrap machine', oneMaster(), 'balancer > nodes tcp 22623', 'masters and bootstrap > masters and bootstrap tcp 2379-2380'],
  ['one master with VIPs', changed(vsphereIpi(), { config: { controlPlane: { name: 'master', replicas: 1 } } }), 'nodes > nodes vrrp', /balancer >/],

  ['two nodes with fencing', changed(upi(), { config: { controlPlane: { name: 'master', replicas: 2, fencing: { credentials: FENCED } } } }), 'masters > masters tcp 2224', 'masters > masters udp 5405', 'nodes > 198.51.100.21 tcp 443'],
  ['two nodes and an arbiter', changed(upi(), { config: { controlPlane: { name: 'master', replicas: 2 }, arbiter: { name: 'arbiter', replicas: 1 } } }), 'masters and bootstrap > arbiter tcp 2379-2380', 'arbiter > masters and bootstrap tcp 2379-2380', /2224/],

  ['the agent', agentWithVips(), 'nodes > rendezvous host (192.0.2.101) tcp 8090', 'installer host > rendezvous host (192.0.2.101) tcp 8090', 'installer host > quay.io tcp 443', 'installer host > cdn03.quay.io tcp 443', 'installer host > rhcos.mirror.openshift.com tcp 443?', /DHCP|bootstrap|6385|nodes > rhcos/],
  ['the agent on DHCP', changed(agent(), { agentConfig: { hosts: [] } }), 'nodes > DHCP server udp 67', 'balancer > nodes tcp 6443'],
  ['the agent with a mirror', changed(agent(), { config: MIRRORED }), 'installer host > mirror.example.com tcp 5000', /quay|redhat|openshift\.com|pool\.ntp/],
  ['a minimal ISO', changed(behindProxy(agent()), { agentConfig: { minimalISO: true } }), 'nodes > rhcos.mirror.openshift.com tcp 443', 'allow rhcos.mirror.openshift.com 443?'],
  ['the agent on platform external', changed(agent(), { config: { platform: { external: { platformName: 'oci' } } } }), 'nodes > rhcos.mirror.openshift.com tcp 443'],
  ['bootArtifactsBaseURL', changed(agent(), { agentConfig: { minimalISO: true, bootArtifactsBaseURL: 'http://192.0.2.80/ocp' } }), 'nodes > 192.0.2.80 tcp 80', /nodes > rhcos/],

  ...['ipmi://', '', 'redfish://', 'idrac-redfish+http://'].map((scheme) => [`PXE by "${scheme}"`, metal([scheme]), `${SEGMENT} > ${SEGMENT} udp 67, 68`, `${SEGMENT} > ${SEGMENT} udp 69`, 'nodes > NTP servers udp 123', 'installer host > quay.io tcp 443', 'installer host > rhcos.mirror.openshift.com tcp 443', /BMCs >|618\d/]),
  ...['redfish-virtualmedia://', 'idrac-virtualmedia+https://', 'redfish-uefihttp://'].map((scheme) => [`${scheme} alone`, metal([scheme], { provisioningNetwork: 'Disabled' }), 'BMCs > nodes tcp 6180, 6183', 'BMCs > nodes tcp 80?', 'nodes > nodes tcp 6180, 6183', 'nodes > api-int.ocp.example.com (192.0.2.10) tcp 5050, 6385', /provisioning network/]),
  ["Ironic behind the user's balancer", metal(['redfish-virtualmedia://'], { provisioningNetwork: 'Disabled', loadBalancer: { type: 'UserManaged' } }), 'balancer > nodes tcp 5050, 6385'],
  ['mixed BMCs, unmanaged', metal(['ipmi://', 'redfish-virtualmedia://'], { provisioningNetwork: 'Unmanaged' }), `BMCs > ${SEGMENT} tcp 6180, 6183`, 'nodes > 198.51.100.20 udp 623', 'nodes > 198.51.100.21 tcp 443'],
  ['virtual media on 4.12', metal(['redfish-virtualmedia://'], {}, { openshiftVersion: '4.12' }), 'BMCs > nodes tcp 80'],
  ['virtual media on 4.13', metal(['redfish-virtualmedia://'], {}, { openshiftVersion: '4.13' }), /BMCs > .* 80/],
  ['an image cache and remote libvirt', metal(['ipmi://'], { bootstrapOSImage: OWN_IMAGE, libvirtURI: 'qemu+ssh://root@kvm.example.com/system' }), 'installer host > web.example.com tcp 8080', 'installer host > kvm.example.com tcp 22', /rhcos\.mirror/],

  ['vSphere IPI with a mirror', changed(vsphereIpi(), { config: MIRRORED }), 'installer host > rhcos.mirror.openshift.com tcp 443', 'installer host > every ESXi host tcp 443', /quay/],
  ['vSphere UPI', sites.vsphereUpi(), 'installer host > every ESXi host tcp 443?'],
  ['vSphere with its own balancer', sites.userManagedIpi(), 'balancer > nodes tcp 1936', /vrrp/],
  ['a proxy that the shell lacks', behindProxy(vsphereIpi()), 'installer host > rhcos.mirror.openshift.com tcp 443', 'installer host > proxy.example.com tcp 3128?', 'allow rhcos.mirror.openshift.com 443?', 'allow cert-api.access.redhat.com 443?'],
  ['httpProxy alone', changed(upi(), { config: { proxy: { httpProxy: 'http://proxy.example.com:3128' } } }), 'nodes > quay.io tcp 443', 'The config has no httpsProxy, so the nodes go direct for all HTTPS, images included.', /allow quay/],
  ["the shell's own proxy", changed(behindProxy(vsphereIpi()), { env: SHELL }), 'installer host > desk-proxy.example.com tcp 8080', 'allow rhcos.mirror.openshift.com 443', /installer host > (rhcos|quay|proxy)/],
  ['Nutanix', nutanix(), 'Prism > rhcos.mirror.openshift.com tcp 443', 'nodes > prism.example.com tcp 9440'],
  ['Nutanix with its own image and a failure domain', nutanix({ clusterOSImage: OWN_IMAGE, failureDomains: [{ name: 'b', prismElement: { endpoint: { address: 'pe2.example.com', port: 9440 } } }] }), 'Prism > web.example.com tcp 8080', 'nodes > pe2.example.com tcp 9440', /rhcos\.mirror/],

  ['AWS with a mirror', changed(awsIpi(), { config: MIRRORED }), 'nodes > ec2.us-east-2.amazonaws.com tcp 443', 'installer host > route53.amazonaws.com tcp 443', 'nodes > *.s3.us-east-2.amazonaws.com tcp 443', /quay|DHCP|NTP/],
  ['AWS with a mirror and a proxy', changed(behindProxy(awsIpi()), { config: MIRRORED }), 'allow ec2.us-east-2.amazonaws.com 443', 'allow quay.io 443?'],
  ['Azure with a mirror', changed(awsIpi(), { config: { ...MIRRORED, platform: { azure: { region: 'eastus' } } } }), 'nodes > management.azure.com tcp 443', 'nodes > *.blob.core.windows.net tcp 443'],
  ['Azure Government', changed(awsIpi(), { config: { platform: { azure: { region: 'usgovvirginia', cloudName: 'AzureUSGovernmentCloud' } } } }), 'nodes > management.usgovcloudapi.net tcp 443', 'installer host > login.microsoftonline.us tcp 443', /azure\.com|windows\.net/],
  ['GCP with a mirror', changed(awsIpi(), { config: { ...MIRRORED, platform: { gcp: { region: 'us-east1' } } } }), 'nodes > compute.googleapis.com tcp 443', 'installer host > *.googleapis.com tcp 443'],
  ['OpenStack', changed(upi(), { config: { platform: { openstack: {} } } }), "Not all of this cloud's API endpoints are known. The installer host and the nodes need each.", /DHCP/],
];

describe("plan's rules", () => {
  for (const [title, scenario, ...expected] of CASES) {
    it(`for ${title}`, async () => {
      const lines = linesOf(await planOf(scenario));
      const [patterns, wanted] = [RegExp, String].map((type) =>
        expected.filter((each) => each.constructor === type),
      );
      assert.deepEqual(
        {
          missing: wanted.filter((line) => !lines.includes(line)),
          unwanted: lines.filter((line) => patterns.some((pattern) => pattern.test(line))),
          twice: lines.filter((line, index) => lines.indexOf(line) !== index),
        },
        { missing: [], unwanted: [], twice: [] },
      );
      const { stdout } = await check({ ...scenario, site: undefined, argv: ['plan'], isTTY: true });
      assert.deepEqual(stdout.match(/^.{81,}$/gm), null);
    });
  }
});

describe("plan's records", () => {
  it('name a node after its label in dhcpd.conf, unless it is sent a name or the label cannot be one', async () => {
    const hosts = ['bootstrap', 'Master0', 'master1', 'master_2'].map(
      (label, index) =>
        `host ${label} { hardware ethernet 00:00:5e:00:53:0${index}; fixed-address 192.0.2.2${index};
          ${index === 2 ? 'option host-name "master-1";' : ''} }`,
    );
    const { dns } = await planOf(withDhcpd(hosts.join('\n')));
    assert.deepEqual(
      dns.slice(3).map(({ name, addresses, why }) => [name, ...addresses, why]),
      [
        ['bootstrap.ocp.example.com', '192.0.2.20', 'a node, by its DHCP label'],
        ['master0.ocp.example.com', '192.0.2.21', 'a node, by its DHCP label'],
        ['master-1.ocp.example.com', '192.0.2.22', 'a node'],
        [undefined, '192.0.2.23', 'a node'],
      ],
    );
  });
});

describe("plan's pools", () => {
  const [master, bootstrap] = ['master', 'bootstrap'].map((role, index) => ({
    address: `192.0.2.10${index}`,
    role,
  }));
  const statusOfApi = async (scenario) =>
    (await check({ ...scenario, args: ['--only', 'lb.api'] })).report.results
      .filter(({ check: id }) => id === 'lb.api')
      .map(({ status }) => status)[0];

  it('hold one master and its bootstrap machine', async () => {
    const { balancer, dns } = await planOf(oneMaster({ nodes: [master, bootstrap] }));
    assert.deepEqual(
      balancer.map(({ port, members }) => [port, ...members.map(({ role }) => role)]),
      [
        [6443, 'master', 'bootstrap'],
        [22623, 'master', 'bootstrap'],
        [443, 'master'],
        [80, 'master'],
      ],
    );
    assert.deepEqual(dns.find(({ name }) => name === API).addresses, []);
  });

  it("have one master's balancer checked only when the inputs name it or the bootstrap machine", async () => {
    const named = [{ nodes: [bootstrap] }, { loadBalancer: { api: [ADDRESS.api] } }, { nodes: [master] }, {}];
    const statuses = [];
    for (const settings of named) statuses.push(await statusOfApi(oneMaster(settings)));
    assert.deepEqual(statuses, ['pass', 'pass', 'skip', 'skip']);
  });

  it('send 80 and 443 to the workers that a UPI config leaves out', async () => {
    const routers = async (scenario) => {
      const { members, unknownRoles, note } = (await planOf(scenario)).balancer[2];
      return [members.length, unknownRoles, /workers if there will be any/.test(note)];
    };
    assert.deepEqual(await routers({ ...upi(), settings: {} }), [0, ['worker', 'master'], true]);
    assert.deepEqual(await routers(upi()), [3, [], true]);
    assert.deepEqual(await routers(agent()), [3, [], false]);
    assert.deepEqual(await routers({ ...upi(), settings: { nodes: [{ ...master, role: 'worker' }] } }), [
      1,
      [],
      false,
    ]);
  });
});
