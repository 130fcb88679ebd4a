import { defineBuiltIn, type Cause, type Cluster } from '../../src/built-in.js';
import { correctedNoProxyLine, isAcceptedEntry } from '../../src/cluster/proxy/no-proxy-line.js';
import { canonicalAddress, parseRange } from '../../src/util/addresses.js';
import { orPass } from '../shared/findings.js';
import { proxyTarget } from '../shared/requests.js';
import { list, step } from '../shared/words.js';
import { eachText } from './lib/finders.js';
import { applyRules, codesOf, type Maybe, type Row, type Rule, type Violation } from './lib/rules.js';

const BEGINNINGS = { http: 'http://', https: 'http:// or https://' };

function badUrl({ config, proxy }: Cluster, scheme: 'http' | 'https'): Violation | undefined {
  const field = `${scheme}Proxy` as const;
  const [text, server] = [config.proxy?.[field], proxy?.[scheme]];
  if (!text || (server && (scheme === 'https' || server.scheme === 'http'))) return undefined;
  const hasLogin = text.includes('@');
  // Only what follows the last @ is ever shown, and only if it looks like a host.
  const authority = text.replace(/^.*@|^\w+:\/\//s, '').trim();
  const [, host, port] = /^([\w.-]+|\[[\da-f:]+\])(?::(\d{1,5}))?\/?$/i.exec(authority) ?? [];
  const isAuthoritySound = host !== undefined && Number(port ?? 1) >= 1 && Number(port ?? 1) <= 65535;

  let complaint = 'needs a host, and a port from 1 to 65535';
  if (server || !/^https?:\/\//i.test(text)) complaint = `must begin with ${BEGINNINGS[scheme]}`;
  else if (isAuthoritySound && hasLogin)
    complaint =
      'has a character in its user name or password that must be percent-encoded, such as # ? / \\ ^ % or a space';

  const login = hasLogin ? '<user>:<password>@' : '';
  const shown = isAuthoritySound ? authority.replace(/\/$/, '') : `${host ?? '<host>'}:<port>`;
  return {
    at: `proxy.${field}`,
    message: `${field} ${complaint}.`,
    fix: step('Under proxy, write:', `${field}: http://${login}${shown}`),
  };
}

/** config.address-clash holds the proxy against the pod and service ranges. */
function inJoinRange({ config, proxy }: Cluster, scheme: 'http' | 'https'): Maybe<Violation> {
  const address = canonicalAddress(proxy?.[scheme]?.host ?? '');
  const join = parseRange(config.networking?.ovnKubernetesConfig?.ipv4?.internalJoinSubnet ?? '');
  if (!address || !join?.contains(address)) return undefined;
  return {
    at: `proxy.${scheme}Proxy`,
    message: `The proxy ${address} lies in internalJoinSubnet, ${join.cidr}.`,
  };
}

function shownEntry(entry: string): string {
  return entry === '' ? 'an empty entry' : `"${entry.replace(/^.*@/s, '').slice(0, 60)}"`;
}

function unsetProxyRule(unset: 'httpProxy' | 'httpsProxy', traffic: string): Rule {
  return {
    code: 'one-proxy',
    source: 'go: httpproxy.Config',
    severity: 'warn',
    consequence: `${traffic} goes direct.`,
    fix: `Set ${unset} too, usually to the same URL.`,
    when: ({ cluster: { config } }) => Boolean(config.proxy?.httpProxy || config.proxy?.httpsProxy),
    find: ({ cluster }) =>
      !cluster.config.proxy?.[unset] && {
        at: `proxy.${unset}`,
        message: `${unset} is not set, and the other does not stand in for it.`,
      },
  };
}

const RULES: Row[] = [
  {
    code: 'no-proxy-url',
    source: 'installer: validateProxy',
    fix: 'Add one, or remove the block.',
    find: ({ cluster }) =>
      !cluster.proxy && { at: 'proxy', message: 'A proxy block needs httpProxy or httpsProxy.' },
  },
  {
    code: 'bad-url',
    source: 'installer: validateURI',
    find: ({ cluster }) => [badUrl(cluster, 'http'), badUrl(cluster, 'https')],
  },
  {
    code: 'never-matches',
    source: 'go: httpproxy.Config',
    severity: 'warn',
    consequence: 'Those addresses go through the proxy.',
    fix: 'Write a CIDR.',
    find: eachText('proxy.noProxy', (noProxy) => {
      const partial = noProxy
        .split(',')
        .filter((entry) => /^[\d.]+$/.test(entry) && !canonicalAddress(entry));
      return (
        partial.length > 0 && { message: `${list(partial)} is read as a domain, and matches no address.` }
      );
    }),
  },
  {
    code: 'bad-no-proxy',
    source: 'installer: validateProxy',
    find: eachText('proxy.noProxy', (noProxy) => {
      const rejected = noProxy
        .split(',')
        .filter((entry) => entry.includes(' ') || !isAcceptedEntry(entry.trim()));
      if (noProxy === '*' || rejected.length === 0) return undefined;
      return {
        message: `noProxy takes lower-case domains, addresses and CIDRs, with commas and no spaces, wildcards or ports. The installer rejects ${list(rejected.map(shownEntry))}.`,
        fix: step('Under proxy, write:', correctedNoProxyLine(noProxy)),
      };
    }),
  },
  {
    code: 'in-join-range',
    source: 'installer: validateIPProxy',
    releases: { from: '4.18' },
    fix: 'Move that range to addresses that the site does not use.',
    find: ({ cluster }) => inJoinRange(cluster, 'https') || inJoinRange(cluster, 'http'),
  },
  {
    code: 'two-schemes',
    source: 'go: http.Transport',
    severity: 'inconclusive',
    consequence:
      'The nodes speak TLS to that port for HTTPS, and a plain proxy there fails every image pull.',
    fix: 'Begin httpsProxy with http:// too, unless the proxy itself speaks TLS. The scheme is that of the proxy, not of the traffic.',
    when: ({ cluster }) => cluster.config.proxy?.noProxy !== '*',
    find({ cluster }) {
      const { http, https } = cluster.proxy ?? {};
      if (http?.scheme !== 'http' || https?.scheme !== 'https') return undefined;
      const dependsOn: Cause[] = [{ check: 'proxy.connect', target: proxyTarget(https) }];
      const message = `Port ${http.port} of ${http.host} is given as both http and https, and few proxies take both on one port.`;
      return (
        http.host === https.host &&
        http.port === https.port && { at: 'proxy.httpsProxy', message, dependsOn, settledBy: 'proxy.connect' }
      );
    },
  },
  unsetProxyRule('httpsProxy', 'HTTPS, image pulls included,'),
  unsetProxyRule('httpProxy', 'Plain HTTP'),
];

export default defineBuiltIn({
  id: 'config.proxy',
  title: 'The proxy block is one that the installer and the network operator accept',
  consequence: 'The installer refuses the file, or the network operator turns degraded.',
  offline: true,
  misreadCodes: ['bad-url'],
  codes: codesOf(RULES),
  explain: {
    does: 'Applies the rules for the two proxy URLs and for each noProxy entry. Warns when only one of the two proxies is set, since neither stands in for the other. One port given as both http and https is inconclusive until proxy.connect passes.',
    fix: 'Use the corrected line that the report prints.',
    waive: 'When you mean the other scheme to go direct, or the proxy takes both on one port.',
  },
  skip: ({ cluster }) => (cluster.config.proxy ? undefined : 'The config sets no proxy.'),
  run: (context) =>
    orPass(applyRules(RULES, context), 'proxy', 'The URLs and the noProxy entries are well formed.'),
});
