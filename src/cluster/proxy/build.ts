// The cluster's proxy rules, with the noProxy list that the nodes will really get.
import type { Cluster, ClusterProxy } from '../cluster.js';
import { createProxyRules, type ProxySetting } from './rules.js';

const METADATA_ADDRESS = '169.254.169.254';

function platformEntries({ platform, region, config }: Cluster): string[] {
  switch (platform) {
    case 'aws':
      return [METADATA_ADDRESS, region === 'us-east-1' ? '.ec2.internal' : `.${region}.compute.internal`];
    case 'gcp':
      return [METADATA_ADDRESS, 'metadata', 'metadata.google.internal', 'metadata.google.internal.'];
    case 'azure': {
      const { cloudName = 'AzurePublicCloud', armEndpoint = '' } = config.platform?.azure ?? {};
      return [METADATA_ADDRESS, ...(cloudName === 'AzurePublicCloud' ? [] : ['168.63.129.16', armEndpoint])];
    }
    case 'openstack':
    case 'powervc':
      return [METADATA_ADDRESS];
    default:
      return [];
  }
}

/** The user's entries, and those that the installer and the network operator add. */
function effectiveNoProxy(cluster: Cluster, written: string): string[] {
  if (written === '*') return ['*'];
  const { networks, domain, method } = cluster;
  const entries = [
    ...['localhost', '127.0.0.1', '.svc', '.cluster.local', `api-int.${domain}`],
    ...[...networks.machine, ...networks.service, ...networks.pod].map(({ cidr }) => cidr),
    ...platformEntries(cluster),
    ...(method === 'agent' ? [`.${domain}`] : []),
    ...written.split(','),
  ];
  return [...new Set(entries.filter(Boolean))].sort();
}

export function buildProxy(cluster: Cluster): ClusterProxy | undefined {
  const { config, problems } = cluster;
  const setting = (field: 'httpProxy' | 'httpsProxy'): ProxySetting | undefined => {
    const name = `proxy.${field}`;
    const value = config.proxy?.[field] ?? '';
    // A field that could not be read, such as a placeholder, still means that traffic must not go direct.
    return value || problems.some(({ location }) => location.path === name) ? { name, value } : undefined;
  };
  const [http, https] = [setting('httpProxy'), setting('httpsProxy')];
  if (!http && !https) return undefined;
  const entries = effectiveNoProxy(cluster, config.proxy?.noProxy ?? '');
  return { ...createProxyRules({ http, https }, entries.join(',')), effectiveNoProxy: entries };
}
