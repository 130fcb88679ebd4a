import { dhcpNodes, leaseDemand, whyNoDhcp, type DhcpSurvey } from '../model/dhcp.js';
import type { Host } from '../probes/host.js';
import { DEFAULT_TIMEOUT_MS, type PreflightOptions } from './options.js';
import type { Prepared } from './prepare.js';

/** It comes before the checks, since the offers name the nodes' nameservers. They get its result, and no way to send. */
export async function askDhcp(
  prepared: Prepared,
  host: Host,
  { offline, via, signal, timeoutMs = DEFAULT_TIMEOUT_MS }: PreflightOptions,
): Promise<DhcpSurvey | undefined> {
  if (!prepared.settings.allow?.includes('dhcp') || whyNoDhcp(prepared)) return undefined;
  if (offline) return { exchanges: [], whyNot: 'the run is --offline' };
  if (via !== undefined) return { exchanges: [], whyNot: '--via cannot carry a broadcast' };
  const { surveyDhcp } = await import('../probes/dhcp.js');
  const [nodes, demand] = [dhcpNodes(prepared), leaseDemand(prepared)];
  const unnamed = (prepared.siteFiles.dhcp?.reservations ?? []).filter(({ name }) => !name);
  return surveyDhcp({ cluster: prepared.cluster, nodes, unnamed, demand, host, timeoutMs, signal });
}
