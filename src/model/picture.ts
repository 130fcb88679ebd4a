/** The boxes of the HTML report's picture, from the top. */
export const PLACES = [
  'DNS',
  'Balancer',
  'VIPs',
  'Proxy',
  'vCenter',
  'ESXi hosts',
  'Prism',
  'BMCs',
  'Registries',
  'Other hosts',
] as const;

export interface Drawing {
  place: (typeof PLACES)[number];
  /** A pass speaks for the installer and the nodes alike. */
  bothVantages?: boolean;
}

/** By check id. */
export type Drawings = Map<string, Drawing | undefined>;
