// assisted-service's validations. The installer logs each when it fails, and again when it has passed.
import { anyOf } from './patterns.js';
import type { BuiltInSymptom } from './symptom.js';

const PASSED_ALL = /updated status from \S+ to known/;

const VALIDATION_ROWS: BuiltInSymptom[] = [
  {
    pattern: /DNS wildcard configuration was detected|resolution was detected for the relative domain name/,
    clearedBy: /DNS wildcard check was successful/,
    likely: { 'dns.wildcard': 'A wildcard covers the cluster domain.' },
  },
  {
    pattern:
      /Host has not yet been configured with a default route|Address networks? .{1,200}(?:overlap|multiple interfaces)/,
    clearedBy: /Host has been configured with at least one default route/,
    likely: { 'config.nmstate': 'A host has no default route, or two interfaces in one subnet.' },
    possible: {
      'boot.dhcp': 'DHCP offers no router.',
      'node.network': 'A host gets no gateway, or gets leases on two NICs in one subnet.',
    },
  },
  {
    pattern: /Couldn't resolve domain name api\.[\w.-]+|Domain api\.\S+ must not point at/,
    clearedBy: /resolution for the api\.\S+ domain was successful/,
    likely: { 'dns.api': "The API name is missing from the hosts' DNS server, or points to a host." },
  },
  {
    pattern: /Couldn't resolve domain name api-int\.[\w.-]+|Domain api-int\.\S+ must not point at/,
    clearedBy: /resolution for the api-int\.\S+ domain was successful/,
    likely: { 'dns.api-int': "api-int is missing from the hosts' DNS server, or points to a host." },
  },
  {
    pattern: /resolve domain name [\w*-]+\.apps\.[\w.-]+|Domain \*\.apps\.\S+ must not point at/,
    clearedBy: /resolution for the \*\.apps\.\S+ domain was successful/,
    likely: { 'dns.apps': "The *.apps wildcard is missing from the hosts' DNS server, or points to a host." },
  },
  {
    pattern: /Couldn't resolve domain name (?!api|\*)[\w.-]+/,
    clearedBy: /resolution for the (?!api|\*)\S+ domain was successful/,
    likely: { 'dns.servers': "The hosts' DNS server does not answer, or cannot resolve the registry." },
    possible: { 'registry.mirror': "The mirror's name does not resolve for the hosts." },
  },
  {
    pattern: /Error while evaluating DNS resolution/,
    clearedBy: /resolution for the \S+ domain was successful|Couldn't resolve domain name/,
    likely: { 'dns.servers': "The hosts' DNS server does not answer." },
  },
  {
    pattern: /vips? <?[\da-f.:]*>? ?is already in use/i,
    clearedBy: /belongs to the Machine CIDR and is not in use/,
    likely: { 'vip.free': 'Another machine already uses a VIP.' },
  },
  {
    pattern:
      /does not belong to (?:any )?machine.network.cidr|No suitable matching CIDR found for VIP|Machine Network CIDR is undefined|virtual IPs? (?:are|is) undefined/i,
    clearedBy:
      /Host belongs to all machine network CIDRs|Machine Network CIDR is defined|virtual IPs are (?:defined|not required)/,
    likely: { 'config.machine-network': 'A host or a VIP is outside machineNetwork, or a VIP is missing.' },
  },
  {
    pattern: /Machine CIDR \S+ is different than the calculated CIDR/,
    clearedBy: /Machine CIDR is equivalent to the calculated CIDR/,
    likely: { 'config.machine-network': "machineNetwork is not the hosts' subnet around the API VIP." },
  },
  {
    pattern: /mismatch between the number of Cluster and Service networks/,
    likely: { 'config.machine-network': 'The agent method allows one pod network of each address family.' },
  },
  {
    pattern: /Custom manifests are required for/,
    clearedBy: /Custom manifests are uploaded/,
    likely: { 'config.platform': "The network plugin's manifests are not in openshift/." },
  },
  {
    pattern:
      /CIDRS Overlapping|Invalid Cluster Network prefix|Address families of networks|Address mask size must be|not supported by OpenShiftSDN/,
    likely: {
      'config.networks': 'The network ranges, their address families or the network type are invalid.',
    },
  },
  {
    pattern: /Collisions detected for host/,
    clearedBy: /No IP collisions were detected/,
    likely: { 'net.addresses': "Another machine already uses a node's address." },
  },
  {
    pattern: /host ?name (?:localhost\S* is forbidden|\S+ is not unique)/i,
    clearedBy: /Hostname \S+ is (?:allowed|unique)/,
    likely: {
      'config.hosts': {
        cause: 'A host got no name: its entry has no name, or has the wrong MAC.',
        part: 'agent',
      },
      'dns.nodes': 'A host got no name of its own from DHCP or a PTR record.',
    },
  },
  {
    pattern: /Hostname \S+ is forbidden/,
    clearedBy: /Hostname \S+ is allowed/,
    likely: { 'config.hosts': 'The installer refuses a host name.' },
  },
  {
    pattern: /Require at least \d[\w. ]{1,20} for|the minimum required (?:CPU cores|RAM) for any role/,
    clearedBy: /Sufficient (?:CPU cores|RAM) for role/,
    likely: { 'node.hardware': 'A host has too few cores or too little memory for its role.' },
  },
  {
    pattern: /No eligible disks were found/,
    clearedBy: /Sufficient disk capacity/,
    likely: { 'node.hardware': 'A host has no disk that is large enough.' },
  },
  {
    pattern: /disk speed measurement failed/,
    likely: { none: "A host's disk fails when it is written to." },
  },
  {
    pattern: /Requested installation disk is not part of the host'{1,2}s valid disks/,
    likely: { 'node.hardware': "A host's rootDeviceHints match none of its eligible disks." },
  },
  {
    pattern: /(?:network latency|packet loss) above the tolerated threshold/,
    clearedBy: /(?:Network latency|Packet loss) requirement has been satisfied/,
    likely: { 'net.peers': 'The network between the hosts is too slow, or loses packets.' },
  },
  {
    pattern: /Host is not compatible with cluster platform|Platform [\w .-]{1,60} is allowed only for/,
    clearedBy: /Host is compatible with cluster platform/,
    likely: { 'node.hardware': "A host is not the kind of machine that the config's platform needs." },
  },
  {
    pattern: /MTU is broken/,
    clearedBy: /MTU is ok/,
    likely: { 'net.mtu': 'Large packets are lost between the hosts.' },
  },
  {
    pattern: /Host couldn't synchronize with any NTP server|[Hh]osts?'? clocks? (?:is|are) not synchronized/,
    clearedBy: /Host NTP is synced|clock is synchronized with service|No ntp problems found/,
    likely: {
      'time.clock': 'The hosts reach no NTP server, or their clocks differ. See additionalNTPSources.',
    },
    possible: { 'node.clock': "A host's clock is wrong." },
  },
  {
    pattern: /No connectivity to the majority of hosts/,
    clearedBy: /Host has connectivity to the majority of hosts/,
    likely: { 'net.peers': 'A host cannot reach the others.' },
    possible: { 'config.nmstate': "A host's address, VLAN or bond is wrong." },
  },
];

export const AGENT_SYMPTOMS: BuiltInSymptom[] = [
  ...VALIDATION_ROWS.map((row) => ({
    ...row,
    stage: 'hosts' as const,
    clearedBy: row.clearedBy && anyOf(row.clearedBy, PASSED_ALL),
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
