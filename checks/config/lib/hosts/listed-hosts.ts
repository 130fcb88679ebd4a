// The hosts that the installer will use, whichever file lists them.
import type { Context, Location } from '../../../../src/built-in.js';
import { nmStateAt } from '../../../../src/cluster/nodes/host-networks.js';
import { liveAddresses } from '../../../../src/cluster/nodes/nmstate.js';
import type { NetworkConfig } from '../../../../src/config/keys/files.js';
import { itemsAt } from '../../../../src/config/paths.js';
import { groupBy } from '../../../../src/util/lists.js';
import { agentReadsBaremetalHosts, BAREMETAL, baremetalOf } from '../baremetal/common.js';
import { isAgent } from '../conditions.js';
import type { Maybe, Violation } from '../rules.js';

/** A field of a host. Its text is empty when it is not set. */
interface HostField {
  text: string;
  at: Location;
}

export interface ListedHost {
  name: HostField;
  role: HostField;
  rootDevice: HostField;
  macs: HostField[];
  networkConfig?: NetworkConfig;
  /** The static addresses that come up at boot. */
  addresses: string[];
}

export interface HostListContext extends Context {
  hosts: ListedHost[];
  /** Where the list of hosts is written. */
  hostsAt: Location;
}

export function withHosts(context: Context): HostListContext {
  const { install, agent } = context;
  const file = isAgent(context) && agent?.value.hosts?.length ? agent : install;
  const field = (text: string | undefined, path: string): HostField => ({
    text: text ?? '',
    at: file.locate(path),
  });
  const addressesAt = (path: string): string[] =>
    liveAddresses(nmStateAt(file, path).links).map(({ address }) => address);
  if (file === agent) {
    const hosts = itemsAt(agent.value.hosts, 'hosts').map(([host, path]) => ({
      name: field(host.hostname, `${path}.hostname`),
      role: field(host.role, `${path}.role`),
      rootDevice: field(host.rootDeviceHints?.deviceName, `${path}.rootDeviceHints.deviceName`),
      macs: itemsAt(host.interfaces, `${path}.interfaces`).map(([{ macAddress }, at]) =>
        field(macAddress, `${at}.macAddress`),
      ),
      networkConfig: host.networkConfig,
      addresses: addressesAt(path),
    }));
    return { ...context, hosts, hostsAt: agent.locate('hosts') };
  }
  const listed = isAgent(context) && !agentReadsBaremetalHosts(context) ? [] : baremetalOf(context).hosts;
  const hosts = itemsAt(listed, `${BAREMETAL}.hosts`).map(([host, path]) => ({
    name: field(host.name, `${path}.name`),
    role: field(host.role, `${path}.role`),
    rootDevice: field(host.rootDeviceHints?.deviceName, `${path}.rootDeviceHints.deviceName`),
    macs: [field(host.bootMACAddress, `${path}.bootMACAddress`)],
    networkConfig: host.networkConfig,
    addresses: addressesAt(path),
  }));
  return { ...context, hosts, hostsAt: install.locate(`${BAREMETAL}.hosts`) };
}

export function isInAgentConfig({ hostsAt }: HostListContext): boolean {
  return hostsAt.path === 'hosts';
}

/** `problem` ends a sentence that begins with the field's path. */
function violationAt(at: Location, problem: string): Violation {
  const file = at.path.startsWith('hosts') ? 'In agent-config.yaml, ' : '';
  return { at, message: `${file}${at.path} ${problem}.` };
}

/** Tests one field of every host, where it is set. */
export function eachHostField(
  key: 'name' | 'role' | 'rootDevice' | 'macs',
  test: (text: string, host: ListedHost) => Maybe<string>,
): (context: HostListContext) => Violation[] {
  return ({ hosts }) =>
    hosts.flatMap((host) =>
      [host[key]].flat().flatMap(({ text, at }) => {
        const problem = text && test(text, host);
        return problem ? violationAt(at, problem) : [];
      }),
    );
}

/** Finds each field that has the same text as an earlier one, after `normalize`. */
export function repeatedFields(fields: HostField[], normalize = (text: string): string => text): Violation[] {
  const set = fields.filter(({ text }) => text !== '');
  return [...groupBy(set, ({ text }) => normalize(text)).values()].flatMap(([first, ...others]) =>
    others.map(({ at }) => violationAt(at, `is the same as ${first.at.path}`)),
  );
}
