import { setTimeout } from 'node:timers/promises';

/** With -x chrony never touches the machine's clock: it serves that clock plus what it has been told. */
export async function startChrony(machine, { address, aheadSeconds = 0, synchronised = true }) {
  const config = [
    `bindaddress ${address}`,
    'allow all',
    'manual',
    'cmdport 0',
    'pidfile /run/chronyd.pid',
    synchronised ? 'local stratum 8' : '',
  ];
  await machine.daemon(
    ['chronyd', '-d', '-x', '-u', 'root', '-f', machine.write('chrony.conf', `${config.join('\n')}\n`)],
    /Disabled control of system clock/,
  );
  while ((await machine.run(['chronyc', 'tracking'])).exitCode !== 0) await setTimeout(20);
  if (aheadSeconds === 0) return;
  const time = new Date(Date.now() + aheadSeconds * 1000).toISOString().slice(0, 19).replace('T', ' ');
  machine.shell(`TZ=UTC chronyc settime '${time}'`);
}
