// The rules of config.nmstate for what nmstate cannot read.
import type { Context } from '../../../../src/built-in.js';
import type { ConfiguredHost } from '../../../../src/cluster/nodes/host-networks.js';
import type { Link } from '../../../../src/cluster/nodes/nmstate.js';
import { child, itemsOf, keysOf, textOf, type YamlNode } from '../../../../src/config/yaml-node.js';
import { nearMiss } from '../../../../src/util/near-miss.js';
import type { FindingAt, Maybe, Row, Rule } from '../rules.js';
import { LINK_TYPES, NMSTATE, type Form, type SchemaSection } from './schema.js';

export interface HostContext extends Context {
  host: ConfiguredHost;
  /** What nmstate cannot read, each with its code. */
  faults: FindingAt[];
}

export type HostRule = Rule<HostContext>;

/** The complaint completes a sentence that begins with the path. */
export function findingAtPath({ at }: YamlNode, complaint: string): FindingAt {
  return { at, message: `${at.path} ${complaint}.` };
}

export function eachLink(
  judge: (link: Link, host: ConfiguredHost) => Maybe<FindingAt> | Maybe<FindingAt>[],
): HostRule['find'] {
  return ({ host }) =>
    host.links.filter(({ state }) => state !== 'absent').flatMap((link) => judge(link, host));
}

function sectionFaults(
  spot: YamlNode,
  { fields, others = [], needs = [], slips = [] }: SchemaSection,
): FindingAt[] {
  // nmstate reads no further in an entry that is to be removed.
  if (fields.state && textOf(child(spot, 'state')) === 'absent') return [];
  const known = [...Object.keys(fields), ...others];
  const strays = keysOf(spot).flatMap((key): FindingAt | [] => {
    if (known.includes(key)) return [];
    const meant = nearMiss(key, known);
    const fix = slips.find(([keys]) => keys.test(key))?.[1] ?? (meant && `Rename it to ${meant}.`);
    return fix
      ? { code: 'bad-key', ...findingAtPath(child(spot, key), 'is no key of nmstate there'), fix }
      : [];
  });
  const inner = Object.entries(fields).flatMap(([key, form]) => {
    const field = child(spot, key);
    return field.tree ? faultsIn(field, form) : [];
  });
  if (strays.length + inner.length > 0) return [...strays, ...inner];
  const lacking = needs.filter((key) => !child(spot, key).tree).join(' and ');
  return lacking
    ? [{ code: 'missing', ...findingAtPath(spot, `needs ${lacking}`), fix: `Add ${lacking}.` }]
    : [];
}

function listFaults(items: YamlNode[], form: Form): FindingAt[] {
  const [lead] = 'needs' in form ? (form.needs ?? []) : [];
  const tail = items.find((item, index) => {
    const [keys, earlier] = [keysOf(item), keysOf(items[index - 1] ?? item)];
    return lead && earlier.includes(lead) && keys.length > 0 && keys.every((key) => !earlier.includes(key));
  });
  if (!tail) return items.flatMap((item) => faultsIn(item, form));
  const fix = `If it belongs to the item above, replace its dash with a space. Otherwise add ${lead}.`;
  return [{ code: 'missing', ...findingAtPath(tail, `is an item of its own, with no ${lead}`), fix }];
}

export function faultsIn(spot: YamlNode, form: Form = NMSTATE): FindingAt[] {
  const wrong = (wanted: string, fix: string): FindingAt[] => [
    { code: 'bad-value', ...findingAtPath(spot, `must be ${wanted}`), fix },
  ];
  if (Array.isArray(form))
    return spot.tree?.kind === 'list'
      ? listFaults(itemsOf(spot), form[0])
      : wrong('a list', 'Put each item on its own line, after "- ".');
  if ('accepts' in form) {
    const written = textOf(spot) && `, but it is "${textOf(spot).slice(0, 60)}"`;
    return form.accepts(spot) ? [] : wrong(form.wanted + written, 'Correct it.');
  }
  return spot.tree?.kind === 'map'
    ? sectionFaults(spot, form)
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
    find: eachLink(({ spot, type }) => {
      const at = child(spot, 'type');
      const [section, types] =
        Object.entries(SECTIONS).find(([key, owners]) => child(spot, key).tree && !owners.includes(type)) ??
        [];
      if (types)
        return findingAtPath(
          at,
          `must be ${types.join(' or ')}, since the interface has a ${section} section`,
        );
      return (
        !LINK_TYPES.includes(type) &&
        keysOf(spot).includes(type) && {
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
      ({ spot, type }) =>
        type !== '' &&
        !LINK_TYPES.includes(type) &&
        findingAtPath(child(spot, 'type'), `is "${type}", which nmstate does not know`),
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
        find: eachLink(({ spot }) => {
          const mtu = child(spot, 'mtu');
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
    find: eachLink(({ spot }) => {
      const slaves = child(spot, 'link-aggregation', 'slaves');
      return slaves.tree && findingAtPath(slaves, 'is refused by nmstate 2, except for 2.2.19 to 2.2.24');
    }),
  },
];
