import { setTimeout as sleep } from 'node:timers/promises';
import { printable, type Redact } from '../engine/redact.js';
import { Mesh, type MeshSetup } from '../probes/listen/mesh.js';
import {
  LISTEN_PORTS,
  PortTakenError,
  startListenServer,
  type IncomingRequest,
} from '../probes/listen/server.js';
import { createSystemHost } from '../probes/system/host.js';
import { canonicalAddress, hostPort } from '../util/addresses.js';
import { UserError } from '../util/user-error.js';
import type { ListenFlags } from './flags.js';
import type { Io } from './io.js';
import { readMesh } from './listen-inputs.js';
import { describeStandIn } from './listen-nodes.js';

const DEFAULT_DURATION_MS = 15 * 60_000;
const MAX_LINES = 10_000;
const NOT_ON_HELPER = 'If this is the helper node, its balancer needs that port: run listen on another host.';

/** Tells the user what the inputs say of this host. */
async function readInputs(
  path: string | undefined,
  flags: ListenFlags,
  io: Io,
): Promise<MeshSetup | undefined> {
  const host = io.host ?? createSystemHost(process.env);
  let redact: Redact = (text) => text;
  const onRedactor = (known: Redact): void => io.onRedactor?.((redact = known));
  const say = (line: string): void => void io.stdout.write(printable(redact(`${line}\n`)));
  try {
    if (flags.siteFile) io.stdout.write(await describeStandIn(flags.siteFile, flags.address ?? [], host, io));
    const setup = await readMesh(path, flags, { ...io, host, onRedactor }, say);
    if (setup?.holds.length === 0)
      say(
        "The install directory names no node at this host's addresses, so ports between nodes are left out.",
      );
    return setup;
  } finally {
    host.close();
  }
}

export async function listen(path: string | undefined, flags: ListenFlags, io: Io): Promise<number> {
  const { address: addresses = [], duration = DEFAULT_DURATION_MS } = flags;
  const bad = addresses.find((address) => !canonicalAddress(address));
  if (bad !== undefined) throw new UserError(`--address takes an IP address, not "${bad}".`);
  const setup = await readInputs(path, flags, io);
  const mesh = setup?.holds.length ? new Mesh(setup) : undefined;
  // Health checks come every few seconds, so each kind of visit is shown once.
  const shown = new Set<string>();
  const show = ({ peer, address, port, what }: IncomingRequest): void => {
    const line = `${peer} -> ${hostPort(address, port)}: ${what}\n`;
    if (!LISTEN_PORTS.includes(port) || shown.has(line) || shown.size === MAX_LINES) return;
    shown.add(line);
    io.stdout.write(line);
  };
  const { stop, skipped } = await startListenServer(addresses, show, mesh, io.bind).catch(
    (error: unknown) => {
      throw setup && error instanceof PortTakenError
        ? new UserError(`${error.message} ${NOT_ON_HELPER}`)
        : error;
    },
  );
  const ports = LISTEN_PORTS.filter((port) => !skipped.includes(`${port}/tcp`));
  if (skipped.length > 0) io.stdout.write(`Skipping ${skipped.join(', ')}, which another program has.\n`);
  if (ports.length < LISTEN_PORTS.length) io.stdout.write(`${NOT_ON_HELPER}\n`);
  if (mesh)
    io.stdout.write(
      `Answering other nodes on ${mesh.setup.holds.join(', ')}, and probing them when check asks.\n`,
    );
  const until = new Date(Date.now() + duration).toTimeString().slice(0, 8);
  io.stdout.write(
    `Standing in on ${addresses.join(', ') || 'every address'}, ports ${ports.join(', ') || 'between nodes alone'}, until ${until}.\n`,
  );
  const when = mesh ? 'every node stands in' : 'the balancer has marked the members up';
  io.stdout.write(`Run ocp-preflight on the installer host once ${when}.\n`);
  await sleep(duration, undefined, { signal: io.signal }).finally(stop);
  io.stdout.write('Stopped.\n');
  return 0;
}
