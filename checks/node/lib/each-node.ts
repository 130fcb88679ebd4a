// What the node checks share: they look at each node that --on-nodes has reached.
import type { BuiltInCheck, Context, Finding, LiveNode } from '../../../src/built-in.js';
import { whyNoLiveBoot } from '../../../src/cluster/nodes/live-boot.js';
import { STEPS } from '../../../src/results/steps.js';
import { unverified } from '../../shared/findings.js';
import { list } from '../../shared/words.js';

export const NOT_ON_NODES = unverified('nodes', 'Nothing was tested on the nodes themselves.', STEPS.onNodes);

export function eachNode(
  look: (context: Context, live: LiveNode) => Finding[] | Promise<Finding[]>,
): Pick<BuiltInCheck, 'skip' | 'run'> {
  return {
    skip: ({ cluster }) => whyNoLiveBoot(cluster),
    async run(context) {
      if (!context.liveNodes) return [NOT_ON_NODES];
      const { reached, unreached } = context.liveNodes;
      const seen = await Promise.all(
        reached.map(async (live) =>
          (await look(context, live)).map((finding) => ({ node: live.node.label, ...finding })),
        ),
      );
      if (reached.length > 0 && unreached.length === 0) return seen.flat();
      const others = list(unreached.map(({ node }) => node.label)) || 'any node';
      return [...seen.flat(), unverified('nodes', `Not tested on ${others}.`, STEPS.moreNodes)];
    },
  };
}
