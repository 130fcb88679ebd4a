// Runs the built command as the helper node's recipe says, before any node is on.
import { resolve } from 'node:path';
import { findingsIn } from '../../support/findings.js';
import { RELEASE } from '../daemons/registry.js';
import { streamJsonOf } from '../support/boot-files.js';
import { BUILDS } from './sites/images.js';
import { DHCPD, DNSMASQ, HAPROXY } from './sites/sites.js';

const INSTALLER = `#!/bin/sh
[ "$1" = version ] || exec cat "$0.stream.json"
printf 'openshift-install 4.18.1\\nrelease image ${RELEASE}\\nrelease architecture amd64\\n'
`;

export async function runProduct({ bastion, site }) {
  bastion.write('bin/openshift-install', INSTALLER, { mode: 0o755 });
  bastion.write('bin/openshift-install.stream.json', streamJsonOf(BUILDS.current));
  const siteFiles = Object.entries({ haproxy: HAPROXY, dhcpd: DHCPD, dnsmasq: DNSMASQ })
    .filter(([, path]) => path in site.files)
    .flatMap(([kind, path]) => ['--site-file', `${kind}=${path}`]);
  const command = [process.execPath, resolve('dist/cli.cjs'), '/srv/my-cluster', '--format', 'json'];
  const { exitCode, stdout, stderr } = await bastion.run([...command, ...siteFiles, ...site.flags], {
    env: { PATH: `${bastion.directory}/bin:${process.env.PATH}` },
  });
  if (stdout === '') return { exitCode, findings: [stderr.trim()] };
  const findings = findingsIn(JSON.parse(stdout)).filter((finding) => !finding.startsWith('blocked'));
  return { exitCode, findings };
}
