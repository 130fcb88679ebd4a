import { defineBuiltIn, type Context, type Finding, type VCenter } from '../../src/built-in.js';
import { causesOnTheWay, unreadVCenter, whyNoVCenter } from '../shared/vsphere/vcenter.js';

const USER_WITH_DOMAIN = /^([\w.-]+@[a-z0-9.-]+|[a-z0-9.-]+\\[\w.-]+)$/i;
/** Older storage operators wrote these into an INI file without escaping them. */
const INI_SPECIALS = /["\\#;]/;

function storageWarnings({
  server,
  user = '',
  password = '',
  userLocation,
  passwordLocation,
}: VCenter): Finding[] {
  const base = {
    status: 'problem',
    target: server,
    consequence:
      'The install usually finishes. On some builds the storage driver cannot log in, and makes no volumes.',
  } as const;
  const findings: Finding[] = [];
  if (!USER_WITH_DOMAIN.test(user) || user.includes('\\')) {
    const message = USER_WITH_DOMAIN.test(user)
      ? 'Builds of the vSphere CSI driver from before 2025 mishandle a backslash in the user name.'
      : 'The vSphere CSI driver wants a user name with its domain, made of letters, digits, dots, underscores and hyphens.';
    findings.push({
      ...base,
      code: 'csi-user-name',
      location: userLocation,
      message,
      fix: 'Write the name as user@domain.',
    });
  }
  if (INI_SPECIALS.test(password)) {
    const message = 'The password holds a character that some builds of the vSphere CSI driver mishandle.';
    findings.push({
      ...base,
      code: 'csi-password',
      location: passwordLocation,
      message,
      fix: 'Use one without a double quote, backslash, hash sign or semicolon.',
    });
  }
  return findings;
}

async function judge(context: Context, vcenter: VCenter): Promise<Finding[]> {
  const { value, problem } = await context.probes.vcenter(vcenter.server).login();
  const base = { target: vcenter.server, vantage: 'installer' } as const;
  if (value) {
    // The installer logs in to the REST API too, whether or not it needs tags.
    const rest =
      context.cluster.method === 'ipi' ? await context.probes.vcenter(vcenter.server).restLogin() : undefined;
    const warnings = storageWarnings(vcenter);
    if (rest?.problem) {
      const unread = unreadVCenter(context, vcenter, rest.problem);
      const fix =
        rest.problem.kind === 'slow'
          ? unread.fix
          : 'On vCenter, run service-control --start vapi-endpoint. Let /rest through any proxy in front of it.';
      return [{ ...unread, fix, dependsOn: [] }, ...warnings];
    }
    return warnings.length > 0
      ? warnings
      : [{ ...base, status: 'pass', message: `Logged in to vCenter ${value.version}.` }];
  }
  if (problem.kind === 'not-vcenter') {
    const message = `${vcenter.server} is not a vCenter: ${problem.detail}. No login was tried.`;
    return [
      {
        ...base,
        status: 'problem',
        code: 'not-vcenter',
        location: vcenter.location,
        message,
        fix: 'Name the vCenter that manages this host.',
      },
    ];
  }
  if (problem.kind !== 'rejected')
    return [{ ...unreadVCenter(context, vcenter, problem), dependsOn: causesOnTheWay(vcenter) }];
  return [
    {
      ...base,
      status: 'problem',
      code: 'rejected',
      location: vcenter.passwordLocation,
      message: `vCenter rejects the login of ${vcenter.user}. It was tried once, since five failures lock the account.`,
      evidence: [problem.detail],
      fix: 'Correct the user name or the password, and put the password in single quotes. Try it in the vSphere Client first.',
    },
  ];
}

export default defineBuiltIn({
  id: 'vsphere.login',
  title: 'vCenter accepts the login',
  consequence: 'Neither the installer nor the cluster can use vCenter.',
  needsLogin: 'vcenter',
  drawing: { place: 'vCenter' },
  codes: {
    rejected: 'fail',
    'not-vcenter': 'fail',
    'vcenter-unreadable': 'inconclusive',
    'csi-user-name': 'warn',
    'csi-password': 'warn',
  },
  explain: {
    does: 'Logs in to each vCenter once, over verified TLS, for IPI to its REST API too, and out again at the end. A vCenter that is alive gets 12 times --timeout for each call; if it never answers, or answers with a fault, that is inconclusive. A rejected login fails for every method, since the cluster uses it too. Warns of a user name or password that is known to break the CSI driver. Skipping it skips the checks that need the login.',
    fix: 'Correct the login. Write the user as user@domain.',
    waive: 'The CSI warnings, on a current release.',
  },
  skip: whyNoVCenter,
  run: async (context) =>
    (await Promise.all(context.cluster.vcenters.map((vcenter) => judge(context, vcenter)))).flat(),
});
