/** What a node that boots from the network asks, in turn. */
export const BOOT_PATH = ['DHCP', 'TFTP / PXE', 'Ignition, images'] as const;

/** The boxes of the HTML report's picture, from the top. Each is drawn only where a result shows that the site has it. */
export const PLACES = [
  'BMCs',
  ...BOOT_PATH,
  'DNS',
  'Balancer',
  'VIPs',
  'Node network',
  'Proxy',
  'vCenter',
  'ESXi hosts',
  'Prism',
  'Registries',
  'Other hosts',
  'Time',
] as const;

export interface Drawing {
  place: (typeof PLACES)[number];
  /** A pass speaks for the installer and the nodes alike. */
  bothVantages?: boolean;
  /** A pass shows no flow to the place, which the site may not even have. */
  problemsOnly?: boolean;
}

/** By check id. */
export type Drawings = Map<string, Drawing | undefined>;
