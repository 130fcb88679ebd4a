// Edits that people make to an Ignition file, each with the field that Ignition refuses, or none.
// The lab holds every row against the real Ignition.
const HOST_NAME = { path: '/etc/hostname', mode: 420, overwrite: true, contents: { source: 'data:,node0' } };
const UNIT = { name: 'hello.service', enabled: true, contents: '[Service]\nExecStart=/bin/true\n' };
const CORE = { name: 'core', sshAuthorizedKeys: ['ssh-ed25519 invented'] };
const BASE64 = 'data:text/plain;charset=utf-8;base64,';
const FILE = 'storage.files[0]';

const storage = (fields) => ({ storage: fields });
const file = (fields) => storage({ files: [{ ...HOST_NAME, ...fields }] });
const source = (text, more) => file({ contents: { source: text, ...more } });
const unit = (fields) => ({ systemd: { units: [{ ...UNIT, ...fields }] } });
const users = (...list) => ({ passwd: { users: list } });
const authorities = (...list) => ({ ignition: { security: { tls: { certificateAuthorities: list } } } });

export const IGNITION_EDITS = [
  ['a host name', file()],
  ['a mode that lacks its conversion from octal', file({ mode: 644 })],
  ['a misspelt key', file({ mdoe: '0644' })],
  ['a file with no contents', file({ overwrite: false, contents: undefined })],
  [
    'an appended line',
    file({ overwrite: false, contents: undefined, append: [{ source: 'data:,a%20b%0A' }] }),
  ],
  ['base64 on one line', source(`${BASE64}bm9kZTAK`)],
  ['an empty file in base64', source(BASE64)],
  [
    'a directory and a link',
    storage({ directories: [{ path: '/a', mode: 493 }], links: [{ path: '/b', target: '/a' }] }),
  ],
  [
    'a unit with a comment and a continued line',
    unit({ contents: '# Ours\n[Service]\n; Now\nExecStart=/bin/echo \\\n  hello\n' }),
  ],
  ['a user', users(CORE)],
  ['a mode in quotes', file({ mode: '0644' }), `${FILE}.mode`],
  ['a mode with a file type', file({ mode: 100644 }), `${FILE}.mode`],
  [
    "a directory's mode in quotes",
    storage({ directories: [{ path: '/a', mode: '0755' }] }),
    'storage.directories[0].mode',
  ],
  ['true in quotes', file({ overwrite: 'true' }), `${FILE}.overwrite`],
  ['an owner by its bare name', file({ user: 'root' }), `${FILE}.user`],
  ['one file in the place of a list', storage({ files: HOST_NAME }), 'storage.files'],
  ['"append" as in spec 2', file({ append: true }), `${FILE}.append`],
  ['a relative path', file({ path: 'etc/hostname' }), `${FILE}.path`],
  ['a misspelt "path"', file({ path: undefined, pth: '/etc/hostname' }), `${FILE}.path`],
  [
    'a directory that ends in a slash',
    storage({ directories: [{ path: '/a/' }] }),
    'storage.directories[0].path',
  ],
  ['a repeated path', storage({ files: [HOST_NAME, HOST_NAME] }), 'storage.files'],
  ['wrapped base64', source(`${BASE64}bm9k\nZTAK`), `${FILE}.contents.source`],
  ['base64 with a space for its line break', source(`${BASE64}bm9k ZTAK`), `${FILE}.contents.source`],
  ['base64 that is cut short', source(`${BASE64}bm9kZTA`), `${FILE}.contents.source`],
  ['a variable that was not filled in', source(`${BASE64}\${NAME}`), `${FILE}.contents.source`],
  ['a space in a data: URL', source('data:,a b'), `${FILE}.contents.source`],
  ['bare text as the source', source('node0'), `${FILE}.contents.source`],
  ["Butane's inline", file({ contents: { inline: 'node0' } }), FILE],
  ['an unknown compression', source('data:,a', { compression: 'xz' }), `${FILE}.contents.compression`],
  [
    'a hash with no function',
    source('data:,a', { verification: { hash: '0'.repeat(128) } }),
    `${FILE}.contents.verification.hash`,
  ],
  ['a unit with no type', unit({ name: 'hello' }), 'systemd.units[0].name'],
  [
    'a unit with a broken line',
    unit({ contents: '[Service]\nExecStart=/bin/echo\n  hello\n' }),
    'systemd.units[0].contents',
  ],
  ['a repeated unit', { systemd: { units: [UNIT, UNIT] } }, 'systemd.units'],
  ['a second user core', users(CORE, CORE), 'passwd.users'],
  [
    'a repeated SSH key',
    users({ ...CORE, sshAuthorizedKeys: ['a', 'a'] }),
    'passwd.users[0].sshAuthorizedKeys',
  ],
  [
    'one SSH key in the place of a list',
    users({ ...CORE, sshAuthorizedKeys: 'a' }),
    'passwd.users[0].sshAuthorizedKeys',
  ],
  [
    'a CA with no source',
    authorities({ sorce: 'data:,a' }),
    'ignition.security.tls.certificateAuthorities[0]',
  ],
].map(([title, { ignition, ...sections }, refused]) => ({
  title,
  config: { ignition: { version: '3.2.0', ...ignition }, ...sections },
  refused,
}));
