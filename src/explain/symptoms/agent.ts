// assisted-service's validations. The installer logs each when it fails, and again when it has passed.
import type { BuiltInSymptom } from './symptom.js';
import { either } from './words.js';

const PASSED_ALL = /updated status from \S+ to known/;

const ROWS: BuiltInSymptom[] = [
  {
    pattern: /DNS wildcard configuration was detected/,
    curedBy: /DNS wildcard check was successful/,
    likely: { 'dns.wildcard': 'A wildcard covers the cluster domain.' },
  },
  {
    pattern:
      /Host has not yet been configured with a default route|Address networks? .{1,200}(?:overlap|multiple interfaces)/,
    curedBy: /Host has been configured with at least one default route/,
    likely: { 'config.nmstate': 'A host has no default route, or two interfaces in one subnet.' },
    possible: { 'boot.dhcp': 'DHCP offers no router.' },
  },
  {
    pattern: /Couldn't resolve domain name api\.[\w.-]+|Domain api\.\S+ must not point at/,
    curedBy: /resolution for the api\.\S+ domain was successful/,
    likely: { 'dns.api': "The API name is missing from the hosts' nameserver, or points to a host." },
  },
  {
    pattern: /Couldn't resolve domain name api-int\.[\w.-]+|Domain api-int\.\S+ must not point at/,
    curedBy: /resolution for the api-int\.\S+ domain was successful/,
    likely: { 'dns.api-int': "api-int is missing from the hosts' nameserver, or points to a host." },
  },
  {
    pattern: /resolve domain name [\w*-]+\.apps\.[\w.-]+/,
    curedBy: /resolution for the \*\.apps\.\S+ domain was successful/,
    likely: { 'dns.apps': "The *.apps wildcard is missing from the hosts' nameserver." },
  },
  {
    pattern: /Couldn't resolve domain name (?!api|\*)[\w.-]+/,
    curedBy: /resolution for the (?!api|\*)\S+ domain was successful/,
    likely: { 'dns.servers': "The hosts' nameserver does not answer, or does not know the registry." },
    possible: { 'registry.mirror': "The mirror's name does not resolve for the hosts." },
  },
  {
    pattern: /Error while evaluating DNS resolution/,
    curedBy: /resolution for the \S+ domain was successful|Couldn't resolve domain name/,
    likely: { 'dns.servers': "The hosts' nameserver does not answer." },
  },
  {
    pattern: /vips? <?[\da-f.:]*>? ?is already in use/i,
    curedBy: /belongs to the Machine CIDR and is not in use/,
    likely: { 'vip.free': 'Another machine holds a VIP.' },
  },
  {
    pattern:
      /does not belong to (?:any )?machine.network.cidr|No suitable matching CIDR found for VIP|Machine Network CIDR is undefined|virtual IPs? (?:are|is) undefined/i,
    curedBy:
      /Host belongs to all machine network CIDRs|Machine Network CIDR is defined|virtual IPs are (?:defined|not required)/,
    likely: { 'config.machine-network': 'A host or a VIP lies outside machineNetwork, or a VIP is missing.' },
  },
  {
    pattern:
      /CIDRS Overlapping|Invalid Cluster Network prefix|Address families of networks|Address mask size must be|not supported by OpenShiftSDN/,
    likely: { 'config.networks': 'The network ranges, their families or the network type do not fit.' },
  },
  {
    pattern: /Collisions detected for host/,
    curedBy: /No IP collisions were detected/,
    likely: { 'net.addresses': "Another machine holds a node's address." },
  },
  {
    pattern: /host ?name (?:localhost\S* is forbidden|\S+ is not unique)/i,
    curedBy: /Hostname \S+ is (?:allowed|unique)/,
    likely: {
      'config.hosts': ['A host got no name: its entry has none, or names another MAC.', 'agent'],
      'dns.nodes': 'A host got no name of its own from DHCP or a PTR record.',
    },
  },
  {
    pattern: /Hostname \S+ is forbidden/,
    curedBy: /Hostname \S+ is allowed/,
    likely: { 'config.hosts': 'A host name is refused.' },
  },
  {
    pattern: /Require at least \d[\w. ]{1,20} for|the minimum required (?:CPU cores|RAM) for any role/,
    curedBy: /Sufficient (?:CPU cores|RAM) for role/,
    likely: { none: 'A host has too few cores or too little memory for its role.' },
  },
  {
    pattern: /No eligible disks were found|disk speed measurement failed/,
    curedBy: /Sufficient disk capacity/,
    likely: { none: 'A host has no disk that is large and fast enough, or rootDeviceHints name none.' },
  },
  {
    pattern: /(?:network latency|packet loss) above the tolerated threshold/,
    curedBy: /(?:Network latency|Packet loss) requirement has been satisfied/,
    likely: { none: 'The network between the hosts is too slow, or loses packets.' },
  },
  {
    pattern: /Host is not compatible with cluster platform|Platform [\w .-]{1,60} is allowed only for/,
    curedBy: /Host is compatible with cluster platform/,
    likely: { none: "A host is not the kind of machine that the config's platform needs." },
  },
  {
    pattern: /MTU is broken/,
    curedBy: /MTU is ok/,
    likely: { 'net.mtu': 'Large packets are lost between the hosts.' },
  },
  {
    pattern: /Host couldn't synchronize with any NTP server|[Hh]osts?'? clocks? (?:is|are) not synchronized/,
    curedBy: /Host NTP is synced|clock is synchronized with service|No ntp problems found/,
    likely: {
      'time.clock': 'The hosts reach no NTP server, or their clocks differ. See additionalNTPSources.',
    },
  },
  {
    pattern: /No connectivity to the majority of hosts/,
    curedBy: /Host has connectivity to the majority of hosts/,
    likely: { 'net.peers': 'A host cannot reach the others.' },
    possible: { 'config.nmstate': "A host's address, VLAN or bond is wrong." },
  },
];

export const AGENT_SYMPTOMS: BuiltInSymptom[] = [
  ...ROWS.map((row) => ({
    ...row,
    stage: 'hosts' as const,
    curedBy: row.curedBy && either(row.curedBy, PASSED_ALL),
  })),
  {
    pattern: /Failed to fetch container images needed for installation/,
    likely: { 'registry.release': 'The hosts cannot pull the images of the release.' },
  },
  {
    pattern: /Expected the host to boot from disk/,
    likely: { none: 'A host booted the ISO again. Put its disk first in the boot order.' },
  },
  {
    pattern:
      /Host timed out when pulling (?:the configuration files|ignition)|failed to download the ignition file/,
    possible: {
      'lb.machine-config': 'The host cannot reach port 22623 of api-int.',
      'dns.api-int': 'The host cannot resolve api-int.',
      'config.nmstate': "The host's network did not come back after its reboot.",
    },
  },
];
