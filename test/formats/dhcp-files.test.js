import assert from 'node:assert/strict';
import { mac, read, REFUSED, SITES, TAKEN, valuesOf } from '../support/dhcp-files.js';

const SUBNET = 'subnet 192.0.2.0 netmask 255.255.255.0';
const RANGE = 'dhcp-range=192.0.2.100,192.0.2.109,255.255.255.0\nlisten-address=192.0.2.2\n';
const site = (name) => read(SITES[name].kind, SITES[name].text, SITES[name].files);
const leaseOf = (file, number, as = 'system', near) => file.leaseFor({ mac: mac(number), as }, near);
const uncertaintiesOf = ({ unresolved }) => unresolved.map(({ field = 'all', what }) => `${field}: ${what}`);
const placeOf = ({ location: { file, line } }) => `${file}:${line}`;
const listed = ({ reservations }) =>
  reservations.map((each) => [each.name, each.address, each.mac].join(' '));

describe('a dhcpd.conf', () => {
  const withHost = (text) =>
    read(
      'dhcpd',
      `${SUBNET} { }\nhost a { hardware ethernet ${mac(1)}; fixed-address 192.0.2.11; }\n${text}`,
    );

  it('gives a lease from its scopes, with the line of each value', () => {
    const lease = leaseOf(site('scopes'), 3);
    assert.deepEqual(valuesOf(lease), {
      address: '192.0.2.13',
      prefix: 24,
      hostName: 'm1',
      routers: ['192.0.2.1'],
      nameservers: ['192.0.2.55'],
      searchDomains: ['ocp.example.com', 'example.com'],
      ntpServers: ['192.0.2.123'],
      nextServer: '192.0.2.2',
    });
    assert.deepEqual([lease.address, lease.routers].map(placeOf), [
      '/run/site/hosts.conf:4',
      'dhcpd.conf:12',
    ]);
  });

  it('lists its hosts, ranges and keys', () => {
    const file = site('scopes');
    assert.deepEqual(listed(file).slice(1, 5), [
      `pooled 192.0.2.11 ${mac(1)}`,
      `master-0.ocp.example.com 198.51.100.12 ${mac(2)}`,
      `master-0.ocp.example.com 192.0.2.12 ${mac(2)}`,
      `m1 192.0.2.13 ${mac(3)}`,
    ]);
    assert.deepEqual(
      file.dynamicRanges.map(({ first, last }) => `${first} ${last}`),
      ['192.0.2.100 192.0.2.109', '192.0.2.110 192.0.2.119'],
    );
    assert.deepEqual(file.secrets, ['aW52ZW50ZWQga2V5IQ==']);
  });

  it('gives each kind of client its boot file', () => {
    assert.deepEqual(
      ['bios', 'uefi', 'ipxe', 'system'].map((as) => leaseOf(site('classes'), 1, as).bootFile.value),
      ['pxelinux.0', 'shimx64.efi', 'http://192.0.2.2/boot.ipxe', 'subnet.0'],
    );
  });

  it('makes no offer to a barred client, an unknown one, or one on another network', () => {
    assert.equal(leaseOf(site('scopes'), 7), undefined);
    assert.equal(leaseOf(site('closed'), 9), undefined);
    assert.equal(leaseOf(site('scopes'), 1, 'system', '203.0.113.1'), undefined);
  });

  it('names a host by the name that its address is looked up under', () => {
    assert.equal(listed(site('closed'))[0], `a.example.com  ${mac(1)}`);
  });

  it('gives only what its subnets agree on, when the client could be on either', () => {
    assert.equal(leaseOf(site('closed'), 2, 'system', '198.51.100.9').routers.value[0], '198.51.100.1');
    assert.ok(
      uncertaintiesOf(leaseOf(site('closed'), 2)).includes(
        'routers: which subnet or pool serves this client',
      ),
    );
  });

  for (const [text, uncertainty] of [
    ['if option host-name = "a" { option routers 192.0.2.1; }', /^routers: a condition/],
    [
      'if exists user-class or exists pxe-system-type and exists host-name { filename "a"; }',
      /^bootFile: a condition/,
    ],
    [
      'class "a" { match if option agent.circuit-id = "1"; option ntp-servers 192.0.2.1; }',
      /^ntpServers: a class/,
    ],
    ['option domain-name-servers ns.example.com;', /^nameservers: the address of ns\.example\.com/],
    ['option host-name = concat("a", "b");', /^hostName: a computed value/],
    ['option space p; option p.menu code 209 = text; option p.menu "a";', /^menuFile: whether option 209/],
    ['option r code 121 = array of integer 8; option r 0, 192, 0, 2, 1;', /^routers: whether the classless/],
    ['get-lease-hostnames true;', /^hostName: a name that dhcpd looks up/],
    ['include "/etc/dhcp/more.conf";', /^all: \/etc\/dhcp\/more\.conf, which could not be read/],
    ['prepend domain-name-servers 192.0.2.1;', /^all: the statement prepend/],
  ]) {
    it(`does not guess at ${text}`, () => {
      const lease = leaseOf(withHost(text), 1);
      assert.deepEqual(valuesOf(lease), { address: '192.0.2.11', prefix: 24 });
      assert.equal(lease.unresolved.length, 1);
      assert.match(uncertaintiesOf(lease)[0], uncertainty);
    });
  }

  it('stops at a file that includes itself', () => {
    assert.throws(() => read('dhcpd', 'include "a";', { a: 'include "a";' }), /a:1: .*include itself/);
  });
});

describe('a dnsmasq file', () => {
  it('gives a lease, with itself where the file names no other server', () => {
    const lease = leaseOf(site('hosts'), 3, 'bios');
    assert.deepEqual(valuesOf(lease), {
      address: '192.0.2.13',
      prefix: 24,
      hostName: 'master-2',
      routers: ['192.0.2.1'],
      nameservers: ['192.0.2.2'],
      searchDomains: ['example.com'],
      ntpServers: ['192.0.2.2', '192.0.2.123'],
      nextServer: '192.0.2.2',
      bootFile: 'pxelinux.0',
    });
    assert.deepEqual([lease.address, lease.routers].map(placeOf), [
      '/etc/hosts:1',
      '/run/site/conf.d/b.conf:1',
    ]);
  });

  it('lists its hosts, and only its dynamic ranges', () => {
    assert.deepEqual(listed(site('hosts')).slice(1, 3), [
      `master-0.ocp.example.com 192.0.2.11 ${mac(1)}`,
      `master-1 192.0.2.12 ${mac(2)}`,
    ]);
    assert.deepEqual(site('tags').dynamicRanges.map(placeOf), ['dnsmasq.conf:5']);
  });

  it('gives each kind of client its boot file', () => {
    assert.deepEqual(
      ['bios', 'uefi', 'ipxe', 'system'].map((as) => leaseOf(site('tags'), 2, as).bootFile.value),
      ['undionly.kpxe', 'ipxe.efi', 'http://192.0.2.2/master.ipxe#1', 'fallback.0'],
    );
  });

  it('makes no offer to an ignored client, or from a static range to an unknown one', () => {
    assert.equal(leaseOf(site('hosts'), 7), undefined);
    assert.equal(leaseOf(site('defaults'), 9), undefined);
    assert.equal(leaseOf(site('tags'), 9), undefined);
  });

  it('takes the boot file, and nothing else, from a proxy with one service', () => {
    const services =
      'pxe-service=x86PC,"Install, now",pxelinux\npxe-service=X86-64_EFI,Install,a.efi,192.0.2.3';
    const file = read('dnsmasq', `dhcp-range=192.0.2.0,proxy\nlisten-address=192.0.2.2\n${services}`);
    assert.deepEqual(valuesOf(leaseOf(file, 1, 'bios')), { bootFile: 'pxelinux.0', nextServer: '192.0.2.2' });
    assert.deepEqual(valuesOf(leaseOf(file, 1, 'uefi')), { bootFile: 'a.efi', nextServer: '192.0.2.3' });
    assert.match(uncertaintiesOf(leaseOf(file, 1)).join(), /^all: what the other DHCP server gives/);
  });

  for (const [text, uncertainty] of [
    [`${RANGE}dhcp-option=tag:eth1,3,192.0.2.1`, /^routers: a tag/],
    [`${RANGE}dhcp-circuitid=set:rack,01:02\ndhcp-ignore=tag:rack`, /^all: a tag/],
    [`${RANGE}dhcp-host=${mac(1)},master-0`, /^address: whether the hosts files .* have master-0/],
    [`${RANGE}dhcp-host=master-0,192.0.2.11`, /^all: a dhcp-host that goes by name/],
    [
      `${RANGE}pxe-service=x86PC,A,a\npxe-service=x86PC,B,b`,
      /^nextServer: which entry.*bootFile: which entry/,
    ],
    [`${RANGE}conf-dir=/etc/dnsmasq.d`, /^all: \/etc\/dnsmasq\.d, which could not be read/],
    [`${RANGE}dhcp-option=210,/pxe/`, /^pathPrefix: whether option 210/],
    [`${RANGE}dhcp-option=3\ndhcp-option=121,0.0.0.0/0,192.0.2.1`, /^routers: whether the classless/],
    [`${RANGE}some-later-option`, /^all: an unknown option/],
    [`${RANGE}read-ethers`, /^all: the effect of read-ethers/],
    [`dhcp-host=${mac(1)},192.0.2.11`, /^all: the dhcp-range/],
    [
      `dhcp-range=198.51.100.9,198.51.100.19\ndhcp-host=${mac(1)},198.51.101.11`,
      /all: whether 198\.51\.101\.11 is on/,
    ],
  ]) {
    it(`does not guess at ${text.split('\n').at(-1)}`, () => {
      assert.match(uncertaintiesOf(leaseOf(read('dnsmasq', text), 1, 'bios')).join(), uncertainty);
    });
  }

  it('reads a file once, as dnsmasq does', () => {
    assert.equal(
      read('dnsmasq', 'conf-file=a', { a: 'conf-file=a\ndhcp-host=a,192.0.2.11' }).reservations.length,
      1,
    );
  });
});

for (const kind of ['dhcpd', 'dnsmasq']) {
  describe(`the syntax of ${kind}`, () => {
    for (const [text, message] of REFUSED[kind]) {
      it(`refuses ${JSON.stringify(text)}`, () =>
        assert.throws(() => read(kind, text), { name: 'UserError', message }));
    }
    it('refuses a quote that is open for megabytes', () => {
      assert.throws(() => read(kind, `a="${'a'.repeat(8 * 2 ** 20)}`), /quote is never closed/);
    });
    for (const text of TAKEN[kind]) {
      it(`takes ${JSON.stringify(text)}`, () => assert.doesNotThrow(() => read(kind, text)));
    }
  });
}
