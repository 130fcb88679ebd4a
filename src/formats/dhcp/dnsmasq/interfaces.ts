// On which interfaces dnsmasq serves DHCP, as iface_check in its src/network.c decides.
import { leadsToSelf } from '../../../util/addresses.js';
import type { Location } from '../../../util/location.js';
import type { Nic } from '../lease.js';
import type { Directive } from './lines.js';
import type { DnsmasqConfig } from './types.js';

const names =
  (name: string) =>
  ({ fields }: Directive): boolean =>
    fields.some((field) => (field.endsWith('*') ? name.startsWith(field.slice(0, -1)) : field === name));

export function lineThatExcludes(config: DnsmasqConfig, nic?: Nic): Location | undefined {
  const all = (...keywords: string[]): Directive[] =>
    keywords.flatMap((keyword) => config.otherDirectives.get(keyword) ?? []);
  if (all('bridge-interface').length > 0) return undefined;
  const listed = all('interface', 'listen-address');
  const isByAddress = all('listen-address')
    .flatMap(({ fields }) => fields)
    .some((address) => (nic ? nic.addresses.includes(address) : !leadsToSelf(address)));
  const excluding = (name: string): Directive | undefined =>
    all('no-dhcp-interface', 'no-dhcpv4-interface', ...(isByAddress ? [] : ['except-interface'])).find(
      names(name),
    );
  if (nic)
    return (excluding(nic.name) ?? (isByAddress || listed.some(names(nic.name)) ? undefined : listed[0]))
      ?.location;
  const lines = all('interface')
    .flatMap(({ fields }) => fields)
    .filter((name) => name !== 'lo')
    .map(excluding);
  return isByAddress || lines.includes(undefined) ? undefined : (lines[0] ?? listed[0])?.location;
}
