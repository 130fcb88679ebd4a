// Clusters whose balancer is not the user's, is not named, or is not made yet.
import type { Context } from '../../../src/built-in.js';
import { mayBalanceOneMaster } from '../../../src/cluster/flows/pools.js';
import { unverified } from '../../shared/findings.js';

export const ONE_MASTER = unverified(
  'cluster',
  'api and api-int must lead to the bootstrap machine and then to the one master. The inputs name no balancer for that, so none was tested.',
  'One master with a bootstrap machine needs a balancer, or records that you change by hand. To test a balancer, give its address as loadBalancer.api in the settings.',
);

export function whyNoBalancer({ cluster }: Context): string | undefined {
  return {
    user: undefined,
    cluster: 'The cluster brings up its own VIPs.',
    cloud: 'The installer creates the balancers.',
    none: mayBalanceOneMaster(cluster) ? undefined : 'A single node needs no balancer.',
  }[cluster.balancer];
}
