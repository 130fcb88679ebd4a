// What dnsmasq puts in an offer, once the client's range, host and tags are known.
import { isIPv4 } from 'node:net';
import type { Location } from '../../../util/location.js';
import type { Lease } from '../lease.js';
import { firstWord, leaseFrom, OPTION, type Request, type Setting } from '../server-files.js';
import { NEXT_SERVER } from './config.js';
import { dnsPort, domainAt } from './names.js';
import { afterRules, choose, meets, withTags } from './tags.js';
import type { MatchedHost, Segment, Server, Tags } from './types.js';

function ownAddress({ config, addresses }: Server, { network }: Segment, location: Location): Setting {
  for (const directive of config.plain.get('listen-address') ?? []) {
    const address = directive.fields.find((field) => network?.contains(field));
    if (address) return { words: [address], location: directive.location };
  }
  const [only, ...others] = addresses.filter((address) => network?.contains(address));
  if (only && others.length === 0) return { words: [only], location };
  return { what: "dnsmasq's own address, which its file does not give", location };
}

/** `early` are the client's tags without the range's, and an option that those meet comes first. */
function optionsOf(
  server: Server,
  segment: Segment,
  early: Tags,
  tags: Tags,
): (code: number) => Setting | undefined {
  const possible = server.optionsFor(tags).filter((option) => meets(option, tags) !== false);
  return (code) => {
    const all = possible.filter((option) => option.code === code);
    const tagged = all.filter((option) => option.needs.length > 0 && meets(option, early) !== false);
    const option = choose(tagged.length > 0 ? tagged : all, tags);
    if (!option || 'what' in option) return option;
    const { setting } = option;
    if ('what' in setting || !setting.words.includes('0.0.0.0')) return setting;
    const own = ownAddress(server, segment, setting.location);
    if ('what' in own) return own;
    return { ...setting, words: setting.words.flatMap((word) => (word === '0.0.0.0' ? own.words : word)) };
  };
}

function bootOf(
  server: Server,
  request: Request,
  segment: Segment,
  tags: Tags,
  option: (code: number) => Setting | undefined,
): { bootFile?: Setting; nextServer?: Setting } {
  const architecture = request.options.get(OPTION.architecture)?.charCodeAt(1);
  const services = server.config.services.filter(
    (each) => each.architecture === architecture && meets(each, tags) !== false,
  );
  const boot = choose(server.bootsFor(tags), tags);
  const [service] = services;
  if (service && (boot || services.length > 1 || /^\d*$/.test(service.file) || !meets(service, tags))) {
    const uncertainty = { what: 'which entry of the PXE menu is taken', location: service.location };
    return { bootFile: uncertainty, nextServer: uncertainty };
  }
  const chosen = service
    ? { ...service, file: service.file.includes('.') ? service.file : `${service.file}.0` }
    : boot;
  if (chosen && 'what' in chosen) return { bootFile: chosen, nextServer: chosen };
  if (!chosen) {
    const bootFile = option(OPTION.bootFile);
    return {
      bootFile,
      nextServer: bootFile && (option(NEXT_SERVER) ?? ownAddress(server, segment, bootFile.location)),
    };
  }
  const { file, server: name, location } = chosen;
  const bootFile = { words: [file], location };
  if (name === '' || name === '0.0.0.0')
    return { bootFile, nextServer: ownAddress(server, segment, location) };
  return { bootFile, nextServer: isIPv4(name) ? { words: [name], location } : server.lookUp(name, location) };
}

export function offer(
  server: Server,
  request: Request,
  segment: Segment,
  early: Tags,
  host?: MatchedHost,
): Lease {
  const { config } = server;
  const { kind, netmask, location } = segment;
  const tags = afterRules(config, withTags(early, segment.sets));
  const option = optionsOf(server, segment, afterRules(config, early), tags);
  const boot = bootOf(server, request, segment, tags, option);
  if (kind === 'proxy') {
    const other = { what: 'what the other DHCP server gives, beside this proxy', location };
    const answers =
      request.options.has(OPTION.architecture) &&
      (config.services.length > 0 || config.plain.has('pxe-prompt'));
    const rest = {
      address: other,
      prefix: other,
      hostName: other,
      routers: other,
      nameservers: other,
      searchDomains: other,
      ntpServers: other,
    };
    return answers ? leaseFrom({ ...rest, ...boot }, []) : { unresolved: [other] };
  }
  const own = ownAddress(server, segment, location);
  const name = host?.name?.split('.')[0];
  return leaseFrom(
    {
      address: host?.given,
      prefix:
        option(OPTION.netmask) ??
        (netmask ? { words: [netmask], location } : { what: "the netmask of dnsmasq's interface", location }),
      hostName:
        option(OPTION.hostName) ?? (host && name ? { words: [name], location: host.location } : undefined),
      routers: option(OPTION.routers) ?? own,
      nameservers: option(OPTION.nameservers) ?? (dnsPort(config) === 53 ? own : undefined),
      searchDomains:
        option(OPTION.search) ??
        option(OPTION.domain) ??
        domainAt(config, firstWord(host?.given) ?? segment.first),
      ntpServers: option(OPTION.ntpServers),
      menuFile: option(OPTION.menuFile),
      pathPrefix: option(OPTION.pathPrefix),
      ...boot,
    },
    [],
  );
}
