import { isIP } from 'node:net';
import { defineBuiltIn, type Finding } from '../../src/built-in.js';

const NOUNS: Record<string, string> = {
  proxy: 'The proxy',
  vcenter: 'vCenter',
  prism: 'Prism',
  mirror: 'The mirror',
  api: 'The API address',
  ingress: 'The ingress address',
};

export default defineBuiltIn({
  id: 'config.address-clash',
  title: 'No server of the site lies in the pod or service range',
  consequence:
    'Once the cluster network is up, nodes route that address into the cluster and lose the server.',
  offline: true,
  explain: {
    does: 'Resolves the proxy, vCenter, Prism, the mirrors and the balancer, and holds them and any named nameserver against the pod and service ranges.',
    fix: 'Move the pod or service range. Neither can be changed after the install.',
    waive: 'When the nodes see that server at another address.',
  },
  async run({ cluster, flows, probes, site, offline }) {
    const servers = flows.connections.filter(({ kind, from, route }) => {
      const isBalancer = kind === 'api' || kind === 'ingress';
      return kind in NOUNS && from === 'node' && (isBalancer ? !cluster.isCloud : route.via === 'direct');
    });
    const resolved = await Promise.all(
      servers.map(async ({ kind, host, url }) => {
        const known = flows.names.find(({ name }) => name === host)?.addresses ?? [];
        const lookUp = async (): Promise<string[] | undefined> =>
          offline ? undefined : (await probes.node.resolve(new URL(url).hostname)).addresses;
        return {
          what: NOUNS[kind],
          host,
          addresses: isIP(host) ? [host] : known.length > 0 ? known : await lookUp(),
        };
      }),
    );
    const nameservers = site.nameserversAreAssumed
      ? []
      : [
          {
            what: 'The nameserver',
            host: 'nameservers',
            addresses: site.nameservers.map(({ address }) => address),
          },
        ];
    const all = [...new Map([...resolved, ...nameservers].map((server) => [server.host, server])).values()];
    const findings = [...cluster.networks.pod, ...cluster.networks.service].flatMap((network): Finding[] => {
      const { cidr, location } = network;
      const clashes = all.flatMap(({ what, host, addresses = [] }) =>
        addresses
          .filter((address) => network.contains(address))
          .map(
            (address) =>
              `${what} ${host === address || host === 'nameservers' ? address : `${host} (${address})`} lies in ${cidr}.`,
          ),
      );
      if (clashes.length === 0) return [];
      const fix =
        'Give the cluster a range that the site does not use. It cannot be changed after the install.';
      return [
        {
          status: 'fail',
          target: location.path,
          location,
          code: 'clash',
          message: `${clashes.join(' ')} That range is for ${cluster.networks.pod.includes(network) ? 'pods' : 'services'} alone.`,
          fix,
        },
      ];
    });
    if (findings.length > 0) return findings;
    return all.some(({ addresses }) => !addresses)
      ? [
          {
            status: 'skip',
            target: 'networking',
            unverified: true,
            message: 'Needs the network (--offline).',
          },
        ]
      : [
          {
            status: 'pass',
            target: 'networking',
            message: 'No known server lies in the pod or service range.',
          },
        ];
  },
});
