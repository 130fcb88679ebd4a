// Gives a sound site with one mistake of the kinds that people make. It knows nothing of the product's checks.
import { basename, dirname } from 'node:path';
import { BASTION } from '../sites/plan.js';
import { CONFIG, HAPROXY, SOUND_SITES, SQUID, STALE_FILES } from '../sites/sites.js';
import { dice } from './dice.js';
import { EDITS } from './edits.js';

const pathsLike = ({ files }, pattern) => Object.keys(files).filter((path) => pattern.test(path));

function difference(before, after) {
  const only = (lines, others) => lines.filter((line, row) => line !== others[row]);
  if (before.length === after.length) return [only(before, after), only(after, before)];
  const row = before.findIndex((line, index) => line !== after[index]);
  return before.length > after.length ? [[before[row]], []] : [[], [after[row]]];
}

const editIn = (pattern) => (site, pick) => {
  const path = pick(pathsLike(site, pattern));
  if (!path) return undefined;
  const kind = pick(Object.keys(EDITS));
  const before = site.files[path].split('\n');
  const after = EDITS[kind](before, pick, path);
  if (!after || after.join() === before.join()) return undefined;
  const [removed, added] = difference(before, after);
  const shown = [...removed.map((line) => `- ${line.trim()}`), ...added.map((line) => `+ ${line.trim()}`)];
  const change = { kind, path, lines: [...removed, ...added], shown };
  return { change, files: { ...site.files, [path]: after.join('\n') } };
};

function mishandleFile(site, pick) {
  const kind = pick(['move a file', 'make a file unreadable', 'leave a stale file']);
  const served = pathsLike(site, /^\/srv\/(tftp|www)\//);
  const path = pick(served.filter((each) => !kind.includes('stale') || basename(each) in STALE_FILES));
  const { [path]: content, ...others } = site.files;
  const change = { kind, path, shown: [] };
  if (kind.includes('unreadable')) return { change, unreadable: path };
  if (kind.includes('stale')) return { change, files: { ...others, [path]: STALE_FILES[basename(path)] } };
  return { change, files: { ...others, [`${dirname(path)}/old/${basename(path)}`]: content } };
}

function shutAPort(site, pick) {
  const onHelper = [53, 69, 8080, 6443, 22623, 80, 443].map((port) => ['helper', port]);
  const wayOut = site.hasMirror ? ['mirror', 5000] : site.isConnected ? ['gateway', 443] : ['proxy', 3128];
  const [machine, port] = pick([...onHelper, wayOut]);
  const one = pick([...site.nodes.map(({ address }) => address), ...(site.hasBastion ? [BASTION] : [])]);
  const source = pick([one, '192.0.2.0/24']);
  const action = pick(['drop', 'reject']);
  const isOwnFirewall = machine === 'helper' && !site.hasBastion;
  const sparesBastion = isOwnFirewall || ![BASTION, '192.0.2.0/24'].includes(source);
  const change = { kind: 'shut a port', path: machine, shown: [`${action} ${source} on port ${port}`] };
  return { change, shutPort: { machine, port, source, action, sparesBastion } };
}

const PLACES = [
  editIn(/\.zone$|records\.conf$/),
  editIn(new RegExp(HAPROXY)),
  editIn(/dhcpd\.conf$|dnsmasq\.conf$/),
  editIn(/pxelinux\.cfg|grub\.cfg|\.ipxe$/),
  editIn(new RegExp(SQUID)),
  editIn(new RegExp(CONFIG)),
  mishandleFile,
  shutAPort,
];

/** Site `number` is the same for a seed, whatever others are asked for. */
export function changedSite(seed, number) {
  const pick = dice(seed, number);
  const sound = SOUND_SITES[number % SOUND_SITES.length];
  let mistake;
  while (!mistake) mistake = pick(PLACES)(sound, pick);
  return { ...sound, ...mistake };
}
