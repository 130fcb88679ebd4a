import { proxyUrlSecrets } from '../model/proxy-rules.js';
import type { Configs } from './configs.js';

/** By pattern, since a pull secret that is not valid JSON is no less secret. */
function pullSecrets(text = ''): string[] {
  return [...text.matchAll(/"(?:auth|password|identitytoken)"\s*:\s*"([^"]+)"/gi)].flatMap(
    ([, value = '']) => {
      const login = Buffer.from(value, 'base64').toString();
      return login.includes(':') ? [value, login, login.slice(login.indexOf(':') + 1)] : [value];
    },
  );
}

export function secretsOf({ install, agent }: Configs): string[] {
  const { proxy, pullSecret, platform } = install.value;
  const { vsphere } = platform ?? {};
  const logins = [...(vsphere?.vcenters ?? []), { user: vsphere?.username, password: vsphere?.password }];
  return [
    ...install.secrets,
    ...(agent?.secrets ?? []),
    ...logins.flatMap(({ user, password }) => (password ? [`${user}:${password}`] : [])),
    ...[proxy?.httpProxy, proxy?.httpsProxy].flatMap((url = '') => proxyUrlSecrets(url)),
    ...pullSecrets(pullSecret),
  ];
}
