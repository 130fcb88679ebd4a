import { resolve } from 'node:path';
import { serverCertificate } from '../support/certificates.js';

export async function startVCenter(machine, { address, name, certificate, ...setup }) {
  const { chain, key } = serverCertificate([name], certificate);
  const argument = JSON.stringify({ ...setup, listen: `${address}:443`, certificate: chain, key });
  const daemon = await machine.daemon([resolve('build/lab/vcenter'), argument], /ready\n/, {
    env: { TMPDIR: machine.directory },
  });
  return {
    calls: () => [...daemon.log.matchAll(/^call (.*)$/gm)].map(([, call]) => call),
    finderSaid: () => /^finder (.*)$/m.exec(daemon.log)?.[1],
  };
}
