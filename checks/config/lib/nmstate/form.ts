// The rules of config.nmstate for what nmstate cannot read.
import type { Context } from '../../../../src/built-in.js';
import type { ConfiguredHost } from '../../../../src/cluster/nodes/host-networks.js';
import type { Link } from '../../../../src/cluster/nodes/nmstate.js';
import { child, itemsOf, keysOf, textOf, type YamlNode } from '../../../../src/config/yaml-node.js';
import { nearMiss } from '../../../../src/util/near-miss.js';
import type { Maybe, Row, Rule, Violation } from '../rules.js';
import { LINK_TYPES, NMSTATE, type Form, type SchemaSection } from './schema.js';

export interface HostContext extends Context {
  host: ConfiguredHost;
  /** What nmstate cannot read, each with its code. */
  faults: Violation[];
}

export type HostRule = Rule<HostContext>;

/** The complaint completes a sentence that begins with the path. */
export function findingAtPath({ at }: YamlNode, complaint: string): Violation {
  return { at, message: `${at.path} ${complaint}.` };
}

export function eachLink(
  judge: (link: Link, host: ConfiguredHost) => Maybe<Violation> | Maybe<Violation>[],
): HostRule['find'] {
  return ({ host }) =>
    host.links.filter(({ state }) => state !== 'absent').flatMap((link) => judge(link, host));
}

function sectionFaults(
  yaml: YamlNode,
  { fields, others = [], needs = [], slips = [] }: SchemaSection,
): Violation[] {
  // nmstate reads no further in an entry that is to be removed.
  if (fields.state && textOf(child(yaml, 'state')) === 'absent') return [];
  const known = [...Object.keys(fields), ...others];
  const strays = keysOf(yaml).flatMap((key): Violation | [] => {
    if (known.includes(key)) return [];
    const meant = nearMiss(key, known);
    const fix = slips.find(([keys]) => keys.test(key))?.[1] ?? (meant && `Rename it to ${meant}.`);
    return fix
      ? { code: 'bad-key', ...findingAtPath(child(yaml, key), 'is no key of nmstate there'), fix }
      : [];
  });
  const inner = Object.entries(fields).flatMap(([key, form]) => {
    const field = child(yaml, key);
    return field.tree ? faultsIn(field, form) : [];
  });
  if (strays.length + inner.length > 0) return [...strays, ...inner];
  const lacking = needs.filter((key) => !child(yaml, key).tree).join(' and ');
  return lacking
    ? [{ code: 'missing', ...findingAtPath(yaml, `needs ${lacking}`), fix: `Add ${lacking}.` }]
    : [];
}

function listFaults(items: YamlNode[], form: Form): Violation[] {
  const [lead] = 'needs' in form ? (form.needs ?? []) : [];
  const tail = items.find((item, index) => {
    const [keys, earlier] = [keysOf(item), keysOf(items[index - 1] ?? item)];
    return lead && earlier.includes(lead) && keys.length > 0 && keys.every((key) => !earlier.includes(key));
  });
  if (!tail) return items.flatMap((item) => faultsIn(item, form));
  const fix = `If it belongs to the item above, replace its dash with a space. Otherwise add ${lead}.`;
  return [{ code: 'missing', ...findingAtPath(tail, `is an item of its own, with no ${lead}`), fix }];
}

export function faultsIn(yaml: YamlNode, form: Form = NMSTATE): Violation[] {
  const wrong = (wanted: string, fix: string): Violation[] => [
    { code: 'bad-value', ...findingAtPath(yaml, `must be ${wanted}`), fix },
  ];
  if (Array.isArray(form))
    return yaml.tree?.kind === 'list'
      ? listFaults(itemsOf(yaml), form[0])
      : wrong('a list', 'Put each item on its own line, after "- ".');
  if ('accepts' in form) {
    const written = textOf(yaml) && `, but it is "${textOf(yaml).slice(0, 60)}"`;
    return form.accepts(yaml) ? [] : wrong(form.wanted + written, 'Correct it.');
  }
  return yaml.tree?.kind === 'map'
    ? sectionFaults(yaml, form)
    : wrong('a map', `Put its keys, such as ${Object.keys(form.fields)[0]}, on the lines below, indented.`);
}

/** The types that may have each section. */
const SECTIONS = { 'link-aggregation': ['bond'], vlan: ['vlan'], bridge: ['linux-bridge', 'ovs-bridge'] };

function faultRule(code: string): HostRule {
  return {
    code,
    source: 'nmstate: NetworkState',
    find: ({ faults }) => faults.filter((each) => each.code === code),
  };
}

export const TYPE_RULES: HostRule[] = [
  {
    code: 'bad-type',
    source: 'nmstate: resolve_unknown_ifaces',
    find: eachLink(({ yaml, type }) => {
      const at = child(yaml, 'type');
      const [section, types] =
        Object.entries(SECTIONS).find(([key, owners]) => child(yaml, key).tree && !owners.includes(type)) ??
        [];
      if (types)
        return findingAtPath(
          at,
          `must be ${types.join(' or ')}, since the interface has a ${section} section`,
        );
      return (
        !LINK_TYPES.includes(type) &&
        keysOf(yaml).includes(type) && {
          ...findingAtPath(at, `is "${type}", which is no type of nmstate, and has no section there`),
          fix: 'Use ethernet, bond, vlan or linux-bridge, with the keys of that type.',
        }
      );
    }),
  },
  {
    code: 'bad-type',
    source: 'nmstate: set_unknown_iface_to_eth',
    uncertainty: 'Some versions take it for ethernet.',
    fix: 'Use ethernet, bond, vlan or linux-bridge.',
    find: eachLink(
      ({ yaml, type }) =>
        type !== '' &&
        !LINK_TYPES.includes(type) &&
        findingAtPath(child(yaml, 'type'), `is "${type}", which nmstate does not know`),
    ),
  },
];

export const FORM_RULES: Row<HostContext>[] = [
  faultRule('bad-key'),
  faultRule('missing'),
  {
    firstOf: [
      faultRule('bad-value'),
      {
        code: 'bad-value',
        source: 'installer: validateMTUIsInteger',
        releases: { from: '4.21' },
        fix: 'Remove the quotes.',
        when: ({ cluster }) => cluster.method === 'ipi',
        find: eachLink(({ yaml }) => {
          const mtu = child(yaml, 'mtu');
          return (
            mtu.tree?.kind === 'scalar' &&
            !mtu.tree.isPlain &&
            findingAtPath(mtu, 'is quoted, which the installer refuses')
          );
        }),
      },
    ],
  },
  {
    code: 'old-key',
    source: 'nmstate: BondConfig',
    severity: 'inconclusive',
    fix: 'Rename it to port, which every version reads.',
    find: eachLink(({ yaml }) => {
      const slaves = child(yaml, 'link-aggregation', 'slaves');
      return slaves.tree && findingAtPath(slaves, 'is refused by nmstate 2, except for 2.2.19 to 2.2.24');
    }),
  },
];
