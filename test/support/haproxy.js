// A healthy HAProxy file for the UPI site, and ways to give it to a scenario.
import { upi } from './sites.js';

const MASTERS = { master0: '192.0.2.101', master1: '192.0.2.102', master2: '192.0.2.103' };
const CONTROL = { bootstrap: '192.0.2.100', ...MASTERS };

export function backendSection(name, port, servers) {
  const lines = Object.entries(servers).map(([label, host]) => `  server ${label} ${host}:${port} check\n`);
  return `backend ${name}\n${lines.join('')}`;
}

function listener(name, port, servers) {
  return `frontend ${name}-in\n  bind *:${port}\n  default_backend ${name}\n${backendSection(name, port, servers)}`;
}

export const HAPROXY_CFG = [
  'global\n  daemon\ndefaults\n  mode tcp\n',
  'listen stats\n  bind :9000\n  mode http\n  stats auth admin:invented-stats-password\n',
  listener('api', 6443, CONTROL),
  listener('mcs', 22623, CONTROL),
  listener('https', 443, MASTERS),
  listener('http', 80, MASTERS),
].join('');

/** The file alone names the nodes. */
export function withHaproxy(scenario = upi()) {
  const name = 'bootstrap.ocp.example.com';
  Object.assign(scenario.records, { [name]: CONTROL.bootstrap, [CONTROL.bootstrap]: { PTR: name } });
  delete scenario.settings.nodes;
  scenario.settings.siteFiles = { haproxy: 'haproxy.cfg' };
  scenario.files['haproxy.cfg'] = HAPROXY_CFG;
  return scenario;
}

/** A change that replaces text in the file: a pattern, its replacement, and so on. */
export function editsHaproxy(...pairs) {
  return ({ files }) => {
    for (let at = 0; at < pairs.length; at += 2) {
      const before = files['haproxy.cfg'];
      files['haproxy.cfg'] = before.replace(pairs[at], pairs[at + 1]);
      if (files['haproxy.cfg'] === before) throw new Error(`The file has no ${pairs[at]}.`);
    }
  };
}
