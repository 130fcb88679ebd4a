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

export interface HostContext extends Context {
  host: ConfiguredHost;
  /** What nmstate cannot read, each with its code. */
  faults: Violation[];
}

export type HostRule = Rule<HostContext>;

/** The complaint completes a sentence that begins with the path. */
export function violationAt({ at }: YamlNode, complaint: string): Violation {
  return { at, message: `${at.path} ${complaint}.` };
}

export function eachLink(
  judge: (link: Link, host: ConfiguredHost) => Maybe<Violation> | Maybe<Violation>[],
): HostRule['find'] {
  return ({ host }) =>
    host.links.filter(({ state }) => state !== 'absent').flatMap((link) => judge(link, host));
}

export function hostLabel({ name, location }: Pick<ConfiguredHost, 'name' | 'location'>): string {
  return name || location.path;
}

export function eachRoute(
  judge: (route: StaticRoute, context: HostContext) => Maybe<Violation>,
): HostRule['find'] {
  return (context) => context.host.routes.map((route) => judge(route, context));
}

export function configuresMainNic({ host, cluster }: HostContext): boolean {
  return !leavesMainNicAlone(host, cluster.networks.machine);
}

export function hasAddress({ links }: ConfiguredHost): boolean {
  return liveAddresses(links).length > 0 || mayAutoConfigure(links);
}
