import type { Context } from '../../src/built-in.js';
import type { SiteFileKind } from '../../src/model/site-files.js';
import { USUAL_SITE_FILES } from '../../src/model/site-paths.js';

async function isBalancer({ cluster, settings, site, probes, offline }: Context): Promise<boolean> {
  if (site.via) return false;
  if (settings.loadBalancer?.api?.some(site.isOwnAddress)) return true;
  if (offline || cluster.domain === '') return false;
  return (await probes.node.resolve(`api.${cluster.domain}`)).addresses.some(site.isOwnAddress);
}

/** The flag that would give a check its file: with the usual path, where this host is the balancer and has it. */
export async function siteFileFlag(context: Context, daemon: 'haproxy' | 'dhcp'): Promise<string> {
  const kinds: SiteFileKind[] = daemon === 'haproxy' ? ['haproxy'] : ['dhcpd', 'dnsmasq'];
  const here = kinds.find((kind) => context.probes.thisHost.hasPath(USUAL_SITE_FILES[kind]));
  if (here && (await isBalancer(context))) return `--site-file ${here}=${USUAL_SITE_FILES[here]}`;
  return `--site-file ${kinds.map((kind) => `${kind}=PATH`).join(' or ')}`;
}
