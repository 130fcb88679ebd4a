// The words that dnsmasq 2.92 knows. It refuses a file that has any other.
import { wordsIn } from '../server-files.js';

export const WITHOUT_VALUE = wordsIn(`
  all-servers bind-dynamic bind-interfaces bogus-priv clear-on-reload conntrack dhcp-authoritative
  dhcp-client-update dhcp-fqdn dhcp-ignore-clid dhcp-no-override dhcp-rapid-commit dhcp-sequential-ip
  dns-loop-detect dnssec dnssec-debug dnssec-no-timecheck do-0x20-encode domain-needed enable-ra
  expand-hosts filter-A filter-AAAA filterwin2k help keep-in-foreground leasefile-ro localise-queries
  localmx log-debug log-dhcp no-0x20-encode no-daemon no-hosts no-ident no-negcache no-ping no-poll
  no-resolv no-round-robin proxy-dnssec quiet-dhcp quiet-dhcp6 quiet-ra quiet-tftp read-ethers
  rebind-localhost-ok script-arp script-on-renewal selfmx stop-dns-rebind strict-order strip-mac
  strip-subnet test tftp-lowercase tftp-no-blocksize tftp-no-fail tftp-secure tftp-single-port version`);

export const WITH_VALUE = wordsIn(`
  add-cpe-id addn-hosts address alias auth-peer auth-sec-servers auth-server auth-soa auth-ttl auth-zone
  bogus-nxdomain bridge-interface caa-record cache-rr cname conf-dir conf-script connmark-allowlist
  dhcp-boot dhcp-circuitid dhcp-duid dhcp-host dhcp-hostsdir dhcp-hostsfile dhcp-ignore dhcp-lease
  dhcp-lease-max dhcp-luascript dhcp-mac dhcp-match dhcp-name-match dhcp-option dhcp-option-force
  dhcp-option-pxe dhcp-optsdir dhcp-optsfile dhcp-pxe-vendor dhcp-range dhcp-relay dhcp-remoteid
  dhcp-reply-delay dhcp-script dhcp-scriptuser dhcp-split-relay dhcp-subscrid dhcp-ttl dhcp-userclass
  dhcp-vendorclass dns-forward-max dns-rr dnssec-limits dnssec-timestamp domain domain-suffix dumpfile
  dumpmask dynamic-host edns-packet-max except-interface filter-rr host-record hostsdir ignore-address
  interface interface-name ipset listen-address local local-ttl log-facility max-cache-ttl max-port
  max-tcp-connections max-ttl min-cache-ttl min-port mx-host mx-target naptr-record neg-ttl nftset
  no-dhcp-interface no-dhcpv4-interface no-dhcpv6-interface port port-limit ptr-record pxe-prompt
  pxe-service query-port ra-param rebind-domain-ok rev-server server servers-file shared-network srv-host
  synth-domain tag-if tftp-max tftp-mtu tftp-port-range tftp-root trust-anchor txt-record`);

const WITH_OPTIONAL_VALUE = wordsIn(`
  add-mac add-subnet bootp-dynamic cache-size conf-file connmark-allowlist-enable dhcp-alternate-port
  dhcp-broadcast dhcp-generate-names dhcp-ignore-names dhcp-leasefile dhcp-proxy dnssec-check-unsigned
  enable-dbus enable-tftp enable-ubus fast-dns-retry group leasequery local-service log-async log-queries
  pid-file resolv-file tftp-unique-root umbrella use-stale-cache user`);

export const KEYWORDS = [...WITH_VALUE, ...WITHOUT_VALUE, ...WITH_OPTIONAL_VALUE];

export const ONLY_ONCE = wordsIn(`
  cache-size dhcp-lease-max dhcp-leasefile dhcp-script dns-forward-max edns-packet-max group local-ttl
  log-facility neg-ttl pid-file port tftp-max tftp-mtu tftp-port-range user`);

/** The names after `option:`, apart from those that we read. */
export const OTHER_OPTIONS = wordsIn(`
  agent-info all-subnets-local arp-timeout associated-ip boot-file-size broadcast captive-portal client-id
  client-interface-id client-machine-id default-ttl ethernet-encap extension-path fqdn ip-forward-enable
  ipv6-only irc-server last-transaction lease-time log-server lpr-server max-datagram-reassembly
  max-message-size message message-type mobile-ip-home netbios-dd netbios-nodetype netbios-ns netbios-scope
  nis+-domain nis+-server nis-domain nis-server nntp-server non-local-source-routing option-overload
  parameter-request policy-filter pop3-server posix-timezone rapid-commit requested-address root-path
  router-discovery router-solicitation server-identifier sip-server smtp-server static-route subnet-select
  swap-server t1 t2 tcp-keepalive tcp-ttl tftp-server-address time-offset trailer-encapsulation
  tzdb-timezone vendor-encap vendor-id-encap x-windows-dm x-windows-fs`);
