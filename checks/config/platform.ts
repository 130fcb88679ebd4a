import { defineBuiltIn, type Context, type Finding } from '../../src/built-in.js';
import { applyRules, codesOf, orPass, type Row } from './lib/rules.js';

const JUDGED = ['none', 'external', 'vsphere', 'baremetal', 'nutanix'];

const RULES: Row[] = [
  // One line for each file of rules.
];

function unjudged({ cluster: { platform } }: Context): Finding[] {
  if (JUDGED.includes(platform)) return [];
  const skip = { status: 'skip', unverified: true } as const;
  if (platform === 'unknown') {
    const message = 'The platform is not known, so its rules were not applied.';
    return [{ ...skip, target: 'platform', message, dependsOn: [{ check: 'config.fields' }] }];
  }
  const message = `The values under platform.${platform}, and the pools' own for ${platform}, were not checked.`;
  return [{ ...skip, target: `platform.${platform}`, message }];
}

export default defineBuiltIn({
  id: 'config.platform',
  title: "The platform, pools and features follow the installer's rules",
  consequence: 'The installer refuses the file.',
  offline: true,
  codes: codesOf(RULES),
  explain: {
    does: "Applies the installer's rules for machine pools, capabilities, feature sets, mirrors, two-node clusters and the agent method, and those of none, external, vSphere, bare metal and Nutanix. Any other platform's own values are listed as unverified.",
    fix: 'Correct the line that the report names.',
    waive: 'When your installer is newer than this tool, and accepts the value.',
  },
  run(context) {
    const findings = [...applyRules(RULES, context), ...unjudged(context)];
    return orPass(
      findings,
      'platform',
      `No rule that this tool knows for ${context.cluster.platform} is broken.`,
    );
  },
});
