// What the installer says of its config, its directory and its own host.
import type { BuiltInSymptom } from './symptom.js';
import { either, REFUSAL } from './words.js';

/** The refusal of a field whose path starts so, without the value that follows. */
function refused(path: RegExp, kind = REFUSAL): RegExp {
  return new RegExp(String.raw`(?<![\w./\]-])(?:${path.source})[\w.[\]-]{0,120}: ${kind}`, 'i');
}

const ROWS: BuiltInSymptom[] = [
  {
    pattern:
      /"(?:nmstatectl|oc)": executable file not found|install nmstate package|(?:nmstatectl|-?bash: oc): command not found/,
    likely: { 'host.tools': "A program that the installer runs is not on its host's PATH." },
  },
  {
    pattern: /target cluster is in FIPS mode|enable FIPS mode on the host|use the FIPS-capable installer/,
    likely: {
      'host.tools': "The installer's host is not in FIPS mode, or the installer is not the FIPS build.",
    },
  },
  {
    pattern:
      /could not find interface|libvirtURI: Internal error|virError\(|failed to (?:dial|connect to) libvirt|libvirt-sock\b|shared libraries: libvirt/,
    likely: { 'host.tools': "libvirt is missing or not running on the installer's host, or lacks a bridge." },
  },
  {
    pattern: /error while loading shared libraries|GLIBC_[\d.]+' not found|cannot execute binary file/,
    likely: { none: 'The program was built for another system. Take the build for this host.' },
  },
  {
    pattern: refused(/platform\.baremetal\.(?:bootstrap|cluster)OSImage/, 'Not found'),
    likely: { 'boot.images': 'The boot image is not at its URL.' },
  },
  {
    pattern:
      /cannot unmarshal \w+ into .{0,40}imagePullSecret|auths required|ssh: no key found|pull secret must contain 'auths'/,
    likely: { 'config.credentials': 'The pull secret or the SSH key is malformed.' },
  },
  {
    pattern: /proxy value is part of the (?:cluster|service) networks/,
    likely: { 'config.address-clash': "The proxy's address lies in the pod or service range." },
  },
  {
    pattern: /invalid CIDR address|failed to Parse cidr string/,
    likely: { 'config.networks': 'A network range is malformed.' },
  },
  {
    pattern:
      /failed to execute 'nmstatectl gc'|staticNetwork configuration is not valid|mac-interface mapping|invalid NMState(?!.{0,30}no interface IPs)/,
    likely: { 'config.nmstate': "A host's networkConfig is refused." },
  },
  {
    pattern:
      /failed to unmarshal (?:install|agent)-config|error converting YAML to JSON|unmarshaling JSON: while decoding|did not find expected (?:key|'-')|could not find expected ':'|mapping values are not allowed|occurrence of unknown field|yaml: line \d+|must (?:only )?specify (?:a single type|one) of (?:the )?platform/,
    likely: { 'config.fields': 'A field of the config is malformed or misplaced.' },
  },
  {
    pattern: /failed UserInput/,
    likely: {
      none: 'The installer found no install-config.yaml in its directory, and its questions got no answer.',
    },
  },
  {
    pattern: /loading kubeconfig: stat \S{0,300}auth\/kubeconfig: no such file/,
    likely: {
      none: '"wait-for" ran in a directory that holds no install. Give it the right one with --dir.',
    },
  },
  {
    pattern: /cluster cannot be created with (?:platform set to 'none'|bootstrapInPlace set)/,
    likely: {
      none: '"create cluster" is only for IPI. Use "create ignition-configs", and boot the machines yourself.',
    },
  },
  {
    pattern:
      /There may already be a running cluster|Certificate \S+ expired at|\d+ certificates expired|failed to load asset "[^"]{1,60}" from state file/,
    likely: { 'dir.state': 'The install directory holds files of an earlier run. Start from an empty one.' },
  },
];

const AT_ODDS = { 'config.platform': 'The field is at odds with the platform, or with another field.' };

const FIELD_ROWS: BuiltInSymptom[] = [
  {
    pattern: refused(/pullSecret|baseDomain|metadata|platform\.vsphere\.(?!\w+VIP)/, 'Required value'),
    likely: { 'config.fields': 'A field that the config needs is missing.' },
    possible: AT_ODDS,
  },
  {
    pattern: refused(
      /apiVersion|publish|additionalTrustBundlePolicy|image(?:Content|Digest)Sources|platform\.vsphere\.(?:vcenters\S{0,5}\.server|vCenter(?=:))/,
    ),
    likely: { 'config.fields': 'The value of that field is malformed.' },
    possible: AT_ODDS,
  },
  {
    pattern: refused(/pullSecret|sshKey/),
    likely: { 'config.credentials': 'The pull secret or the SSH key is malformed.' },
  },
  {
    pattern: refused(/metadata\.name|baseDomain/),
    likely: { 'config.names': "The cluster's name or base domain is refused." },
  },
  {
    pattern: either(refused(/additionalTrustBundle(?=:)/), /(?<=": )invalid block/),
    likely: { 'config.trust-bundle': 'The trust bundle is not well-formed PEM.' },
  },
  {
    pattern: refused(/proxy\b|(?:no|https?)Proxy/),
    likely: { 'config.proxy': 'A proxy URL or a noProxy entry is refused.' },
  },
  {
    pattern: refused(/platform\.\w+\.(?:api|ingress|dns)VIP/),
    likely: { 'config.machine-network': 'A VIP is missing, repeated or outside machineNetwork.' },
  },
  {
    pattern: refused(/platform\.baremetal\.provisioningNetworkCIDR/),
    likely: { 'config.networks': 'The provisioning network overlaps another range.' },
    possible: AT_ODDS,
  },
  {
    pattern: refused(/(?:spec\.)?networking/),
    likely: { 'config.networks': 'A network range or the network type is refused.' },
  },
  {
    pattern: refused(
      /(?:platform\.baremetal\.)?hosts\[\d+\]\.networkConfig|platform\.vsphere\.hosts[\d[\]]*\.networkDevice/,
    ),
    likely: { 'config.nmstate': "A host's static network is refused." },
  },
  {
    pattern: refused(/(?:controlPlane|compute(?:\[\d+\])?)\.replicas|platform\.vsphere\.hosts(?=:)/),
    likely: { 'config.machines': 'The number of machines is refused.' },
    possible: AT_ODDS,
  },
  {
    pattern: /not enough hosts found|number of \w+ hosts defined/,
    likely: {
      'config.hosts': 'The hosts do not match the replicas.',
      'config.machines': 'The replicas do not match the hosts.',
    },
  },
  {
    pattern: refused(/(?:platform\.baremetal\.)?hosts|rendezvousIP|additionalNTPSources/),
    likely: { 'config.hosts': 'An entry of the host list, or the rendezvous address, is refused.' },
  },
  {
    pattern: /invalid Hosts configuration|missing rendezvousIP|invalid rendezvous IP/,
    likely: { 'config.hosts': 'The host list is wrong, or gives no rendezvous address.' },
  },
  {
    pattern: refused(
      /platform|controlPlane|compute|arbiter|capabilities|feature(?:Set|Gates)|credentialsMode|bootstrapInPlace|cpuPartitioning|fips|operatorPublishing|osImageStream|bootArtifactsBaseURL/,
    ),
    likely: { 'config.platform': 'The installer refuses that field.' },
  },
  {
    pattern: /invalid "install-config\.yaml" file|invalid (?:install-config|Agent Config) configuration/,
    likely: { 'config.platform': 'The installer refuses a field.' },
  },
];

/** config.fields judges the form of every field, and the others its meaning. */
const MALFORMED = { 'config.fields': 'The field is missing, misplaced or malformed.' };

export const CONFIG_SYMPTOMS = [...ROWS, ...FIELD_ROWS.map((row) => ({ possible: MALFORMED, ...row }))].map(
  (row): BuiltInSymptom => ({ ...row, stage: 'config' }),
);
