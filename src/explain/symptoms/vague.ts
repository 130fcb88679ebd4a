// Lines with many causes. Each is better than nothing, and no more.
import type { BuiltInSymptom } from './symptom.js';
import {
  API,
  API_INT,
  BAD_TLS,
  BMC,
  CLOSED,
  CUT_OFF,
  either,
  FAILED,
  MACHINE_CONFIG,
  MIRROR,
  NEXT_TRY,
  NO_NAME,
  PULL,
  UNREACHED,
  VCENTER,
} from './words.js';

/** A kubelet complains of its certificate, its node and the API until it has got this far. */
const REGISTERED = /Successfully registered node/;
const API_PORT = either(API, /(?<!localhost|127\.0\.0\.1|\[::1\]|api-int\.[\w.-]{1,253}):6443/);

/** A healthy install logs these too while it starts, so they come last. */
export const PASSING_SYMPTOMS: BuiltInSymptom[] = [
  {
    pattern: /dial tcp \S{1,60}:(?:2379|2380|10250): (?:i\/o timeout|connect: no route to host)/,
    possible: { 'net.peers': 'A firewall between the nodes shuts the port of etcd or the kubelet.' },
  },
  {
    pattern:
      /dial tcp (?:172\.30|10\.(?:12[89]|13[01]))\.[\d.:]+: (?:i\/o timeout|connect: no route to host)|MachineConfigControllerFailed/,
    possible: {
      'net.peers': 'A firewall between the nodes drops the overlay.',
      'config.networks': 'The service or pod range overlaps another.',
      'config.address-clash': 'A server of the site lies in the service or pod range.',
      'config.machine-network': [
        'The nodes lie outside machineNetwork, so their traffic is proxied.',
        'proxy',
      ],
      'proxy.connect': 'The proxy rejects the login.',
      'proxy.no-proxy': "The nodes' addresses are not exempt from the proxy.",
    },
  },
  {
    pattern: CLOSED,
    about: API_INT,
    curedBy: REGISTERED,
    possible: {
      'lb.api': 'Port 6443 is closed to the nodes, at the balancer or a firewall.',
      'dns.api-int': 'api-int points to the wrong address.',
    },
  },
  {
    pattern: either(CLOSED, /is currently unreachable/),
    about: API_PORT,
    curedBy: NEXT_TRY,
    possible: {
      'lb.api': 'Port 6443 is closed at the balancer or a firewall.',
      'dns.api': 'The API name points to the wrong address.',
    },
  },
  {
    pattern: CUT_OFF,
    about: either(API_INT, API_PORT),
    curedBy: either(NEXT_TRY, REGISTERED),
    possible: {
      'lb.config': 'Port 6443 of the balancer leads to no API server: none is up, or the pool is wrong.',
    },
  },
  {
    pattern: /(?:backend|proxy) '?[\w.-]+'? has no server available|is DOWN, reason: Layer/,
    possible: {
      'lb.config': 'Every member of a pool is down or wrong, which is normal only until its nodes start.',
    },
  },
  {
    pattern: /net\/http: TLS handshake timeout/,
    possible: { 'net.mtu': 'Large packets are lost on the way, while small ones arrive.' },
  },
];

/** Most know what was being reached, or what went wrong, but not both: the line may have been cut. */
export const VAGUE_SYMPTOMS: BuiltInSymptom[] = [
  {
    pattern: either(FAILED, /attempt #\d\d/),
    about: MACHINE_CONFIG,
    curedBy: /GET result: OK/,
    possible: {
      'lb.machine-config': 'The nodes cannot fetch their config on port 22623.',
      'dns.api-int': 'api-int is missing or wrong.',
    },
  },
  {
    pattern: FAILED,
    about: /cdn\d{0,2}\.quay\.io/,
    possible: { 'egress.hosts': "The hosts that serve quay.io's layers cannot be reached." },
  },
  {
    pattern: BAD_TLS,
    possible: {
      'registry.mirror': "The nodes do not trust the mirror's certificate.",
      'dir.state': 'The files come from different runs of the installer.',
      'proxy.connect': 'The proxy re-signs TLS with a CA that the nodes lack.',
    },
  },
  {
    pattern: UNREACHED,
    about: PULL,
    possible: {
      'egress.hosts': 'The nodes cannot reach a public registry.',
      'registry.mirror': 'The nodes cannot reach the mirror.',
    },
  },
  {
    pattern: FAILED,
    about: either(MIRROR, /initializing source|docker:\/\/|unable to (?:pull|read image)|pull(?:ing)? image/),
    possible: {
      'registry.release': 'The registry lacks that image, or the mirror rules do not cover it.',
      'registry.auth': 'A registry rejects the pull secret.',
      'egress.hosts': 'The nodes cannot reach a public registry.',
    },
  },
  {
    pattern: /ServerFaultCode/,
    possible: {
      'vsphere.inventory': 'An object of the vSphere inventory is wrong.',
      'vsphere.privileges': 'The vCenter account lacks a privilege.',
    },
  },
  { pattern: FAILED, about: VCENTER, possible: { 'vsphere.connect': 'vCenter cannot be reached.' } },
  {
    pattern: FAILED,
    about: BMC,
    possible: {
      'bmc.reach': 'A BMC cannot be reached.',
      'bmc.system': "A BMC's address or scheme does not fit it.",
    },
  },
  {
    pattern: /Ignition (?:has )?failed|(?:Failed to start|job is running for) Ignition|GET error/,
    curedBy: /GET result: OK/,
    possible: {
      'boot.ignition': 'The node did not get a sound Ignition file.',
      'lb.machine-config': 'The node cannot reach port 22623 of api-int.',
    },
  },
  {
    pattern:
      /dracut-initqueue timeout|dracut-initqueue\S{0,10} curl: |Entering emergency mode|Failed to start CoreOS Installer|dracut: FATAL/,
    possible: {
      'boot.pxe': "The kernel's arguments are wrong.",
      'boot.images': 'A boot image is missing, or of another build.',
    },
  },
  {
    pattern:
      /provide credentials|must be logged in to the server|User "system:anonymous" cannot|No valid client certificate is found/,
    curedBy: REGISTERED,
    possible: {
      'dir.state': 'The certificates are more than a day old, or of another run of the installer.',
      'time.clock': "A node's clock is off.",
    },
  },
  {
    pattern:
      /Unable to register node|node "[\w.-]+" not found|is unhealthy: failed to (?:connect|commit)|(?<!localhost|127\.0\.0\.1|\[::1\]):2379: connect: connection refused/,
    curedBy: REGISTERED,
    possible: {
      'dns.nodes': "A node's name or PTR record is wrong.",
      'dns.api-int': 'The nodes do not reach api-int.',
    },
  },
  {
    pattern: /APIServices(?:Available|Degraded): .{0,200}(?:503|unable to handle|not ready)/,
    stage: 'operators',
    possible: {
      'net.peers': 'A firewall between the nodes drops the overlay.',
      'net.mtu': 'Large packets are lost between the nodes.',
    },
  },
  {
    pattern: /ssh: unable to authenticate|Permission denied \(publickey/,
    curedBy: /Log bundle written to/,
    possible: {
      'config.credentials': 'sshKey is missing or malformed.',
      'boot.ignition': 'The machine did not get its Ignition file.',
    },
  },
  {
    pattern: NO_NAME,
    possible: {
      'dns.servers': "The nodes' nameserver does not answer for that name.",
      'egress.endpoints': 'A server that the cluster needs has no record.',
    },
  },
];
