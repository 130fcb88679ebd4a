import { isIP } from 'node:net';
import { defineBuiltIn, type Cluster } from '../../src/built-in.js';
import { configFindings, type ConfigFindings } from './lib/config-findings.js';
import { correctedNoProxyLine, isAcceptedEntry } from '../../src/model/no-proxy-line.js';
import { list, step } from '../shared/words.js';

function judgeUrl({ config, proxy }: Cluster, scheme: 'http' | 'https', { fail }: ConfigFindings): void {
  const field = `${scheme}Proxy` as const;
  const [text, server] = [config.proxy?.[field], proxy?.[scheme]];
  if (!text || (server && (scheme === 'https' || server.scheme === 'http'))) return;
  const hasLogin = text.includes('@');
  // Only what follows the last @ is ever shown, and only if it looks like a host.
  const authority = /^([\w.-]+|\[[\da-f:]+\])(:(\d{1,5}))?\/?$/i.exec(
    text.replace(/^.*@|^\w+:\/\//s, '').trim(),
  );
  const isPortValid = authority && Number(authority[3] ?? 1) >= 1 && Number(authority[3] ?? 1) <= 65535;
  const hasScheme = /^https?:\/\//i.test(text);
  const rule =
    server || !hasScheme
      ? `must begin with ${scheme === 'http' ? 'http://' : 'http:// or https://'}`
      : isPortValid && hasLogin
        ? 'has a character in its user name or password that must be percent-encoded, such as # ? / \\ ^ % or a space'
        : 'needs a host, and a port from 1 to 65535';
  const host = authority
    ? `${authority[1]}${isPortValid ? (authority[2] ?? '') : ':<port>'}`
    : '<host>:<port>';
  fail(
    `proxy.${field}`,
    'bad-url',
    `${field} ${rule}.`,
    step('Under proxy, write:', `${field}: http://${hasLogin ? '<user>:<password>@' : ''}${host}`),
  );
}

function judgeNoProxy(noProxy: string, { fail, warn }: ConfigFindings): void {
  const partial = noProxy.split(',').filter((entry) => /^[\d.]+$/.test(entry) && !isIP(entry));
  if (partial.length > 0)
    warn(
      'proxy.noProxy',
      'never-matches',
      `${list(partial)} is read as a domain, and matches no address.`,
      'Write a CIDR.',
      { consequence: 'Those addresses go through the proxy.' },
    );
  const rejected = noProxy
    .split(',')
    .filter((entry) => entry.includes(' ') || !isAcceptedEntry(entry.trim()));
  if (noProxy === '*' || rejected.length === 0) return;
  const shown = rejected.map((entry) =>
    entry === '' ? 'an empty entry' : `"${entry.replace(/^.*@/s, '').slice(0, 60)}"`,
  );
  const message = `noProxy takes lower-case domains, addresses and CIDRs, with commas and no spaces, wildcards or ports. The installer rejects ${list(shown)}.`;
  fail('proxy.noProxy', 'bad-no-proxy', message, step('Under proxy, write:', correctedNoProxyLine(noProxy)));
}

export default defineBuiltIn({
  id: 'config.proxy',
  title: 'The proxy block is one that the installer and the network operator accept',
  consequence: 'The installer refuses the file, or the network operator turns degraded.',
  offline: true,
  misreadCodes: ['bad-url'],
  explain: {
    does: 'Applies the rules for the two proxy URLs and for each noProxy entry. Warns when only one of the two proxies is set, since neither stands in for the other.',
    fix: 'Use the corrected line that the report prints.',
    waive: 'The warning, when you mean the other scheme to go direct.',
  },
  symptoms: [
    {
      pattern: /InvalidProxyConfig|proxy\.(noProxy|https?Proxy): Invalid value/,
      cause: 'A proxy URL or a noProxy entry is malformed.',
      likelihood: 'likely',
    },
  ],
  skip: ({ cluster }) => (cluster.config.proxy ? undefined : 'The config sets no proxy.'),
  run({ cluster }) {
    const findings = configFindings(cluster);
    const { httpProxy, httpsProxy, noProxy } = cluster.config.proxy ?? {};
    if (!cluster.proxy)
      findings.fail(
        'proxy',
        'no-proxy-url',
        'A proxy block needs httpProxy or httpsProxy.',
        'Add one, or remove the block.',
      );
    judgeUrl(cluster, 'http', findings);
    judgeUrl(cluster, 'https', findings);
    if (noProxy) judgeNoProxy(noProxy, findings);
    if (Boolean(httpProxy) !== Boolean(httpsProxy)) {
      const [unset, traffic] = httpProxy
        ? ['httpsProxy', 'HTTPS, image pulls included,']
        : ['httpProxy', 'Plain HTTP'];
      findings.warn(
        `proxy.${unset}`,
        'one-proxy',
        `${unset} is not set, and the other does not stand in for it.`,
        `Set ${unset} too, usually to the same URL.`,
        { consequence: `${traffic} goes direct.` },
      );
    }
    return findings.orPass('proxy', 'The URLs and the noProxy entries are well formed.');
  },
});
