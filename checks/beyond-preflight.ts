/** Symptoms of faults that no check can see beforehand. */
export const beyondPreflight: { pattern: RegExp; cause: string }[] = [
  {
    pattern: /80-openshift-network\.conf.{0,5}: Permission denied/,
    cause:
      'A fault on that node, which no preflight sees: its network pod may not replace the CNI file, and SELinux is the usual suspect. Replace the node, or install again.',
  },
  {
    pattern: /stat \/manager: no such file or directory|origin-machine-api-operator:v4\.0\.0/,
    cause:
      'A defect of the release, which no preflight sees: it holds a stand-in image that lacks its programs. Pick another release; registry.release warns of nightly and CI builds.',
  },
  {
    pattern: /wal: sync duration of|slow fdatasync/,
    cause: "The masters' disks are too slow for etcd, which no preflight sees from the installer host.",
  },
  {
    pattern: /interface MTU \(\d+\) is too small for specified overlay MTU/,
    cause:
      "The overlay's MTU leaves no room for encapsulation on the nodes' interfaces, which no preflight sees from the installer host. It must be 100 below theirs.",
  },
  {
    pattern: /[Kk]eepalived.{0,120}invalid passwd/,
    cause:
      "Another cluster on the segment has the same VRRP router id, which no preflight sees from the installer host. The id follows from the cluster's name, so pick another name.",
  },
];
