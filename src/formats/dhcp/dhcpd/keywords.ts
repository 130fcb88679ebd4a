// The words that ISC dhcpd 4.4 knows. It refuses a file that has any other.
import { wordsIn } from '../server-files.js';

export const ADDRESS_OPTIONS = wordsIn(`
  associated-ip bcms-controller-address broadcast-address capwap-ac-v4 cookie-servers dhcp-requested-address
  dhcp-server-identifier domain-name-servers finger-server font-servers ien116-name-servers impress-servers
  ipv4-address-andsf irc-server log-servers lpr-servers mobile-ip-home-agent nds-servers netbios-dd-server
  netbios-name-servers netinfo-server-address nis-servers nisplus-servers nntp-server ntp-servers pana-agent
  pop-server resource-location-servers router-solicitation-address routers smtp-server
  streettalk-directory-assistance-server streettalk-server subnet-mask subnet-selection swap-server
  tftp-server-address time-servers www-server x-display-manager`);

export const OTHER_OPTIONS = wordsIn(`
  all-subnets-local arp-cache-timeout auto-config bcms-controller-names boot-size bootfile-name
  client-last-transaction-time default-ip-ttl default-tcp-ttl default-url
  dhcp-client-identifier dhcp-lease-time dhcp-max-message-size dhcp-message dhcp-message-type
  dhcp-option-overload dhcp-parameter-request-list dhcp-rebinding-time dhcp-renewal-time domain-name
  domain-search extensions-path fqdn geoconf-civic host-name ieee802-3-encapsulation interface-mtu
  ip-forwarding loader-configfile loader-pathprefix loader-reboottime mask-supplier max-dgram-reassembly
  merit-dump name-service-search nds-context nds-tree-name netbios-node-type netbios-scope
  netinfo-server-tag nis-domain nisplus-domain non-local-source-routing nwip-domain nwip-suboptions
  option-6rd path-mtu-aging-timeout path-mtu-plateau-table pcode perform-mask-discovery policy-filter
  pxe-client-id pxe-interface-id pxe-system-type pxe-undefined-1 pxe-undefined-2 pxe-undefined-3
  pxe-undefined-4 pxe-undefined-5 pxe-undefined-6 pxe-undefined-7 pxe-undefined-8 pxelinux-magic
  rdnss-selection relay-agent-information root-path router-discovery sip-ua-cs-domains slp-directory-agent
  slp-service-scope static-routes tcode tcp-keepalive-garbage tcp-keepalive-interval tftp-server-name
  time-offset trailer-encapsulation uap-servers user-class v4-access-domain v4-captive-portal v4-lost
  v4-portparams v6-only-preferred vendor-class-identifier vendor-encapsulated-options vivco vivso`);

/** Statements that change nothing that we predict. */
export const HARMLESS = wordsIn(`
  abandon-lease-time adaptive-lease-time-threshold allow-bootp always-broadcast always-reply-rfc1048
  authoritative bind-local-address6 check-secs-byte-order client-updates db-time-format ddns-domainname
  ddns-dual-stack-mixed-mode ddns-guard-id-must-match ddns-hostname ddns-local-address4 ddns-local-address6
  ddns-other-guard-is-dynamic ddns-rev-domainname ddns-ttl ddns-update-style ddns-updates declines
  default-lease-time delayed-ack dhcp-cache-threshold dhcpv6-lease-file-name dhcpv6-pid-file-name
  dhcpv6-set-tee-times do-forward-updates do-reverse-updates dont-use-fsync duplicates dynamic-bootp
  dynamic-bootp-lease-cutoff dynamic-bootp-lease-length echo-client-id execute failover fixed-address6
  fixed-prefix6 fqdn-reply ignore-client-uids infinite-is-reserved interface key lease lease-file-name
  lease-id-format leasequery limit-addrs-per-ia limit-prefs-per-ia limited-broadcast-address local-address
  local-address6 log log-facility log-threshold-high log-threshold-low max-ack-delay max-lease-time
  min-lease-time min-secs no not omapi-key omapi-port on one-lease-per-client persist-eui-64-leases
  pid-file-name ping-check ping-cltt-secs ping-timeout ping-timeout-ms pool6 preferred-lifetime
  prefix-length-mode prefix6 range6 release-on-roam server-duid server-id-check server-identifier
  server-name set site-option-space stash-agent-options subnet6 unset update-conflict-detection
  update-optimization update-static-leases use-eui-64 vendor-option-space zone`);

export const NOT_EVALUATED = wordsIn(`
  add append break case default define deleted dynamic eval host-identifier local-port parse-vendor-option
  prepend remote-port return send supersede switch uid user-class vendor-class`);

/** What `allow`, `deny` and `ignore` take outside a pool. */
export const PERMITS = wordsIn(`
  booting bootp client-updates declines duplicates dynamic-bootp leasequery unknown-clients`);

export const POOL_PERMIT =
  /^((un)?known( clients)?|(all|(un)?authenticated|dynamic bootp) clients|(members of|after) .*)$/;

/** The only values that a statement takes. */
export const VALUES = new Map([
  ['not', /^authoritative$/],
  ['ddns-update-style', /^(none|ad-hoc|interim|standard)$/],
  ['log-facility', /^(local[0-7]|kern|user|mail|daemon|auth|authpriv|syslog|lpr|news|uucp|cron|ftp)$/],
  ...['default', 'max', 'min'].map((kind) => [`${kind}-lease-time`, /^(-?\d+|infinite)$/] as const),
  ...['ddns-updates', 'ping-check', 'update-static-leases', 'one-lease-per-client'].map(
    (flag) => [flag, /^(on|off|true|false)$/] as const,
  ),
]);
