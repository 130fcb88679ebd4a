import { hostPort } from '../support/addresses.js';
import { serverCertificate } from '../support/certificates.js';

export function startNginx(machine, name, body, user = 'root') {
  const config = `
    load_module /usr/lib/nginx/modules/ngx_stream_module.so;
    daemon off; user ${user}; pid ${machine.directory}/${name}.pid; error_log stderr notice;
    events {}
    ${body}`;
  return machine.daemon(
    ['nginx', '-e', 'stderr', '-c', machine.write(`${name}.conf`, config)],
    /start worker process \d/,
  );
}

/** HTTPS servers: `{ address, port, names, certificate, locations }`, and `http` for lines outside the server. */
export function startWeb(machine, servers) {
  const blocks = servers.map(
    ({ address, port = 443, names, certificate, http = '', locations = 'location / { return 200; }' }) => {
      const { chain, key } = serverCertificate(names, certificate);
      return `${http} server { listen ${hostPort(address, port)} ssl; server_name ${names.join(' ')};
      ssl_certificate ${chain}; ssl_certificate_key ${key}; ${locations} }`;
    },
  );
  return startNginx(
    machine,
    'web',
    `http { access_log off; server_names_hash_bucket_size 128; ${blocks.join('\n')} }`,
  );
}

/** Plain HTTP from a directory. Its workers are not root, so a file of mode 600 is a 403. */
export function startFileServer(machine, root, port) {
  const body = `http { access_log off; default_type application/octet-stream; server { listen ${port}; root ${root}; } }`;
  return startNginx(machine, 'files', body, 'www-data');
}
