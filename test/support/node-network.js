// What a live node prints about its network, in the shapes of iproute2 and iputils.
import { ADDRESS } from './sites.js';

export const macOf = (index) => `00:00:5e:00:53:a${index}`;

/** `addresses` are leased unless `isStatic`. `fields` are those of `ip -json -details address`. */
export function nic(ifname, address, addresses = [], { isStatic, ...fields } = {}) {
  const entryOf = (cidr) => {
    const [local, prefix] = cidr.split('/');
    return { local, prefixlen: Number(prefix), ...(!isStatic && { dynamic: true }) };
  };
  const flags = ['BROADCAST', 'MULTICAST', 'UP', 'LOWER_UP'];
  return { ifname, flags, address, addr_info: [...addresses, 'fe80::1/64'].map(entryOf), ...fields };
}

export const UNPLUGGED = { flags: ['NO-CARRIER', 'BROADCAST', 'MULTICAST', 'UP'] };

/** One line for each address that the command pings. `reply(address)` gives `{ received, ms }`, or less. */
function pingOutput(command, reply) {
  const lineOf = ([, index, address]) => {
    const { received = 10, ms = 0.2 } = reply(address) ?? {};
    const times = received > 0 ? ` rtt min/avg/max/mdev = 0.100/${ms.toFixed(3)}/900.000/0.020 ms` : '';
    return `${index} PING ${address} (${address}) 56(84) bytes of data. --- ${address} ping statistics --- 10 packets transmitted, ${received} received, ${100 - 10 * received}% packet loss, time 1805ms${times}`;
  };
  return [...command.matchAll(/echo (\d+) \$\(ping [^)]* (\S+)\)/g)].map(lineOf).reverse().join('\n');
}

/** A sound master for `liveNodes`. A test changes its fields, each of which is a command's output, as text or as JSON. */
export function soundNode(index) {
  const node = {
    interfaces: [
      nic('lo', '00:00:00:00:00:00', ['127.0.0.1/8']),
      nic('eno1', macOf(index), [`192.0.2.${101 + index}/24`]),
    ],
    routes4: [{ dst: 'default', gateway: '192.0.2.1', dev: 'eno1' }],
    routes6: [],
    resolver: `nameserver ${ADDRESS.nameserver}`,
    hostName: `master${index}.ocp.example.com`,
    system: 'ID="rhcos"',
    reply: () => ({}),
    outputs(name, command) {
      if (name === 'ping') return pingOutput(command, node.reply);
      return typeof node[name] === 'object' ? JSON.stringify(node[name]) : node[name];
    },
  };
  return node;
}

/** The site with its three masters booted live, as `nodes`, for these checks. */
export const bootedLive = (site, only) => () => {
  const scenario = site();
  scenario.nodes = [0, 1, 2].map(soundNode);
  scenario.liveNodes = Object.fromEntries(
    scenario.nodes.map((node, index) => [`192.0.2.${101 + index}`, node]),
  );
  scenario.args.push('--on-nodes', '--only', only);
  return scenario;
};
