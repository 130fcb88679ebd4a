// Where a check's results go in the HTML report's picture.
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
  /** A pass counts for both the installer host and the nodes. */
  bothVantages?: boolean;
  /** Only problems are drawn, since a pass does not show that the site has this place. */
  problemsOnly?: boolean;
}

/** By check id. */
export type Drawings = Map<string, Drawing | undefined>;
