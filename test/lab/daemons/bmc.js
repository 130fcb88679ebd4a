import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { serverCertificate } from '../support/certificates.js';

/** The loopback site's BMC. `become` replaces its description, and `requests` takes its log since the last call. */
export async function startBmc(machine, address) {
  const { chain, key } = serverCertificate([address]);
  const [description, log] = [machine.write('bmc.json', '{}'), machine.write('bmc.log', '')];
  const server = `
    import { appendFileSync, readFileSync } from 'node:fs';
    import { createServer } from 'node:https';
    import { bmcHandler } from './test/site/bmc.ts';
    createServer({ cert: readFileSync('${chain}'), key: readFileSync('${key}') }, (request, response) => {
      const { method, url, headers } = request;
      appendFileSync('${log}', JSON.stringify({ method, url, hasLogin: 'authorization' in headers }) + '\\n');
      bmcHandler(JSON.parse(readFileSync('${description}', 'utf8')))(request, response);
    }).listen(443, '${address}', () => console.log('serving'));`;
  await machine.daemon(
    [process.execPath, '--import', 'tsx', '--input-type=module', '-e', server],
    /serving/,
    { cwd: resolve('.') },
  );
  return {
    become: (bmc) => machine.write('bmc.json', JSON.stringify(bmc)),
    requests() {
      const lines = readFileSync(log, 'utf8').split('\n').slice(0, -1);
      machine.write('bmc.log', '');
      return lines.map((line) => JSON.parse(line));
    },
  };
}
