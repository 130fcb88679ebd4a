import assert from 'node:assert/strict';
import { parse } from 'yaml';
import { authorityPem } from '../../site/certificates.ts';
import { publicRecords } from '../../site/public-hosts.ts';
import { testCases } from '../../support/cases.js';
import { check } from '../../support/scenario.js';
import {
  ADDRESS,
  agent,
  agentWithVips,
  API,
  APPS,
  prismFields,
  behindProxy,
  ESXI,
  upi,
  userManagedIpi,
  VCENTER,
  vsphereIpi,
} from '../../support/sites.js';

const PROXIED_API = `warn proxy.no-proxy ${API}:6443 api-proxied`;
const ALL_BUT_VCENTER = ['.ocp.example.com', ...ESXI].join(',');
const MIRROR = 'mirror.example.net';

const apps = (status, code) => `${status} proxy.no-proxy ${APPS}:443 ${code}`;
const vcenter = (status, code) => `${status} proxy.no-proxy ${VCENTER}:443 ${code}`;

function withNoProxy(healthy, noProxy) {
  return () => {
    const scenario = behindProxy(healthy());
    scenario.config.proxy.noProxy = noProxy;
    return scenario;
  };
}

describe('proxy.no-proxy', () => {
  testCases(withNoProxy(upi, API), [
    {
      when: 'warns that *.apps and api are proxied, and shows the effective list',
      on: withNoProxy(upi, undefined),
      finds: [apps('warn', 'proxied'), PROXIED_API],
      says: [
        /\.cluster\.local,\.svc,10\.128\.0\.0\/14,127\.0\.0\.1,172\.30\.0\.0\/16,192\.0\.2\.0\/24,api-int\.ocp\.example\.com,localhost/,
        /^ {2}noProxy: ["']?\.ocp\.example\.com["']?$/m,
      ],
    },
    {
      when: 'knows that a CIDR does not cover a name that resolves into it',
      on: withNoProxy(upi, `${API},192.0.2.0/24`),
      finds: [apps('warn', 'proxied')],
    },
    {
      when: 'fails when the proxy denies *.apps',
      wholeSite: true,
      change: ({ proxy }) => (proxy.denies = ['.ocp.example.com']),
      finds: [apps('fail', 'proxy-denied')],
      says: /403 \(ERR_ACCESS_DENIED\)/,
    },
    {
      when: 'fails when the proxy cannot resolve it',
      change: ({ proxy }) => delete proxy.records[APPS],
      finds: [apps('fail', 'proxy-unresolved')],
    },
    {
      when: 'fails when the proxy cannot reach a load balancer that answers directly',
      change: ({ proxy }) => (proxy.cannotReach = [ADDRESS.ingress]),
      finds: [apps('fail', 'proxy-unreachable')],
    },
    {
      when: 'does not blame the proxy for a load balancer that is down',
      change: ({ servers }) => (servers[ADDRESS.ingress][443] = 'refused'),
      finds: [apps('warn', 'proxied'), `fail lb.ingress ${APPS}:443 refused`],
    },
    {
      when: 'does not blame it for a VIP that nothing holds yet',
      on: withNoProxy(vsphereIpi, [API, VCENTER, ...ESXI].join(',')),
      finds: [apps('warn', 'proxied')],
    },
    {
      when: 'does not blame a re-signing proxy for an empty load balancer',
      change({ proxy, config }) {
        proxy.resignsAs = 'Example Inspection CA';
        config.additionalTrustBundle = authorityPem(proxy.resignsAs);
      },
      finds: [apps('warn', 'proxied')],
    },
    {
      when: 'fails when VIPs outside the machine network would be proxied',
      on: withNoProxy(userManagedIpi, '.example.com'),
      change: ({ config }) => (config.networking.machineNetwork = [{ cidr: '192.0.2.128/25' }]),
      finds: ['fail proxy.no-proxy networking.machineNetwork nodes-proxied'],
      says: /noProxy: .*192\.0\.2\.10,192\.0\.2\.11/,
    },
    {
      when: 'warns when vCenter is proxied and the proxy reaches it',
      on: withNoProxy(userManagedIpi, ALL_BUT_VCENTER),
      finds: [vcenter('warn', 'proxied')],
    },
    {
      when: 'fails when the proxy denies vCenter',
      on: withNoProxy(userManagedIpi, ALL_BUT_VCENTER),
      change: ({ proxy }) => (proxy.denies = [VCENTER]),
      finds: [vcenter('fail', 'proxy-denied')],
    },
    {
      when: 'is inconclusive, run alone, when the proxy is down',
      change({ servers, args }) {
        servers[ADDRESS.proxy][3128] = 'refused';
        args.push('--only', 'proxy.no-proxy');
      },
      finds: [apps('inconclusive', 'not-reached')],
    },
    {
      when: 'warns when ESXi hosts are proxied',
      on: withNoProxy(userManagedIpi, `.ocp.example.com,${VCENTER}`),
      finds: ESXI.map((name) => `warn proxy.no-proxy ${name}:443 esxi-proxied`),
    },
    {
      when: 'fails when the proxy cannot resolve a mirror',
      on: withNoProxy(upi, '.example.com'),
      change({ config }) {
        const source = 'quay.io/openshift-release-dev';
        config.imageDigestSources = [{ source, mirrors: [`${MIRROR}:5000/ocp/release`] }];
      },
      finds: [`fail proxy.no-proxy ${MIRROR}:5000 proxy-unresolved`],
      blocks: ['registry.mirror', 'registry.auth'],
    },
    {
      when: 'knows that the agent installer adds the cluster domain',
      wholeSite: true,
      on: withNoProxy(agent, undefined),
      finds: [],
    },
    {
      when: 'accepts "*"',
      on: withNoProxy(upi, '*'),
      change: ({ records }) => Object.assign(records, publicRecords()),
      finds: [],
    },
    {
      when: 'fails a BMC that the proxy denies',
      on: withNoProxy(agentWithVips, undefined),
      change({ config, proxy }) {
        const address = 'redfish://bmc.example.net/redfish/v1/Systems/1';
        const bmc = { address, username: 'root', password: 'invented-bmc-password' };
        config.platform.baremetal.hosts = [{ name: 'master0', bmc }];
        proxy.denies = ['bmc.example.net'];
      },
      finds: ['fail proxy.no-proxy bmc.example.net:443 proxy-denied'],
      blocks: ['bmc.reach'],
    },
    {
      when: 'fails a Prism that the proxy cannot resolve',
      on: withNoProxy(userManagedIpi, '.example.com'),
      change({ config }) {
        const { apiVIPs, ingressVIPs, loadBalancer } = config.platform.vsphere;
        config.platform = {
          nutanix: {
            apiVIPs,
            ingressVIPs,
            loadBalancer,
            ...prismFields('prism.example.net'),
          },
        };
      },
      finds: ['fail proxy.no-proxy prism.example.net:9440 proxy-unresolved'],
      blocks: ['nutanix.prism'],
    },
  ]);

  it('prints one noProxy line, which clears every finding', async () => {
    const scenario = withNoProxy(userManagedIpi, 'intranet.example.net')();
    const { report } = await check(scenario);
    const fixes = report.results.filter(({ check }) => check === 'proxy.no-proxy').map(({ fix }) => fix);
    assert.equal(fixes.length, 5);
    assert.equal(new Set(fixes).size, 1);

    Object.assign(scenario.config.proxy, parse(fixes[0].split('\n').at(-1)));
    assert.match(scenario.config.proxy.noProxy, /intranet\.example\.net/);
    assert.deepEqual((await check(scenario)).findings, []);
  });

  testCases(
    () => behindProxy(upi()),
    [
      {
        when: 'fails a proxied node that is known only by name',
        change({ settings, records, args }) {
          settings.nodes = [{ name: 'worker0' }];
          records['worker0.ocp.example.com'] = '203.0.113.7';
          args.push('--only', 'proxy.no-proxy');
        },
        finds: ['fail proxy.no-proxy networking.machineNetwork nodes-proxied'],
      },
      {
        when: 'fails a proxied provisioning network',
        change({ config, args }) {
          config.platform = { baremetal: { apiVIPs: [ADDRESS.api], ingressVIPs: [ADDRESS.ingress] } };
          args.push('--method', 'ipi', '--only', 'proxy.no-proxy');
        },
        finds: ['fail proxy.no-proxy platform.baremetal.provisioningNetworkCIDR provisioning-proxied'],
        says: /noProxy: "\.example\.com,172\.22\.0\.0\/24"/,
      },
    ],
  );
});
