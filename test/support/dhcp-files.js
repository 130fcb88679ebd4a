// DHCP files for 192.0.2.0/24, served from 192.0.2.2. The lab compares each with its real daemon.
import { parseDhcpd } from '../../src/formats/dhcp/dhcpd/parse.ts';
import { parseDnsmasq } from '../../src/formats/dhcp/dnsmasq/parse.ts';

export const mac = (number) => `52:54:00:00:00:${String(number).padStart(2, '0')}`;

/** Reads `text`, whose includes are in `files` by path. */
export function read(kind, text, files = {}) {
  const readIncluded = (path) => {
    const names = Object.keys(files).filter((name) => name === path || name.startsWith(`${path}/`));
    return names.length > 0 ? names.sort().map((file) => ({ file, text: files[file] })) : undefined;
  };
  return { dhcpd: parseDhcpd, dnsmasq: parseDnsmasq }[kind](text, `${kind}.conf`, readIncluded);
}

export function valuesOf(lease) {
  const fields = Object.entries(lease).filter(([field]) => field !== 'unresolved');
  return Object.fromEntries(fields.map(([field, { value }]) => [field, value]));
}

/** `clients` are the numbers of the MACs that ask, and `uncertainties` all that is unresolved for any of them. */
export const SITES = {
  scopes: {
    kind: 'dhcpd',
    clients: [1, 2, 3, 4, 5, 6, 7, 9],
    uncertainties: [],
    text: `# A comment; with { signs }
Authoritative; ping-check false; default-lease-time 600;
option domain-name "example.com";
option domain-name-servers 192.0.2.53, 192.0.2.54;
option ntp-servers 192.0.2.123;
option routes code 121 = array of { unsigned integer 8, ip-address };
key update { algorithm hmac-md5; secret aW52ZW50ZWQga2V5IQ==; };
shared-network lab {
  option routers 192.0.2.254;
  host shared { hardware ethernet ${mac(6)}; fixed-address 192.0.2.16; }
  subnet 192.0.2.0 netmask 255.255.255.0 {
    option routers 192.0.2.1; # the router
    next-server 192.0.2.2;
    pool {
      range 192.0.2.100 192.0.2.109;
      deny unknown-clients;
      host pooled { hardware ethernet ${mac(1)}; fixed-address 192.0.2.11; }
      filename "pool#1.0";
    }
    pool {
      range 192.0.2.119 192.0.2.110;
      allow unknown-clients;
      option domain-name-servers 192.0.2.99;
    }
  }
}
group {
  use-host-decl-names on;
  option domain-search "ocp.example.com", "example.com";
  include "/run/site/hosts.conf";
}
host roaming { hardware ethernet ${mac(4)}; option host-name roaming; option subnet-mask 255.255.254.0; }
host elsewhere { hardware ethernet ${mac(5)}; fixed-address 198.51.100.15; option host-name "elsewhere"; }
host barred { hardware ethernet ${mac(7)}; fixed-address 192.0.2.17; deny booting; }
`.replaceAll('\n', '\r\n'),
    files: {
      '/run/site/hosts.conf': `
host master-0.ocp.example.com { hardware ethernet 52:54:0:0:0:2; fixed-address 198.51.100.12, 192.0.2.12; }
host master-1 {
  hardware ethernet ${mac(3)}; fixed-address 192.0.2.13;
  option host-name "first"; option host-name "m1"; option domain-name-servers 192.0.2.55;
}
host twin { hardware ethernet ${mac(3)}; fixed-address 192.0.2.14; }`,
    },
  },
  classes: {
    kind: 'dhcpd',
    clients: [1, 2, 3, 4, 9],
    uncertainties: [],
    text: `ping-check false;
option arch code 93 = unsigned integer 16;
option space ipxe;
option ipxe-options code 175 = encapsulate ipxe;
class "listed" { match hardware; option ntp-servers 192.0.2.123; }
subclass "listed" 1:${mac(2)};
subclass "listed" 1:${mac(3)} { option domain-name "listed.example.com"; }
class "first" {
  match if (substring(hardware, 1, 5) = 52:54:00:00:00) and not (exists vendor-class-identifier);
  option domain-name-servers 192.0.2.51;
}
class "second" { match if suffix(hardware, 1) = 1 or suffix(hardware, 1) = 2; option domain-name-servers 192.0.2.52; }
subnet 192.0.2.0 netmask 255.255.255.0 {
  option routers 192.0.2.1;
  filename "subnet.0"; next-server 192.0.2.3;
  class "pxe" {
    match if substring (option vendor-class-identifier, 0, 9) = "PXEClient";
    next-server 192.0.2.2;
    if exists user-class and option user-class = "iPXE" { filename "http://192.0.2.2/boot.ipxe"; }
    elsif option arch = 7 { filename "never.efi"; }
    else if option arch = 00:07 { filename "shimx64.efi"; }
    else { filename "pxelinux.0"; }
  }
  if option user-class != "iPXE" { option domain-name "plain.example.com"; }
  if option vendor-class-identifier ~~ "pxeclient" { option routers 192.0.2.254; }
  pool { allow members of "pxe"; range 192.0.2.100 192.0.2.109; }
}
host a { hardware ethernet ${mac(1)}; fixed-address 192.0.2.11; }
host b { hardware ethernet ${mac(2)}; fixed-address 192.0.2.12; filename "own.0"; }
host c { hardware ethernet ${mac(3)}; fixed-address 192.0.2.13; }
host d { hardware ethernet ${mac(4)}; fixed-address 192.0.2.14; option bootfile-name "option.0"; }
`,
  },
  closed: {
    kind: 'dhcpd',
    clients: [1, 2, 9],
    uncertainties: ['address', 'bootFile'],
    text: `ping-check false;
deny unknown-clients;
option arch code 93 = unsigned integer 16;
subnet 198.51.100.0 netmask 255.255.255.0 { range 198.51.100.100; option routers 198.51.100.1; }
subnet 192.0.2.0 netmask 255.255.255.0 {
  range 192.0.2.100 192.0.2.109;
  if option arch = 00:07 { filename "ipxe.efi"; } else { filename "undionly.kpxe"; }
}
host a { hardware ethernet ${mac(1)}; fixed-address a.example.com; }
host b { hardware ethernet ${mac(2)}; }
`,
    files: { '/etc/hosts': '192.0.2.11 a.example.com\n' },
  },
  hosts: {
    kind: 'dnsmasq',
    clients: [1, 2, 3, 4, 5, 6, 7, 8, 9],
    uncertainties: [],
    text: `no-ping
listen-address=127.0.0.1,192.0.2.2
domain=example.com
domain=ocp.example.com,192.0.2.11,192.0.2.12
dhcp-range = 192.0.2.100, 192.0.2.109, 255.255.255.0, 12h # the pool
dhcp-range=2001:db8::100,2001:db8::1ff
dhcp-option=42,0.0.0.0,192.0.2.123
dhcp-boot=pxelinux.0
dhcp-host=${mac(1)},192.0.2.19,stale
dhcp-host=master-0.ocp.example.com,infinite,192.0.2.11,id:*,${mac(1)}
dhcp-host=52:54:0:0:0:2,master-1
dhcp-host=${mac(3)},master-2
dhcp-host=${mac(7)},ignore
dhcp-host=${mac(8)},198.51.100.18,elsewhere
host-record=master-1,master-1.ocp.example.com,192.0.2.12
conf-dir=/run/site/conf.d,*.conf,.old.conf
dhcp-hostsfile=/run/site/hosts
dhcp-optsfile=/run/site/options
`.replaceAll('\n', '\r\n'),
    files: {
      '/etc/hosts': '192.0.2.13 master-2.ocp.example.com master-2\n',
      '/run/site/conf.d/a.conf': `dhcp-option=option:router,192.0.2.254\nconf-file=/run/site/more`,
      '/run/site/conf.d/b.conf': 'dhcp-option=3,192.0.2.1',
      '/run/site/conf.d/c.old.conf': 'dhcp-option=3,192.0.2.77',
      '/run/site/conf.d/d.bak': 'dhcp-option=3,192.0.2.78',
      '/run/site/conf.d/.e.conf': 'dhcp-option=6,192.0.2.79',
      '/run/site/more': `dhcp-host=${mac(4)},${mac(5)},192.0.2.14,set:quiet\ndhcp-option=tag:quiet,3`,
      '/run/site/hosts': `# hosts\n${mac(6)},worker-0,192.0.2.16,net:w\n${mac(9)},192.0.2.16\n`,
      '/run/site/options': 'tag:w,option:domain-search,a.example.com,b.example.com\nw,6,192.0.2.53\n',
    },
  },
  tags: {
    kind: 'dnsmasq',
    clients: [1, 2, 3, 4, 9],
    // For iPXE, where they go by the architecture.
    uncertainties: ['ntpServers'],
    text: `no-ping
no-hosts
interface=eth0
dhcp-range=set:lab,192.0.2.0,static,255.255.255.0
dhcp-range=tag:pxe,set:guest,192.0.2.100,192.0.2.109,255.255.255.0
dhcp-option=tag:eth0,option:router,192.0.2.1
dhcp-option=tag:eth1,option:router,192.0.2.66
dhcp-option=option:router,192.0.2.254
dhcp-option=tag:known,option:dns-server,192.0.2.53
dhcp-option=tag:lab,option:dns-server,192.0.2.54
dhcp-option=tag:!known,option:dns-server,192.0.2.55
dhcp-option-force=tag:guest,option:domain-name,"guest.example.com"
dhcp-option=net:numbered,42,192.0.2.123
dhcp-vendorclass=set:pxe,PXEClient
dhcp-vendorclass=bios,PXEClient:Arch:00000
dhcp-match=set:efi,option:client-arch,7
dhcp-match=set:numbered,93,0
dhcp-match=set:etherboot,175
dhcp-userclass=set:ipxe,iPXE
dhcp-mac=set:master,52:54:00:*:*:02
tag-if=set:script,tag:ipxe,tag:etherboot
host-record=tftp.example.com,192.0.2.3
dhcp-boot=tag:bios,undionly.kpxe,,192.0.2.2
dhcp-boot=tag:efi,tag:!ipxe,ipxe.efi,tftp,tftp.example.com
dhcp-boot=tag:script,"http://192.0.2.2/worker.ipxe?a,b",,192.0.2.2
dhcp-boot=tag:script,tag:master,http://192.0.2.2/master.ipxe#1,,192.0.2.2
dhcp-boot=fallback.0,,192.0.2.4
dhcp-host=${mac(1)},192.0.2.11
dhcp-host=${mac(2)},192.0.2.12
dhcp-host=tag:pxe,${mac(3)},192.0.2.23
dhcp-host=${mac(3)},192.0.2.13
dhcp-host=52:54:*:*:*:04,set:barred
dhcp-ignore=tag:barred,tag:!pxe
`,
  },
  defaults: {
    kind: 'dnsmasq',
    clients: [1, 2, 9],
    uncertainties: ['nextServer', 'prefix', 'routers'],
    text: `no-ping
port=0
dhcp-range=eth0,192.0.2.100,192.0.2.109
dhcp-ignore=tag:!known
dhcp-host=${mac(1)},192.0.2.11
dhcp-host=${mac(2)},worker-0
dhcp-option=67,lpxelinux.0
dhcp-option-force=209,menus/ocp
dhcp-option-force=210,/pxe/
`,
  },
};

const SUBNET = 'subnet 192.0.2.0 netmask 255.255.255.0';

/** Files that the daemon refuses, each with the line and the cause that we give. */
export const REFUSED = {
  dhcpd: [
    [`\n${SUBNET} {\n`, /:2: .*never closed/],
    ['authoritative;\n}', /:2: .*closes nothing/],
    ['option domain-name "example.com;\n', /:1: .*quote/],
    [`authoritative\n${SUBNET} { }`, /:1: .*semicolon/],
    ['default-lease-time 600\nauthoritative;', /:1: .*semicolon/],
    ['option broadcast-address 192.0.2.255\noption routers 192.0.2.1;', /:1: .*semicolon/],
    ['host a {\nfixed-address 192.0.2.11\n}', /:2: .*semicolon/],
    ['option domain-name-servers 192.0.2.1 192.0.2.2;', /comma/],
    ['option domain-name-server 192.0.2.1;', /did you mean domain-name-servers/],
    ['option routers "192.0.2.1";', /without quotes/],
    ['option domain-name example.com;', /double quotes/],
    ['option domain-search example.com;', /double quotes/],
    ['filename pxelinux.0;', /double quotes/],
    ['nextserver 192.0.2.2;', /did you mean next-server/],
    ['subnet 192.0.2.1 netmask 255.255.255.0 { }', /the subnet is 192\.0\.2\.0/],
    ['subnet 192.0.2.0/24 { }', /ADDRESS netmask MASK/],
    [`${SUBNET} { range 192.0.2.9 192.0.3.9; }`, /not inside its subnet/],
    [`${SUBNET} { pool { } }`, /no range/],
    ['range 192.0.2.9 192.0.2.19;', /inside a subnet/],
    ['host a { hardware ethernet 52-54-00-00-00-01; }', /hardware ethernet/],
    ['host a { hardware ethernet 52:54:00:00:00:0g; }', /hardware ethernet/],
    ['host a { }\nhost a { }', /:2: .*dhcpd\.conf:1 has the same name/],
    ['host a { host b { } }', /inside another/],
    ['host a { fixed-address 192.0.2.1; fixed-address 192.0.2.2; }', /one fixed-address/],
    ['host a { };', /a \} takes no semicolon/],
    ['deny known-clients;', /inside a pool/],
    ['else { }', /follows no if/],
    ['subclass "none" 1:2;', /declared class/],
    ['use-host-decl-names yes;', /on or off/],
    ['option rotuers 192.0.2.1;', /did you mean routers\?$/],
    ['option gateway 192.0.2.1;', /unknown option/],
    ['option broadcast-address 912.0.2.255;', /IPv4 address/],
    ['option arch code 93 = unsigned integer 61;', /NUMBER = TYPE/],
    ['if option arch = 00:07 { }', /unknown option/],
    ['if exsits user-class { }', /misspelt/],
    ['if exists user-class { } else { } else { }', /follows no if/],
    ['default-laese-time 600;', /did you mean default-lease-time/],
    ['ddns-update-style interm;', /this value/],
    ['allow botting;', /did you mean booting/],
    [`${SUBNET} { pool { range 192.0.2.9; deny unkown-clients; } }`, /in a pool/],
    [
      `${SUBNET} {\nrange 192.0.2.9 192.0.2.19;\nrange 192.0.2.19 192.0.2.29; }`,
      /:3: .*:2 also has 192.0.2.19/,
    ],
    [`host a { hardware ethrenet ${mac(1)}; }`, /hardware ethernet/],
    [`host a { hardware ethernet ${mac(1)}; hardware ethernet ${mac(1)}; }`, /one hardware/],
    ['class "a" { match if exists user-class; match if exists user-class; }', /one "match if"/],
  ],
  dnsmasq: [
    ['\ndhcp-boot="pxelinux.0', /:2: .*quote/],
    ['dhcp-range 192.0.2.9,192.0.2.19', /option=value/],
    ['dhcp-hosts=a', /did you mean dhcp-host\?/],
    ['dhcp-range', /needs a value/],
    ['dhcp-range=192.0.2.9-192.0.2.19', /FIRST,LAST/],
    ['dhcp-range=192.0.2.9,192.0.2.19,12 hours', /FIRST,LAST/],
    ['dhcp-range=192.0.2.9,192.0.3.9,255.255.255.0', /does not fit/],
    ['dhcp-host=52:54:00:00:00:0g,192.0.2.11', /not hex/],
    ['dhcp-host=a,192.0.2.11\ndhcp-host=b,192.0.2.11', /:2: .*dnsmasq\.conf:1 already gives out/],
    ['dhcp-host=master 0', /host name/],
    ['dhcp-option=router,192.0.2.1', /names no option/],
    ['dhcp-option=option:dns-servers,192.0.2.1', /did you mean option:dns-server\?/],
    ['dhcp-option=option:router,gateway.example.com', /IPv4/],
    ['dhcp-option=6,ns.example.com', /IPv4/],
    ['dhcp-option=6,192.0.2.1 192.0.2.2', /commas/],
    ['dhcp-option=3,"192.0.2.1"', /no quotes/],
    ['dhcp-option=3,192.0.2.300', /IPv4/],
    ['dhcp-match=option:client-arch,7', /one tag/],
    ['enalbe-tftp', /did you mean enable-tftp/],
    ['enable-tftp\nbind-interfaces=eth0', /:2: .*takes no value/],
    ['port=0\nport=0', /:2: .*:1 already sets port/],
    ['dhcp-option=option:gateway,192.0.2.1', /unknown DHCP option/],
    ['address=/apps.example.com/912.0.2.1', /not an IPv4 address/],
    ['pxe-service=x68PC,Install,pxelinux', /such as x86PC/],
  ],
};

/** Odd files that the daemon takes. */
export const TAKEN = {
  dhcpd: [
    'host a { hardware ethernet 52:54:00:00:01; }',
    'host a { fixed-address 192.0.2.011; }',
    'option nis-servers 192.0.2.1; option nntp-server 192.0.2.1; not authoritative;',
    'option space pxe code width 1 length width 1; option pxe.menu code 209 = text; option pxe.menu "a";',
    'on commit { set ip = binary-to-ascii(10, 8, ".", leased-address); log(concat("a ", ip)); }',
    'switch (option user-class) { case "a": filename "a"; break; default: filename "b"; }',
    `authortative; ${SUBNET} { range 192.0.2.010 192.0.2.19; range 192.0.2.20; }`,
    'option routers 192.0.2.1; option routers 192.0.2.1; deny bootp; log-facility local7;',
    'zone example.com. { primary 192.0.2.53; }',
    'DHCPDARGS=eth0; INTERFACES = "eth0"; default-lease-time infinite;',
    'class "a" { match if exists user-class; } class "a" { match if exists user-class; }',
    'host a { host-identifier option agent.circuit-id "port1"; }',
    'if not exists user-class { deny booting; } ddns-hostname = pick(option host-name, "a");',
  ],
  dnsmasq: [
    'dhcp-host=52:54:00:00:01,192.0.2.300',
    'enable-tftp\nenable-tftp\ndomain=example.com\ndomain=example.com\nfilter-AAAA\ndhcp-option=option:T1,60',
    'dhcp-host=52-54-00-00-00-01,192.0.2.11,[2001:db8::11],45m',
    'dhcp-option=option:nntp-server,192.0.2.1\ndhcp-option=option6:dns-server,[::]',
    'dhcp-option=vendor:PXEClient,1,0.0.0.0\ndhcp-option=encap:175,190,user',
    'dhcp-range=::,constructor:eth0,ra-only\ndhcp-range=192.0.2.9,192.0.2.19,255.255.255.0,192.0.2.255,infinite',
    'address=/#/192.0.2.1\nserver=192.0.2.53#5353\ntxt-record=a.example.com,"v=1, #2"',
  ],
};
