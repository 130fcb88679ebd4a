import type { Settings } from '../config/settings.js';
import type { Shaped } from '../config/shape.js';
import { canonicalAddress, parseEndpoint, parseHost } from '../util/addresses.js';
import type { Located } from '../util/location.js';
import { canonicalMac } from '../util/macs.js';
import { dnsName, hostName } from '../util/names.js';
import { fileError } from './yaml-tree.js';

const strings = ['string'] as const;

export const SETTINGS = {
  $schema: 'string',
  nameservers: strings,
  searchDomains: strings,
  ntpServers: strings,
  method: 'string',
  openshiftVersion: 'string',
  releaseImage: 'string',
  nodes: [{ name: 'string', address: 'string', role: 'string', mac: 'string' }],
  siteFiles: { haproxy: 'string', dhcpd: 'string', dnsmasq: 'string' },
  allow: strings,
  bootUrls: strings,
  loadBalancer: { api: strings, ingress: strings, whenEmpty: 'string' },
  endpoints: [{ url: 'string', why: 'string', status: 'int' }],
  require: strings,
  plugins: strings,
  waivers: [{ check: 'string', target: 'string', reason: 'string', expires: 'string' }],
} as const;

/** What a value must be, and its normal form if it is that. */
type Rule<T> = [expected: string, normalise: (text: string) => T | undefined];

function oneOf<T extends string>(...choices: T[]): Rule<T> {
  return [
    choices.length > 1 ? `one of ${choices.join(', ')}` : choices.join(),
    (text) => choices.find((choice) => choice === text.toLowerCase()),
  ];
}

function isEndpoint(text: string): boolean {
  const url = URL.parse(text);
  if (!url || url.username || url.password || !parseHost(url.host, 443)) return false;
  return /^https?:$/.test(url.protocol) || (url.protocol === 'tcp:' && url.port !== '');
}

const ADDRESS: Rule<string> = ['an IP address', canonicalAddress];
const NAME: Rule<string> = ['a DNS name', dnsName];
const HOST: Rule<string> = ['a name or an address', hostName];
const TEXT: Rule<string> = ['given', (text) => text.trim() || undefined];
const NAMESERVER: Rule<string> = ['IP or IP:PORT', (text) => parseEndpoint(text, 53) && text];
const ENDPOINT: Rule<string> = [
  'an https://, http:// or tcp://HOST:PORT URL without credentials',
  (text) => (isEndpoint(text) ? text : undefined),
];
const BOOT_URL: Rule<string> = [
  'an http:// or https:// URL without credentials',
  (text) => (isEndpoint(text) && /^https?:/i.test(text) ? text : undefined),
];
const MAC: Rule<string> = ['a MAC address such as 00:00:5e:00:53:01', canonicalMac];
export const ALLOWED = oneOf('dhcp', 'bmc-login');
const DAY: Rule<string> = [
  'a date such as 2027-03-01',
  (text) => (new Date(`${text}T00:00Z`).toJSON()?.slice(0, 10) === text ? text : undefined),
];
export const VERSION: Rule<string> = [
  'X.Y, such as "4.18"',
  (text) => /^v?(\d+\.\d+)(\.\d.*)?$/.exec(text)?.[1],
];

/** Throws at the first value that is not as it must be. */
export function toSettings({ value, locate }: Located<Shaped<typeof SETTINGS>>): Settings {
  const refuse = (path: string, expected: string): never => {
    throw fileError(locate(path).file, locate(path).line, `${path} must be ${expected}.`);
  };
  const need = <T>(text: string | undefined, path: string, [expected, normalise]: Rule<T>): T =>
    normalise(text ?? '') ?? refuse(path, expected);
  const maybe = <T>(text: string | undefined, path: string, rule: Rule<T>): T | undefined =>
    text === undefined ? undefined : need(text, path, rule);
  const each = <T>(texts: string[] | undefined, path: string, rule: Rule<T>): T[] | undefined =>
    texts?.map((text, index) => need(text, `${path}[${index}]`, rule));
  const { loadBalancer, siteFiles } = value;
  return {
    nameservers: each(value.nameservers, 'nameservers', NAMESERVER),
    searchDomains: each(value.searchDomains, 'searchDomains', NAME),
    ntpServers: each(value.ntpServers, 'ntpServers', HOST),
    method: maybe(value.method, 'method', oneOf('upi', 'ipi', 'agent')),
    openshiftVersion: maybe(value.openshiftVersion, 'openshiftVersion', VERSION),
    releaseImage: maybe(value.releaseImage, 'releaseImage', TEXT),
    nodes: value.nodes?.map(({ name, address, role, mac }, index) => {
      if (name === undefined && address === undefined)
        refuse(`nodes[${index}]`, 'given a name or an address');
      return {
        name: maybe(name, `nodes[${index}].name`, NAME),
        address: maybe(address, `nodes[${index}].address`, ADDRESS),
        role: maybe(role, `nodes[${index}].role`, oneOf('bootstrap', 'master', 'worker')),
        mac: maybe(mac, `nodes[${index}].mac`, MAC),
      };
    }),
    siteFiles: siteFiles && {
      haproxy: maybe(siteFiles.haproxy, 'siteFiles.haproxy', TEXT),
      dhcpd: maybe(siteFiles.dhcpd, 'siteFiles.dhcpd', TEXT),
      dnsmasq: maybe(siteFiles.dnsmasq, 'siteFiles.dnsmasq', TEXT),
    },
    allow: each(value.allow, 'allow', ALLOWED),
    bootUrls: each(value.bootUrls, 'bootUrls', BOOT_URL),
    loadBalancer: loadBalancer && {
      api: each(loadBalancer.api, 'loadBalancer.api', ADDRESS),
      ingress: each(loadBalancer.ingress, 'loadBalancer.ingress', ADDRESS),
      whenEmpty: maybe(loadBalancer.whenEmpty, 'loadBalancer.whenEmpty', oneOf('accepts', 'refuses')),
    },
    endpoints: value.endpoints?.map(({ url, why, status }, index) => {
      if (status !== undefined && (status < 200 || status > 599 || /^tcp:/i.test(url ?? '')))
        refuse(
          `endpoints[${index}].status`,
          'an HTTP status from 200 to 599, beside an https:// or http:// URL',
        );
      return { url: need(url, `endpoints[${index}].url`, ENDPOINT), why, status };
    }),
    require: each(value.require, 'require', TEXT),
    plugins: each(value.plugins, 'plugins', TEXT),
    waivers: value.waivers?.map(({ check, target, reason, expires }, index) => ({
      check: need(check, `waivers[${index}].check`, TEXT),
      target: maybe(target, `waivers[${index}].target`, TEXT),
      reason: need(reason, `waivers[${index}].reason`, TEXT),
      expires: maybe(expires, `waivers[${index}].expires`, DAY),
    })),
  };
}
