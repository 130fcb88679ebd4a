// What a node serves once it is up: TLS alone, and only the real health paths and methods.
import { startNginx } from '../../daemons/web.js';
import { serverCertificate } from '../../support/certificates.js';

export const ROLE_FILE = '/etc/dry-install-role';

function tls(port, names, issuer) {
  const { chain, key } = serverCertificate(names, { issuer });
  return `listen ${port} ssl; ssl_certificate ${chain}; ssl_certificate_key ${key};`;
}

function controlPlane(domain, issuer) {
  const config = (role) => ({
    ignition: { version: '3.2.0' },
    storage: { files: [{ path: ROLE_FILE, contents: { source: `data:,${role}` } }] },
  });
  const served = (role) => `location = /config/${role} { return 200 '${JSON.stringify(config(role))}'; }`;
  return `
    server { ${tls(6443, [`api.${domain}`, `api-int.${domain}`], issuer)}
      if ($request_method != GET) { return 403; }
      location ~ ^/(readyz|healthz|livez|version)$ { return 200 api; } location / { return 403; } }
    server { ${tls(22623, [`api-int.${domain}`], issuer)}
      if ($request_method !~ ^(GET|HEAD)$) { return 405; }
      location = /healthz { return 200; } ${served('master')} ${served('worker')} location / { return 404; } }`;
}

function router(domain, issuer) {
  const secure = tls(443, [`*.apps.${domain}`], issuer);
  return `
    server { listen 80; ${secure} return 503; }
    server { listen 80; ${secure} server_name *.apps.${domain}; return 200 router; }
    server { listen 1936; location ~ ^/healthz(/ready)?$ { return 200; } location / { return 401; } }`;
}

/** `issuer` is the CA that the bootstrap machine's Ignition file held. */
export function startMember(machine, { domain, issuer }, { hasApi, hasRouter }) {
  const servers = [hasApi ? controlPlane(domain, issuer) : '', hasRouter ? router(domain, issuer) : ''];
  const body = `http { access_log off; server_names_hash_bucket_size 128; ${servers.join('')} }`;
  return startNginx(machine, 'member', body);
}
