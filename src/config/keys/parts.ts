// What several sections of the two files have in common.

/** Fields that hold text: `texts('name', 'region')`. */
export function texts<Field extends string>(...fields: Field[]): Record<Field, 'string'> {
  return Object.fromEntries(fields.map((field) => [field, 'string'])) as Record<Field, 'string'>;
}

export const strings = ['string'] as const;

/** A map whose keys are the user's to choose. */
export const freeMap = { '*': 'any' } as const;

export const metadata = {
  ...texts('name', 'namespace', 'generateName', 'selfLink', 'uid', 'resourceVersion'),
  labels: freeMap,
  annotations: freeMap,
  generation: 'int',
  creationTimestamp: 'any',
  deletionTimestamp: 'any',
  deletionGracePeriodSeconds: 'int',
  finalizers: strings,
  ownerReferences: ['any'],
  managedFields: ['any'],
} as const;

export const vipLists = {
  apiVIPs: strings,
  ingressVIPs: strings,
  loadBalancer: texts('type'),
  clusterOSImage: 'string',
} as const;

export const vips = { ...vipLists, ...texts('apiVIP', 'ingressVIP', 'dnsRecordsType') } as const;

export const login = { username: 'string', password: 'secret' } as const;

export const bmc = { address: 'string', ...login, disableCertificateVerification: 'bool' } as const;

export const rootDeviceHints = {
  ...texts('deviceName', 'hctl', 'model', 'vendor', 'serialNumber'),
  ...texts('wwn', 'wwnWithExtension', 'wwnVendorExtension'),
  minSizeGigabytes: 'int',
  rotational: 'bool',
} as const;

const staticAddresses = { address: [{ ip: 'string' }] } as const;

/** The part of NMState that the cluster is built from. */
export const networkConfig = {
  interfaces: [{ ipv4: staticAddresses, ipv6: staticAddresses, name: 'string' }],
  'dns-resolver': { config: { server: strings, search: strings } },
  routes: { config: [{ destination: 'string', 'next-hop-interface': 'string' }] },
} as const;
