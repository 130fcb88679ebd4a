// What dnsmasq puts in an offer, once the client's range, host and tags are known.
import { isIPv4 } from 'node:net';
import type { Location } from '../../../util/location.js';
import type { Unresolved } from '../../site-files.js';
import type { Lease } from '../lease.js';
import { OPTION } from '../options.js';
import { firstWord, leaseFromSettings, type Request, type Setting } from '../server-files.js';
import { NEXT_SERVER } from './config.js';
import { dnsPort, domainAt } from './names.js';
import { applyTagRules, chooseByTags, tagsMatch, withTags } from './tags.js';
import type { BootDirective, ResolvedHost, RangeOnNetwork, DnsmasqServer, Tags } from './types.js';

type OptionLookUp = (code: number) => Setting | undefined;
type BootSettings = { bootFile?: Setting; nextServer?: Setting };

/** dnsmasq's own address on the range's network, which is its default for several options. */
function ownAddress(
  { config, addresses }: DnsmasqServer,
  { network }: RangeOnNetwork,
  location: Location,
): Setting {
  for (const directive of config.otherDirectives.get('listen-address') ?? []) {
    const address = directive.fields.find((field) => network?.contains(field));
    if (address) return { words: [address], location: directive.location };
  }
  const [only, ...others] = addresses.filter((address) => network?.contains(address));
  if (only && others.length === 0) return { words: [only], location };
  return { what: "dnsmasq's own address, which its file does not give", location };
}

/** `hostTags` are the client's tags without the range's, and an option that matches them wins. In an option, 0.0.0.0 means dnsmasq itself. */
function optionsOf(server: DnsmasqServer, range: RangeOnNetwork, hostTags: Tags, tags: Tags): OptionLookUp {
  const possible = server.optionsFor(tags).filter((option) => tagsMatch(option, tags) !== false);
  return (code) => {
    const all = possible.filter((option) => option.code === code);
    const tagged = all.filter((option) => option.needs.length > 0 && tagsMatch(option, hostTags) !== false);
    const option = chooseByTags(tagged.length > 0 ? tagged : all, tags);
    if (!option || 'what' in option) return option;
    const { setting } = option;
    if ('what' in setting || !setting.words.includes('0.0.0.0')) return setting;
    const own = ownAddress(server, range, setting.location);
    if ('what' in own) return own;
    return { ...setting, words: setting.words.flatMap((word) => (word === '0.0.0.0' ? own.words : word)) };
  };
}

/** The `pxe-service` or the `dhcp-boot` that the client gets. A PXE menu is predicted only if it leaves no choice. */
function bootDirectiveFor(
  server: DnsmasqServer,
  request: Request,
  tags: Tags,
): BootDirective | Unresolved | undefined {
  const architecture = request.options.get(OPTION.architecture)?.charCodeAt(1);
  const [service, ...otherServices] = server.config.services.filter(
    (each) => each.architecture === architecture && tagsMatch(each, tags) !== false,
  );
  const boot = chooseByTags(server.bootsFor(tags), tags);
  if (!service) return boot;
  const namesNoFile = /^\d*$/.test(service.file);
  if (boot || otherServices.length > 0 || namesNoFile || !tagsMatch(service, tags))
    return { what: 'which entry of the PXE menu is taken', location: service.location };
  return { ...service, file: service.file.includes('.') ? service.file : `${service.file}.0` };
}

function bootSettings(
  server: DnsmasqServer,
  range: RangeOnNetwork,
  entry: BootDirective | Unresolved | undefined,
  option: OptionLookUp,
): BootSettings {
  if (!entry) {
    const bootFile = option(OPTION.bootFile);
    return {
      bootFile,
      nextServer: bootFile && (option(NEXT_SERVER) ?? ownAddress(server, range, bootFile.location)),
    };
  }
  if ('what' in entry) return { bootFile: entry, nextServer: entry };
  const { file, server: name, location } = entry;
  const bootFile = { words: [file], location };
  if (name === '' || name === '0.0.0.0') return { bootFile, nextServer: ownAddress(server, range, location) };
  return { bootFile, nextServer: isIPv4(name) ? { words: [name], location } : server.lookUp(name, location) };
}

/** As a proxy, dnsmasq answers only PXE firmware, and gives only the boot settings. */
function proxyOffer(
  { config }: DnsmasqServer,
  request: Request,
  location: Location,
  boot: BootSettings,
): Lease {
  const unknown = { what: 'what the other DHCP server gives, beside this proxy', location };
  const hasPxeMenu = config.services.length > 0 || config.otherDirectives.has('pxe-prompt');
  if (!request.options.has(OPTION.architecture) || !hasPxeMenu) return { unresolved: [unknown] };
  const fromOtherServer = {
    address: unknown,
    prefix: unknown,
    hostName: unknown,
    routers: unknown,
    nameservers: unknown,
    searchDomains: unknown,
    ntpServers: unknown,
  };
  return leaseFromSettings({ ...fromOtherServer, ...boot }, []);
}

function netmaskOf({ netmask, location }: RangeOnNetwork): Setting {
  return netmask ? { words: [netmask], location } : { what: "the netmask of dnsmasq's interface", location };
}

function hostNameOf(host?: ResolvedHost): Setting | undefined {
  const name = host?.name?.split('.')[0];
  return host && name ? { words: [name], location: host.location } : undefined;
}

/** An empty router option takes dnsmasq's own address away. */
function routersOf(option: OptionLookUp, own: Setting): Setting {
  const routers = option(OPTION.routers);
  return routers && firstWord(routers) ? routers : (option(OPTION.routes) ?? routers ?? own);
}

export function offerFromRange(
  server: DnsmasqServer,
  request: Request,
  range: RangeOnNetwork,
  hostTags: Tags,
  host?: ResolvedHost,
): Lease {
  const { config } = server;
  const tags = applyTagRules(config, withTags(hostTags, range.sets));
  const option = optionsOf(server, range, applyTagRules(config, hostTags), tags);
  const entry = bootDirectiveFor(server, request, tags);
  const boot = bootSettings(server, range, entry, option);
  if (range.kind === 'proxy') return proxyOffer(server, request, range.location, boot);
  const own = ownAddress(server, range, range.location);
  const address = host?.fixedAddress;
  const lease = leaseFromSettings(
    {
      address,
      prefix: option(OPTION.netmask) ?? netmaskOf(range),
      hostName: option(OPTION.hostName) ?? hostNameOf(host),
      routers: routersOf(option, own),
      nameservers: option(OPTION.nameservers) ?? (dnsPort(config) === 53 ? own : undefined),
      searchDomains:
        option(OPTION.search) ?? option(OPTION.domain) ?? domainAt(config, firstWord(address) ?? range.first),
      ntpServers: option(OPTION.ntpServers),
      mtu: option(OPTION.mtu),
      menuFile: option(OPTION.menuFile),
      pathPrefix: option(OPTION.pathPrefix),
      ...boot,
    },
    [],
  );
  // dnsmasq moves the name of a dhcp-boot into option 67, which firmware asks for. It leaves a pxe-service's.
  const fillsField = entry && ('architecture' in entry || config.otherDirectives.has('dhcp-no-override'));
  if (lease.bootFile && !fillsField) lease.bootFile.isOnlyInOption = true;
  return lease;
}
