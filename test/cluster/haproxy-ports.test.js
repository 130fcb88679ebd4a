// Which listeners are this cluster's, in an HAProxy file that serves several. Each case is one way to share it.
import assert from 'node:assert/strict';
import { isIP } from 'node:net';
import { backendMachines } from '../../src/cluster/haproxy/backends.ts';
import { clusterPortsOf } from '../../src/cluster/haproxy/cluster-ports.ts';
import { parseHaproxy } from '../../src/formats/haproxy/parse.ts';
import { parseRange } from '../../src/util/addresses.ts';

const OUR_VIP = '192.0.2.10';
const THEIR_VIP = '192.0.2.20';
const SPARE_VIP = '192.0.2.30';
/** Both clusters' addresses are in the machine network. Only `far` is outside it. */
const BACKENDS = {
  ours: '192.0.2.101',
  'our-routers': '192.0.2.111',
  'by-name': 'worker0.ocp.example.com',
  'other-domain': 'node0.example.com',
  theirs: '192.0.2.201',
  far: '198.51.100.1',
};
const PORTS = ['api', 'api-int', 'mcs', 'https', 'http'];
const OUR_SNI = 'if { req.ssl_sni -m end .ocp.example.com }';
const THEIR_SNI = 'if { req.ssl_sni -m end .other.example.com }';

/** A listener is its bind address, its default backend, and any use_backend rules. */
function portsOf(listeners, { addresses = {}, nodes = [], machineIsDefault = false } = {}) {
  const lines = [
    ...listeners.flatMap(([bind, backend, ...rules], index) => [
      `frontend f${index}`,
      `bind ${bind}`,
      backend ? `default_backend ${backend}` : '',
      ...rules.map((rule) => `use_backend ${rule}`),
    ]),
    ...Object.entries(BACKENDS).flatMap(([name, host]) => [`backend ${name}`, `server ${name} ${host}`]),
  ];
  const cluster = {
    domain: 'ocp.example.com',
    networks: { machine: [parseRange('192.0.2.0/24')], machineIsDefault },
    nodes: nodes.map((host) => (isIP(host) ? { addresses: [host] } : { name: host, addresses: [] })),
  };
  return clusterPortsOf(parseHaproxy(lines.join('\n'), 'haproxy.cfg'), cluster, addresses);
}

function summary({ route, candidates, isBoundElsewhere }) {
  if (route) return (route.backend?.name ?? 'no backend') + (isBoundElsewhere ? ', bound elsewhere' : '');
  return candidates.length > 0 ? 'undecided' : 'none';
}

function chooses(title, listeners, expected, facts) {
  it(title, () => {
    const ports = portsOf(listeners, facts);
    const chosen = Object.keys(expected).map((name) => [name, summary(ports[PORTS.indexOf(name)])]);
    assert.deepEqual(Object.fromEntries(chosen), expected);
  });
}

const ours = (port, backend = 'ours') => [`${OUR_VIP}:${port}`, backend];
const theirs = (port, ...rules) => [`${THEIR_VIP}:${port}`, 'theirs', ...rules];
const TWO_APIS = [theirs(6443), ours(6443)];
const API_KNOWN = { addresses: { api: [OUR_VIP] } };
const MASTER_KNOWN = { nodes: [BACKENDS.ours] };

describe('clusterPortsOf', () => {
  describe('with an address for each cluster', () => {
    chooses('does not guess between two clusters in one machine network', TWO_APIS, { api: 'undecided' });
    chooses('goes by the address of the API', TWO_APIS, { api: 'ours' }, API_KNOWN);
    chooses('goes by a node in the backend', TWO_APIS, { api: 'ours' }, MASTER_KNOWN);
    chooses("goes by a server in the cluster's domain", [theirs(6443), ours(6443, 'by-name')], {
      api: 'by-name',
    });
    chooses(
      "goes by a node's name in the backend",
      [theirs(6443), ours(6443, 'other-domain')],
      { api: 'other-domain' },
      { nodes: [BACKENDS['other-domain']] },
    );
    chooses(
      'takes two binds that lead to one backend, as on a dual-stack site',
      [ours(6443), ['[2001:db8::10]:6443', 'ours']],
      { api: 'ours' },
    );
    chooses('goes by the machine network', [[`${THEIR_VIP}:6443`, 'far'], ours(6443)], { api: 'ours' });
    chooses(
      'does not go by a machine network that the config leaves to default',
      [[`${THEIR_VIP}:6443`, 'far'], ours(6443)],
      { api: 'undecided' },
      { machineIsDefault: true },
    );
    chooses(
      "prefers the cluster's own bind to an older cluster's wildcard",
      [['*:6443', 'theirs'], ours(6443)],
      { api: 'ours' },
      API_KNOWN,
    );
    chooses(
      "takes the wildcard when the exact bind is another cluster's",
      [theirs(6443), ['*:6443', 'ours']],
      { api: 'ours' },
      API_KNOWN,
    );
    chooses(
      "finds a compact cluster's ingress by its masters",
      [...TWO_APIS, ['192.0.2.21:443', 'theirs'], ['192.0.2.11:443', 'ours']],
      { https: 'ours' },
      API_KNOWN,
    );
    chooses(
      "finds the ingress on the API's address",
      [ours(6443), [`${SPARE_VIP}:443`, 'theirs'], ours(443, 'our-routers')],
      { https: 'our-routers' },
    );
    chooses(
      "does not take the other cluster's listener for one that was forgotten",
      [...TWO_APIS, theirs(22623)],
      { mcs: 'none' },
      API_KNOWN,
    );
    chooses(
      'takes a second address that leads to the same API for its own',
      [ours(6443), [`${SPARE_VIP}:6443`, 'ours'], [`${SPARE_VIP}:443`, 'our-routers']],
      { https: 'our-routers' },
      API_KNOWN,
    );
    chooses(
      "finds a shared ingress on the other cluster's address by its SNI rule",
      [...TWO_APIS, theirs(443, `our-routers ${OUR_SNI}`)],
      { https: 'our-routers' },
      API_KNOWN,
    );
  });

  describe('when the API is undecided', () => {
    const listeners = [...TWO_APIS, ours(443, 'our-routers')];
    chooses('does not take the only ingress for its own', listeners, { https: 'undecided' });
    chooses(
      'takes that ingress by its address',
      listeners,
      { https: 'our-routers' },
      { addresses: { ingress: [OUR_VIP] } },
    );
    chooses(
      'takes that ingress by a worker',
      listeners,
      { https: 'our-routers' },
      { nodes: [BACKENDS['our-routers']] },
    );
  });

  describe("with no listener on the API's address", () => {
    chooses(
      'takes a listener that leads to the nodes, for api-int too',
      [[`${SPARE_VIP}:6443`, 'ours']],
      { api: 'ours, bound elsewhere', 'api-int': 'ours, bound elsewhere' },
      API_KNOWN,
    );
    chooses(
      'does not take one that leads elsewhere',
      [[`${SPARE_VIP}:6443`, 'far']],
      { api: 'undecided' },
      API_KNOWN,
    );
  });

  describe('with SNI rules', () => {
    const api = ['*:6443', 'theirs', `ours ${OUR_SNI}`];
    chooses('prefers the listener with a rule for the cluster', [theirs(6443), api], { api: 'ours' });
    chooses(
      "does not take the ingress's default backend, which may be another cluster's",
      [api, ['*:443', 'far', `theirs ${THEIR_SNI}`]],
      { https: 'undecided' },
    );
    chooses(
      'takes an ingress with no rule for the cluster and no default backend, so that the fault shows',
      [api, ['*:443', undefined, `theirs ${THEIR_SNI}`]],
      { https: 'no backend' },
    );
    chooses(
      'does not guess between two such listeners',
      [OUR_VIP, THEIR_VIP].map((vip) => [`${vip}:443`, undefined, `theirs ${THEIR_SNI}`]),
      { https: 'undecided' },
    );
    chooses('takes the backend of an ingress that has no rules', [api, ['*:443', 'far']], { https: 'far' });
    chooses(
      'takes the default backend when the API has no rule either',
      [
        ['*:6443', 'ours', `theirs ${THEIR_SNI}`],
        ['*:443', 'far', `theirs ${THEIR_SNI}`],
      ],
      { https: 'far' },
    );
    chooses(
      'follows port 22623 to the default backend when its rule was forgotten, so that the fault shows',
      [api, ['*:22623', 'far', `theirs ${THEIR_SNI}`]],
      { mcs: 'far' },
    );
  });
});

describe('backendMachines', () => {
  const hostsIn = (ports) => backendMachines(ports, 1, []).map(({ entries }) => entries[0].server.host);

  it("leaves out another cluster's servers behind a default backend", () => {
    const ports = portsOf([
      ['*:6443', 'theirs', `ours ${OUR_SNI}`],
      ['*:22623', 'far', `theirs ${THEIR_SNI}`],
    ]);
    assert.deepEqual(hostsIn(ports), [BACKENDS.ours]);
  });

  it("leaves out another cluster's servers behind a wildcard", () => {
    assert.deepEqual(hostsIn(portsOf([ours(6443), ['*:22623', 'theirs']], API_KNOWN)), [BACKENDS.ours]);
  });
});
