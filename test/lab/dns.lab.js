import assert from 'node:assert/strict';
import { scenario } from './support/scenario.js';
import {
  API,
  API_INT,
  APPS,
  DOMAIN,
  dualStack,
  ipv6Only,
  upi,
  withNodes,
  withSecondNameserver,
} from './support/sites.js';

describe('DNS faults', () => {
  scenario(
    'a nameserver that drops everything',
    upi,
    (site) => site.firewall.push('ip daddr 192.0.2.53 drop'),
    ['fail dns.servers nameservers no-answer'],
    { says: /192.0.2.53 is silent/, shows: /timed out/ },
  );
  scenario(
    'a nameserver that is not running',
    upi,
    (site) => (site.nameservers[0].stopped = true),
    ['fail dns.servers nameservers no-answer'],
    {
      says: /closed/,
      async then(lab, _outcome, { reproduce }) {
        // The run has used up the refusals that the kernel allows, and dig would meet silence.
        lab.site.shell('echo 0 >/proc/sys/net/ipv4/icmp_ratemask');
        assert.match((await lab.run(['sh', '-c', reproduce])).stdout, /connection refused/);
      },
    },
  );
  scenario(
    'a dead second nameserver',
    upi,
    (site) => withSecondNameserver(site, { stopped: true }),
    ['warn dns.servers nameservers some-no-answer'],
    { shows: /connection refused/ },
  );
  scenario(
    'a first nameserver that is silent, which only slows this host',
    upi,
    (site) => withSecondNameserver(site).firewall.push('ip daddr 192.0.2.53 drop'),
    ['warn dns.servers nameservers some-no-answer'],
  );
  scenario(
    "three lost replies in a row to this host's lookup",
    upi,
    (site) => {
      site.nameservers.push({ address: '192.0.2.54' });
      site.args = ['--nameserver', '192.0.2.54', '--only', 'dns.api'];
      site.firewall.push('ip daddr 192.0.2.53 udp dport 53 numgen inc mod 1000 < 6 drop');
    },
    [],
  );
  scenario(
    'no TCP to the nameserver',
    upi,
    (site) => site.firewall.push('tcp dport 53 reject with tcp reset'),
    ['warn dns.servers nameservers no-tcp'],
    { shows: /connection refused/ },
  );
  scenario(
    'truncated answers and no TCP',
    upi,
    (site) => {
      site.records[APPS] = Array.from({ length: 40 }, (_, index) => `192.0.2.${150 + index}`);
      site.firewall.push('tcp dport 53 reject with tcp reset');
    },
    [`fail dns.apps ${APPS} truncated`, 'warn dns.servers nameservers no-tcp'],
  );

  scenario(
    'no api-int record',
    upi,
    (site) => delete site.records[API_INT],
    [
      `fail dns.api-int ${API_INT} nxdomain`,
      `blocked lb.api ${API_INT}:6443`,
      `blocked lb.machine-config ${API_INT}:22623`,
    ],
    { says: /--nameserver|NXDOMAIN/, shows: /NXDOMAIN/ },
  );
  scenario(
    'no api record in dnsmasq',
    upi,
    (site) => {
      site.nameservers[0].daemon = 'dnsmasq';
      delete site.records[API];
    },
    [`fail dns.api ${API} refused`],
    { shows: /REFUSED/ },
  );
  scenario(
    'a second nameserver that lacks a record',
    upi,
    (site) => withSecondNameserver(site, { records: { ...site.records, [API_INT]: [] } }),
    [`fail dns.api-int ${API_INT} nxdomain`],
    { says: /192.0.2.54 says .* resolves on 192.0.2.53/, shows: /NXDOMAIN/ },
  );
  scenario(
    'a second nameserver that is stale',
    upi,
    (site) => withSecondNameserver(site, { records: { ...site.records, [APPS]: '192.0.2.1' } }),
    [`fail dns.apps ${APPS} servers-disagree`],
    { shows: /192\.0\.2\.11\n[^]*192\.0\.2\.1\n/ },
  );
  scenario(
    'a wildcard without the cluster name',
    upi,
    (site) => Object.assign(site.records, { [APPS]: [], '*.apps.example.com': '192.0.2.11' }),
    [`fail dns.apps ${APPS} nxdomain`],
    { says: /\*.apps.example.com, which lacks the cluster name/, shows: /NXDOMAIN/ },
  );
  scenario(
    'a name without its final dot in the zone file',
    upi,
    (site) => {
      delete site.records[API];
      site.nameservers[0].lines = [`${API} IN A 192.0.2.10`];
    },
    [`fail dns.api ${API} nxdomain`],
    { says: /lacks the final dot/ },
  );
  scenario(
    'a CNAME that leads nowhere',
    upi,
    (site) => (site.records[API] = 'gone.example.com'),
    [`fail dns.api ${API} nxdomain`],
    { says: /CNAME to gone.example.com/, shows: /CNAME\s+gone/ },
  );
  scenario(
    'a wildcard over the cluster domain',
    upi,
    (site) => (site.records[`*.${DOMAIN}`] = '192.0.2.11'),
    [`fail dns.wildcard *.${DOMAIN} cluster-wildcard`],
    { shows: /IN\s+A\s+192.0.2.11/ },
  );
  scenario(
    'a search domain under the apps wildcard',
    upi,
    (site) => (site.settings.searchDomains = [`apps.${DOMAIN}`]),
    [`fail dns.wildcard ${APPS} search-wildcard`],
    { shows: /IN\s+A\s+192.0.2.11/ },
  );

  scenario(
    'api only in /etc/hosts',
    upi,
    (site) => {
      delete site.records[API];
      site.host.hosts[API] = '192.0.2.10';
    },
    [`fail dns.api ${API} hosts-file-only`],
    { shows: /NXDOMAIN/ },
  );
  scenario(
    'api overridden in /etc/hosts',
    upi,
    (site) => (site.host.hosts[API] = '192.0.2.1'),
    [`fail dns.api ${API} hosts-file-override`],
    { shows: /192.0.2.1 api/ },
  );
  const behindStub = (site, stub) => {
    delete site.records[API];
    Object.assign(site.host, { hosts: { [API]: '192.0.2.10' }, stub: '192.0.2.53', ...stub });
  };
  scenario(
    "systemd-resolved's stub serving /etc/hosts",
    upi,
    (site) => behindStub(site, { nameservers: ['127.0.0.53'], resolvedUpstream: '192.0.2.53' }),
    [`fail dns.api ${API} hosts-file-only`],
  );
  scenario(
    'a stub that cannot be looked through',
    upi,
    (site) => behindStub(site, { nameservers: ['127.0.0.1'] }),
    ['warn dns.servers nameservers loopback-resolver'],
  );
  scenario(
    "a host that does not use the cluster's nameserver",
    upi,
    (site) => {
      site.nameservers.push({ address: '192.0.2.54', records: {} });
      site.host.nameservers = ['192.0.2.54'];
      site.args = ['--nameserver', '192.0.2.53'];
    },
    [`fail dns.api ${API} installer-cannot-resolve`, `warn dns.apps ${APPS} installer-cannot-resolve`],
    { shows: /^$/ },
  );

  scenario(
    "a node's PTR record names another host",
    upi,
    (site) => (withNodes(site).pointers['192.0.2.102'] = 'old.example.com'),
    [`fail dns.nodes master1.${DOMAIN} wrong-ptr`],
    { shows: /PTR\s+old.example.com/ },
  );
  scenario(
    'a node without a PTR record',
    upi,
    (site) => delete withNodes(site).pointers['192.0.2.103'],
    [`inconclusive dns.nodes master2.${DOMAIN} no-ptr`],
    { shows: /NXDOMAIN/ },
  );
  scenario(
    'an IPv6-only cluster whose wildcard has only an A record',
    ipv6Only,
    (site) => (site.records[APPS] = '192.0.2.11'),
    [`fail dns.apps ${APPS} no-data`],
    { shows: /ANSWER: 0/ },
  );
  scenario(
    'an AAAA record on an IPv4 cluster',
    upi,
    (site) => (site.records[APPS] = dualStack().records[APPS]),
    [`warn dns.apps ${APPS} foreign-family`],
    { shows: /AAAA\s+2001:db8::11/ },
  );
});
