// What differs between releases: one row each, oldest first. A row states only what changed, and that holds for later
// releases until a row changes or ends it. keys/history.ts has the keys of each release, and releases.ts reads both.
//
// `begins` and `ends` name traits. A rule or a flow asks for one with `releasesWith`, and cites its own source.
// A trait that no row begins was there from the start. A row that ends a trait is the first release without it.

/** A trait that begins in one row is spelt the same in the row that ends it. */
interface Changes {
  begins?: readonly string[];
  ends?: readonly string[];
  /** The capabilities that are new. From openshift/api's types_cluster_version.go. */
  capabilities?: readonly string[];
  /** The baseline set that this release added. It has the capabilities of this row and of all earlier ones. */
  capabilitySet?: string;
  /** The oldest vSphere that is supported, and the installs that an older one stops, if any. */
  vsphere?: { minimum: string; stops?: 'all' | 'ipi' };
}

/** Each holds until a later row states it again. */
export interface ReleaseValues {
  /** The repository of OpenShift's components. OKD's does not change with the release. */
  components: string;
  /** What the nodes run unless osImageStream names another. From the machine config operator's streams.go. */
  ocpOs: Os;
  okdOs: Os;
  /** The values of osImageStream. */
  ocpStreams: readonly Os[];
  okdStreams: readonly Os[];
  /** The newest Ignition spec that the machine config operator reads: its InternalMCOIgnitionVersion. */
  ignitionSpec: string;
}

/** The x86-64 level that each system's glibc needs. That of rhel-10 is RHEL's own, as no OpenShift document states one. */
export const CPU_LEVELS = {
  'rhel-8': 'x86-64',
  'rhel-9': 'x86-64-v2',
  'rhel-10': 'x86-64-v3',
  fedora: 'x86-64',
  'centos-9': 'x86-64-v2',
  'centos-10': 'x86-64-v3',
};

export type Os = keyof typeof CPU_LEVELS;

export type ReleaseRow = { release: string } & Changes & Partial<ReleaseValues>;

/** Red Hat supports an even release for at most 36 months, so this one until 2027-06-27. Older ones are still checked. */
export const OLDEST_SUPPORTED = '4.16';

export const RELEASE_TABLE = [
  {
    release: '4.1',
    components: 'quay.io/openshift-release-dev/ocp-v4.0-art-dev',
    ocpOs: 'rhel-8',
    okdOs: 'fedora',
    ocpStreams: [],
    okdStreams: [],
    ignitionSpec: '3.2.0',
    vsphere: { minimum: '6.5', stops: 'all' },
  },
  {
    release: '4.11',
    capabilities: ['baremetal', 'marketplace', 'openshift-samples'],
    capabilitySet: 'v4.11',
    vsphere: { minimum: '6.7.3' },
  },
  {
    release: '4.12',
    capabilities: ['Console', 'Insights', 'Storage', 'CSISnapshot'],
    capabilitySet: 'v4.12',
    vsphere: { minimum: '7.0.2' },
    begins: ['lists of VIPs'],
    ends: ['OpenShiftSDN by default'],
  },
  {
    release: '4.13',
    ocpOs: 'rhel-9',
    capabilities: ['NodeTuning'],
    capabilitySet: 'v4.13',
    vsphere: { minimum: '7.0.2', stops: 'ipi' },
    begins: [
      'agent: needs oc',
      'vSphere: failure domains',
      'vSphere: the cloud provider finds VMs by name',
      'Ignition 3.4, in some updates',
      'Ignition clears special mode bits',
    ],
    ends: ['bare metal: images on port 80'],
  },
  {
    release: '4.14',
    ignitionSpec: '3.4.0',
    capabilities: ['MachineAPI', 'Build', 'DeploymentConfig', 'ImageRegistry'],
    capabilitySet: 'v4.14',
    begins: [
      'gate VSphereStaticIPs',
      "Ironic: uses a system's virtual media",
      'capabilities: IPI needs MachineAPI',
      'OVN: transit range',
      'root device paths are checked',
      'agent: extra hosts are refused',
      'agent: interface names are unique',
      'agent: uploads are checked',
    ],
    ends: ['agent: platform none is for one master', 'Ignition 3.4, in some updates'],
  },
  {
    release: '4.15',
    capabilities: ['OperatorLifecycleManager', 'CloudCredential'],
    capabilitySet: 'v4.15',
    vsphere: { minimum: '7.0.2', stops: 'all' },
    begins: [
      'capabilities: marketplace needs OLM, from the set None',
      'FIPS needs a FIPS host',
      'OpenShiftSDN and Kuryr are refused',
      'agent: reads the platform section',
      'agent: Power and Z only on platform none',
      'agent: oci needs its cloud controller',
      'agent: four or five masters are refused',
    ],
    ends: ['gate VSphereStaticIPs'],
  },
  {
    release: '4.16',
    okdOs: 'centos-9',
    capabilities: ['Ingress', 'CloudControllerManager'],
    capabilitySet: 'v4.16',
    begins: [
      'feature set DevPreviewNoUpgrade',
      'capabilities: each platform needs its own',
      'agent: feature sets are refused',
      'agent: one machine network of each family',
      'vSphere: failure domains are named once',
      'vSphere: "create manifests" logs in',
      'vSphere: IPI creates the folder',
      'OKD: a live image cannot switch to SCOS',
      'OKD: no Secure Boot',
      'OKD: metal3 crashes',
    ],
    ends: ['feature set LatencySensitive', 'BMC scheme idrac', 'BMC scheme ibmc'],
  },
  {
    release: '4.17',
    capabilitySet: 'v4.17',
    begins: [
      'gate VSphereMultiVCenters',
      'signatures: the release, with TechPreviewNoUpgrade',
      'capabilities: Ingress is needed',
      'capabilities: marketplace needs OLM',
      'OVN: large masquerade range',
      'the installer tells a multi release apart',
    ],
    ends: ['OVN: small masquerade range', 'vSphere: one vCenter', 'OKD: metal3 crashes'],
  },
  {
    release: '4.18',
    capabilities: ['OperatorLifecycleManagerV1'],
    capabilitySet: 'v4.18',
    begins: [
      'gate VSphereMultiNetworks',
      'agent: MACs need colons',
      'agent: interface names must match',
      'Nutanix: several subnets',
    ],
    ends: ['gate VSphereMultiVCenters', 'agent: four or five masters are refused', 'Nutanix: one subnet'],
  },
  {
    release: '4.19',
    ignitionSpec: '3.5.0',
    begins: [
      // 4.18's operator knows this scheme, but its Ironic does not enable the boot interface.
      'BMC scheme redfish-uefihttp',
      'gate DualReplica',
      'gate HighlyAvailableArbiter',
      'gate VSphereMultiDisk',
      'gate VSphereHostVMGroupZonal',
      'one IPv4 hostPrefix',
      'one address family first, in some updates',
      'arbiter only on bare metal',
      'agent: fencing is refused',
      'agent: assisted-service reads UserManaged',
      'vSphere: a tag must be on its own object',
      'Nutanix: the timeout is checked',
    ],
    ends: ['OKD boots Fedora CoreOS', 'OKD: a live image cannot switch to SCOS', 'agent: Nutanix is refused'],
  },
  {
    release: '4.20',
    okdOs: 'centos-10',
    begins: [
      'gate MultiDiskSetup',
      'one address family first',
      'external: one master needs bootstrapInPlace',
      'vSphere: zones are unique',
      'agent: a path of a multipath device is refused',
    ],
    ends: [
      'gate HighlyAvailableArbiter',
      'gate VSphereMultiNetworks',
      'gate VSphereMultiDisk',
      'one address family first, in some updates',
      'agent: feature sets are refused',
      'OKD: no Secure Boot',
    ],
  },
  {
    release: '4.21',
    begins: [
      'gate OnPremDNSRecords',
      'Ironic: refuses iDRAC firmware above 7',
      'signatures: the release',
      'bare metal: arm64 workers with amd64 masters',
      'bare metal: a quoted MTU is refused',
      'vSphere: a template excludes clusterOSImage',
    ],
    ends: ['BMC scheme ilo4', 'BMC scheme ilo4-virtualmedia', 'BMC scheme ilo5'],
  },
  {
    release: '4.22',
    ocpStreams: ['rhel-9', 'rhel-10'],
    vsphere: { minimum: '8.0.1' },
    begins: [
      'unknown keys are refused',
      'gate OSStreams',
      'gate ClusterAPIControlPlaneInstall',
      'gate ClusterAPIComputeInstall',
      'feature set OKD',
      'signatures: the components',
      'fencing needs Redfish',
      'agent: one arbiter',
      'agent: prefers a disk with a boot sector',
      'agent: other network plugins need manifests',
      'Azure: reserved words in the name',
      'vSphere: datacenters must be listed',
    ],
    ends: [
      'gate DualReplica',
      'gate VSphereHostVMGroupZonal',
      'BMC scheme irmc',
      'arbiter only on bare metal',
      'agent: fencing is refused',
      'bare metal: the installer downloads the boot image',
      'a single node needs 8 CPUs',
    ],
  },
  // 4.23 and 5.0 are built from the same commits, and differ only where the code asks for the major version.
  {
    release: '4.23',
    okdStreams: ['centos-10'],
    capabilities: ['CompatibilityRequirements', 'ClusterAPI'],
    begins: [
      'gate ConfigurablePKI',
      'gate NetworkObservabilityInstall',
      'gate CRDCompatibilityRequirementOperator',
      'gate ClusterAPIMachineManagement',
      'gate ClusterAPIMachineManagementAWS',
      'capabilities: ClusterAPI needs CompatibilityRequirements',
      'Cluster API manages only AWS workers',
      'runc is refused on RHEL 10',
    ],
    ends: [
      'agent: UserManaged is dropped',
      'Ignition clears special mode bits',
      'gate OSStreams',
      'gate ClusterAPIControlPlaneInstall',
      'gate ClusterAPIComputeInstall',
    ],
  },
  {
    release: '5.0',
    components: 'quay.io/openshift-release-dev/ocp-v5.0-art-dev',
    ocpOs: 'rhel-10',
  },
] as const satisfies readonly ReleaseRow[];

type Listed<Row, Column extends string> = Row extends Record<Column, readonly (infer Name)[]> ? Name : never;
type Row = (typeof RELEASE_TABLE)[number];

export type Trait = Listed<Row, 'begins'> | Listed<Row, 'ends'>;
