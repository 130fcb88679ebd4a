// The rules of config.platform for the inventory paths of vSphere's failure domains.
import type { Context, FailureDomain, Location } from '../../../../src/built-in.js';
import { LEGACY_DOMAIN } from '../../../../src/cluster/vsphere.js';
import { unlessBefore } from '../conditions.js';
import type { Rule, Violation } from '../rules.js';

/** Each pattern's first group is the datacenter. */
const FORMS = [
  ['computeCluster', /^\/(.*?)\/host\//, 'host/CLUSTER'],
  ['datastore', /^\/(.*?)\/datastore\//, 'datastore/DATASTORE'],
  ['folder', /^\/(.*?)\/vm\//, 'vm/FOLDER'],
  ['resourcePool', /^\/(.*?)\/host\/(.*?)\//, 'host/CLUSTER/Resources/POOL'],
] as const;

interface WrittenPath {
  field: (typeof FORMS)[number][0];
  form: string;
  path: string;
  at: Location;
  /** Null when the path lacks its form. */
  parts: string[] | null;
}

/** The installer makes a path of a bare name, unless it is a resource pool's. */
function writtenPaths({ install }: Context, domain: FailureDomain): WrittenPath[] {
  const flatPool = domain.name === LEGACY_DOMAIN ? install.value.platform?.vsphere?.resourcePool : undefined;
  return FORMS.flatMap(([field, pattern, form]) => {
    const named = domain[field];
    if (!named || (field !== 'resourcePool' && !named.name.startsWith('/'))) return [];
    const path = (field === 'resourcePool' && flatPool) || named.name;
    return { field, form, path, at: named.location, parts: pattern.exec(path) };
  });
}

function malformed(context: Context, domain: FailureDomain): Violation[] {
  return writtenPaths(context, domain)
    .filter(({ parts }) => !parts)
    .map(({ at, form }) => ({
      at,
      message: `${at.path} is not a full inventory path.`,
      fix: `Write it as /${domain.datacenter.name}/${form}.`,
    }));
}

/** The installer only looks for one text in the other, and which in which depends on the field. */
function outsideDatacenter(context: Context, domain: FailureDomain): Violation[] {
  const { name, location } = domain.datacenter;
  const strays = writtenPaths(context, domain).filter(({ field, path, parts }) => {
    if (!parts) return false;
    return field === 'datastore' || field === 'folder'
      ? !path.includes(name)
      : !name.includes(parts[1] ?? '');
  });
  if (strays.length < 2)
    return strays.map(({ at }) => ({ at, message: `${at.path} is not in the datacenter ${name}.` }));
  const paths = strays.map(({ path }) => path).join(', ');
  return [{ at: location, message: `The datacenter is ${name}, but these lie in another: ${paths}.` }];
}

function outsideCluster(context: Context, domain: FailureDomain): Violation[] {
  const cluster = domain.computeCluster?.name;
  if (!cluster?.includes('/host/')) return [];
  return writtenPaths(context, domain)
    .filter(({ field, parts }) => field === 'resourcePool' && parts && !cluster.includes(parts[2] ?? ''))
    .map(({ at }) => ({
      at,
      message: `${at.path} is not in the cluster ${cluster}.`,
      fix: `Name a pool under ${cluster}/Resources, or leave the field out.`,
    }));
}

function unlistedDatacenter({ install }: Context, { server, datacenter }: FailureDomain): Violation[] {
  const vcenter = install.value.platform?.vsphere?.vcenters?.find((each) => each?.server === server);
  if (!vcenter?.datacenters?.length || vcenter.datacenters.includes(datacenter.name)) return [];
  const message = `The datacenter ${datacenter.name} is not among the datacenters of ${server}.`;
  return [{ at: datacenter.location, message }];
}

function pathRule(code: string, judge: (context: Context, domain: FailureDomain) => Violation[]): Rule {
  return {
    code,
    source: 'installer: vsphere validateFailureDomains',
    when: unlessBefore('4.13'),
    find: (context) => context.cluster.failureDomains.flatMap((domain) => judge(context, domain)),
  };
}

export const PATH_RULES: Rule[] = [
  pathRule('bad-path', malformed),
  { ...pathRule('bad-path', outsideDatacenter), fix: 'Spell the datacenter alike in each.' },
  pathRule('bad-path', outsideCluster),
  {
    ...pathRule('unknown-name', unlistedDatacenter),
    releases: { from: '4.22' },
    fix: "Add it to that vCenter's datacenters, or spell the two alike.",
  },
];
