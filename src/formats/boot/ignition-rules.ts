// What Ignition refuses in a config, whether it is a file or part of a MachineConfig. From its config/v3_N/types.
import { pathAndAncestors, PLAIN_VALUES, walk } from '../../config/paths.js';
import { pick, pickText } from '../../util/json.js';

export interface FieldRule {
  /** A pattern, as in paths.ts. */
  path: string;
  /** The one major version of Ignition's spec that has the rule. */
  spec?: 2 | 3;
  /** Ignition accepts the config, and fails only as it writes the file. */
  isLate?: boolean;
  /** What is wrong, as words that follow the path. They never quote contents. */
  fault(value: unknown): string | false;
  fix: string;
  /** Where `fix` speaks of JSON. */
  yamlFix?: string;
}

const FILES = 'storage.files[]';
const DIRECTORIES = 'storage.directories[]';
const NODES = [FILES, DIRECTORIES, 'storage.links[]'];
const UNITS = 'systemd.units[]';
const DROPINS = `${UNITS}.dropins[]`;
const USERS = 'passwd.users[]';
const KEYS = `${USERS}.sshAuthorizedKeys[]`;
const SOURCE_LISTS = ['ignition.config.merge[]', 'ignition.security.tls.certificateAuthorities[]'];
const RESOURCES = [`${FILES}.contents`, `${FILES}.append[]`, 'ignition.config.replace', ...SOURCE_LISTS];

export const isText = (value: unknown): value is string => typeof value === 'string';
export const isRemoteSource = (source: string): boolean => /^(https?|tftp|s3|gs|arn):/i.test(source);
const listOf = (items: string): string => items.slice(0, -'[]'.length);
const under = (parents: string[], key: string): string[] => parents.map((parent) => `${parent}.${key}`);
const at = (paths: string[], rule: Omit<FieldRule, 'path'>): FieldRule[] =>
  paths.map((path) => ({ path, ...rule }));

const TYPES = {
  'a list': { is: Array.isArray, fix: 'Put the items in [ ].', yamlFix: 'Begin each item with "- ".' },
  'a map of fields': {
    is: (value: unknown) => value instanceof Object && !Array.isArray(value),
    fix: 'Write it as { "FIELD": VALUE }.',
    yamlFix: 'Check the indentation, and any "- " before its fields.',
  },
  text: { is: isText, fix: 'Put it in quotes.' },
  'true or false': {
    is: (value: unknown) => typeof value === 'boolean',
    fix: 'Write true or false, without quotes.',
  },
  'a number': {
    is: Number.isInteger,
    fix: 'Write it in decimal and without quotes: the mode 0644 is 420.',
    yamlFix: 'Write it without quotes, as in "mode: 0644".',
  },
};

export function ofType(what: keyof typeof TYPES, paths: string[]): FieldRule[] {
  const { is, ...fixes } = TYPES[what];
  return at(paths, {
    ...fixes,
    fault: (value) => value !== undefined && value !== null && !is(value) && `must be ${what}`,
  });
}

/** Go's dataurl package, which is stricter than a browser. */
const DATA_URL =
  /^data:(?:(?:text|image|audio|video|application|message|multipart|x-)[\w.+-]*\/[\w.+-]*)?(?:;[\w.+-]+=(?:[\w.+%-]+|"[^"]*"))*(;base64)?,/;

function dataUrlFault(source: unknown): string | false {
  if (!isText(source) || !source.startsWith('data:')) return false;
  const [head, isBase64] = DATA_URL.exec(source) ?? [];
  if (head === undefined) return 'must begin like "data:," or "data:text/plain;charset=utf-8;base64,"';
  if (/[\n\t]/.test(source)) return 'has a line break or a tab in it';
  const data = source.slice(head.length);
  if (isBase64)
    return !(data.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(data)) && 'is not valid base64';
  return (
    /[^!-~]|[<>#"{}|\\^[\]`]|%(?![\da-f]{2})/i.test(data) &&
    'has a space or another character that a URL must escape'
  );
}

/** For a list in which no two items may have the same `key`, or without one, the same text. */
function repeats(key?: string): FieldRule['fault'] {
  return (items) => {
    const keys = Array.isArray(items) ? items.map((item) => pickText(key ? pick(item, key) : item)) : [];
    const seen = new Set<string>();
    const index = keys.findIndex((each) => each !== '' && seen.size === seen.add(each).size);
    return (
      index >= 0 && `has the same ${key ?? 'text'} in items ${keys.indexOf(keys[index] ?? '')} and ${index}`
    );
  };
}

/** In base64, gzip's first three bytes are these four letters. */
const isGzip = (source: string): boolean => !source.includes(';base64,') || source.includes(';base64,H4sI');

export const ENCODE =
  'Write "data:;base64," and then the output of "base64 -w0 FILE" on one line, or let Butane write it.';
const UNIT_NAME = /\.(service|socket|device|mount|automount|swap|target|path|timer|snapshot|slice|scope)$/;

/** After the first section, each line is a section, a comment or an option, unless it continues the one before. */
function hasStrayLine(unit: string): boolean {
  const lines = unit
    .replace(/\\\s*\n/g, ' ')
    .split('\n')
    .map((line) => line.trim());
  const firstSection = lines.findIndex((line) => line.startsWith('['));
  return firstSection >= 0 && lines.slice(firstSection).some((line) => !/^($|[[#;])|=/.test(line));
}

/** Ignition needs a source with `overwrite`, which the machine config operator sets where it is absent. */
export function needsSource(overwritesByDefault: boolean): FieldRule {
  return {
    path: FILES,
    spec: 3,
    isLate: overwritesByDefault,
    fault: (file) =>
      !isText(pick(file, 'contents', 'source')) &&
      (pick(file, 'overwrite') ?? overwritesByDefault) === true &&
      'has no contents.source',
    fix: `Only Butane knows "inline" and "local". ${ENCODE} An empty file is "data:,".`,
  };
}

export const IGNITION_RULES: FieldRule[] = [
  ...ofType('a list', [...NODES, UNITS, DROPINS, USERS, KEYS, ...SOURCE_LISTS].map(listOf)),
  ...ofType('a list', [`${FILES}.append`]).map((rule) => ({ ...rule, spec: 3 as const })),
  ...ofType('a map of fields', [
    ...['storage', 'systemd', 'passwd', UNITS, USERS, ...NODES, ...RESOURCES],
    ...under(NODES, 'user'),
    ...under(NODES, 'group'),
  ]),
  ...ofType('text', [KEYS, ...under(RESOURCES, 'source'), ...under([UNITS, DROPINS], 'contents')]),
  ...ofType('true or false', [...under(NODES, 'overwrite'), `${UNITS}.enabled`, `${UNITS}.mask`]),
  ...ofType('a number', under([FILES, DIRECTORIES], 'mode')),
  ...at(under(NODES, 'path'), {
    fault: (path) => !String(path).startsWith('/') && 'must be an absolute path',
    fix: 'Write the whole path, as in /etc/chrony.conf.',
  }),
  ...at(under(NODES, 'path'), {
    spec: 3,
    fault: (path) =>
      /\/\.{0,2}(\/|$)/.test(String(path)) && 'must have no "//", "." or "..", and no "/" at its end',
    fix: 'Write the path in its shortest form.',
  }),
  {
    path: `${FILES}.filesystem`,
    spec: 2,
    fault: (filesystem) => !filesystem && 'is needed in spec 2',
    fix: 'Add "filesystem: root".',
  },
  ...at(under(RESOURCES, 'source'), {
    fault: (source) => isText(source) && /^(data:[^,]*,)?(\$\{|\{\{)/.test(source) && 'holds a variable',
    fix: 'Render the template first.',
  }),
  ...at(under(RESOURCES, 'source'), { fault: dataUrlFault, fix: ENCODE }),
  ...at(under(RESOURCES, 'source'), {
    fault: (source) =>
      isText(source) && !/^(data:|$)/.test(source) && !isRemoteSource(source) && 'must be a data: URL',
    fix: ENCODE,
  }),
  ...at(SOURCE_LISTS, {
    spec: 3,
    fault: (resource) => !pick(resource, 'source') && 'has no source',
    fix: 'Add "source", or correct its spelling.',
  }),
  ...at(under(RESOURCES, 'compression'), {
    fault: (compression) => Boolean(compression) && compression !== 'gzip' && 'must be gzip or empty',
    fix: 'Remove it, unless the contents are compressed with gzip.',
  }),
  ...at(under(RESOURCES, 'verification.hash'), {
    fault: (hash) => isText(hash) && !/^(sha256-.{64}|sha512-.{128})$/.test(hash) && 'is not a whole hash',
    fix: 'Write "sha512-" and what sha512sum prints, or remove it.',
  }),
  {
    path: `${FILES}.contents`,
    isLate: true,
    fault: (contents) =>
      pick(contents, 'compression') === 'gzip' &&
      !isGzip(pickText(contents, 'source')) &&
      'says "compression: gzip", but is not compressed',
    fix: 'Remove "compression".',
  },
  needsSource(false),
  {
    path: `${UNITS}.name`,
    fault: (name) => !UNIT_NAME.test(String(name)) && 'must end in the type of the unit, such as .service',
    fix: 'Add the type to the name.',
  },
  {
    path: `${DROPINS}.name`,
    fault: (name) => !String(name).endsWith('.conf') && 'must end in .conf',
    fix: 'Add .conf to the name.',
  },
  ...at(under([UNITS, DROPINS], 'contents'), {
    fault: (unit) => isText(unit) && hasStrayLine(unit) && 'has a line that is not NAME=VALUE',
    fix: 'Correct that line. A line that goes on in the next must end in a backslash.',
  }),
  ...at(NODES.map(listOf), { spec: 3, fault: repeats('path'), fix: 'Keep one of the two.' }),
  ...at([UNITS, DROPINS, USERS].map(listOf), { spec: 3, fault: repeats('name'), fix: 'Merge the two.' }),
  ...at(SOURCE_LISTS.map(listOf), { spec: 3, fault: repeats('source'), fix: 'Keep one of the two.' }),
  { path: listOf(KEYS), spec: 3, fault: repeats(), fix: 'Keep one of the two.' },
];

/** In the rules' order. A rule is not asked about a field that an earlier one has refused, or about what is inside or around it. */
export function* fieldFaults<Rule extends FieldRule>(
  root: unknown,
  rules: Rule[],
  version: string,
): Generator<{ path: string; fault: string; rule: Rule }, undefined> {
  const major = version.startsWith('2.') ? 2 : 3;
  const [refused, around] = [new Set<string>(), new Set<string>()];
  for (const rule of rules.filter(({ spec = major }) => spec === major))
    for (const { path, value } of walk(root, rule.path, PLAIN_VALUES)) {
      const fault = rule.fault(value);
      if (!fault || around.has(path) || pathAndAncestors(path).some((each) => refused.has(each))) continue;
      refused.add(path);
      for (const each of pathAndAncestors(path)) around.add(each);
      yield { path, fault, rule };
    }
}

/** A MachineConfig's modes have stricter limits of their own. */
const FILE_RULES = [
  ...IGNITION_RULES,
  ...at(under([FILES, DIRECTORIES], 'mode'), {
    fault: (mode) => typeof mode === 'number' && (mode < 0 || mode > 0o7777) && 'is no file mode',
    fix: TYPES['a number'].fix,
  }),
];

export interface IgnitionFault {
  path: string;
  fault: string;
  fix: string;
}

/** The first thing that Ignition refuses in a file of its own. */
export function firstFault(config: unknown): IgnitionFault | undefined {
  const found = fieldFaults(config, FILE_RULES, pickText(config, 'ignition', 'version')).next().value;
  return found && { path: found.path, fault: found.fault, fix: found.rule.fix };
}
