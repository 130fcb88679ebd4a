import assert from 'node:assert/strict';
import fc from 'fast-check';
import { parseGrub } from '../../src/formats/boot/grub.ts';
import { parseIpxe } from '../../src/formats/boot/ipxe.ts';
import { parseKernelArgs, roleOfIgnitionUrl } from '../../src/formats/boot/kernel-args.ts';
import { MAX_MENU_FILES } from '../../src/formats/boot/menu.ts';
import { parsePxelinux } from '../../src/formats/boot/pxelinux.ts';
import { holds, mutationsOf } from '../support/property.js';

const BASE = 'http://192.0.2.77/';

/** Each entry as 'line kernel initrds args', with a star for the one that starts by itself. */
async function read(parse, text, files = {}) {
  const other = async (name) =>
    files[name.replace(BASE, '')] && { url: new URL(name, BASE).href, text: files[name.replace(BASE, '')] };
  const menu = await parse({ url: `${BASE}menu`, text }, other, new Map([['mac', 'aa']]));
  const entries = menu.entries.map((entry) => {
    const { location, kernel = '-', initrds, args, unresolved } = entry;
    const doubt = unresolved ?? entry.unknownCommand;
    const started = doubt ? `? ${doubt}` : `${kernel} [${initrds}] ${args.join(' ')}`;
    const words = entry.fault ? `! ${entry.fault.what}` : started;
    return `${entry === menu.automatic ? '*' : ''}${location.line} ${words}`.replaceAll(BASE, '/').trim();
  });
  return [
    ...entries,
    ...menu.unresolved.map(({ what }) => `? ${what}`),
    ...(menu.fault ? [`! ${menu.fault.what}`] : []),
    ...(menu.offersChoice ? ['choice'] : []),
  ];
}

const CASES = [
  [
    parsePxelinux,
    'a default label',
    'DEFAULT b\nLABEL a\nKERNEL k\nLABEL b c\nLINUX l\nAPPEND x\nAPPEND initrd=i,j y',
    ['3 k []', '*7 l [i,j] initrd=i,j y'],
  ],
  [
    parsePxelinux,
    'a shared APPEND and INITRD',
    'default a\nappend x\nlabel a\nkernel k\ninitrd i\nlabel b\nappend -',
    ['*2 k [i] x initrd=i', '7 b []'],
  ],
  [
    parsePxelinux,
    'a menu with help text',
    'default menu.c32\nlabel a\nkernel k\ntext help\nkernel no\nendtext\nlabel b\nmenu default\nlocalboot 0',
    ['3 k []', '*9 - []', 'choice'],
  ],
  [parsePxelinux, 'a default that is a kernel', '# label a\ndefault k initrd=i', ['*2 k [i] initrd=i']],
  [
    parsePxelinux,
    'includes and submenus',
    'ui menu.c32\nmenu include more\ninclude lost',
    ['*2 ? a jump to x', '? the included file lost', 'choice'],
    { more: 'label a\nconfig x' },
  ],
  [
    parseGrub,
    'quotes, variables and continued lines',
    "# don't\nset d=rhcos; set default=1\nset timeout=0\nmenuentry 'A b' { linux /a; }\nmenuentry \"B\" --class x {\n linuxefi $d/k 'u=a;b' \\\n m=${mac} # c\n initrdefi i j\n}",
    ['4 /a []', '*6 rhcos/k [i,j] u=a;b m=aa'],
  ],
  [
    parseGrub,
    'submenus and a root',
    'set root=(http,h)\nsubmenu s {\nmenuentry a {\nlinux /k\n}\n}',
    ['4 (http,h)/k []', 'choice'],
  ],
  [
    parseGrub,
    'conditions',
    'd=a\nif [ x ]; then d=b; source f; fi\nmenuentry a { linux $d/k; }\nmenuentry b { if x; then linux k; fi }',
    ['*3 ? the variable ${d}', '4 ? a condition', '? source f', 'choice'],
  ],
  [
    parseGrub,
    'configfile',
    'menuentry a { linux a; }\nconfigfile lost\nconfigfile cfg-$mac\nmenuentry c { linux c; }',
    ['*1 b []', 'choice'],
    { 'cfg-aa': 'menuentry b { linux b; }' },
  ],
  [
    parseIpxe,
    'a chain that sets variables',
    '#!ipxe\nchain lost || chain --autofree ${mac}.ipxe\nkernel ${d}/k x\ninitrd --name main ${d}/i\nimgargs k y \\\n z\nboot',
    ['*5 /r/k [/r/i] y z'],
    { 'aa.ipxe': '#!ipxe\nset d r' },
  ],
  [
    parseIpxe,
    'a menu',
    '#!ipxe\nisset ${d} || set d b\n:top\nmenu\nitem --gap x\nitem a A\nitem --key b b B\nitem top Again\nchoose --default ${d} --timeout 5 t && goto ${t}\n:a\nkernel a\nboot || goto top\n:b\nchain b x',
    ['11 /a []', '*14 /b [] x', 'choice'],
  ],
  ...[
    ['an item that is the default', 'item --default b B', 'choose --timeout 5', ['7 /a []', '*10 /b []']],
    ['short options in a menu', 'item -d b B', 'choose -t 5 -k', ['7 /a []', '*10 /b []']],
    ["choose's own default", 'item --default b B', 'choose -t 5 -d a', ['*7 /a []', '10 /b []']],
  ].map(([what, item, choose, entries]) => [
    parseIpxe,
    what,
    `#!ipxe\nitem -g x && item\nitem a A\n${item}\n${choose} t && goto \${t}\n:a\nkernel a\nboot\n:b\nkernel b\nboot`,
    [...entries, 'choice'],
  ]),
  [
    parseIpxe,
    'what only the machine knows',
    '#!ipxe\niseq ${platform} efi && goto a ||\nkernel k\nboot',
    ['? the variable ${platform}'],
  ],
  [parseIpxe, 'a comment', '#!ipxe\n# old || exit\nkernel k x # why\nboot', ['*3 /k [] x']],
  [parseIpxe, 'a loop', '#!ipxe\n:a\ngoto a', ['? a script that runs too long']],
];

describe('boot menus', () => {
  for (const [parse, what, text, expected, files] of CASES) {
    it(`${parse.name} reads ${what}, with LF or CRLF`, async () => {
      assert.deepEqual(await read(parse, text, files), expected);
      assert.deepEqual(await read(parse, `${text}\n`.replaceAll('\n', '\r\n'), files), expected);
    });
  }

  it('stops at its limits', async () => {
    assert.deepEqual((await read(parsePxelinux, 'label a\n'.repeat(300))).slice(256), [
      '? more than 256 entries',
    ]);
    assert.deepEqual((await read(parseGrub, 'menuentry a {}\n'.repeat(300))).slice(256), [
      '? more than 256 entries',
      'choice',
    ]);
    assert.deepEqual(await read(parseIpxe, `#!ipxe\n:a${'\n'.repeat(100_000)}goto a`), [
      '? a script that runs too long',
    ]);
  });

  const pieces = fc.constantFrom(
    ...'\n{}\'"\\$#; ',
    '${',
    '||',
    '&&',
    '\ninclude a\n',
    '\nsource a\n',
    '\nchain a\n',
    '\nset d ${d}${d}\n',
  );
  for (const parse of [parsePxelinux, parseGrub, parseIpxe]) {
    const texts = CASES.filter(([each]) => each === parse).map(([, , text]) => mutationsOf(text, pieces));
    holds(
      `${parse.name} ends on any text, even one that includes itself`,
      [fc.oneof(...texts)],
      async (text) => {
        const file = { url: `${BASE}menu`, text };
        let reads = 0;
        const { entries } = await parse(file, async () => ++reads && file, new Map());
        assert.ok(reads < MAX_MENU_FILES);
        for (const { location } of entries)
          assert.ok(location.line >= 1 && location.line <= text.split('\n').length);
      },
      200,
    );
  }
});

describe('kernel arguments', () => {
  const network = (line) => {
    const { staticAddresses, isAllStatic, nameservers } = parseKernelArgs(line.split(' '));
    return [staticAddresses.join(), isAllStatic, nameservers.join()];
  };

  it('reads the forms of ip=', () => {
    assert.deepEqual(network('ip=dhcp nameserver=192.0.2.53'), ['', false, '192.0.2.53']);
    assert.deepEqual(network('ip=192.0.2.9::192.0.2.1:24:m0:eno1:none:192.0.2.53'), [
      '192.0.2.9',
      true,
      '192.0.2.53',
    ]);
    assert.deepEqual(network('ip=192.0.2.9:::24::eno1:none:9000 ip=eno2:dhcp'), ['192.0.2.9', false, '']);
    assert.deepEqual(network('ip=[2001:db8::9]::[2001:db8::1]:64:m0::off nameserver=[2001:db8::53]'), [
      '2001:db8::9',
      true,
      '2001:db8::53',
    ]);
  });

  it('takes the last of a repeated argument', () => {
    assert.equal(
      parseKernelArgs(['coreos.inst.ignition_url=a', 'coreos.inst.ignition_url=b']).ignitionUrl,
      'b',
    );
  });

  it('knows a role only by the usual names of its file', () => {
    const names = [
      'master.ign',
      'worker-1.ign?a',
      'merge-bootstrap.ign',
      'bootstrap-in-place-for-live-iso.ign',
      'master/x.ign',
    ];
    assert.deepEqual(
      names.map((name) => roleOfIgnitionUrl(BASE + name)),
      ['master', 'worker', 'bootstrap', undefined, undefined],
    );
  });

  const damaged = mutationsOf(
    'ip=192.0.2.9::192.0.2.1:24:m0:eno1:none:[2001:db8::53]',
    fc.string({ maxLength: 3 }),
  );
  holds('gives only addresses, whatever is typed', [damaged], (arg) => {
    const { staticAddresses, nameservers } = parseKernelArgs([arg]);
    for (const address of [...staticAddresses, ...nameservers]) assert.match(address, /^[\da-f:.]+$/);
  });
});
