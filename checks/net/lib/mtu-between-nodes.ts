// Reports the packet sizes that the listen servers measured between the nodes.
import type { Context, Finding } from '../../../src/built-in.js';
import { pingPayload } from '../../../src/util/addresses.js';
import { distinct } from '../../../src/util/lists.js';
import { passed, unverified } from '../../shared/findings.js';
import { list } from '../../shared/words.js';
import { hasPeers, surveyPaths, whereItFails } from './peer-paths.js';

const MOST_EVIDENCE = 12;

/** Empty without listen servers, since net.peers reports that they are missing. */
export async function mtuBetweenNodes(context: Context): Promise<Finding[]> {
  if (!hasPeers(context)) return [];
  const survey = await surveyPaths(context);
  if (survey.paths.length === 0) return [];
  const measured = survey.paths.flatMap((path) => (path.size ? [{ ...path, ...path.size }] : []));
  const narrow = measured.filter(({ full, largest }) => largest < full).sort((a, b) => a.largest - b.largest);
  const [worst] = narrow;
  if (worst) {
    const { from, to, full, largest } = worst;
    return [
      {
        status: 'problem',
        target: 'nodes',
        code: 'lost-between-nodes',
        message: `Packets of ${full} bytes, the sender's MTU, do not get through ${whereItFails(narrow, measured, survey)}. The largest that arrives has ${largest} bytes.`,
        evidence: narrow
          .slice(0, MOST_EVIDENCE)
          .map((path) => `${path.from} -> ${path.to}: ${path.largest} of ${path.full} bytes`),
        fix: `Raise the MTU of the switch ports and links on that path to ${full}, or give every node an MTU that the path carries.`,
        reproduce: `ping -c 3 -M do -s ${pingPayload(to, full)} ${to}  # on ${from}`,
      },
    ];
  }
  const unmeasured = survey.paths.length - measured.length;
  if (unmeasured > 0) {
    const message = `The MTU of ${unmeasured} of ${survey.paths.length} paths between nodes was not tested. That needs UDP in both directions, and listen on Linux.`;
    return [unverified('nodes', message)];
  }
  const sizes = list(distinct(measured.map(({ full }) => String(full))));
  const message = `Packets of ${sizes} bytes arrive on ${measured.length} paths between nodes.`;
  return [passed('nodes', message)];
}
