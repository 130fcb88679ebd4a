// Collects the passwords and tokens in the configs, so that no report shows them.
import { resolve } from 'node:path';
import { bmcEntries } from '../cluster/redfish.js';
import { secretsInPullSecret } from '../formats/pull-secret.js';
import { proxyUrlSecrets } from '../util/urls.js';
import { readConfigs, type Configs } from './configs.js';

export function secretsOf({ install, agent }: Configs): string[] {
  const { proxy, pullSecret, platform } = install.value;
  const { vsphere } = platform ?? {};
  const bmcs = [...bmcEntries(install.value), ...(agent?.value.hosts ?? []).map((host) => host.bmc)];
  const logins = [
    ...(vsphere?.vcenters ?? []),
    ...[vsphere, ...bmcs].map((each) => ({ user: each?.username, password: each?.password })),
  ];
  return [
    ...install.secrets,
    ...(agent?.secrets ?? []),
    ...logins.flatMap(({ user, password }) => (password ? [`${user}:${password}`] : [])),
    ...[proxy?.httpProxy, proxy?.httpsProxy].flatMap((url = '') => proxyUrlSecrets(url)),
    ...secretsInPullSecret(pullSecret),
  ];
}

/** Empty if the directory has no config that can be read. */
export function secretsInDirectory(directory: string, cwd: string): Promise<string[]> {
  return readConfigs(resolve(cwd, directory), cwd, () => Promise.resolve('')).then(secretsOf, () => []);
}
