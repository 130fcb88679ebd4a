import type { Context } from '../../src/built-in.js';
import { whyNoDhcp } from '../../src/cluster/nodes/dhcp.js';
import { redfishHosts } from '../../src/cluster/redfish.js';
import { USUAL_SITE_FILES, type SiteFileKind } from '../../src/formats/site-files.js';
import { STEPS } from '../../src/results/steps.js';

async function isBalancer({ cluster, settings, site, probes, offline }: Context): Promise<boolean> {
  if (site.via) return false;
  if (settings.loadBalancer?.api?.some(site.isOwnAddress)) return true;
  if (offline || cluster.domain === '') return false;
  return (await probes.node.resolve(`api.${cluster.domain}`)).addresses.some(site.isOwnAddress);
}

/** With the usual path, where this host is the balancer and has the file. */
async function flagFor(context: Context, ...kinds: SiteFileKind[]): Promise<string> {
  const here = kinds.find((kind) => context.probes.thisHost.hasPath(USUAL_SITE_FILES[kind]));
  if (here && (await isBalancer(context))) return `--site-file ${here}=${USUAL_SITE_FILES[here]}`;
  return `--site-file ${kinds.map((kind) => `${kind}=PATH`).join(' or ')}`;
}

/** A balancer that refuses while it is empty is no HAProxy. */
export function mayHaveHaproxyFile({ cluster, settings }: Context): boolean {
  return cluster.balancer === 'user' && !cluster.isCloud && settings.loadBalancer?.whenEmpty !== 'refuses';
}

/** One step for all that more flags would settle, so that every check gives the same words. */
export async function siteFileStep(context: Context): Promise<string | undefined> {
  const { siteFiles, dhcp } = context;
  const lacksDhcp = !siteFiles.dhcp && !whyNoDhcp(context);
  const flags = [
    ...(!siteFiles.haproxy && mayHaveHaproxyFile(context) ? [await flagFor(context, 'haproxy')] : []),
    ...(lacksDhcp ? [await flagFor(context, 'dhcpd', 'dnsmasq')] : []),
  ];
  if (flags.length === 0) return undefined;
  const live = lacksDhcp && !dhcp ? ' For any DHCP server, --allow dhcp does too.' : '';
  const nodes =
    context.nodes.length === 0 && context.cluster.method === 'upi'
      ? ' Without the files, list the nodes in the settings.'
      : '';
  const lacksLogin =
    !context.settings.allow?.includes('bmc-login') &&
    redfishHosts(context.install, context.cluster).length > 0;
  return `Name the site's files, with ${flags.join(' and ')}.${live}${nodes}${lacksLogin ? ` ${STEPS.bmcLogin}` : ''}`;
}
