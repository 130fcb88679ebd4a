import type { Context, Finding, DomainTopology } from '../../../src/built-in.js';
import { unlessIpi, unreadVCenter, type VCenterView } from '../../shared/vsphere/vcenter.js';
import { step } from '../../shared/words.js';
import { absent, present, targetOfName, unsearched } from './names.js';

export async function checkTemplate(
  context: Context,
  { vcenter }: VCenterView,
  { domain }: DomainTopology,
): Promise<Finding[]> {
  const { template } = domain;
  if (!template) return [];
  const probes = context.probes.vcenter(vcenter.server);
  const survivable = unlessIpi(context);
  const missing = { ...absent(template, 'template', []), survivable };
  if (template.name.startsWith('/')) {
    const { value: exists, problem } = await probes.exists(template.name);
    if (problem) return [unreadVCenter(context, vcenter, problem, survivable)];
    return [exists ? present(template, 'template') : missing];
  }
  // The installer searches every folder for a short name, but only where there is one datacenter.
  const { value, problem } = await probes.list(['VirtualMachine']);
  if (problem) return [unreadVCenter(context, vcenter, problem, survivable)];
  if (!value.isComplete) return [unsearched(template, 'template')];
  const pathsOf = (wanted: string): string[] =>
    value.objects.filter(({ type }) => type === wanted).map(({ path }) => path);
  const matches = pathsOf('VirtualMachine').filter((path) => path.endsWith(`/${template.name}`));
  if (matches.length === 0) return [missing];
  if (matches.length === 1 && pathsOf('Datacenter').length === 1) return [present(template, 'template')];
  return [
    {
      ...targetOfName(template),
      status: 'problem',
      survivable,
      code: 'ambiguous-name',
      message: `vCenter has several ${matches.length > 1 ? `machines named ${template.name}` : 'datacenters'}, so the installer needs the template's full path.`,
      fix: step('Write the one that you mean:', ...matches.slice(0, 5)),
    },
  ];
}
