// The lines that show how far an install got, and what most often stops it there.
import type { CausesByCheck, StageName } from './symptom.js';

export interface InstallStage {
  name: StageName;
  description: string;
  /** Lines that are logged only after the previous stage has succeeded. */
  reachedBy: RegExp;
  /** Lines that hint at this stage, but prove nothing about what was logged before them. */
  hintedBy?: RegExp;
  /** A line that several stages log. It counts only when no other line shows the stage. */
  assumedFrom?: RegExp;
  usual?: CausesByCheck;
}

/** The installer begins each of its runs with this line. All runs share one log. */
export const NEW_RUN = /OpenShift Installer (?:v?\d|unreleased)/;

export const STAGES: InstallStage[] = [
  {
    name: 'config',
    description: 'The install got no further than reading its config and making its files.',
    reachedBy: /Consuming [\w "()-]{1,60} from target directory/,
    hintedBy: /failed to load asset|failed to generate asset "(?!Cluster")/,
  },
  {
    name: 'infrastructure',
    description: 'The install got as far as creating the machines.',
    reachedBy: /Creating infrastructure resources/,
    hintedBy:
      /failed to create cluster|failed to apply (?:using )?Terraform|machines \S.{0,400} to provision/,
    usual: {
      'vsphere.inventory': 'The config names a vSphere object incorrectly.',
      'vsphere.privileges': 'The vCenter account lacks a privilege.',
      'vsphere.esxi': 'The installer cannot upload the boot image to an ESXi host.',
      'bmc.reach': 'A BMC cannot be reached.',
    },
  },
  {
    name: 'hosts',
    description: 'The install got as far as waiting for its hosts to register and pass validation.',
    reachedBy: /Agent Rest API Initialized/,
    hintedBy:
      /Waiting for cluster install to initialize|Agent Rest API never initialized|Cannot access Rendezvous Host|Cluster is not ready for install|Host \S+ validation:|Waiting for hosts to become ready/,
    usual: {
      'config.nmstate': "A host's static network is wrong.",
      'config.hosts': 'The rendezvous address, a MAC or the number of hosts is wrong.',
      'registry.mirror': 'The hosts cannot pull from the mirror.',
      'dns.servers': "The hosts' DNS server does not answer.",
      'registry.auth': 'A registry rejects the pull secret.',
    },
  },
  {
    name: 'api',
    description: 'The install got as far as booting the first machine and waiting for its API.',
    reachedBy:
      /Control-plane machines are ready|Cluster is ready for install|Preparing cluster for installation|Cluster installation in progress/,
    hintedBy:
      /(?:aiting|Waiting up to .{1,60}) for (?:the )?Kubernetes API|release-image-download|node-image-pull/,
    usual: {
      'registry.auth': 'A registry rejects the pull secret, so the bootstrap machine has no images.',
      'registry.mirror': 'The bootstrap machine cannot pull from the mirror.',
      'proxy.connect': 'The bootstrap machine cannot get through the proxy.',
      'boot.ignition': 'The bootstrap machine did not get its Ignition file.',
      'lb.config': 'The bootstrap machine is not in the backend for port 6443.',
      'dns.api': 'The API name points to the wrong address.',
      'boot.dhcp': 'The bootstrap machine got no address, or no working DNS server.',
      'egress.hosts': 'The bootstrap machine cannot reach quay.io.',
    },
  },
  {
    name: 'bootstrap',
    description:
      'The install got as far as bootstrapping: the first API came up, and the masters did not take over.',
    reachedBy: /API v\S+ up\b|Bootstrap Kube API Initialized|Starting cluster-bootstrap\.\.\./,
    hintedBy:
      /for bootstrapping to complete|bootstrap-complete event|etcdctl failed|Waiting for etcd cluster/,
    assumedFrom: /Bootstrap failed to complete/,
    usual: {
      'lb.machine-config': 'The masters cannot fetch their config on port 22623.',
      'dns.api-int': 'The masters cannot resolve api-int.',
      'bmc.reach': 'The bootstrap VM cannot reach a BMC, so a master never booted.',
      'bmc.system': "A master did not boot Ironic's agent: its boot MAC or boot mode is wrong.",
      'lb.config': 'The backends for ports 6443 and 22623 lack the bootstrap machine or a master.',
      'dir.state': 'The Ignition files are more than a day old, or come from different runs.',
      'boot.dhcp': 'The masters got no address, or the wrong DNS server.',
      'vsphere.dns': 'The masters cannot resolve vCenter, and so stay tainted.',
      'vip.free': 'Another machine already uses the API VIP.',
      'net.peers': 'A firewall blocks traffic between the nodes.',
      'time.clock': "The nodes' clocks are wrong.",
      'config.machines': { cause: 'The masters are too small.', part: 'sizes' },
    },
  },
  {
    name: 'operators',
    description: "The install got as far as waiting for the cluster's operators.",
    reachedBy:
      /safe to remove the bootstrap resources|Destroying the bootstrap resources|Bootstrap status: complete|[Bb]ootstrap is complete/,
    hintedBy:
      /failed to initialize the cluster|for the cluster (?:at \S+ )?to initialize|Cluster initialization failed/,
    usual: {
      'dns.apps': 'The *.apps wildcard is missing or points to the wrong address.',
      'lb.ingress': 'The load balancer does not pass port 443 to the routers.',
      'proxy.no-proxy': '*.apps is missing from noProxy.',
      'vsphere.dns': 'The masters cannot resolve vCenter.',
      none: {
        cause: 'The workers did not join. Approve their certificate requests: "oc get csr".',
        part: 'upi',
      },
      'net.peers': "A firewall between the nodes drops the overlay network's packets.",
    },
  },
  {
    name: 'complete',
    description: 'The install completed. The errors in its log did not stop it.',
    reachedBy: /Install complete!/,
  },
];
