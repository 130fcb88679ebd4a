// Stands in for `create ignition-configs` of 4.18, which drops unknown keys. It knows only the sites' own fields.
import { X509Certificate } from 'node:crypto';
import { isIPv4 } from 'node:net';
import { parse } from 'yaml';
import { Stop } from './stop.js';

const NAME = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;
const REPOSITORY = /^[a-z0-9.-]+(:\d+)?(\/[a-z0-9._-]+)*$/;

function need(holds, what) {
  if (!holds) throw new Error(`${what} is not valid`);
}

function rangeOf(cidr) {
  const [address, prefix] = cidr.split('/');
  need(isIPv4(address) && /^[1-9]\d?$/.test(prefix) && prefix <= 32, cidr);
  const first = address.split('.').reduce((sum, part) => sum * 256 + Number(part), 0);
  const size = 2 ** (32 - prefix);
  need(first % size === 0, cidr);
  return { cidr, first, size, prefix: Number(prefix) };
}

function networksOf({ machineNetwork, clusterNetwork, serviceNetwork }) {
  const pods = clusterNetwork ?? [{ cidr: '10.128.0.0/14', hostPrefix: 23 }];
  for (const { cidr, hostPrefix } of pods) need(hostPrefix >= rangeOf(cidr).prefix, 'hostPrefix');
  const services = serviceNetwork ?? ['172.30.0.0/16'];
  need(services.length === 1, 'serviceNetwork');
  const listed = [...(machineNetwork ?? [{ cidr: '10.0.0.0/16' }]), ...pods].map(({ cidr }) => cidr);
  const ranges = [...listed, ...services].map(rangeOf).toSorted((a, b) => a.first - b.first);
  ranges.slice(1).forEach(({ cidr, first }, at) => need(first >= ranges[at].first + ranges[at].size, cidr));
  return { cidrs: ranges.map(({ cidr }) => cidr), addressesForPods: 2 ** (32 - pods[0].hostPrefix) };
}

function proxyEnvironment(proxy, domain, cidrs) {
  if (!proxy) return {};
  const { httpProxy, httpsProxy, noProxy } = proxy;
  need(httpProxy ?? httpsProxy, 'proxy');
  need(/^http:/.test(httpProxy ?? 'http:') && /^https?:/.test(httpsProxy ?? 'http:'), 'a proxy URL');
  const exempt = ['localhost', `api-int.${domain}`, ...cidrs, ...(noProxy ? [noProxy] : [])];
  return { http_proxy: httpProxy, https_proxy: httpsProxy, no_proxy: exempt.join() };
}

function trustOf({ additionalTrustBundle: bundle = '', additionalTrustBundlePolicy: policy = 'Always' }) {
  need(['Always', 'Proxyonly'].includes(policy), 'additionalTrustBundlePolicy');
  if (!bundle) return '';
  need(/^-----BEGIN (\w+)-----\n[^-]+-----END \1-----\n$/m.test(bundle), 'additionalTrustBundle');
  need(bundle.match(/-----END/g).length === 1, 'additionalTrustBundle');
  return new X509Certificate(Buffer.from(/\n([^-]+)-----END/.exec(bundle)[1], 'base64')).toString();
}

function read(text) {
  const config = parse(text, { logLevel: 'error' });
  const { apiVersion, metadata, baseDomain, platform, pullSecret, controlPlane, compute } = config;
  need(apiVersion === 'v1', 'apiVersion');
  need(NAME.test(metadata?.name ?? '') && NAME.test(baseDomain ?? ''), "the cluster's name");
  need(platform?.none, 'platform');
  const logins = Object.values(JSON.parse(pullSecret).auths ?? {});
  need(logins.length > 0 && logins.every((login) => 'auth' in login), 'pullSecret');
  const pools = compute ?? [{ name: 'worker' }];
  need(pools.length === 1 && pools[0].name === 'worker', 'compute');
  const mirrors = config.imageDigestSources ?? [];
  for (const each of mirrors)
    for (const name of [each.source ?? '', ...(each.mirrors ?? [])]) need(REPOSITORY.test(name), name);
  const domain = `${metadata.name}.${baseDomain}`;
  const { cidrs, addressesForPods } = networksOf(config.networking ?? {});
  return {
    domain,
    pullSecret,
    mirrors,
    addressesForPods,
    masters: controlPlane?.replicas ?? 3,
    mastersSchedulable: pools[0].replicas === 0,
    env: proxyEnvironment(config.proxy, domain, cidrs),
    trust: trustOf(config),
  };
}

/** A value of the wrong type throws here, as it does in the installer. */
export function readConfig(text) {
  try {
    return read(text);
  } catch (error) {
    throw new Stop('create ignition-configs', error.message.split('\n')[0]);
  }
}
