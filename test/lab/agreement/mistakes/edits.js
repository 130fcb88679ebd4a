// Slips in a text file. Each takes its lines and gives new ones, or nothing where the file has no place for it.
import { DIRECTIVES } from './directives.js';

/** Names that a person takes for one another. */
const ALIKE = [
  ['bootstrap', 'master0', 'master1', 'master2', 'worker0', 'worker1'],
  ['bootstrap.ign', 'master.ign', 'worker.ign'],
  ['api-server', 'machine-config', 'ingress-http', 'ingress-https'],
  ['api', 'api-int', 'apps'],
  ['helper', 'proxy', 'mirror'],
  ['kernel', 'initramfs.img', 'rootfs.img'],
  ['pxelinux.0', 'shimx64.efi', 'undionly.kpxe', 'ipxe.efi'],
  ['release', 'release-images'],
  ['master', 'worker'],
  ['allow', 'deny'],
  ['tcp', 'http'],
];

/** Nobody types a certificate, and it differs from run to run. */
const isTyped = (line) => line.trim() !== '' && !/^ {2}[A-Za-z0-9+/=]+$/.test(line);

function placesOf(lines, pattern) {
  return lines.flatMap((line, row) =>
    isTyped(line)
      ? [...line.matchAll(pattern)].map((match) => ({ row, at: match.index, text: match[0] }))
      : [],
  );
}

const put = (lines, { row, at, text }, instead) =>
  lines.with(row, lines[row].slice(0, at) + instead + lines[row].slice(at + text.length));

const wholeLine = (edit) => (lines, pick, path) => {
  const { row, text } = pick(placesOf(lines, /^.+/g));
  return lines.toSpliced(row, 1, ...edit(text, path));
};

function transposeDigits(lines, pick) {
  const place = pick(placesOf(lines, /(\d)(?!\1)\d/g));
  return place && put(lines, place, place.text[1] + place.text[0]);
}

/** Where the file has only one of the two, the other takes its place. */
function swapNames(lines, pick) {
  const placesOfName = (name) => placesOf(lines, new RegExp(`(?<![\\w-])${name}(?![\\w-]|\\.ign)`, 'g'));
  const names = pick(ALIKE.filter((family) => family.some((name) => placesOfName(name).length > 0)));
  if (!names) return undefined;
  const first = pick(names.flatMap(placesOfName));
  const name = pick(names.filter((each) => each !== first.text));
  const second = pick(placesOfName(name).filter(({ row }) => row !== first.row));
  const changed = put(lines, first, name);
  return second ? put(changed, second, first.text) : changed;
}

function misspell(lines, pick) {
  const place = pick(placesOf(lines, /[A-Za-z]{4,}/g));
  if (!place) return undefined;
  const { text } = place;
  const at = pick([...text].map((_, index) => index).slice(1, -1));
  const [before, letter, next, after] = [text.slice(0, at), text[at], text[at + 1], text.slice(at + 2)];
  return put(lines, place, before + pick([next, letter + letter + next, next + letter]) + after);
}

function addDirective(lines, pick, path) {
  const rows = DIRECTIVES.filter(({ file }) => file.test(path));
  const { after, line, words } =
    pick(
      rows.flatMap(({ after, lines = [], words = [] }) => [
        ...lines.map((line) => ({ after, line })),
        ...words.map((words) => ({ after, words })),
      ]),
    ) ?? {};
  const row = pick(lines.flatMap((each, index) => (after?.test(each) ? [index] : [])));
  if (row === undefined) return undefined;
  return words ? lines.with(row, `${lines[row]} ${words}`) : lines.toSpliced(row + 1, 0, line);
}

export const EDITS = {
  'drop a line': wholeLine(() => []),
  'repeat a line': wholeLine((line) => [line, line]),
  'comment out a line': wholeLine((line, path) => [`${path.endsWith('.zone') ? ';' : '#'}${line}`]),
  'transpose digits': transposeDigits,
  'swap two names': swapNames,
  'misspell a word': misspell,
  'add a directive': addDirective,
};
