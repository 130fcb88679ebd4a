// The hosts that the installer will use, whichever file lists them.
import type { Context, Location } from '../../../../src/built-in.js';
import { nmStateAt } from '../../../../src/cluster/nodes/host-networks.js';
import { liveAddresses } from '../../../../src/cluster/nodes/nmstate.js';
import type { NetworkConfig } from '../../../../src/config/install-config.js';
import { itemsAt } from '../../../../src/config/paths.js';
import { groupBy } from '../../../../src/util/lists.js';
import { agentReadsMetalHosts, METAL, metalOf } from '../baremetal/metal.js';
import { isAgent } from '../conditions.js';
import type { Maybe, Violation } from '../rules.js';

/** A field of a host. Its text is empty when it is not set. */
export interface Written {
  text: string;
  at: Location;
}

export interface ListedHost {
  name: Written;
  role: Written;
  rootDevice: Written;
  macs: Written[];
  networkConfig?: NetworkConfig;
  /** The static ones that come up at boot. */
  addresses: string[];
}

export interface Listed extends Context {
  hosts: ListedHost[];
  /** The place of the list. */
  hostsAt: Location;
}

export function withHosts(context: Context): Listed {
  const { install, agent } = context;
  const file = isAgent(context) && agent?.value.hosts?.length ? agent : install;
  const field = (text: string | undefined, path: string): Written => ({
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
  const listed = isAgent(context) && !agentReadsMetalHosts(context) ? [] : metalOf(context).hosts;
  const hosts = itemsAt(listed, `${METAL}.hosts`).map(([host, path]) => ({
    name: field(host.name, `${path}.name`),
    role: field(host.role, `${path}.role`),
    rootDevice: field(host.rootDeviceHints?.deviceName, `${path}.rootDeviceHints.deviceName`),
    macs: [field(host.bootMACAddress, `${path}.bootMACAddress`)],
    networkConfig: host.networkConfig,
    addresses: addressesAt(path),
  }));
  return { ...context, hosts, hostsAt: install.locate(`${METAL}.hosts`) };
}

export function isInAgentConfig({ hostsAt }: Listed): boolean {
  return hostsAt.path === 'hosts';
}

/** The complaint completes a sentence that begins with the field's path. */
function findingAt(at: Location, complaint: string): Violation {
  const file = at.path.startsWith('hosts') ? 'In agent-config.yaml, ' : '';
  return { at, message: `${file}${at.path} ${complaint}.` };
}

/** Judges one field of every host, where it is set. */
export function eachSet(
  key: 'name' | 'role' | 'rootDevice' | 'macs',
  judge: (text: string, host: ListedHost) => Maybe<string>,
): (context: Listed) => Violation[] {
  return ({ hosts }) =>
    hosts.flatMap((host) =>
      [host[key]].flat().flatMap(({ text, at }) => {
        const complaint = text && judge(text, host);
        return complaint ? findingAt(at, complaint) : [];
      }),
    );
}

/** Each field that says what an earlier one said. */
export function repeats(fields: Written[], spelling = (text: string): string => text): Violation[] {
  const set = fields.filter(({ text }) => text !== '');
  return [...groupBy(set, ({ text }) => spelling(text)).values()].flatMap(([first, ...others]) =>
    others.map(({ at }) => findingAt(at, `is the same as ${first.at.path}`)),
  );
}
