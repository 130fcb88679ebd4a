import type { SiteFileKind } from './site-files.js';

export type SiteFilePaths = Partial<Record<SiteFileKind, string>>;

export const USUAL_SITE_FILES: Record<SiteFileKind, string> = {
  haproxy: '/etc/haproxy/haproxy.cfg',
  dhcpd: '/etc/dhcp/dhcpd.conf',
  dnsmasq: '/etc/dnsmasq.conf',
};
