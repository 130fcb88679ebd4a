// What the rules of config.nmstate for a single host share.
import type { Context } from '../../../../src/built-in.js';
import { leavesMainNicAlone, type ConfiguredHost } from '../../../../src/cluster/nodes/host-networks.js';
import {
  liveAddresses,
  mayAutoConfigure,
  type Link,
  type StaticRoute,
} from '../../../../src/cluster/nodes/nmstate.js';
import type { YamlNode } from '../../../../src/config/yaml-node.js';
import type { Maybe, Rule, Violation } from '../rules.js';

export interface SchemaViolation extends Violation {
  code: 'bad-key' | 'bad-value' | 'missing';
}

export interface HostContext extends Context {
  host: ConfiguredHost;
  /** What nmstate cannot read in the host's networkConfig. */
  schemaViolations: SchemaViolation[];
}

export type HostRule = Rule<HostContext>;

/** `problem` ends a sentence that begins with the path. */
export function violationAt({ at }: YamlNode, problem: string): Violation {
  return { at, message: `${at.path} ${problem}.` };
}

/** Tests each interface, except those that the config removes. */
export function eachLink(
  test: (link: Link, host: ConfiguredHost) => Maybe<Violation> | Maybe<Violation>[],
): HostRule['find'] {
  return ({ host }) =>
    host.links.filter(({ state }) => state !== 'absent').flatMap((link) => test(link, host));
}

export function hostLabel({ name, location }: Pick<ConfiguredHost, 'name' | 'location'>): string {
  return name || location.path;
}

export function eachRoute(
  test: (route: StaticRoute, context: HostContext) => Maybe<Violation>,
): HostRule['find'] {
  return (context) => context.host.routes.map((route) => test(route, context));
}

export function configuresMainNic({ host, cluster }: HostContext): boolean {
  return !leavesMainNicAlone(host, cluster.networks.machine);
}

export function hasAddress({ links }: ConfiguredHost): boolean {
  return liveAddresses(links).length > 0 || mayAutoConfigure(links);
}
