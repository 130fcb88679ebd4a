// Why the lb checks have no load balancer to test for some clusters.
import type { Context } from '../../../src/built-in.js';
import { mayBalanceOneMaster } from '../../../src/cluster/flows/pools.js';
import { unverified } from '../../shared/findings.js';

export const ONE_MASTER = unverified(
  'cluster',
  'api and api-int must lead to the bootstrap machine and then to the one master. The inputs name no load balancer for that, so none was tested.',
  'One master with a bootstrap machine needs a load balancer, or DNS records that you change by hand. To test a load balancer, give its address as loadBalancer.api in the settings.',
);

export function whyNoBalancer({ cluster }: Context): string | undefined {
  return {
    user: undefined,
    cluster: 'The cluster brings up its own VIPs.',
    cloud: 'The installer creates the load balancers.',
    none: mayBalanceOneMaster(cluster) ? undefined : 'A single node needs no load balancer.',
  }[cluster.balancer];
}
