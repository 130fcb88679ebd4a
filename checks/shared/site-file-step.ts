// The to-do step that asks for the HAProxy and DHCP files which were not given.
import type { Context } from '../../src/built-in.js';
import { whyNoDhcp } from '../../src/cluster/nodes/dhcp.js';
import { redfishHosts } from '../../src/cluster/redfish.js';
import { USUAL_SITE_FILES, type SiteFileKind } from '../../src/formats/site-files.js';
import { STEPS } from '../../src/results/steps.js';

async function thisHostIsBalancer({ cluster, settings, site, probes, offline }: Context): Promise<boolean> {
  if (site.via) return false;
  if (settings.loadBalancer?.api?.some(site.isOwnAddress)) return true;
  if (offline || cluster.domain === '') return false;
  return (await probes.node.resolve(`api.${cluster.domain}`)).addresses.some(site.isOwnAddress);
}

/** The flag has the usual path if this host is the load balancer and has the file. Otherwise it says PATH. */
async function flagFor(context: Context, ...kinds: SiteFileKind[]): Promise<string> {
  const here = kinds.find((kind) => context.probes.thisHost.hasPath(USUAL_SITE_FILES[kind]));
  if (here && (await thisHostIsBalancer(context))) return `--site-file ${here}=${USUAL_SITE_FILES[here]}`;
  return `--site-file ${kinds.map((kind) => `${kind}=PATH`).join(' or ')}`;
}

/** HAProxy accepts connections with no backend server up, so a load balancer that refuses them is another product. */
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
  const lacksNodes = context.nodes.length === 0 && context.cluster.method === 'upi';
  const lacksBmcLogin =
    !context.settings.allow?.includes('bmc-login') &&
    redfishHosts(context.install, context.cluster).length > 0;
  const sentences = [`Name the site's files, with ${flags.join(' and ')}.`];
  if (lacksDhcp && !dhcp) sentences.push('Or, to ask the DHCP server itself, pass --allow dhcp.');
  if (lacksNodes) sentences.push('Without the files, list the nodes in the settings.');
  if (lacksBmcLogin) sentences.push(STEPS.bmcLogin);
  return sentences.join(' ');
}
