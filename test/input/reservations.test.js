import assert from 'node:assert/strict';
import { ownReservations } from '../../src/cluster/nodes/reservations.ts';
import { parseRange } from '../../src/util/addresses.ts';

function clusterWith({ method = 'upi', hasMachineNetwork = true } = {}) {
  return {
    name: 'ocp',
    baseDomain: 'example.com',
    domain: 'ocp.example.com',
    method,
    replicas: { controlPlane: 3 },
    networks: {
      machine: [parseRange(hasMachineNetwork ? '192.0.2.0/24' : '10.0.0.0/16')],
      machineIsDefault: !hasMachineNetwork,
    },
  };
}

/** Three machines. Each `#` in the name and the address becomes 0, 1 and 2. */
function three(name, address, role) {
  return ['0', '1', '2'].map((digit) => ({
    name: name?.replace('#', digit),
    address: address?.replace('#', digit),
    role,
  }));
}

const host = (name, address) => ({ name, address });
const MASTERS = three('master#', '192.0.2.10#');
const BACKEND_SERVERS = three('master#', '192.0.2.10#', 'master');
const LISTED_BY_NAME = three('master#.ocp.example.com');
const WORKER = host('worker0', '192.0.2.110');

// `nodes` are named by the settings or HAProxy. The DHCP file has the `others`, and then the `own`.
const CASES = {
  'by MAC, where the name is that of another machine': {
    nodes: [{ name: 'node1', mac: '00:00:5e:00:53:01' }],
    own: [{ ...host('rack4-u12', '192.0.2.100'), mac: '00:00:5e:00:53:01' }],
    others: [host('node1', '192.0.2.200')],
  },
  'by name and address, where two clusters give out the same host names': {
    nodes: three('node#', '192.0.2.10#'),
    own: three('node#', '192.0.2.10#'),
    others: three('node#', '192.0.2.20#'),
  },
  "by name, where one backend server has another cluster's address": {
    nodes: BACKEND_SERVERS.with(1, { name: 'master1', address: '192.0.2.201', role: 'master' }),
    own: MASTERS,
    others: three('prod-master#', '192.0.2.20#'),
  },
  "by address and role, where HAProxy's labels are the host names of an older cluster": {
    nodes: BACKEND_SERVERS,
    own: three('lab-master#', '192.0.2.10#'),
    others: three('master#', '192.0.2.20#'),
  },
  "by name, where a single node's mistyped address is the printer's": {
    nodes: [{ name: 'master0', address: '192.0.2.10', role: 'master' }],
    own: [host('master0', '192.0.2.100')],
    others: [host('printer', '192.0.2.10')],
  },
  "by name, where HAProxy's file was copied from another cluster with its addresses": {
    nodes: three('master#', '192.0.2.20#', 'master'),
    own: three('master#.ocp.example.com', '192.0.2.10#'),
    others: three('master#.prod.example.com', '192.0.2.20#'),
  },
  'in the machine network, where each node also has a storage address': {
    nodes: LISTED_BY_NAME,
    own: MASTERS,
    others: three('master#', '198.51.100.10#'),
  },
  'by name alone, where the config has no machine network': {
    cluster: { hasMachineNetwork: false },
    nodes: LISTED_BY_NAME,
    own: MASTERS,
  },
  'by address alone, where the hosts have inventory names': {
    nodes: BACKEND_SERVERS,
    own: three('vm#', '192.0.2.10#'),
    others: [host('helper', '192.0.2.5')],
  },
  "in the cluster's domain, where the settings give short names": {
    nodes: three('node#'),
    own: three('node#.ocp.example.com', '192.0.2.10#'),
    others: three('node#.prod.example.com', '192.0.2.20#'),
  },
  'in the base domain': { nodes: three('node#'), own: three('node#.example.com', '192.0.2.10#') },
  "in the nodes' own domain, which is not the cluster's": {
    nodes: three('node#.dc1.example.net'),
    own: three('node#.dc1.example.net', '192.0.2.10#'),
    others: three('node#.dc2.example.net', '192.0.2.20#'),
  },
  'by name, where dhcpd looks their addresses up': {
    cluster: { hasMachineNetwork: false },
    nodes: BACKEND_SERVERS,
    own: three('master#'),
  },
  'nowhere, where only a cluster on another segment has the same names': {
    nodes: BACKEND_SERVERS,
    others: three('master#', '198.51.100.10#'),
  },
  "with a worker that no backend has, but not the helper or another cluster's workers": {
    nodes: BACKEND_SERVERS,
    own: [...MASTERS, WORKER],
    others: [
      host('helper', '192.0.2.5'),
      host('prod-worker0', '192.0.2.210'),
      host('worker1.prod.example.com', '192.0.2.211'),
      host('worker2', '198.51.100.112'),
    ],
  },
  'nowhere, where the nodes are static and the file serves another cluster': {
    nodes: BACKEND_SERVERS,
    others: three('prod-master#', '192.0.2.20#'),
  },
  'without the helper, whose name is the prefix of theirs': {
    nodes: BACKEND_SERVERS,
    own: three('okdmaster#', '192.0.2.10#'),
    others: [host('okd', '192.0.2.5')],
  },
  'with the whole cluster, where the settings list one node': {
    nodes: LISTED_BY_NAME.slice(0, 1),
    own: [...MASTERS, WORKER],
  },
  "without the rest of another cluster, where one backend server has its worker's address": {
    nodes: [...BACKEND_SERVERS, { name: 'worker9', address: '192.0.2.210', role: 'worker' }],
    own: [...MASTERS, host('prod-worker0', '192.0.2.210')],
    others: three('prod-master#', '192.0.2.20#'),
  },
  "by the cluster's domain, where no node is known": {
    own: three('master#.ocp.example.com', '192.0.2.10#'),
    others: [host('helper.ocp.example.com', '192.0.2.5'), ...three('master#', '192.0.2.20#')],
  },
  'by a guess, as the only cluster in the machine network': {
    own: MASTERS,
    others: [host('puppet-master', '192.0.2.31'), ...three('prod-master#', '198.51.100.10#')],
  },
  'by a guess, in the base domain and with no machine network in the config': {
    cluster: { hasMachineNetwork: false },
    own: three('master#.example.com', '192.0.2.10#'),
    others: three('master#.prod.example.com', '192.0.2.20#'),
  },
  'by a guess, from the bootstrap machine where a master is missing': {
    own: [host('bootstrap', '192.0.2.99'), ...MASTERS.slice(1)],
  },
  "by a guess, from the cluster's name in theirs": {
    own: three('ocp-master#', '192.0.2.10#'),
    others: three('ocp2-master#', '192.0.2.20#'),
  },
  'nowhere, where two clusters are as likely': {
    others: [...MASTERS, ...three('prod-master#', '192.0.2.20#')],
  },
  'nowhere, where the installer creates the machines': { cluster: { method: 'ipi' }, others: MASTERS },
};

describe("the cluster's hosts in a shared DHCP file are found", () => {
  for (const [title, { cluster, nodes = [], own = [], others = [] }] of Object.entries(CASES))
    it(title, () => assert.deepEqual(ownReservations(clusterWith(cluster), nodes, [...others, ...own]), own));
});
