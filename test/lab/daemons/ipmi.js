import { setTimeout } from 'node:timers/promises';

/** OpenIPMI's simulator. Like a real BMC, it opens no session without a password. */
export async function startIpmi(machine, address) {
  const config = [
    'name "bmc"',
    'set_working_mc 0x20',
    'startlan 1',
    `addr ${address} 623`,
    'priv_limit admin',
    'allowed_auths_admin md5',
    'guid a123456789abcdefa123456789abcdef',
    'endlan',
    'user 2 true "admin" "invented" admin 10 md5',
  ];
  const commands = [
    'mc_setbmc 0x20',
    'mc_add 0x20 0 no-device-sdrs 0x23 9 8 0x9f 0x1291 0xf02',
    'mc_enable 0x20',
  ];
  const file = (name, lines) => machine.write(name, `${lines.join('\n')}\n`);
  machine.spawn([
    'ipmi_sim',
    '-n',
    '-s',
    '.',
    '-c',
    file('lan.conf', config),
    '-f',
    file('bmc.emu', commands),
  ]);
  while (!machine.shell('ss -Hlnu').includes(':623')) await setTimeout(20);
}
