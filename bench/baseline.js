import { API, API_INT, DOMAIN, PUBLIC_HOSTS, REGISTRY_AUTH } from '../test/lab/support/sites.js';

/** The same observations of the proxied site, one after another, with the tools that an admin has. */
export function baselineScript({ config }) {
  const dig = (query) => `dig +time=5 @192.0.2.53 ${query}`;
  const curl = (request) => `curl -sS -m 5 -o /dev/null -x '${config.proxy.httpsProxy}' ${request}`;
  const routes = [
    'oauth-openshift',
    'console-openshift-console',
    'canary-openshift-ingress-canary',
    'made-up',
  ].map((label) => `${label}.apps.${DOMAIN}`);
  return [
    'set -e',
    dig(`+tcp ${API}`),
    ...[API, API_INT, ...routes].flatMap((name) => [dig(`${name} A`), dig(`${name} AAAA`)]),
    ...[`made-up.${DOMAIN}`, 'proxy.example.com', '-x 192.0.2.10'].map(dig),
    ...[API, ...routes.slice(0, 3)].map((name) => `getent ahosts ${name}`),
    ...['192.0.2.10:6443', '192.0.2.10:22623', '192.0.2.11:443'].map(
      (place) => `curl -sk -m 1 https://${place} || true`,
    ),
    'nc -z -w 5 192.0.2.11 80',
    curl('http://quay.io/'),
    ...PUBLIC_HOSTS.filter((name) => !name.startsWith('rhcos')).map((name) => curl(`https://${name}/`)),
    curl(`-H 'Authorization: Basic ${REGISTRY_AUTH}' https://quay.io/v2/auth`),
  ].join('\n');
}
