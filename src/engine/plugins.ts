import { dirname, resolve } from 'node:path';
import type { Check } from '../api.js';
import { importFile } from '../input/import-file.js';
import type { AnyCheck } from './any-check.js';
import { describeError, withDeadline } from './deadline.js';
import { guard } from './plugin-guard.js';
import type { Prepared } from './prepare.js';
import type { CheckFinding } from './run-check.js';

const LOAD_MS = 5000;
const ID = /^[a-z][a-z0-9-]*\.[a-z0-9][a-z0-9-]*$/;

/**
 * No plugin may take these ids. Any other built-in id may have been some plugin's first, so a plugin that
 * has it replaces the built-in check. Never add to this list.
 */
const RESERVED_IDS = `
  config.fields config.names config.networks config.machine-network config.address-clash config.proxy
  config.credentials config.trust-bundle config.machines dir.state dns.servers dns.api dns.api-int
  dns.apps dns.wildcard dns.nodes dns.zone lb.api lb.machine-config lb.ingress lb.backends vip.free
  proxy.connect proxy.no-proxy proxy.shell proxy.manifest egress.hosts egress.endpoints registry.mirror
  registry.auth registry.release vsphere.dns vsphere.connect vsphere.login vsphere.esxi vsphere.inventory
  vsphere.privileges vsphere.version bmc.reach nutanix.prism time.clock`
  .trim()
  .split(/\s+/);

export interface Plugins {
  /** The built-in checks that no plugin replaces, then the plugins' own. */
  checks: AnyCheck[];
  /** One for each plugin, or check of one, that cannot be used. */
  errors: CheckFinding[];
}

function whyUnusable(candidate: unknown, taken: AnyCheck[]): string | undefined {
  const { id, run, symptoms = [] } = Object(candidate) as Partial<Check>;
  if (typeof id !== 'string' || typeof run !== 'function')
    return 'its default export must be a check, with an id and a run function, or a list of checks';
  if (!ID.test(id)) return `the id "${id}" must read group.name, in lower case`;
  if (RESERVED_IDS.includes(id) || taken.some((check) => check.id === id))
    return `the id ${id} is already in use`;
  const hasPatterns =
    Array.isArray(symptoms) &&
    symptoms.every((symptom) => symptom?.pattern instanceof RegExp && typeof symptom.cause === 'string');
  return hasPatterns
    ? undefined
    : `each symptom of ${id} needs a regular expression as its pattern, and a cause`;
}

export async function loadPlugins(
  { value, path, locate }: Prepared['settingsFile'],
  builtIn: AnyCheck[],
): Promise<Plugins> {
  const plugins: Plugins = { checks: [], errors: [] };
  for (const [index, name] of (value.plugins ?? []).entries()) {
    const fail = (cause: string): void => {
      const message = `The plugin ${name} cannot be used: ${cause}`;
      plugins.errors.push({
        check: 'plugins.load',
        status: 'error',
        target: name,
        code: 'plugin-unusable',
        message,
        location: locate(`plugins[${index}]`),
      });
    };
    try {
      const file = resolve(dirname(path ?? '.'), name);
      const module = await withDeadline(LOAD_MS, undefined, () => importFile(file));
      const candidates = [module.default].flat();
      if (candidates.length === 0) fail('it exports no check.');
      for (const candidate of candidates) {
        const reason = whyUnusable(candidate, plugins.checks);
        if (reason) fail(`${reason}.`);
        else plugins.checks.push(guard(candidate as Check, name));
      }
    } catch (error) {
      fail(describeError(error).replace(/ imported from .*/s, ''));
    }
  }
  const kept = builtIn.filter(({ id }) => !plugins.checks.some((check) => check.id === id));
  return { ...plugins, checks: [...kept, ...plugins.checks] };
}
