// With --on-nodes: whether the real nodes get what this host gets. They ask only with HEAD and without a login,
// since bootstrap.ign holds the pull secret and a node could read whatever passes through it.
import type { Context, Finding, FindingBody, HttpObservation, LiveNode } from '../../../../src/built-in.js';
import { roleInName } from '../../../../src/cluster/nodes/names.js';
import { distinct } from '../../../../src/util/lists.js';
import { fileNameOf } from '../../../../src/util/urls.js';
import { curl } from '../../../shared/commands.js';
import { contextOn } from '../../../shared/places.js';
import { checkDelivery, FETCH_CODES, worstForEachTarget } from './fetching.js';

function head({ probes }: Pick<Context, 'probes'>, url: string): Promise<HttpObservation> {
  return probes.node.http(url, { method: 'HEAD', via: 'direct', insecure: true });
}

async function compare(context: Context, live: LiveNode, url: string): Promise<FindingBody | undefined> {
  const [here, there] = await Promise.all([head(context, url), head(live, url)]);
  if (here.failure) return undefined;
  if (there.failure) {
    return checkDelivery(
      contextOn(context, live),
      { url, namedBy: 'The boot path' },
      { ...there, bytes: Buffer.alloc(0) },
    );
  }
  if (there.response.status !== 403 || here.response.status !== 200) return undefined;
  return {
    status: 'problem',
    code: 'forbidden',
    message: `The web server gives ${fileNameOf(url) || 'this URL'} to this host, but answers the nodes with 403.`,
    fix: "Allow the machine network in the web server's access rules.",
    reproduce: curl(there, '-I'),
  };
}

/** Tries the URLs among the findings' targets. A file that is named for a role is for those nodes alone. */
export async function reachFromNodes(context: Context, findings: Finding[]): Promise<Finding[]> {
  const isTried = ({ status, vantage, target }: Finding): boolean =>
    status !== 'problem' && vantage === 'node' && /^https?:/.test(target);
  const urls = distinct(findings.filter(isTried).map(({ target }) => target));
  const ofNode = async (live: LiveNode): Promise<Finding[]> => {
    const { role, label } = live.node;
    const own = urls.filter((url) => [undefined, role].includes(roleInName(fileNameOf(url))));
    const seen = own.map(async (url): Promise<Finding[]> => {
      const problem = await compare(context, live, url);
      return problem ? [{ target: url, ...problem, vantage: 'node', node: label }] : [];
    });
    return worstForEachTarget(FETCH_CODES, (await Promise.all(seen)).flat());
  };
  return (await Promise.all((context.liveNodes?.reached ?? []).map(ofNode))).flat();
}
