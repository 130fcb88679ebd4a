// The lines that show how far an install got, and what most often stops it there.
import type { StageName, Suspects } from './symptom.js';

export interface Stage {
  name: StageName;
  says: string;
  /** Lines that are logged only once the stage before is over. */
  reachedBy: RegExp;
  /** Lines that hint at this stage, but prove nothing about what was logged before them. */
  hintedBy?: RegExp;
  /** A line that ends more than one stage, and counts only where no other tells. */
  assumedFrom?: RegExp;
  usual?: Suspects;
}

/** The installer begins each of its runs with this, in the one log that they share. */
export const NEW_RUN = /OpenShift Installer (?:v?\d|unreleased)/;

export const STAGES: Stage[] = [
  {
    name: 'config',
    says: 'The install got no further than reading its config and making its files.',
    reachedBy: /Consuming [\w "()-]{1,60} from target directory/,
    hintedBy: /failed to load asset|failed to generate asset "(?!Cluster")/,
  },
  {
    name: 'infrastructure',
    says: 'The install got as far as creating the machines.',
    reachedBy: /Creating infrastructure resources/,
    hintedBy:
      /failed to create cluster|failed to apply (?:using )?Terraform|machines \S.{0,400} to provision/,
    usual: {
      'vsphere.inventory': 'A name of the vSphere inventory is wrong.',
      'vsphere.privileges': 'The vCenter account lacks a privilege.',
      'vsphere.esxi': 'The installer cannot upload the boot image to an ESXi host.',
      'bmc.reach': 'A BMC cannot be reached.',
    },
  },
  {
    name: 'hosts',
    says: 'The install got as far as waiting for its hosts to register and pass validation.',
    reachedBy: /Agent Rest API Initialized/,
    hintedBy:
      /Waiting for cluster install to initialize|Agent Rest API never initialized|Cannot access Rendezvous Host|Cluster is not ready for install|Host \S+ validation:|Waiting for hosts to become ready/,
    usual: {
      'config.nmstate': "A host's static network is wrong.",
      'config.hosts': 'The rendezvous address, a MAC or the number of hosts is wrong.',
      'registry.mirror': 'The hosts cannot pull from the mirror.',
      'dns.servers': "The hosts' nameserver does not answer.",
      'registry.auth': 'A registry rejects the pull secret.',
    },
  },
  {
    name: 'api',
    says: 'The install got as far as booting the first machine and waiting for its API.',
    reachedBy:
      /Control-plane machines are ready|Cluster is ready for install|Preparing cluster for installation|Cluster installation in progress/,
    hintedBy:
      /(?:aiting|Waiting up to .{1,60}) for (?:the )?Kubernetes API|release-image-download|node-image-pull/,
    usual: {
      'registry.auth': 'A registry rejects the pull secret, so the bootstrap machine has no images.',
      'registry.mirror': 'The bootstrap machine cannot pull from the mirror.',
      'proxy.connect': 'The bootstrap machine cannot get through the proxy.',
      'boot.ignition': 'The bootstrap machine did not get its Ignition file.',
      'lb.config': 'The bootstrap machine is not in the pool of port 6443.',
      'dns.api': 'The API name points to the wrong address.',
      'boot.dhcp': 'The bootstrap machine got no address, or no working nameserver.',
      'egress.hosts': 'The bootstrap machine cannot reach quay.io.',
    },
  },
  {
    name: 'bootstrap',
    says: 'The install got as far as bootstrapping: the first API came up, and the masters did not take over.',
    reachedBy: /API v\S+ up\b|Bootstrap Kube API Initialized|Starting cluster-bootstrap\.\.\./,
    hintedBy:
      /for bootstrapping to complete|bootstrap-complete event|etcdctl failed|Waiting for etcd cluster/,
    assumedFrom: /Bootstrap failed to complete/,
    usual: {
      'lb.machine-config': 'The masters cannot fetch their config on port 22623.',
      'dns.api-int': 'The masters cannot resolve api-int.',
      'bmc.reach': 'The bootstrap VM cannot reach a BMC, so a master never booted.',
      'bmc.system': "A master did not boot Ironic's agent: its boot MAC or boot mode is wrong.",
      'lb.config': 'The pools of ports 6443 and 22623 lack the bootstrap machine or a master.',
      'dir.state': 'The Ignition files are more than a day old, or come from different runs.',
      'boot.dhcp': 'The masters got no address, or the wrong nameserver.',
      'vsphere.dns': 'The masters cannot resolve vCenter, and so stay tainted.',
      'vip.free': 'Another machine holds the API VIP.',
      'net.peers': 'A firewall stands between the nodes.',
      'time.clock': "The nodes' clocks are off.",
      'config.machines': ['The masters are too small.', 'sizes'],
    },
  },
  {
    name: 'operators',
    says: "The install got as far as waiting for the cluster's operators.",
    reachedBy:
      /safe to remove the bootstrap resources|Destroying the bootstrap resources|Bootstrap status: complete|[Bb]ootstrap is complete/,
    hintedBy:
      /failed to initialize the cluster|for the cluster (?:at \S+ )?to initialize|Cluster initialization failed/,
    usual: {
      'dns.apps': 'The *.apps wildcard is missing or points to the wrong address.',
      'lb.ingress': 'The balancer does not pass port 443 to the routers.',
      'proxy.no-proxy': '*.apps is missing from noProxy.',
      'vsphere.dns': 'The masters cannot resolve vCenter.',
      none: ['The workers did not join. Approve their certificate requests: "oc get csr".', 'upi'],
      'net.peers': 'A firewall between the nodes drops the overlay.',
    },
  },
  {
    name: 'complete',
    says: 'The install completed. What it logged on the way did not stop it.',
    reachedBy: /Install complete!/,
  },
];
