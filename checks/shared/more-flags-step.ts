// The to-do step that asks for the flags which were not given: --site-file, and --allow for DHCP and BMCs.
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

/**
 * The flag has the usual path if this host has the file and is the load balancer, which marks it as the site's
 * helper node. Any other host's file may be unrelated, so the flag says PATH.
 */
async function flagFor(context: Context, ...kinds: SiteFileKind[]): Promise<string> {
  const here = kinds.find((kind) => context.probes.thisHost.hasPath(USUAL_SITE_FILES[kind]));
  if (here && (await thisHostIsBalancer(context))) return `--site-file ${here}=${USUAL_SITE_FILES[here]}`;
  return `--site-file ${kinds.map((kind) => `${kind}=PATH`).join(' or ')}`;
}

/**
 * Whether the user runs a load balancer that could be HAProxy. The setting `whenEmpty: refuses` rules that out,
 * since HAProxy accepts connections with no backend server up.
 */
export function mayHaveHaproxyFile({ cluster, settings }: Context): boolean {
  return cluster.balancer === 'user' && !cluster.isCloud && settings.loadBalancer?.whenEmpty !== 'refuses';
}

/**
 * The report merges steps that have the same text, so the checks that share this one make a single to-do item.
 * Undefined when no site file is missing, even if another flag is.
 */
export async function moreFlagsStep(context: Context): Promise<string | undefined> {
  const { siteFiles, dhcp: dhcpSurvey } = context;
  const lacksDhcpFile = !siteFiles.dhcp && !whyNoDhcp(context);
  const flags = [
    ...(!siteFiles.haproxy && mayHaveHaproxyFile(context) ? [await flagFor(context, 'haproxy')] : []),
    ...(lacksDhcpFile ? [await flagFor(context, 'dhcpd', 'dnsmasq')] : []),
  ];
  if (flags.length === 0) return undefined;
  const lacksNodes = context.nodes.length === 0 && context.cluster.method === 'upi';
  const lacksBmcLogin =
    !context.settings.allow?.includes('bmc-login') &&
    redfishHosts(context.install, context.cluster).length > 0;
  const sentences = [`Name the site's files, with ${flags.join(' and ')}.`];
  if (lacksDhcpFile && !dhcpSurvey) sentences.push('Or, to ask the DHCP server itself, pass --allow dhcp.');
  if (lacksNodes) sentences.push('Without the files, list the nodes in the settings.');
  if (lacksBmcLogin) sentences.push(STEPS.bmcLogin);
  return sentences.join(' ');
}
