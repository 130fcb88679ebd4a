// The rules of config.nmstate for whether a host gets an address and a default route.
import { linkNamed, type ConfiguredHost } from '../../../../src/cluster/nodes/host-networks.js';
import {
  defaultRoutes,
  isUp,
  liveStacks,
  mayAutoConfigure,
  type StaticRoute,
} from '../../../../src/cluster/nodes/nmstate.js';
import { child, textOf } from '../../../../src/config/yaml-node.js';
import { familyOf } from '../../../../src/util/addresses.js';
import { isAgent } from '../conditions.js';
import type { Maybe } from '../rules.js';
import {
  configuresMainNic,
  eachLink,
  eachRoute,
  hasAddress,
  hostLabel,
  violationAt,
  type HostContext,
  type HostRule,
} from './host-rules.js';

function lacksFamily(host: ConfiguredHost, { link: name, destination }: StaticRoute): boolean {
  const link = linkNamed(host, name);
  if (!link || link.state === 'ignore') return false;
  return link.stacks.some(({ family, isEnabled }) => family === destination?.family && !isEnabled);
}

/** As assisted-service counts them: with a gateway, on an interface that is defined. */
function hasDefaultRoute(host: ConfiguredHost): boolean {
  return (
    mayAutoConfigure(host.links, 'auto-gateway', 'auto-routes') ||
    defaultRoutes(host).some(
      ({ gateway, link }) => gateway && !/^[0.:]+$/.test(gateway.address) && linkNamed(host, link),
    )
  );
}

/** Only the agent method is known to refuse a host whose networkConfig gives it no address or default route. */
function dhcpMayServeOtherNic(context: HostContext): Maybe<string> {
  return !isAgent(context) && 'DHCP may serve a NIC that networkConfig leaves out.';
}

/** In order of cause: a failure of one explains what the later ones would find. */
export const ADDRESS_RULES_IN_ORDER: HostRule[] = [
  {
    code: 'address-off',
    source: 'nmstate: InterfaceIpv4 sanitize',
    survivable: ({ host }) =>
      hasAddress(host) &&
      !host.routes.some((route) => lacksFamily(host, route)) &&
      'The host comes up with its other addresses.',
    fix: 'Set enabled: true.',
    find: eachLink((link, host) =>
      link.stacks.map(({ yaml, isEnabled, isDynamic, addresses }) => {
        const enabled = child(yaml, 'enabled');
        const isMeantOff = !isUp(link) || (enabled.tree && liveStacks(host.links).length > 0);
        return (
          !isEnabled &&
          !isMeantOff &&
          (isDynamic || addresses.length > 0) &&
          violationAt(enabled, `is not true, so ${link.name} gets no address from that section`)
        );
      }),
    ),
  },
  {
    code: 'bad-route',
    source: 'nmstate: MergedRoutes validate',
    fix: 'Name the interface that has the address, and enable that family on it.',
    find: eachRoute((route, { host }) => {
      const { yaml, link: name, destination } = route;
      const at = child(yaml, 'next-hop-interface');
      if (!destination || child(yaml, 'route-type').tree) return undefined;
      if (name === '') return violationAt(at, 'is required');
      if (linkNamed(host, name)?.state === 'absent')
        return violationAt(at, `is ${name}, whose state is absent`);
      return (
        lacksFamily(host, route) &&
        violationAt(at, `is ${name}, which has no IPv${destination.family} enabled`)
      );
    }),
  },
  {
    code: 'bad-nameserver',
    source: 'nmstate: store_dns_config_to_iface',
    fix: 'List only DNS servers of the address families that the host has, and keep each family together.',
    when: ({ host }) => host.list !== 'vsphere',
    find({ host: { nameservers, links, yaml } }) {
      const families = nameservers.map(({ address }) => familyOf(address));
      const enabled = links.flatMap(({ stacks }) => stacks).filter(({ isEnabled }) => isEnabled);
      const servers = child(yaml, 'dns-resolver', 'config', 'server');
      const missing = families.find((family) => !enabled.some((stack) => stack.family === family));
      if (missing)
        return violationAt(
          servers,
          `has an IPv${missing} DNS server, but no interface has IPv${missing} enabled`,
        );
      const familyChanges = families.filter((family, index) => index > 0 && family !== families[index - 1]);
      return familyChanges.length > 1 && violationAt(servers, 'alternates between IPv4 and IPv6');
    },
  },
  {
    code: 'no-address',
    source: 'nmstate: gen_nm_ipv4_setting',
    uncertainty: dhcpMayServeOtherNic,
    fix: 'On one interface, set "state: up". Under its ipv4 or ipv6, set "enabled: true", and add an address or "dhcp: true".',
    when: (context) => context.host.list !== 'vsphere' && configuresMainNic(context),
    find: ({ host }) =>
      !hasAddress(host) && violationAt(host.yaml, 'brings up no interface with an address or with DHCP'),
  },
  {
    code: 'no-such-interface',
    source: 'nmstate: store_route_config',
    survivable: ({ host }) => hasDefaultRoute(host) && 'The host comes up without that route.',
    uncertainty: (context) => !hasDefaultRoute(context.host) && dhcpMayServeOtherNic(context),
    fix: 'Name the interface that has the address.',
    find: eachRoute(
      ({ yaml, link }, { host }) =>
        link !== '' &&
        !linkNamed(host, link) &&
        violationAt(
          child(yaml, 'next-hop-interface'),
          `is ${link}, which is not defined, so nmstate drops the route`,
        ),
    ),
  },
  {
    code: 'no-default-route',
    source: 'assisted-service: hasDefaultRoute',
    uncertainty: (context) =>
      context.host.list === 'vsphere'
        ? 'A router may advertise itself to the machine.'
        : dhcpMayServeOtherNic(context),
    when: (context) => configuresMainNic(context) && hasAddress(context.host),
    find({ host }) {
      if (hasDefaultRoute(host) || defaultRoutes(host).some(({ link }) => !linkNamed(host, link)))
        return undefined;
      const message = `${hostLabel(host)} has no default route through a gateway.`;
      if (host.list === 'vsphere') {
        const gateway = child(host.yaml, 'gateway');
        return textOf(gateway) === '' && { at: gateway.at, message, fix: 'Add gateway.' };
      }
      return {
        at: (defaultRoutes(host)[0]?.yaml ?? child(host.yaml, 'routes')).at,
        message,
        fix: 'Under routes.config, give a route the destination 0.0.0.0/0 or ::/0, a next-hop-address and a next-hop-interface.',
      };
    },
  },
];
