// What the nodes and the operators say once they run.
import type { BuiltInSymptom, Suspects } from './symptom.js';

/** Each such line lists the operators that are still waited for, so only the last counts. */
const PROGRESS = /(?:for the cluster to|failed to) initialize(?: the cluster)?:/;

const NO_WORKERS: Suspects = {
  'vsphere.dns': [
    'No worker was created: the masters may be unable to resolve vCenter, as when it is only in /etc/hosts.',
    'vsphereIpi',
  ],
  none: 'No worker joined. Look at "oc get machines -A", and for pending requests in "oc get csr".',
  'vsphere.esxi': ['The ESXi hosts may be only in /etc/hosts.', 'vsphereIpi'],
};

export const NODE_SYMPTOMS: BuiltInSymptom[] = [
  {
    pattern: /80-openshift-network\.conf.{0,5}: Permission denied/,
    likely: {
      none: 'A fault on that node: its network pod may not replace the CNI file, and SELinux is the usual suspect. Replace the node, or install again.',
    },
  },
  {
    pattern: /stat \/manager: no such file or directory|origin-machine-api-operator:v4\.0\.0/,
    likely: {
      none: 'A defect of the release: it holds a stand-in image that lacks its programs. Pick another release.',
    },
  },
  {
    pattern:
      /(?:bootkube|release-image\S{0,20})\.sh: line \d+: [\w-]+: command not found|object has no attribute|executable file not found in \$PATH/,
    likely: {
      none: 'A defect of the release or of the boot image. Use the boot image that the installer names, or another release.',
    },
  },
  {
    pattern: /interface MTU \(\d+\) is too small for specified overlay MTU/,
    likely: {
      none: "The overlay's MTU leaves no room for encapsulation. It must be 100 below that of the nodes' interfaces.",
    },
  },
  {
    pattern: /invalid passwd|ip address associated with VRID \d+ not present/,
    likely: {
      none: [
        "Another cluster on the segment has the same VRRP router id. The id follows from the cluster's name, so pick another name.",
        'vips',
      ],
    },
  },
  {
    pattern: /invoked oom-killer|Out of memory: Kill|Insufficient (?:cpu|memory)/,
    likely: {
      'config.machines': ['The machines are too small.', 'sizes'],
      none: ['A machine has too little memory or too few cores.', 'noSizes'],
    },
  },
  {
    pattern: /[Nn]o space left on device/,
    likely: { none: 'A disk is full or, on a live image, the memory that stands in for it.' },
  },
  {
    pattern: /CPU does not support x86-64-v2/,
    likely: { none: "The machine's processor type is too old for RHEL 9. Give the VM the host's own." },
  },
  {
    pattern:
      /rendered-(?:master|worker)-\w+"? not found|bootstrap generated MC|has not progressed to latest configuration/,
    possible: {
      'proxy.no-proxy': 'The noProxy list differs between bootstrap and the cluster.',
      'proxy.manifest': 'The proxy manifest was edited, or disagrees with the config.',
      none: 'The masters booted with another machine config than the cluster renders, as when a manifest or an Ignition file was edited by hand.',
    },
  },
  {
    pattern:
      /failed to execute rpm-ostree|error running rpm-ostree|(?:release-image-pivot|machine-config-daemon-firstboot)\.service: (?:Failed|Main process exited)/,
    possible: {
      'boot.images': "The node cannot switch to the release's system: its boot image is of another release.",
      none: "The node cannot switch to the release's system, by a defect of rpm-ostree or of the release.",
    },
  },
  {
    pattern: /panic: runtime error|Traceback \(most recent call last\)|Segmentation fault/,
    possible: { none: 'A program crashed, which points to a defect of its release.' },
  },
  {
    pattern:
      /wal: sync duration of|slow fdatasync|etcdserver: (?:request timed out|leader changed)|apply (?:request|entries) took too long/,
    possible: { none: "The masters' disks are too slow for etcd." },
  },
];

/** With no node to run a router on, *.apps is bound to fail, so these outrank its errors. */
export const SCHEDULING_SYMPTOMS: BuiltInSymptom[] = [
  {
    pattern: /node\.cloudprovider\.kubernetes\.io\/uninitialized/,
    possible: {
      'vsphere.dns': 'The nodes stay tainted, since they cannot resolve vCenter.',
      'vsphere.login': 'The nodes stay tainted, since vCenter rejects the login.',
      none: 'No cloud controller manager has claimed the nodes. Read its log.',
    },
  },
  {
    pattern: /minimum worker replica count|error creating vm|Some pods are not scheduled/,
    stage: 'operators',
    curedBy: /Still waiting for the cluster to initialize/,
    possible: NO_WORKERS,
  },
];

/** What an operator reports of a fault further down. */
export const OPERATOR_SYMPTOMS: BuiltInSymptom[] = [
  {
    pattern:
      /ImagePullBackOff|ErrImagePull|Pull failed\. Retrying|failed to download the release image|Failed to (?:query|fetch) release image/,
    possible: {
      'registry.release': 'The registry lacks an image of the release.',
      'registry.auth': 'A registry rejects the pull secret.',
      'registry.mirror': 'The nodes cannot pull from the mirror.',
      'egress.hosts': 'The nodes cannot reach a public registry.',
    },
  },
  {
    pattern: /no admitted ingress for route|0\/\d+ nodes are available/,
    stage: 'operators',
    possible: NO_WORKERS,
  },
  {
    pattern:
      /(?:still updating:|operators) [\w, -]{0,400}\bingress\b[\w, -]{0,200}\bmonitoring\b|operator machine-api is (?:still updating|not available)/,
    stage: 'operators',
    curedBy: PROGRESS,
    possible: NO_WORKERS,
  },
  {
    pattern: /storage backend not configured|operator image-registry is (?:still updating|not available)/,
    stage: 'operators',
    curedBy: PROGRESS,
    possible: { none: 'The image registry has no storage. Give it some, or set it to Removed.' },
  },
  {
    pattern: /node-bootstrapper .{0,40}Pending|:10250\/\S{0,300} remote error: tls: internal error/,
    possible: {
      none: 'Nodes wait for their certificate requests to be approved: "oc adm certificate approve".',
    },
  },
  {
    pattern:
      /(?:still updating:|operators?) [\w, -]{0,200}\b(?:authentication|console|ingress)\b|OAuthServerRouteEndpointAccessible|RouteHealth(?:Degraded|Available)|CanaryChecksRepetitiveFailures|openshift-console URL/,
    stage: 'operators',
    curedBy: PROGRESS,
    possible: {
      'dns.apps': 'The *.apps wildcard is missing or points to the wrong address.',
      'lb.ingress': 'The balancer does not pass port 443 to the routers.',
      'proxy.no-proxy': '*.apps is missing from noProxy.',
    },
  },
  {
    pattern: /nodes are at revision|StaticPodsDegraded/,
    possible: {
      'config.machines': ['The masters are too small.', 'sizes'],
      none: 'The control plane does not settle, most often since the masters are too small or their disks too slow.',
    },
  },
];
