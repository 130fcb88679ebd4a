import { stringify } from 'yaml';
import { bundleOf } from './support/certificates.js';
import { healthy } from './support/scenario.js';
import {
  API,
  API_INT,
  APPS,
  dualStack,
  ESXI,
  ipv6Only,
  outside,
  proxied,
  upi,
  vsphereIpi,
  vsphereUpi,
  withNodes,
  withProxy,
  withSecondNameserver,
} from './support/sites.js';

describe('a healthy site', () => {
  healthy('UPI with BIND, and HAProxy with health checks', upi);
  healthy(
    'HAProxy without health checks, whose members refuse',
    upi,
    (site) => (site.balancer.healthChecks = false),
  );
  healthy('HAProxy whose members are powered off', upi, (site) =>
    Object.assign(site.balancer, { healthChecks: false, members: ['192.0.2.101'] }),
  );
  healthy('HAProxy in http mode on port 80 alone', upi, (site) => (site.balancer.ports[80] = 'http'));
  healthy('nginx as the balancer', upi, (site) => (site.balancer.daemon = 'nginx'));
  healthy('named nodes and two nameservers', upi, (site) => withNodes(withSecondNameserver(site)));
  healthy('CNAMEs to the balancer', upi, (site) =>
    Object.assign(site.records, {
      [API]: 'lb.example.com',
      [API_INT]: API,
      [APPS]: 'lb.example.com',
      'lb.example.com': '192.0.2.10',
    }),
  );
  healthy('dnsmasq, which refuses AAAA', upi, (site) => (site.nameservers[0].daemon = 'dnsmasq'));
  healthy('dnsmasq, which forwards AAAA to an upstream that is dark', upi, (site) => {
    Object.assign(site.nameservers[0], { daemon: 'dnsmasq', options: 'server=192.0.2.55' });
    site.addresses.push('192.0.2.55');
    site.firewall.push('ip daddr 192.0.2.55 drop');
  });
  healthy('answers too long for UDP', upi, (site) => {
    const addresses = Array.from({ length: 40 }, (_, index) => `192.0.2.${150 + index}`);
    site.records[APPS] = addresses;
    site.balancer.addresses.push(...addresses);
  });
  healthy("a stub resolver with systemd-resolved's upstream file", upi, (site) =>
    Object.assign(site.host, {
      nameservers: ['127.0.0.53'],
      stub: '192.0.2.53',
      resolvedUpstream: '192.0.2.53',
    }),
  );
  healthy('IPv6 only', ipv6Only);
  healthy('dual stack', dualStack);
  healthy(
    'a host outside the machine network, kept from 22623',
    upi,
    (site) => outside(site).firewall.push('tcp dport 22623 drop'),
    [`inconclusive lb.machine-config ${API_INT}:22623 silent`],
  );
  healthy('a single node', upi, (site) => {
    Object.assign(site.config, {
      controlPlane: { name: 'master', replicas: 1 },
      bootstrapInPlace: { installationDisk: '/dev/sda' },
    });
    site.records[API] = site.records[API_INT] = site.records[APPS] = '192.0.2.101';
    delete site.balancer;
  });
  healthy('an agent install with VIPs', upi, (site) => {
    site.config.platform = { baremetal: { apiVIPs: ['192.0.2.10'], ingressVIPs: ['192.0.2.11'] } };
    site.files['agent-config.yaml'] = stringify({
      apiVersion: 'v1beta1',
      kind: 'AgentConfig',
      rendezvousIP: '192.0.2.101',
    });
    delete site.balancer;
    delete site.records[API_INT];
  });

  healthy('behind Squid with a login, and no public DNS', proxied);
  healthy(
    'Squid over TLS',
    proxied,
    (site) => {
      site.proxy.tls = true;
      site.config.proxy.httpsProxy = site.config.proxy.httpsProxy.replace('http:', 'https:');
      site.config.additionalTrustBundle = bundleOf('public', 'site');
      delete site.config.proxy.httpProxy;
    },
    ['warn config.proxy proxy.httpProxy one-proxy'],
  );
  for (const authority of ['proxy', 'proxy-ecdsa']) {
    healthy(`ssl-bump with the CA (${authority}) in the bundle`, proxied, (site) => {
      site.proxy.bump = authority;
      site.config.additionalTrustBundle = bundleOf(authority);
    });
  }

  healthy('vSphere UPI', vsphereUpi);
  healthy('vSphere IPI', vsphereIpi);
  healthy('vSphere IPI behind Squid', vsphereIpi, (site) => {
    withProxy(site);
    site.env = { HTTPS_PROXY: site.config.proxy.httpsProxy, NO_PROXY: '.example.com' };
  });
  healthy('vSphere IPI with a user-managed balancer', vsphereIpi, (site) => {
    site.config.platform.vsphere.loadBalancer = { type: 'UserManaged' };
    site.balancer = upi().balancer;
  });
  healthy('an RSA vCenter certificate, where the host trusts only the issuing CA', vsphereIpi, (site) => {
    site.vcenter.certificate = { issuer: 'issuing', key: 'rsa' };
    site.host.trusts = ['public', 'issuing'];
  });
  healthy(
    'an ECDSA vCenter certificate under an intermediate',
    vsphereIpi,
    (site) => (site.vcenter.certificate = { issuer: 'issuing' }),
  );
  healthy('a firewalled ESXi host that is in maintenance', vsphereIpi, (site) => {
    site.vcenter.hosts[2].maintenance = true;
    site.firewall.push(`ip daddr ${site.records[ESXI[2]]} drop`);
  });
});
