// The rules of config.nmstate for what nmstate cannot read.
import { child, itemsOf, keysOf, textOf, type YamlNode } from '../../../../src/config/yaml-node.js';
import { nearMiss } from '../../../../src/util/near-miss.js';
import type { Row, Violation } from '../rules.js';
import { eachLink, violationAt, type HostContext, type HostRule } from './host-rules.js';
import { LINK_TYPES, NMSTATE, type Schema, type SchemaSection } from './schema.js';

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
      ? { code: 'bad-key', ...violationAt(child(yaml, key), 'is no key of nmstate there'), fix }
      : [];
  });
  const inner = Object.entries(fields).flatMap(([key, form]) => {
    const field = child(yaml, key);
    return field.tree ? schemaViolations(field, form) : [];
  });
  if (strays.length + inner.length > 0) return [...strays, ...inner];
  const lacking = needs.filter((key) => !child(yaml, key).tree).join(' and ');
  return lacking
    ? [{ code: 'missing', ...violationAt(yaml, `needs ${lacking}`), fix: `Add ${lacking}.` }]
    : [];
}

function listFaults(items: YamlNode[], form: Schema): Violation[] {
  const [lead] = 'needs' in form ? (form.needs ?? []) : [];
  const tail = items.find((item, index) => {
    const [keys, earlier] = [keysOf(item), keysOf(items[index - 1] ?? item)];
    return lead && earlier.includes(lead) && keys.length > 0 && keys.every((key) => !earlier.includes(key));
  });
  if (!tail) return items.flatMap((item) => schemaViolations(item, form));
  const fix = `If it belongs to the item above, replace its dash with a space. Otherwise add ${lead}.`;
  return [{ code: 'missing', ...violationAt(tail, `is an item of its own, with no ${lead}`), fix }];
}

export function schemaViolations(yaml: YamlNode, form: Schema = NMSTATE): Violation[] {
  const wrong = (wanted: string, fix: string): Violation[] => [
    { code: 'bad-value', ...violationAt(yaml, `must be ${wanted}`), fix },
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
        return violationAt(at, `must be ${types.join(' or ')}, since the interface has a ${section} section`);
      return (
        !LINK_TYPES.includes(type) &&
        keysOf(yaml).includes(type) && {
          ...violationAt(at, `is "${type}", which is no type of nmstate, and has no section there`),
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
        violationAt(child(yaml, 'type'), `is "${type}", which nmstate does not know`),
    ),
  },
];

export const SCHEMA_RULES: Row<HostContext>[] = [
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
            violationAt(mtu, 'is quoted, which the installer refuses')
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
      return slaves.tree && violationAt(slaves, 'is refused by nmstate 2, except for 2.2.19 to 2.2.24');
    }),
  },
];
