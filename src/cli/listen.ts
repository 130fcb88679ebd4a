import { setTimeout as sleep } from 'node:timers/promises';
import { canonicalAddress, hostPort } from '../model/addresses.js';
import { UserError } from '../model/user-error.js';
import { STAND_IN_PORTS, startStandIn, type Visit } from '../probes/stand-in.js';
import { createSystemHost } from '../probes/system/host.js';
import type { ListenFlags } from './flags.js';
import type { Io } from './io.js';
import { describeStandIn } from './stand-in-nodes.js';

const DEFAULT_DURATION_MS = 15 * 60_000;
const MAX_LINES = 10_000;

export async function listen(
  { address: addresses = [], duration = DEFAULT_DURATION_MS, siteFile }: ListenFlags,
  io: Io,
): Promise<number> {
  const bad = addresses.find((address) => !canonicalAddress(address));
  if (bad !== undefined) throw new UserError(`--address takes an IP address, not "${bad}".`);
  if (siteFile) {
    const host = io.host ?? createSystemHost(process.env);
    io.stdout.write(await describeStandIn(siteFile, addresses, host, io).finally(() => host.close()));
  }
  // Health checks come every few seconds, so each kind of visit is shown once.
  const shown = new Set<string>();
  const show = ({ peer, address, port, what }: Visit): void => {
    const line = `${peer} -> ${hostPort(address, port)}: ${what}\n`;
    if (shown.has(line) || shown.size === MAX_LINES) return;
    shown.add(line);
    io.stdout.write(line);
  };
  const stop = await startStandIn(addresses, show, io.bind);
  const until = new Date(Date.now() + duration).toTimeString().slice(0, 8);
  io.stdout.write(
    `Standing in on ${addresses.join(', ') || 'every address'}, ports ${STAND_IN_PORTS.join(', ')}, until ${until}.\n`,
  );
  io.stdout.write('Run ocp-preflight on the installer host once the balancer has marked the members up.\n');
  await sleep(duration, undefined, { signal: io.signal }).finally(stop);
  io.stdout.write('Stopped.\n');
  return 0;
}
