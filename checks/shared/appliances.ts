// What the checks of vCenter, Prism, the BMCs and the time servers share.
import type { Context, Finding } from '../../src/built-in.js';
import { STEPS } from '../../src/results/steps.js';

const NO_RECORD = ['nxdomain', 'no-data', 'servfail', 'proxy-unresolved'];

/** Spread it into the finding on a failed request. These servers are often slow, and their real clients are patient. */
export function ownUncertainty(
  { site }: Context,
  { code, vantage }: Pick<Finding, 'code' | 'vantage'>,
): Pick<Finding, 'uncertainty' | 'step'> | undefined {
  if (code === 'timeout') return { uncertainty: 'It may only be slow.', step: STEPS.timeout };
  if (code !== 'unknown-issuer' || vantage !== 'installer' || site.systemTrustIsKnown) return undefined;
  return {
    uncertainty: "This host's trust store could not be read, and may hold the CA.",
    step: 'Check from a Linux host, whose trust store can be read.',
  };
}

/** Of two findings that say the same of one server, from this host and as a node, keeps the one that weighs more. */
export function mergeVantages(findings: Finding[]): Finding[] {
  const lesserOf = (here: Finding, there: Finding): Finding[] => {
    // Each vantage has its own trust store.
    if (here.target !== there.target || here.status !== there.status || here.code === 'unknown-issuer')
      return [];
    if (here.code === there.code) return [here.uncertainty || here.status !== 'problem' ? here : there];
    const isMissingRecord = here.code === 'installer-cannot-resolve' && NO_RECORD.includes(there.code ?? '');
    return isMissingRecord ? [here] : [];
  };
  const from = (wanted: Finding['vantage']): Finding[] =>
    findings.filter(({ vantage }) => vantage === wanted);
  const repeats = from('installer').flatMap((here) => from('node').flatMap((there) => lesserOf(here, there)));
  return findings.filter((finding) => !repeats.includes(finding));
}
